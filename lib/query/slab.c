/* Groups becoming blocks: of answers, or of partial rows. */
#include "base/wire.h"
#include "query/group_state.h"

const char *
partial_column_name(struct arena *arena, size_t collector, bool is_weight)
{
	char name[DECIMAL_MOST_BYTES];

	return arena_string(arena,
	    bytes_between(name,
		decimal_format_unsigned(
		    stpcpy(name, is_weight ? ".weight" : ".state"), collector)));
}

void
slab_begin(struct slab *slab, const struct grouping *grouping, struct arena *arena,
    uint32_t most_groups, bool with_folds)
{
	const struct aggregates *aggregates = grouping->plan.aggregates;

	*slab = (struct slab){ .keys = ARENA_ARRAY(arena, struct bytes, most_groups),
		.states = ARENA_ZEROS(arena, void *, grouping->ncollectors),
		.folds = ARENA_ZEROS(arena, struct fold *, aggregates->count) };
	for (size_t i = 0; i < grouping->ncollectors; i++)
		if (grouping->collectors[i]->kind != nullptr)
			slab->states[i] =
			    arena_zeroed(arena, most_groups, grouping->collectors[i]->kind->size);
	for (size_t i = 0; with_folds && i < aggregates->count; i++)
		if (aggregates->list[i].kind->fold != nullptr)
			slab->folds[i] = ARENA_ZEROS(arena, struct fold, most_groups);
}

static const uint64_t *
counts_of(const struct slab *slab, const struct aggregate *aggregate)
{
	return aggregate->counter != SIZE_MAX ? slab->states[aggregate->counter] : nullptr;
}

void
slab_fold(const struct slab *slab, const struct grouping *grouping, size_t collector,
    uint32_t group, struct decimal value, uint64_t weight)
{
	const struct aggregates *aggregates = grouping->plan.aggregates;

	for (size_t i = 0; i < aggregates->count; i++) {
		const struct aggregate *aggregate = &aggregates->list[i];
		const uint64_t *counts = counts_of(slab, aggregate);

		if (aggregate->main == collector)
			aggregate->kind->fold(aggregate, &slab->folds[i][group], value, weight,
			    counts != nullptr ? counts[group] : 0);
	}
}

bool
slab_is_struck(const struct slab *slab, const struct grouping *grouping, uint32_t group)
{
	return grouping->plan.with_other &&
	    ((const uint64_t *)slab->states[grouping->ncollectors - 1])[group] > 0;
}

static struct column *
key_columns(const struct slab *slab, const struct grouping *grouping, struct block *block)
{
	const struct terms *keys = grouping->plan.keys;
	struct column *columns = ARENA_ARRAY(&block->arena, struct column, keys->count);
	struct bytes *texts = keys->count == 1
	    ? slab->keys
	    : ARENA_ARRAY(&block->arena, struct bytes, keys->count * slab->count);

	for (uint32_t group = 0; keys->count > 1 && group < slab->count; group++) {
		struct wire joined = { .rest = slab->keys[group] };

		for (size_t key = 0; key < keys->count; key++)
			texts[key * slab->count + group] =
			    key + 1 < keys->count ? wire_string(&joined) : joined.rest;
	}
	for (size_t key = 0; key < keys->count; key++)
		columns[key] = (struct column){ .name = keys->list[key].name,
			.type = (enum column_type)grouping->key_types[key],
			.values = { .count = slab->count, .texts = texts + key * slab->count } };
	return columns;
}

static const uint64_t *
totals_of(const struct grouping *grouping, const struct column *keys, struct block *block)
{
	const struct grouping *whole = grouping->whole;
	uint64_t *totals = ARENA_ARRAY(&block->arena, uint64_t, block->rows);

	for (uint32_t group = 0; group < block->rows; group++) {
		const uint32_t id = dict_find(&whole->totals_keys,
		    grouping->plan.per != NO_KEY ? keys[grouping->plan.per].values.texts[group]
						 : BYTES(""));

		totals[group] = id != DICT_ABSENT ? whole->totals[id] : 0;
	}
	return totals;
}

static void
append_keys(const struct grouping *grouping, struct column *keys, struct block *block)
{
	for (size_t key = 0; key < grouping->plan.keys->count; key++)
		block_append(block, &keys[key]);
}

/* What an aggregate is finished from, kept until someone loads its column. */
struct unfinished {
	const struct aggregate *aggregate;
	const struct collector *collector;
	struct finishing groups;
};

static bool
finish_aggregate(struct block *block, struct column *column, struct error *error)
{
	const struct unfinished *job = column->encoded;
	const struct collector *collector = job->collector;

	column->values = job->aggregate->kind->finish != nullptr
	    ? job->aggregate->kind->finish(&collector->measure, &job->groups)
	    : collector->kind->save(
		  &collector->measure, &block->arena, job->groups.states, job->groups.count);
	return true;
}

void
slab_to_answers(const struct slab *slab, const struct grouping *grouping, struct block *block)
{
	const struct aggregates *aggregates = grouping->plan.aggregates;
	struct column *keys = key_columns(slab, grouping, block);
	struct unfinished *jobs = ARENA_ARRAY(&block->arena, struct unfinished, aggregates->count);

	block->rows = slab->count;
	if (!grouping->plan.aggregates_first)
		append_keys(grouping, keys, block);
	for (size_t i = 0; i < aggregates->count; i++) {
		const struct aggregate *aggregate = &aggregates->list[i];
		const struct collector *collector = grouping->collectors[aggregate->main];
		struct column *column = block_add_column(
		    block, aggregate->name, collector->measure.saw_times ? TYPE_TIME : TYPE_NUMBER);

		jobs[i] = (struct unfinished){ aggregate, collector,
			{ &block->arena, slab->count, slab->states[aggregate->main], slab->folds[i],
			    counts_of(slab, aggregate),
			    aggregate->kind->needs_totals ? totals_of(grouping, keys, block)
							  : nullptr } };
		column->decode = finish_aggregate;
		column->encoded = &jobs[i];
	}
	if (grouping->plan.aggregates_first)
		append_keys(grouping, keys, block);
}

static struct values *
add_hidden(struct block *block, size_t collector, bool is_weight)
{
	struct column *column = block_add_column(
	    block, partial_column_name(&block->arena, collector, is_weight), TYPE_TEXT);

	column->hidden = true;
	return &column->values;
}

static void
add_tally_columns(struct block *block, size_t collector, const struct tally_row *rows, size_t nrows)
{
	const size_t ngroups = block->rows - nrows;
	struct bytes *texts = ARENA_ARRAY(&block->arena, struct bytes, block->rows);
	int64_t *weights = ARENA_ARRAY(&block->arena, int64_t, block->rows);

	for (size_t row = 0; row < block->rows; row++) {
		const bool is_ours = row >= ngroups && rows[row - ngroups].collector == collector;

		texts[row] = is_ours ? rows[row - ngroups].value : BYTES("");
		weights[row] = is_ours ? (int64_t)rows[row - ngroups].weight : NUMBER_MISSING;
	}
	*add_hidden(block, collector, false) =
	    (struct values){ .count = block->rows, .texts = texts };
	*add_hidden(block, collector, true) =
	    (struct values){ .form = FORM_NUMBER, .count = block->rows, .numbers = weights };
}

/* A row for each group with its accumulators, and then one for each value of a tally. */
void
slab_to_partials(const struct slab *slab, const struct grouping *grouping, size_t part,
    const struct tally_row *rows, size_t nrows, struct block *block)
{
	const uint32_t ngroups = part_includes(part, GROUPS_PART) ? slab->count : 0;
	struct slab all = { .count = block->rows = ngroups + (uint32_t)nrows };
	uint32_t *kept = ARENA_ARRAY(&block->arena, uint32_t, all.count), nkept = 0;

	all.keys = ARENA_ARRAY(&block->arena, struct bytes, all.count);
	for (uint32_t row = 0; row < all.count; row++) {
		all.keys[row] = row < ngroups ? slab->keys[row] : rows[row - ngroups].key;
		kept[nkept] = row;
		nkept += row >= ngroups || !slab_is_struck(slab, grouping, row);
	}
	append_keys(grouping, key_columns(&all, grouping, block), block);
	for (size_t i = 0; i < grouping->plan.aggregates->ncollectors; i++) {
		const struct collector *collector = grouping->collectors[i];

		if (!part_includes(part, collector->kind == nullptr ? 1 + i : GROUPS_PART))
			continue;
		if (collector->kind == nullptr) {
			add_tally_columns(block, i, rows, nrows);
			continue;
		}
		void *states = arena_zeroed(&block->arena, block->rows, collector->kind->size);
		if (slab->count > 0)
			memcpy(states, slab->states[i], slab->count * collector->kind->size);
		*add_hidden(block, i, false) =
		    collector->kind->save(&collector->measure, &block->arena, states, block->rows);
	}
	if (nkept < all.count)
		block_select(block, kept, nkept);
}
