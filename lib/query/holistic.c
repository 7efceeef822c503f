#include "query/holistic.h"

#include "base/hash.h"
#include "block/numbers.h"

static void
fold_distinct(const struct aggregate *aggregate, struct fold *fold, struct decimal value,
    uint64_t weight, uint64_t count)
{
	fold->weight++;
}

static struct values
finish_with(const struct finishing *groups, uint64_t (*answer)(const struct fold *))
{
	int64_t *numbers = ARENA_ARRAY(groups->arena, int64_t, groups->count);

	for (uint32_t i = 0; i < groups->count; i++)
		numbers[i] = (int64_t)answer(&groups->folds[i]);
	return (struct values){ .form = FORM_NUMBER, .count = groups->count, .numbers = numbers };
}

static uint64_t
values_seen(const struct fold *fold)
{
	return fold->weight;
}

static struct values
finish_distinct(const struct measure *measure, const struct finishing *groups)
{
	return finish_with(groups, values_seen);
}

uint32_t
sketch_register(struct bytes value, uint64_t *rank)
{
	const uint64_t hash = hash_stable(value);

	*rank = (uint64_t)__builtin_clzll(hash << REGISTER_BITS | 1 << (REGISTER_BITS - 1)) + 1;
	return (uint32_t)(hash >> (64 - REGISTER_BITS));
}

/* Sums 2^-rank as an integer, so that the order of the registers cannot matter. */
static void
fold_register(const struct aggregate *aggregate, struct fold *fold, struct decimal value,
    uint64_t rank, uint64_t count)
{
	fold->weight++;
	fold->value.units += (int128)1 << (HIGHEST_RANK - MIN(rank, HIGHEST_RANK));
}

/* Ertl's estimator (arXiv 1702.01284), which needs no table of biases. */
static uint64_t
estimate(const struct fold *fold)
{
	const double twice_log_two = 1.3862943611198906;
	double power = 1 - (double)MIN(fold->weight, REGISTERS) / REGISTERS, sigma = power;

	if (fold->weight == 0)
		return 0;
	for (uint64_t factor = 1; factor < (uint64_t)1 << 24; factor *= 2) {
		power *= power;
		sigma += power * (double)factor;
	}
	const double sum =
	    (double)fold->value.units / (double)((uint64_t)1 << HIGHEST_RANK) + REGISTERS * sigma;
	return (uint64_t)MIN((double)REGISTERS * REGISTERS / (twice_log_two * sum) + 0.5, 1e18);
}

static struct values
finish_approx(const struct measure *measure, const struct finishing *groups)
{
	return finish_with(groups, estimate);
}

/* The answer is the last value that has less than the percentage of all below it. */
static void
fold_percentile(const struct aggregate *aggregate, struct fold *fold, struct decimal value,
    uint64_t weight, uint64_t count)
{
	const int128 whole = (int128)100 * powers_of_ten[aggregate->percent.scale];

	if (fold->weight == 0 || fold->weight * whole < count * aggregate->percent.units)
		fold->value = value;
	fold->weight += weight;
}

static struct values
finish_percentile(const struct measure *measure, const struct finishing *groups)
{
	const enum column_form form = measure_form(measure);
	struct decimal *numbers = ARENA_ARRAY(groups->arena, struct decimal, groups->count);

	for (uint32_t i = 0; i < groups->count; i++) {
		const struct fold *fold = &groups->folds[i];

		/* A partial may say that any number is a time. */
		numbers[i] =
		    fold->weight == 0 || (form == FORM_TIME && !instant_in_range(fold->value))
		    ? DECIMAL_MISSING
		    : form == FORM_TIME ? fold->value
					: decimal_trim(fold->value, 0);
	}
	return values_of_decimals(groups->arena, numbers, groups->count, form);
}

const struct aggregate_kind aggregate_distinct = { "distinct", ARGUMENT_NEEDED, .tally = TALLY_SET,
	.fold = fold_distinct, .finish = finish_distinct };
const struct aggregate_kind aggregate_approx = { "approx", ARGUMENT_NEEDED, .tally = TALLY_SKETCH,
	.fold = fold_register, .finish = finish_approx };
const struct aggregate_kind aggregate_percentile = { "pNN", ARGUMENT_NEEDED, .tally = TALLY_COUNTS,
	.needs_counter = true, .fold = fold_percentile, .finish = finish_percentile };
