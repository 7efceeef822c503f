#include "query/accumulator.h"

#include "block/numbers.h"

bool
accumulator_overflow(const struct measure *measure, struct error *error)
{
	return fail(
	    error, "%s: the total has more than %d digits", measure->name, DECIMAL_MOST_DIGITS);
}

static bool
add_count(struct measure *measure, const struct batch *batch, const struct column *column,
    void *states, struct error *error)
{
	uint64_t *counts = states;
	bool any_skipped = false;

	if (column != nullptr && column->values.count == 1 && aggregates_skip(column, 0))
		return true;
	batch_count_rows(batch, counts);
	if (column == nullptr)
		return true;
	bool *skipped = ARENA_ARRAY(&batch->block->arena, bool, column->values.count);
	for (uint32_t code = 0; code < column->values.count; code++)
		any_skipped |= skipped[code] = aggregates_skip(column, code);
	for (size_t row = 0; any_skipped && row < batch->block->rows; row++)
		counts[batch_group(batch, row)] -= skipped[values_code(&column->values, row)]
		    ? (uint64_t)batch_weight(batch, row)
		    : 0;
	return true;
}

static bool
add_saved_counts(struct measure *measure, const struct batch *batch, const struct column *column,
    void *states, struct error *error)
{
	struct quantities saved;

	if (!quantities_read(&saved, measure, batch->block, column, error))
		return false;
	for (size_t row = 0; row < batch->block->rows; row++) {
		const struct decimal count = quantity_at(&saved, values_code(saved.values, row));

		((uint64_t *)states)[batch_group(batch, row)] +=
		    count.scale == 0 ? (uint64_t)count.units : 0;
	}
	return true;
}

static bool
merge_counts(void *into, const uint32_t *to, const void *from, const uint32_t *picks, size_t count)
{
	for (size_t i = 0; i < count; i++)
		((uint64_t *)into)[to[i]] += ((const uint64_t *)from)[picks[i]];
	return true;
}

static struct values
save_counts(const struct measure *measure, struct arena *arena, const void *states, uint32_t count)
{
	return (struct values){ .form = FORM_NUMBER, .count = count, .numbers = states };
}

static inline int64_t
or_zero(int64_t number)
{
	return number != NUMBER_MISSING ? number : 0;
}

/* Numbers that all fit 32 bits need no carry, so the compiler can use vectors. */
static int128
sum_all(const int64_t *numbers, size_t count)
{
	enum { STRIDE = 8 };
	uint64_t low = 0, high = 0;
	int128 total = 0;
	size_t done = 0;

	for (; done + STRIDE <= count; done += STRIDE) {
		for (size_t i = 0; i < STRIDE; i++) {
			low += (uint64_t)numbers[done + i] & UINT32_MAX;
			high |= (uint64_t)numbers[done + i] >> 32;
		}
	}
	for (done = high == 0 ? done : 0; done < count; done++)
		total += or_zero(numbers[done]);
	return total + (high == 0 ? low : 0);
}

/* Where neighbours share a group, as in buckets of time, each addition would wait for the last. */
static void
add_by_runs(const struct batch *batch, const struct values *values, struct decimal *sums)
{
	const int64_t *numbers = values->numbers;
	const uint32_t *codes = values->codes, *groups = batch->groups;

	for (size_t row = 0, rows = batch->block->rows; row < rows;) {
		const uint32_t group = groups[row];
		int128 total = 0;

		do
			total += or_zero(numbers[codes != nullptr ? codes[row] : row]);
		while (++row < rows && groups[row] == group);
		sums[group].units += total;
	}
}

/* By a sample of the rows. */
static bool
has_long_runs(const struct batch *batch)
{
	enum { SAMPLES = 64 };
	const size_t step = batch->block->rows / SAMPLES;
	size_t breaks = 0;

	for (size_t i = 0; step > 1 && i < SAMPLES; i++)
		breaks += batch->groups[i * step] != batch->groups[i * step + 1];
	return step > 1 && breaks <= SAMPLES / 16;
}

/* A block's worth of 64-bit numbers cannot overflow 128 bits. */
static void
add_numbers(const struct batch *batch, const struct values *values, struct decimal *sums)
{
	const int64_t *numbers = values->numbers;
	const uint32_t *codes = values->codes, *groups = batch->groups;
	const size_t rows = batch->block->rows;
	int128 total = 0;

	if (values->count == 1 && or_zero(numbers[0]) == 0)
		total = 0;
	else if (batch->weights != nullptr)
		for (size_t row = 0; row < rows; row++)
			sums[batch_group(batch, row)].units +=
			    (int128)or_zero(numbers[values_code(values, row)]) *
			    batch->weights[row];
	else if (groups != nullptr && has_long_runs(batch))
		add_by_runs(batch, values, sums);
	else if (groups != nullptr)
		for (size_t row = 0; row < rows; row++)
			sums[groups[row]].units +=
			    or_zero(numbers[codes != nullptr ? codes[row] : row]);
	else if (codes != nullptr)
		for (size_t row = 0; row < rows; row++)
			total += or_zero(numbers[codes[row]]);
	else
		total = sum_all(numbers, rows);
	sums[0].units += total;
	for (size_t group = 0; group < batch->count; group++)
		sums[group].scale = values->scale;
}

static bool
add_sum(struct measure *measure, const struct batch *batch, const struct column *column,
    void *states, struct error *error)
{
	struct decimal *sums = states;
	struct quantities terms;

	if (!quantities_read(&terms, measure, batch->block, column, error))
		return false;
	if (terms.list == nullptr)
		add_numbers(batch, terms.values, sums);
	for (size_t row = 0; terms.list != nullptr && row < batch->block->rows; row++) {
		struct decimal term = terms.list[values_code(terms.values, row)];

		if (term.scale >= 0 &&
		    ((batch->weights != nullptr &&
			 !decimal_multiply(&term, (struct decimal){ batch->weights[row], 0 })) ||
			!decimal_add(&sums[batch_group(batch, row)], term)))
			return accumulator_overflow(measure, error);
	}
	return true;
}

static bool
merge_sums(void *into, const uint32_t *to, const void *from, const uint32_t *picks, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!decimal_add(
			&((struct decimal *)into)[to[i]], ((const struct decimal *)from)[picks[i]]))
			return false;
	return true;
}

static struct values
save_sums(const struct measure *measure, struct arena *arena, const void *states, uint32_t count)
{
	struct decimal *sums = ARENA_ARRAY(arena, struct decimal, count);

	for (uint32_t i = 0; i < count; i++)
		sums[i] = decimal_trim(((const struct decimal *)states)[i], 0);
	return values_of_decimals(arena, sums, count, FORM_NUMBER);
}

/* The state of a minimum or maximum is the number with 1 added to its scale, so that 0 is none. */
static inline void
keep_extreme(struct decimal *state, struct decimal number, int direction)
{
	if (number.scale < 0)
		return;
	const struct decimal kept = { state->units, state->scale - 1 };
	const int order = kept.scale < 0 ? direction
	    : kept.scale == number.scale ? (number.units > kept.units) - (number.units < kept.units)
					 : decimal_compare(number, kept);

	/* Of two spellings of one instant the longer stays, whichever came first. */
	if (order * direction > 0 || (order == 0 && number.scale > kept.scale))
		*state = (struct decimal){ number.units, number.scale + 1 };
}

static inline bool
add_extreme(struct measure *measure, const struct batch *batch, const struct column *column,
    struct decimal *states, int direction, struct error *error)
{
	struct quantities seen;

	if (!quantities_read(&seen, measure, batch->block, column, error))
		return false;
	/* Every value is some row's, so one group need not look at the rows. */
	for (uint32_t code = 0; batch->groups == nullptr && code < seen.values->count; code++)
		keep_extreme(states, quantity_at(&seen, code), direction);
	for (size_t row = 0; batch->groups != nullptr && row < batch->block->rows; row++)
		keep_extreme(&states[batch->groups[row]],
		    quantity_at(&seen, values_code(seen.values, row)), direction);
	for (size_t group = 0; seen.list == nullptr && group < batch->count; group++) {
		states[group].scale--;
		states[group] = decimal_trim(states[group], seen.values->digits);
		states[group].scale++;
	}
	return true;
}

static inline bool
merge_extremes(struct decimal *into, const uint32_t *to, const struct decimal *from,
    const uint32_t *picks, size_t count, int direction)
{
	for (size_t i = 0; i < count; i++)
		keep_extreme(&into[to[i]],
		    (struct decimal){ from[picks[i]].units, from[picks[i]].scale - 1 }, direction);
	return true;
}

static bool
add_min(struct measure *measure, const struct batch *batch, const struct column *column,
    void *states, struct error *error)
{
	return add_extreme(measure, batch, column, states, -1, error);
}

static bool
add_max(struct measure *measure, const struct batch *batch, const struct column *column,
    void *states, struct error *error)
{
	return add_extreme(measure, batch, column, states, 1, error);
}

static bool
merge_mins(void *into, const uint32_t *to, const void *from, const uint32_t *picks, size_t count)
{
	return merge_extremes(into, to, from, picks, count, -1);
}

static bool
merge_maxes(void *into, const uint32_t *to, const void *from, const uint32_t *picks, size_t count)
{
	return merge_extremes(into, to, from, picks, count, 1);
}

static struct values
save_extremes(
    const struct measure *measure, struct arena *arena, const void *states, uint32_t count)
{
	const enum column_form form = measure_form(measure);
	struct decimal *numbers = ARENA_ARRAY(arena, struct decimal, count);

	for (uint32_t i = 0; i < count; i++) {
		numbers[i] = ((const struct decimal *)states)[i];
		numbers[i].scale--;
		numbers[i] = form == FORM_TIME ? numbers[i] : decimal_trim(numbers[i], 0);
	}
	return values_of_decimals(arena, numbers, count, form);
}

const struct accumulator_kind accumulate_count = { "count", sizeof(uint64_t), false, add_count,
	add_saved_counts, merge_counts, save_counts };
const struct accumulator_kind accumulate_sum = { "sum", sizeof(struct decimal), false, add_sum,
	add_sum, merge_sums, save_sums };
const struct accumulator_kind accumulate_min = { "min", sizeof(struct decimal), true, add_min,
	add_min, merge_mins, save_extremes };
const struct accumulator_kind accumulate_max = { "max", sizeof(struct decimal), true, add_max,
	add_max, merge_maxes, save_extremes };
