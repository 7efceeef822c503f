/* Reading a grouping: each shard is one claim, so all threads finish groups at once. */
#include "block/numbers.h"
#include "query/group_state.h"

struct group_source {
	struct source source;
	struct grouping *grouping;
	bool is_partial;
	size_t part;
	size_t next_shard;
};

struct claim {
	const struct group_source *source;
	size_t shard;
	struct unspill unspill;
	/* For partial rows from memory: what is next. The groups come before the first collector.
	 */
	size_t part;
	uint32_t done;
};

/* Some of a shard's groups, which it borrows. */
static struct slab
view_groups(const struct grouping *grouping, size_t shard, uint32_t first, uint32_t count,
    struct arena *arena)
{
	struct slab slab;

	slab_begin(&slab, grouping, arena, 0, false);
	slab.count = count;
	slab.keys = grouping->keys.list[shard].dict.values + first;
	for (size_t i = 0; i < grouping->ncollectors; i++)
		if (grouping->collectors[i]->kind != nullptr)
			slab.states[i] = (char *)grouping->holdings[shard][i].states +
			    first * grouping->collectors[i]->kind->size;
	return slab;
}

static void
fold_pairs(const struct grouping *grouping, size_t shard, size_t collector, const struct slab *slab)
{
	const struct ranking *ranking = grouping->tallies[collector]->ranking;
	const uint32_t total = grouping->holdings[shard][collector].pairs.count;
	struct arena arena = { 0 };

	/* To come in order, ranked values must be taken all at once. */
	for (uint32_t done = 0, count; done < total; done += count, arena_clear(&arena)) {
		count = ranking != nullptr ? total : MIN(total - done, PAIRS_AT_ONCE);
		const struct pair *pairs =
		    tally_pairs(grouping, collector, shard, done, count, &arena);
		for (const struct pair *pair = pairs; pair < pairs + count; pair++)
			slab_fold(slab, grouping, collector, pair->group,
			    ranking != nullptr ? ranking->numbers[pair->value] : DECIMAL_MISSING,
			    pair->weight);
	}
	arena_free(&arena);
}

static enum flow
fill_answers(struct block *block, struct error *error)
{
	const struct claim *claim = block->unfilled;
	const struct grouping *grouping = claim->source->grouping;
	const struct aggregates *aggregates = grouping->plan.aggregates;
	struct slab slab = view_groups(
	    grouping, claim->shard, 0, grouping->keys.list[claim->shard].dict.count, &block->arena);

	for (size_t i = 0; i < aggregates->count; i++)
		if (aggregates->list[i].kind->fold != nullptr)
			slab.folds[i] = ARENA_ZEROS(&block->arena, struct fold, slab.count);
	for (size_t i = 0; i < grouping->ncollectors; i++)
		if (grouping->tallies[i] != nullptr)
			fold_pairs(grouping, claim->shard, i, &slab);
	slab_to_answers(&slab, grouping, block);
	return FLOW_ON;
}

static uint32_t
size_of_part(const struct claim *claim)
{
	const struct grouping *grouping = claim->source->grouping;

	return claim->part == 0 ? grouping->keys.list[claim->shard].dict.count
				: grouping->holdings[claim->shard][claim->part - 1].pairs.count;
}

static enum flow
fill_partials(struct block *block, struct error *error)
{
	struct claim *claim = block->unfilled;
	const struct grouping *grouping = claim->source->grouping;
	const uint32_t count = MIN(size_of_part(claim) - claim->done, PARTIAL_ROWS);
	const bool is_groups = claim->part == 0;
	const struct slab slab = view_groups(grouping, claim->shard, is_groups ? claim->done : 0,
	    is_groups ? count : 0, &block->arena);
	struct tally_row *rows =
	    ARENA_ARRAY(&block->arena, struct tally_row, is_groups ? 0 : count);
	const struct pair *pairs = is_groups ? nullptr
					     : tally_pairs(grouping, claim->part - 1, claim->shard,
						   claim->done, count, &block->arena);
	size_t nrows = 0;

	for (uint32_t i = 0; !is_groups && i < count; i++)
		if (!slab_is_struck(&slab, grouping, pairs[i].group))
			rows[nrows++] =
			    (struct tally_row){ slab.keys[pairs[i].group], claim->part - 1,
				    tally_value_text(grouping, claim->part - 1, pairs[i].value),
				    pairs[i].weight };
	slab_to_partials(&slab, grouping, claim->source->part, rows, nrows, block);
	for (claim->done += count; claim->done == size_of_part(claim); claim->done = 0)
		if (++claim->part > grouping->ncollectors || claim->source->part != ALL_PARTS)
			return FLOW_ON;
	return FLOW_AGAIN;
}

static enum flow
fill_from_scratch(struct block *block, struct error *error)
{
	struct claim *claim = block->unfilled;
	const struct grouping *grouping = claim->source->grouping;
	struct tally_row *rows = nullptr;
	size_t nrows = 0;
	struct slab slab;

	if (claim->unspill.merger == nullptr)
		claim->unspill = (struct unspill){ .grouping = grouping,
			.part = claim->source->part,
			.merger = merger_new(&grouping->scratch, &grouping->spilled[claim->shard],
			    grouping->plan.memory / 4 / threads_count()) };
	const bool more = unspill_slab(&claim->unspill, &block->arena, &slab,
	    claim->source->is_partial ? &rows : nullptr, &nrows);
	if (claim->source->is_partial)
		slab_to_partials(&slab, grouping, claim->source->part, rows, nrows, block);
	else
		slab_to_answers(&slab, grouping, block);
	free(rows);
	return more ? FLOW_AGAIN : FLOW_ON;
}

static void
free_claim(void *held)
{
	struct claim *claim = held;

	merger_free(claim->unspill.merger);
	buffer_free(&claim->unspill.last_key);
	free(claim);
}

static enum flow
next(struct source *source, struct block *block, struct error *error)
{
	struct group_source *self = (struct group_source *)source;
	const struct grouping *grouping = self->grouping;

	while (self->next_shard < SHARDS && grouping->keys.list[self->next_shard].dict.count == 0 &&
	    grouping->spilled[self->next_shard].count == 0)
		self->next_shard++;
	if (self->next_shard == SHARDS)
		return FLOW_END;
	struct claim *claim = NEW(struct claim);
	*claim = (struct claim){ .source = self,
		.shard = self->next_shard++,
		.part = self->part != ALL_PARTS ? self->part : GROUPS_PART };
	block_hold(block, free_claim, claim);
	block->fill = grouping_has_spilled(grouping) ? fill_from_scratch
	    : self->is_partial                       ? fill_partials
						     : fill_answers;
	block->unfilled = claim;
	return FLOW_ON;
}

static void
free_source(struct source *source)
{
	tallies_forget_ranks(((struct group_source *)source)->grouping);
	free(source);
}

static struct source *
new_source(struct grouping *grouping, bool is_partial, size_t part)
{
	struct group_source *self = NEW(struct group_source);
	struct block *columns = block_new();
	struct slab none;

	self->source = (struct source){ .next = next, .free = free_source };
	self->grouping = grouping;
	self->is_partial = is_partial;
	self->part = part;
	if (grouping_has_spilled(grouping))
		grouping_spill(grouping);
	if (!is_partial)
		tallies_rank(grouping);
	slab_begin(&none, grouping, &columns->arena, 0, true);
	if (is_partial)
		slab_to_partials(&none, grouping, part, nullptr, 0, columns);
	else
		slab_to_answers(&none, grouping, columns);
	schema_add_block(&self->source.schema, columns);
	block_free(columns);
	return &self->source;
}

struct source *
grouping_answers(struct grouping *grouping)
{
	return new_source(grouping, false, ALL_PARTS);
}

struct source *
grouping_partials(struct grouping *grouping)
{
	return grouping_part(grouping, ALL_PARTS);
}

struct source *
grouping_part(struct grouping *grouping, size_t part)
{
	return new_source(grouping, true, part);
}
