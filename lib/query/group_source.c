/* Reading a grouping: each shard is one claim, so all threads finish groups at once. */
#include "block/numbers.h"
#include "query/group_state.h"

struct group_source {
	struct source source;
	struct grouping *grouping;
	bool is_partial;
	size_t next_shard;
};

struct claim {
	const struct group_source *source;
	size_t shard;
	struct unspill unspill;
};

/* Only the folds are its own; the rest is the shard's. */
static void
view_shard(const struct grouping *grouping, size_t shard, bool with_folds, struct arena *arena,
    struct slab *slab)
{
	const struct aggregates *aggregates = grouping->plan.aggregates;

	slab_begin(slab, grouping, arena, 0, false);
	slab->count = grouping->keys.list[shard].dict.count;
	slab->keys = grouping->keys.list[shard].dict.values;
	for (size_t i = 0; i < grouping->ncollectors; i++)
		slab->states[i] = grouping->holdings[shard][i].states;
	for (size_t i = 0; with_folds && i < aggregates->count; i++)
		if (aggregates->list[i].kind->fold != NULL)
			slab->folds[i] = ARENA_ZEROS(arena, struct fold, slab->count);
}

/* Folds them into the slab, or if rows is not null makes them partial rows. */
static void
take_pairs(const struct grouping *grouping, size_t shard, size_t collector, struct arena *arena,
    const struct slab *slab, struct tally_row **rows, size_t *nrows)
{
	const struct ranking *ranking = grouping->tallies[collector]->ranking;
	uint32_t count;
	const struct pair *pairs = tally_pairs(grouping, collector, shard, arena, &count);
	char scratch[VALUE_MOST_BYTES];

	for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
		if (rows == NULL) {
			slab_fold(slab, grouping, collector, pair->group,
			    ranking != NULL ? ranking->numbers[pair->value] : DECIMAL_MISSING,
			    pair->weight);
			continue;
		}
		const struct bytes text =
		    tally_value_text(grouping, collector, pair->value, scratch);
		APPEND(*rows, *nrows) = (struct tally_row){ pair->group, collector,
			text.data == scratch ? arena_copy(arena, text) : text, pair->weight };
	}
}

static enum flow
fill(struct block *block, struct error *error)
{
	struct claim *claim = block->unfilled;
	const struct grouping *grouping = claim->source->grouping;
	struct tally_row *list = NULL, **rows = claim->source->is_partial ? &list : NULL;
	size_t nrows = 0;
	struct slab slab;
	bool more = false;

	if (grouping_has_spilled(grouping)) {
		if (claim->unspill.merger == NULL)
			claim->unspill = (struct unspill){ .grouping = grouping,
				.merger =
				    merger_new(&grouping->scratch, &grouping->spilled[claim->shard],
					grouping->plan.memory / 4 / threads_count()) };
		more = unspill_slab(&claim->unspill, &block->arena, &slab, rows, &nrows);
	} else {
		view_shard(grouping, claim->shard, rows == NULL, &block->arena, &slab);
		for (size_t i = 0; i < grouping->ncollectors; i++)
			if (grouping->tallies[i] != NULL)
				take_pairs(
				    grouping, claim->shard, i, &block->arena, &slab, rows, &nrows);
	}
	if (rows != NULL)
		slab_to_partials(&slab, grouping, list, nrows, block);
	else
		slab_to_answers(&slab, grouping, block);
	free(list);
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
	*claim = (struct claim){ .source = self, .shard = self->next_shard++ };
	block_hold(block, free_claim, claim);
	block->fill = fill;
	block->unfilled = claim;
	return FLOW_ON;
}

static void
free_source(struct source *source)
{
	free(source);
}

static struct source *
new_source(struct grouping *grouping, bool is_partial)
{
	struct group_source *self = NEW(struct group_source);
	struct block *columns = block_new();
	struct slab none;

	self->source = (struct source){ .next = next, .free = free_source };
	self->grouping = grouping;
	self->is_partial = is_partial;
	if (grouping_has_spilled(grouping))
		grouping_spill(grouping);
	tallies_rank(grouping);
	slab_begin(&none, grouping, &columns->arena, 0, true);
	if (is_partial)
		slab_to_partials(&none, grouping, NULL, 0, columns);
	else
		slab_to_answers(&none, grouping, columns);
	schema_add_block(&self->source.schema, columns);
	block_free(columns);
	return &self->source;
}

struct source *
grouping_answers(struct grouping *grouping)
{
	return new_source(grouping, false);
}

struct source *
grouping_partials(struct grouping *grouping)
{
	return new_source(grouping, true);
}
