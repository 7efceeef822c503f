/* Each block becomes a sorted run, on its own thread; the runs are merged as rows are asked for. */
#include "query/order.h"

#include "base/sort.h"
#include "base/wire.h"
#include "query/leaders.h"
#include "query/runs.h"
#include "query/sortkey.h"

enum { TIE_BREAK_BYTES = 12, OUTPUT_BYTES = 1 << 20, SMALL_RUN_BYTES = 512 << 10, SMALL_RUNS = 16 };

/*
 * A record's payload is the size of its first key, and then its values in the schema's order. Each
 * is twice its size and its bytes; or if the key has them, one more than that and their offset.
 */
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

static bool
is_time(const struct order_key *key, const struct column *column)
{
	return key->is_time || column->type == TYPE_TIME;
}

static bool
drop_hopeless_rows(const struct ordering *self, struct block *block, struct error *error)
{
	const struct order *order = &self->order;
	const struct order_key *ranked = &order->keys[order->limit_per_first];
	const struct column *column = expr_evaluate(ranked->expr, block, error);
	const struct column *first = order->limit_per_first && column != NULL
	    ? expr_evaluate(order->keys[0].expr, block, error)
	    : column;

	if (first == NULL)
		return false;
	struct values per = first->values;
	if (order->limit_per_first)
		values_make_distinct(&block->arena, &per, block->rows);
	leaders_filter(self->leaders, block, &column->values,
	    sortranks_of(
		&block->arena, &column->values, is_time(ranked, column), ranked->descending),
	    order->limit_per_first ? &per : NULL);
	return true;
}

/* The rows' keys, and for each row where each part of its key ends. */
struct row_keys {
	struct bytes *keys;
	uint32_t *ends;
};

static uint32_t
first_size(const struct order *order, const struct row_keys *made, size_t row)
{
	return order->limit_per_first ? made->ends[row * order->nkeys] : 0;
}

static char *
put_tie_break(char *to, const struct block *block, uint32_t row)
{
	const uint64_t sequence = htobe64(block->sequence);

	row = htobe32(row);
	return mempcpy(mempcpy(to, &sequence, sizeof(sequence)), &row, sizeof(row));
}

static bool
make_keys(
    const struct order *order, struct block *block, struct row_keys *made, struct error *error)
{
	struct arena *arena = &block->arena;
	struct values *parts = ARENA_ARRAY(arena, struct values, order->nkeys);

	for (size_t i = 0; i < order->nkeys; i++) {
		const struct column *column = expr_evaluate(order->keys[i].expr, block, error);

		if (column == NULL)
			return false;
		parts[i] = values_mapped(&column->values,
		    sortkeys_of(arena, &column->values, is_time(&order->keys[i], column),
			order->keys[i].descending));
	}
	*made = (struct row_keys){ ARENA_ARRAY(arena, struct bytes, block->rows),
		ARENA_ARRAY(arena, uint32_t, block->rows * order->nkeys) };
	for (uint32_t row = 0; row < block->rows; row++) {
		size_t size = TIE_BREAK_BYTES;

		for (size_t i = 0; i < order->nkeys; i++)
			size += parts[i].texts[values_code(&parts[i], row)].size;
		char *start = arena_reserve(arena, size), *to = start;
		for (size_t i = 0; i < order->nkeys; i++) {
			const struct bytes part = parts[i].texts[values_code(&parts[i], row)];

			to = mempcpy(to, part.data, part.size);
			made->ends[row * order->nkeys + i] = (uint32_t)(to - start);
		}
		made->keys[row] =
		    arena_keep(arena, order->has_ties ? put_tie_break(to, block, row) : to);
	}
	return true;
}

/* Selects, in their order, the rows that are within the limit as far as this block can tell. */
static const uint32_t *
sort_rows(const struct order *order, struct block *block, const struct row_keys *made)
{
	uint32_t *sorted = ARENA_ARRAY(&block->arena, uint32_t, block->rows), count = 0;
	struct bytes last_first = BYTES("");
	uint64_t taken = 0;

	sort_texts(made->keys, block->rows, sorted);
	for (uint32_t i = 0; i < block->rows; i++) {
		const uint32_t row = sorted[count] = sorted[i];
		const struct bytes first = { made->keys[row].data, first_size(order, made, row) };

		taken = bytes_equal(first, last_first) ? taken + 1 : 1;
		last_first = first;
		count += taken <= order->limit;
	}
	block_select(block, sorted, count);
	return sorted;
}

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

/* A key's part for a value that is in ascending order ends in its bytes and a 0. */
static void
add_value(struct buffer *payload, struct bytes value, struct bytes key, const uint32_t *ends,
    size_t nkeys)
{
	for (size_t i = 0; i < nkeys && value.size > sizeof(uint64_t); i++) {
		const size_t start = ends[i] - 1 - value.size;

		if (ends[i] > value.size &&
		    bytes_equal_inline(value, (struct bytes){ key.data + start, value.size })) {
			wire_add_varint(payload, 2 * value.size + 1);
			wire_add_varint(payload, start);
			return;
		}
	}
	wire_add_varint(payload, 2 * value.size);
	buffer_add(payload, value);
}

static struct bytes
take_value(struct wire *payload, struct bytes key)
{
	const size_t head = (size_t)wire_varint(payload);

	return head % 2 == 0 ? wire_take(payload, head / 2)
			     : (struct bytes){ key.data + wire_varint(payload), head / 2 };
}

static struct run
make_run(
    struct ordering *self, struct block *block, const struct row_keys *made, const uint32_t *sorted)
{
	struct buffer run = { 0 }, *payload = &block->output;
	size_t ncolumns;
	const struct values *columns = arrange(self, block, &ncolumns);

	for (uint32_t row = 0; row < block->rows; row++) {
		const struct bytes key = made->keys[sorted[row]];

		payload->size = 0;
		wire_add_varint(payload, first_size(&self->order, made, sorted[row]));
		for (const struct values *values = columns; values < columns + ncolumns; values++)
			add_value(payload,
			    values->count > 0 ? values->texts[values_code(values, row)] : BYTES(""),
			    key, made->ends + sorted[row] * self->order.nkeys, self->order.nkeys);
		run_add_record(&run, (struct record){ key, buffer_bytes(payload) });
	}
	return (struct run){ memory_resize(run.data, run.size + MEMORY_SLACK, 1), 0, run.size };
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

	if ((self->leaders != NULL && !drop_hopeless_rows(self, block, error)) ||
	    !make_keys(&self->order, block, &made, error))
		return FLOW_FAILED;
	const uint32_t *sorted = sort_rows(&self->order, block, &made);
	if ((reshape->run != NULL && reshape->run(reshape->context, block, error) != FLOW_ON) ||
	    !block_load_all(block, error))
		return FLOW_FAILED;
	struct run run = make_run(self, block, &made, sorted);
	if (run.size == 0)
		free(run.data);
	else if (gather_small_runs(self, &run))
		keep_run(self, run);
	return FLOW_ON;
}

static enum flow
fill(struct block *block, struct error *error)
{
	struct wire records = { .rest = buffer_bytes(&block->input) };
	struct bytes *cells =
	    ARENA_ARRAY(&block->arena, struct bytes, block->ncolumns * block->rows);

	for (uint32_t row = 0; row < block->rows; row++) {
		const struct bytes key = wire_string(&records);
		struct wire payload = { .rest = wire_string(&records) };

		/* Past its end, a payload gives missing values for columns that came after it. */
		for (size_t i = 0; i < block->ncolumns; i++)
			cells[i * block->rows + row] = take_value(&payload, key);
	}
	for (size_t i = 0; i < block->ncolumns; i++)
		block->columns[i]->values =
		    (struct values){ .count = block->rows, .texts = cells + i * block->rows };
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

	if (self->merger == NULL) {
		runs_move(&self->spilled, &self->in_memory);
		runs_move(&self->spilled, &self->small);
		self->merger = merger_new(&self->scratch, &self->spilled, order->memory / 4);
	}
	for (const struct record *record;
	     block->rows < most_rows && block->input.size < OUTPUT_BYTES &&
	     (order->limit_per_first || self->taken < order->limit) &&
	     (record = merger_peek(self->merger)) != NULL;
	     merger_advance(self->merger)) {
		struct wire payload = { .rest = record->payload };
		const struct bytes first = { record->key.data, wire_varint(&payload) };

		if (!bytes_equal(first, buffer_bytes(&self->first_key))) {
			self->first_key.size = self->taken = 0;
			buffer_add(&self->first_key, first);
		}
		if (self->taken++ < order->limit) {
			run_add_record(&block->input, (struct record){ record->key, payload.rest });
			block->rows++;
		}
	}
	schema_to_block(&source->schema, block);
	block->fill = fill;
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
	    (struct sink){ .admit = order.has_ties && order.reshape.run == NULL ? admit : NULL,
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
