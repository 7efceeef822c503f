/* Columns that come from several fields. */
#include "base/intset.h"
#include "block/numbers.h"
#include "log/interpret.h"

enum { STAGES = 3, PAIR_BATCH = 256 };

static inline uint64_t
pair_of(const struct values *first, const struct values *second, uint32_t row)
{
	return (uint64_t)values_code(first, row) << 32 | values_code(second, row);
}

static uint32_t *
intern_pairs(struct block *block, const struct values *first, const struct values *second,
    struct intset *pairs)
{
	uint32_t *codes = ARENA_ARRAY(&block->arena, uint32_t, block->rows);
	uint64_t keys[PAIR_BATCH];

	for (uint32_t row = 0; row < block->rows; row += PAIR_BATCH) {
		const uint32_t count = MIN(block->rows - row, PAIR_BATCH);

		for (uint32_t i = 0; i < count; i++)
			keys[i] = pair_of(first, second, row + i);
		intset_intern_all(pairs, keys, count, codes + row);
	}
	return codes;
}

/* Times repeat only in runs, so a pair is new whenever it differs from the row before. */
static uint32_t *
list_pairs(struct block *block, const struct values *first, const struct values *second,
    struct intset *pairs)
{
	uint32_t *codes = ARENA_ARRAY(&block->arena, uint32_t, block->rows), count = 0;
	uint64_t *keys = memory_resize(nullptr, block->rows, sizeof(*keys)), last = UINT64_MAX;

	for (uint32_t row = 0; row < block->rows; row++) {
		const uint64_t key = pair_of(first, second, row);

		count += key != last;
		keys[count - 1] = last = key;
		codes[row] = count - 1;
	}
	*pairs = (struct intset){ .keys = keys, .count = count };
	return codes;
}

/* Some logs have the query both in the URL and apart. */
static struct bytes
join_url(struct arena *arena, struct bytes stem, struct bytes query)
{
	if (query.size == 0 ||
	    (stem.size > query.size && bytes_ends(stem, query) &&
		stem.data[stem.size - query.size - 1] == '?'))
		return stem;
	char *to = mempcpy(arena_reserve(arena, stem.size + 1 + query.size), stem.data, stem.size);
	return arena_keep(arena, mempcpy(mempcpy(to, "?", 1), query.data, query.size));
}

static struct values
join_urls(struct arena *arena, const struct values *stems, const struct values *queries,
    const struct intset *pairs)
{
	struct bytes *urls = ARENA_ARRAY(arena, struct bytes, pairs->count);

	for (uint32_t i = 0; i < pairs->count; i++)
		urls[i] = join_url(arena, stems->texts[pairs->keys[i] >> 32],
		    queries->texts[(uint32_t)pairs->keys[i]]);
	return (struct values){ .count = pairs->count, .texts = urls };
}

static struct values
join_times(struct arena *arena, const struct reading *dates, const struct values *clocks,
    const struct intset *pairs)
{
	struct decimal *times = memory_resize(nullptr, pairs->count, sizeof(*times)), date;
	const struct time_reading *reading = dates->raw->field.time;
	/* A clock with an offset has been read as UTC already. */
	const bool has_offset =
	    reading->clock != nullptr && strcasestr(reading->clock, "%z") != nullptr;

	for (uint32_t i = 0; i < pairs->count; i++)
		times[i] =
		    value_as_printed(&dates->values, (uint32_t)(pairs->keys[i] >> 32), &date) &&
			value_as_printed(clocks, (uint32_t)pairs->keys[i], &times[i]) &&
			decimal_add(&times[i], date)
		    ? time_in_zone(times[i], (has_offset ? &time_in_utc : reading)->zone)
		    : DECIMAL_MISSING;
	const struct values values = values_of_decimals(arena, times, pairs->count, FORM_TIME);
	free(times);
	return values;
}

/* shift finds this half's code in a pair. */
static void
recode(struct arena *arena, struct reading *half, const struct intset *pairs, int shift,
    const bool *splits_back)
{
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, pairs->count);
	bool *is_plain = ARENA_ARRAY(arena, bool, pairs->count);

	for (uint32_t i = 0; i < pairs->count; i++) {
		const uint32_t code = (uint32_t)(pairs->keys[i] >> shift);

		texts[i] = half->raw->texts[code];
		is_plain[i] = half->is_plain[code] && splits_back[i];
	}
	half->raw->texts = texts;
	half->raw->count = pairs->count;
	half->is_plain = is_plain;
}

void
combine_halves(struct block *block, struct reading *first, struct reading *second)
{
	struct arena *arena = &block->arena;
	const bool is_url = first->raw->field.part == PART_STEM;
	struct intset pairs = { 0 };
	const uint32_t *codes =
	    (is_url ? intern_pairs : list_pairs)(block, &first->values, &second->values, &pairs);
	struct values whole = is_url ? join_urls(arena, &first->values, &second->values, &pairs)
				     : join_times(arena, first, &second->values, &pairs);
	bool *splits_back = ARENA_ARRAY(arena, bool, pairs.count);

	for (uint32_t i = 0; i < pairs.count; i++)
		splits_back[i] = is_url && first->is_plain[pairs.keys[i] >> 32];
	recode(arena, first, &pairs, 32, splits_back);
	recode(arena, second, &pairs, 0, splits_back);
	whole.codes = codes;
	first->values = second->values = whole;
	intset_free(&pairs);
}

static void
add_terms(
    uint32_t rows, const struct values *values, int sign, struct decimal *sums, uint8_t *nterms)
{
	struct decimal *terms = memory_resize(nullptr, values->count, sizeof(*terms));

	for (uint32_t code = 0; code < values->count; code++) {
		if (!value_as_printed(values, code, &terms[code]))
			terms[code] = DECIMAL_MISSING;
		terms[code].units *= sign;
	}
	for (uint32_t row = 0; row < rows; row++) {
		const struct decimal *term = &terms[values_code(values, row)];

		if (nterms[row] == 0)
			sums[row].scale = term->scale;
		if (term->scale >= 0 && decimal_add(&sums[row], *term))
			nterms[row]++;
	}
	free(terms);
}

/* Rows from other formats, and those with a stage that never ended, have too few terms. */
bool
combine_duration(struct block *block, const struct reading *readings, size_t count, bool of_stages,
    struct values *durations)
{
	struct decimal *sums = nullptr;
	uint8_t *nterms = nullptr;

	for (const struct reading *reading = readings; reading < readings + count; reading++) {
		const enum part part = reading->raw->field.part;

		if (of_stages ? part != PART_STAGE : part != PART_START && part != PART_END)
			continue;
		if (sums == nullptr) {
			sums = memory_zeroed(block->rows, sizeof(*sums));
			nterms = ARENA_ZEROS(&block->arena, uint8_t, block->rows);
		}
		add_terms(block->rows, &reading->values, part == PART_START ? -1 : 1, sums, nterms);
	}
	if (sums == nullptr)
		return false;
	for (uint32_t row = 0; row < block->rows; row++) {
		/* The difference of two whole seconds says next to nothing. */
		if (nterms[row] != (of_stages ? STAGES : 2) || (!of_stages && sums[row].scale == 0))
			sums[row] = DECIMAL_MISSING;
		else if (!of_stages)
			sums[row] = decimal_trim(sums[row], 0);
	}
	*durations = values_of_decimals(&block->arena, sums, block->rows, FORM_NUMBER);
	free(sums);
	return true;
}

struct values
combine_either(struct block *block, const struct values *first, const struct values *second)
{
	struct arena *arena = &block->arena;
	struct bytes *texts =
	    ARENA_ARRAY(arena, struct bytes, (size_t)first->count + second->count);
	uint32_t *codes = ARENA_ARRAY(arena, uint32_t, block->rows);

	if (block->rows == 0)
		return *first;
	memcpy(mempcpy(texts, values_texts(arena, first), first->count * sizeof(*texts)),
	    values_texts(arena, second), second->count * sizeof(*texts));
	for (uint32_t row = 0; row < block->rows; row++) {
		const uint32_t code = values_code(second, row);

		codes[row] =
		    value_is_missing(second, code) ? values_code(first, row) : first->count + code;
	}
	const struct values both = {
		.count = first->count + second->count, .texts = texts, .codes = codes
	};
	return values_take(arena, &both, block_row_range(block, 0, block->rows), block->rows);
}
