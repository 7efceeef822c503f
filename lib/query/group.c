/* Taking blocks into a grouping. */
#include "base/wire.h"
#include "query/group_state.h"

/* A block, grouped by itself. */
struct gathered {
	struct grouping *grouping;
	struct batch batch;
	const struct values *columns; /* of the keys */
	const struct bytes *keys; /* by group */
	uint32_t *ids; /* of those in the shards */
	void **states; /* by collector */
	struct tally_batch *tallies;
	uint32_t *targets; /* room for one shard's ids */
	const struct measure *overflowed;
};

/* Each key but the last has its size in front, so a single key is just its value. */
static const struct bytes *
join_keys(struct arena *arena, const struct values *columns, size_t nkeys, const uint32_t *rows,
    uint32_t count)
{
	const struct bytes **texts = ARENA_ARRAY(arena, const struct bytes *, nkeys);
	struct bytes *keys = ARENA_ARRAY(arena, struct bytes, count);

	for (size_t key = 0; key < nkeys; key++)
		texts[key] = values_texts(arena, &columns[key]);
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t row = rows[i];
		size_t size = 0;

		for (size_t key = 0; key < nkeys; key++)
			size +=
			    VARINT_MOST_BYTES + texts[key][values_code(&columns[key], row)].size;
		char *to = arena_reserve(arena, size);
		for (size_t key = 0; key < nkeys; key++) {
			const struct bytes text = texts[key][values_code(&columns[key], row)];

			to = mempcpy(
			    key + 1 < nkeys ? varint_put(to, text.size) : to, text.data, text.size);
		}
		keys[i] = arena_keep(arena, to);
	}
	return keys;
}

/* The rows of each of the batch's groups, if pct needs them. */
static const uint64_t *
counts_for_totals(const struct gathered *gathered)
{
	const struct aggregates *aggregates = gathered->grouping->plan.aggregates;

	for (size_t i = 0; i < aggregates->count; i++)
		if (aggregates->list[i].kind->needs_totals)
			return gathered->states[aggregates->list[i].main];
	return nullptr;
}

static void
add_totals(const struct gathered *gathered, const uint64_t *counts)
{
	struct grouping *self = gathered->grouping;
	struct block *block = gathered->batch.block;
	const struct values per = self->plan.per != NO_KEY
	    ? gathered->columns[self->plan.per]
	    : values_constant(&block->arena, BYTES(""), block->rows);
	const struct bytes *keys = values_texts(&block->arena, &per);
	const uint32_t *firsts = batch_first_rows(&gathered->batch);
	uint64_t *sums = ARENA_ZEROS(&block->arena, uint64_t, per.count);

	for (uint32_t group = 0; group < gathered->batch.count; group++)
		sums[values_code(&per, firsts[group])] += counts[group];
	lock_take(&self->totals_lock);
	for (uint32_t code = 0; code < per.count; code++) {
		const uint32_t id = dict_intern(&self->totals_keys, keys[code]);

		if (id == self->ntotals)
			APPEND(self->totals, self->ntotals) = 0;
		self->totals[id] += sums[code];
	}
	lock_release(&self->totals_lock);
}

static bool
gather_keys(struct gathered *gathered, struct block *block, bool is_partial, struct error *error)
{
	struct grouping *self = gathered->grouping;
	const struct terms *keys = self->plan.keys;
	struct values *columns = ARENA_ARRAY(&block->arena, struct values, keys->count);

	gathered->batch = batch_of(block);
	gathered->columns = columns;
	for (size_t i = 0; i < keys->count; i++) {
		const struct column *column = is_partial
		    ? block_column(block, keys->list[i].name, error)
		    : expr_evaluate(keys->list[i].expr, block, error);

		if (column == nullptr)
			return false;
		/* The greatest type wins, whichever thread comes first. */
		for (int type = self->key_types[i]; type < (int)column->type;)
			atomic_compare_exchange_weak(&self->key_types[i], &type, (int)column->type);
		columns[i] = column->values;
		values_make_distinct(&block->arena, &columns[i], block->rows);
		if (block->rows > 0)
			gathered->batch = batch_refine(gathered->batch, &columns[i]);
	}
	if (block->rows == 0)
		return true;
	gathered->keys = keys->count == 1
	    ? values_texts(&block->arena, columns)
	    : join_keys(&block->arena, columns, keys->count, batch_first_rows(&gathered->batch),
		  gathered->batch.count);
	return true;
}

/* A partial row may lack any of its state. */
static struct column *
saved_column(struct block *block, size_t collector, bool is_weight, struct error *error)
{
	struct column *column =
	    block_find_hidden(block, partial_column_name(&block->arena, collector, is_weight));

	if (column == nullptr) {
		column = column_new(block, "", TYPE_TEXT);
		column->values = values_constant(&block->arena, BYTES(""), block->rows);
	}
	return block_load(block, column, error) ? column : nullptr;
}

static bool
gather_collector(struct gathered *gathered, size_t i, bool is_partial, struct error *error)
{
	struct collector *collector = gathered->grouping->collectors[i];
	const struct accumulator_kind *kind = collector->kind;
	const struct batch *batch = &gathered->batch;
	const struct column *column = nullptr, *weights = nullptr;

	if (kind != nullptr)
		gathered->states[i] = arena_zeroed(&batch->block->arena, batch->count, kind->size);
	if (is_partial &&
	    block_find_hidden(batch->block, partial_column_name(&batch->block->arena, i, false)) ==
		nullptr)
		return true;
	if ((is_partial || collector->expr != nullptr) &&
	    (column = is_partial ? saved_column(batch->block, i, false, error)
				 : expr_evaluate(collector->expr, batch->block, error)) == nullptr)
		return false;
	if (kind == nullptr)
		return (!is_partial ||
			   (weights = saved_column(batch->block, i, true, error)) != nullptr) &&
		    tally_gather(collector, batch, column, weights, &gathered->tallies[i], error);
	if (collector == &gathered->grouping->strikes && !is_partial)
		return true;
	return (is_partial ? kind->add_saved : kind->add)(
	    &collector->measure, batch, column, gathered->states[i], error);
}

void *
holding_reserve(struct grouping *self, struct holding *holding, size_t count, size_t size)
{
	if (count > holding->capacity) {
		const size_t more = MAX(count - holding->capacity, holding->capacity / 2);

		holding->states = memory_resize(holding->states, holding->capacity + more, size);
		memset((char *)holding->states + holding->capacity * size, 0, more * size);
		holding->capacity += more;
		self->memory_used += more * size;
	}
	return holding->states;
}

static void
merge_states(void *context, uint32_t shard, const uint32_t *groups, size_t count)
{
	struct gathered *gathered = context;
	struct grouping *self = gathered->grouping;

	for (size_t i = 0; i < count; i++)
		gathered->targets[i] = shard_index_of(gathered->ids[groups[i]]);
	for (size_t i = 0; i < self->ncollectors; i++) {
		const struct accumulator_kind *kind = self->collectors[i]->kind;

		if (kind == nullptr)
			continue;
		void *states = holding_reserve(
		    self, &self->holdings[shard][i], self->keys.list[shard].dict.count, kind->size);
		if (!kind->merge(states, gathered->targets, gathered->states[i], groups, count))
			gathered->overflowed = &self->collectors[i]->measure;
	}
}

static bool
is_too_large(const struct grouping *self)
{
	size_t memory = self->memory_used + self->keys.memory;
	bool crowded = self->keys.is_crowded;

	for (size_t i = 0; i < self->ncollectors; i++) {
		if (self->tallies[i] == nullptr)
			continue;
		/* Ranking the values takes twice as much again. */
		memory += self->tallies[i]->values.memory *
		    (self->collectors[i]->tally == TALLY_COUNTS ? 3 : 1);
		crowded |= self->tallies[i]->values.is_crowded;
	}
	return crowded || memory > self->plan.memory;
}

static enum flow
add_block(struct grouping *self, struct block *block, bool is_partial, struct error *error)
{
	struct arena *arena = &block->arena;
	struct gathered gathered = { .grouping = self,
		.states = ARENA_ZEROS(arena, void *, self->ncollectors),
		.tallies = ARENA_ZEROS(arena, struct tally_batch, self->ncollectors) };

	if (!gather_keys(&gathered, block, is_partial, error))
		return FLOW_FAILED;
	for (size_t i = 0; i < self->ncollectors; i++)
		if (!gather_collector(&gathered, i, is_partial, error))
			return FLOW_FAILED;
	if (block->rows > 0 && counts_for_totals(&gathered) != nullptr)
		add_totals(&gathered, counts_for_totals(&gathered));
	/* With no keys there is one group, rows or not. */
	if (block->rows == 0 && self->plan.keys->count > 0)
		return FLOW_ON;
	gathered.ids = ARENA_ARRAY(arena, uint32_t, gathered.batch.count);
	gathered.targets = ARENA_ARRAY(arena, uint32_t, gathered.batch.count);
	gate_enter(&self->gate);
	shards_intern(&self->keys, arena, block->rows > 0 ? gathered.keys : &BYTES(""),
	    gathered.batch.count, gathered.ids, merge_states, &gathered);
	for (size_t i = 0; i < self->ncollectors; i++)
		if (self->tallies[i] != nullptr)
			tally_merge(self, i, arena, &gathered.tallies[i], gathered.ids);
	gate_leave(&self->gate);
	if (is_too_large(self)) {
		gate_shut(&self->gate);
		if (is_too_large(self))
			grouping_spill(self);
		gate_leave(&self->gate);
	}
	return flow_if(
	    gathered.overflowed == nullptr || accumulator_overflow(gathered.overflowed, error));
}

static enum flow
add_rows(void *sink, struct block *block, struct error *error)
{
	return add_block(CONTAINER_OF(sink, struct grouping, rows_sink), block, false, error);
}

static enum flow
add_partials(void *sink, struct block *block, struct error *error)
{
	return add_block(CONTAINER_OF(sink, struct grouping, partials_sink), block, true, error);
}

bool
grouping_strike(struct grouping *self, struct block *answers, struct error *error)
{
	struct column *strikes = block_add_column(answers,
	    partial_column_name(&answers->arena, self->ncollectors - 1, false), TYPE_NUMBER);

	strikes->hidden = true;
	strikes->values = values_constant(&answers->arena, BYTES("1"), answers->rows);
	const enum flow flow = add_block(self, answers, true, error);
	answers->ncolumns--;
	return flow == FLOW_ON;
}

struct grouping *
grouping_new(struct group_plan plan, const struct grouping *whole)
{
	struct grouping *self = NEW(struct grouping);
	struct block *no_rows = block_new();
	struct error error;

	self->plan = plan;
	self->strikes = (struct collector){ .kind = &accumulate_count };
	for (size_t i = 0; i < plan.aggregates->ncollectors; i++)
		APPEND(self->collectors, self->ncollectors) = &plan.aggregates->collectors[i];
	if (plan.with_other)
		APPEND(self->collectors, self->ncollectors) = &self->strikes;
	self->rows_sink.prepare = add_rows;
	self->partials_sink.prepare = add_partials;
	self->key_types = memory_zeroed(plan.keys->count, sizeof(*self->key_types));
	self->gate = GATE_OPEN;
	self->scratch = SCRATCH_UNUSED;
	self->whole = whole != nullptr ? whole : self;
	self->totals_lock = (struct lock)LOCK_FREE;
	self->totals_keys.copies = &self->totals_copies;
	shards_init(&self->keys);
	for (size_t shard = 0; shard < SHARDS; shard++)
		self->holdings[shard] = memory_zeroed(self->ncollectors, sizeof(struct holding));
	self->tallies = memory_zeroed(self->ncollectors, sizeof(struct tally *));
	for (size_t i = 0; i < self->ncollectors; i++) {
		if (self->collectors[i]->kind == nullptr) {
			self->tallies[i] = NEW(struct tally);
			shards_init(&self->tallies[i]->values);
		}
	}
	if (add_block(self, no_rows, true, &error) == FLOW_FAILED)
		fatal_error(&error);
	block_free(no_rows);
	return self;
}

void
grouping_forget(struct grouping *self)
{
	for (size_t i = 0; i < self->ncollectors; i++) {
		for (size_t shard = 0; shard < SHARDS; shard++) {
			struct holding *holding = &self->holdings[shard][i];

			free(holding->states);
			intset_free(&holding->pairs);
			*holding = (struct holding){ 0 };
		}
		if (self->tallies[i] != nullptr)
			shards_free(&self->tallies[i]->values);
	}
	shards_free(&self->keys);
	self->memory_used = 0;
}

void
grouping_free(struct grouping *self)
{
	if (self == nullptr)
		return;
	grouping_forget(self);
	for (size_t i = 0; i < self->ncollectors; i++)
		free(self->tallies[i]);
	for (size_t shard = 0; shard < SHARDS; shard++) {
		free(self->holdings[shard]);
		runs_free(&self->spilled[shard]);
	}
	scratch_close(&self->scratch);
	dict_free(&self->totals_keys);
	arena_free(&self->totals_copies);
	free(self->totals);
	free(self->tallies);
	free(self->collectors);
	free(self->key_types);
	free(self);
}

struct sink *
grouping_rows_sink(struct grouping *self)
{
	return &self->rows_sink;
}

struct sink *
grouping_partials_sink(struct grouping *self)
{
	return &self->partials_sink;
}
