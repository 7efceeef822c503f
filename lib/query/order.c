/* Each block becomes a sorted run, on its own thread; the runs are merged as rows are asked for. */
#include "query/order.h"

#include "query/records.h"

enum { OUTPUT_BYTES = 1 << 20, SMALL_RUN_BYTES = 512 << 10, SMALL_RUNS = 16 };

struct ordering {
	struct source source;
	struct sink sink;
	struct order order;
	struct leaders *leaders;
	struct scratch scratch;

	struct lock lock; /* guards these and the source's schema */
	struct runs small, in_memory, spilled;
	size_t memory_used;

	struct merger *merger;
	struct buffer first_key; /* of the last record, if the limit is per that */
	uint64_t taken; /* rows, with that first key */
};

/* The block's values by their place in the schema; a count of 0 where it lacks one. */
static const struct values *
arrange(struct ordering *self, struct block *block, size_t *count)
{
	size_t *places = ARENA_ARRAY(&block->arena, size_t, block->ncolumns);

	lock_take(&self->lock);
	for (size_t i = 0; i < block->ncolumns; i++)
		places[i] = schema_add_column(&self->source.schema, block->columns[i]);
	*count = self->source.schema.count;
	lock_release(&self->lock);
	struct values *arranged = ARENA_ZEROS(&block->arena, struct values, *count);
	for (size_t i = 0; i < block->ncolumns; i++) {
		const struct values *values = &block->columns[i]->values;

		arranged[places[i]] = values_mapped(values, values_texts(&block->arena, values));
	}
	return arranged;
}

/* The last merge has one thread, so the small runs are merged now, while they are in the cache. */
static bool
gather_small_runs(struct ordering *self, struct run *run)
{
	struct runs enough = { 0 };

	if (run->size >
	    MIN(SMALL_RUN_BYTES, self->order.memory / 16 / SMALL_RUNS / threads_count()))
		return true;
	lock_take(&self->lock);
	APPEND(self->small.list, self->small.count) = *run;
	if (self->small.count == SMALL_RUNS) {
		enough = self->small;
		self->small = (struct runs){ 0 };
	}
	lock_release(&self->lock);
	if (enough.count == 0)
		return false;
	*run = runs_to_one(&enough);
	return true;
}

static void
keep_run(struct ordering *self, struct run run)
{
	struct runs too_many = { 0 };

	lock_take(&self->lock);
	APPEND(self->in_memory.list, self->in_memory.count) = run;
	self->memory_used += run.size + MEMORY_SLACK + sizeof(run);
	/* Other threads fill the second half while this one spills the first. */
	if (self->memory_used > self->order.memory / MAX(threads_count(), 2)) {
		too_many = self->in_memory;
		self->in_memory = (struct runs){ 0 };
		self->memory_used = 0;
	}
	lock_release(&self->lock);
	if (too_many.count == 0)
		return;
	run = runs_to_scratch(&self->scratch, &too_many);
	lock_take(&self->lock);
	APPEND(self->spilled.list, self->spilled.count) = run;
	lock_release(&self->lock);
}

/* In order, so that the columns' order does not depend on the threads. */
static enum flow
admit(void *sink, struct block *block, struct error *error)
{
	struct ordering *self = CONTAINER_OF(sink, struct ordering, sink);

	lock_take(&self->lock);
	schema_add_block(&self->source.schema, block);
	lock_release(&self->lock);
	return FLOW_ON;
}

static enum flow
prepare(void *sink, struct block *block, struct error *error)
{
	struct ordering *self = CONTAINER_OF(sink, struct ordering, sink);
	const struct step *reshape = &self->order.reshape;
	struct row_keys made;
	size_t ncolumns;

	if (!records_sort(&self->order, self->leaders, block, &made, error) ||
	    (reshape->run != nullptr && reshape->run(reshape->context, block, error) != FLOW_ON) ||
	    !block_load_all(block, error))
		return FLOW_FAILED;
	const struct values *columns = arrange(self, block, &ncolumns);
	struct run run = records_to_run(&self->order, block, &made, columns, ncolumns);
	if (run.size == 0)
		free(run.data);
	else if (gather_small_runs(self, &run))
		keep_run(self, run);
	return FLOW_ON;
}

static void
runs_move(struct runs *to, struct runs *from)
{
	while (from->count > 0)
		APPEND(to->list, to->count) = from->list[--from->count];
}

static enum flow
next(struct source *source, struct block *block, struct error *error)
{
	struct ordering *self = (struct ordering *)source;
	const struct order *order = &self->order;
	const size_t most_rows = MIN(BLOCK_ROWS / 4, BLOCK_CELLS / 16 / (source->schema.count + 1));

	if (self->merger == nullptr) {
		runs_move(&self->spilled, &self->in_memory);
		runs_move(&self->spilled, &self->small);
		self->merger = merger_new(&self->scratch, &self->spilled, order->memory / 4);
	}
	for (const struct record *record;
	    block->rows < most_rows && block->input.size < OUTPUT_BYTES &&
	    (order->limit_per_first || self->taken < order->limit) &&
	    (record = merger_peek(self->merger)) != nullptr;
	    merger_advance(self->merger)) {
		struct record rest = *record;
		const struct bytes first = record_take_first_key(&rest);

		if (!bytes_equal(first, buffer_bytes(&self->first_key))) {
			self->first_key.size = self->taken = 0;
			buffer_add(&self->first_key, first);
		}
		if (self->taken++ < order->limit) {
			run_add_record(&block->input, rest);
			block->rows++;
		}
	}
	schema_to_block(&source->schema, block);
	block->fill = records_fill;
	return block->rows > 0 ? FLOW_ON : FLOW_END;
}

static void
free_source(struct source *source)
{
	struct ordering *self = (struct ordering *)source;

	merger_free(self->merger);
	runs_free(&self->small);
	runs_free(&self->in_memory);
	runs_free(&self->spilled);
	scratch_close(&self->scratch);
	leaders_free(self->leaders);
	buffer_free(&self->first_key);
	free(self);
}

struct ordering *
ordering_new(struct order order)
{
	struct ordering *self = NEW(struct ordering);

	self->source = (struct source){ .next = next, .free = free_source };
	self->sink =
	    (struct sink){ .admit =
			       order.has_ties && order.reshape.run == nullptr ? admit : nullptr,
		    .prepare = prepare };
	self->order = order;
	self->scratch = SCRATCH_UNUSED;
	self->lock = (struct lock)LOCK_FREE;
	if (order.limit > 0 && order.limit != NO_LIMIT && order.nkeys > order.limit_per_first)
		self->leaders = leaders_new(order.limit, order.memory / 4);
	return self;
}

struct sink *
ordering_sink(struct ordering *self)
{
	return &self->sink;
}

struct source *
ordering_source(struct ordering *self)
{
	return &self->source;
}
