/*
 * A record's payload is the size of its first key, and then its values in the schema's order. Each
 * is twice its size and its bytes; or if the key has them, one more than that and their offset.
 */
#include "query/records.h"

#include "base/sort.h"
#include "base/wire.h"
#include "query/sortkey.h"

enum { TIE_BREAK_BYTES = 12 };

static bool
is_time(const struct order_key *key, const struct column *column)
{
	return key->is_time || column->type == TYPE_TIME;
}

static bool
drop_hopeless_rows(
    const struct order *order, struct leaders *leaders, struct block *block, struct error *error)
{
	const struct order_key *ranked = &order->keys[order->limit_per_first];
	const struct column *column = expr_evaluate(ranked->expr, block, error);
	const struct column *first = order->limit_per_first && column != nullptr
	    ? expr_evaluate(order->keys[0].expr, block, error)
	    : column;

	if (first == nullptr)
		return false;
	struct values per = first->values;
	if (order->limit_per_first)
		values_make_distinct(&block->arena, &per, block->rows);
	leaders_filter(leaders, block, &column->values,
	    sortranks_of(
		&block->arena, &column->values, is_time(ranked, column), ranked->descending),
	    order->limit_per_first ? &per : nullptr);
	return true;
}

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

		if (column == nullptr)
			return false;
		parts[i] = values_mapped(&column->values,
		    sortkeys_of(arena, &column->values, is_time(&order->keys[i], column),
			order->keys[i].descending));
	}
	*made = (struct row_keys){ .keys = ARENA_ARRAY(arena, struct bytes, block->rows),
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

bool
records_sort(const struct order *order, struct leaders *leaders, struct block *block,
    struct row_keys *made, struct error *error)
{
	if ((leaders != nullptr && !drop_hopeless_rows(order, leaders, block, error)) ||
	    !make_keys(order, block, made, error))
		return false;
	made->sorted = sort_rows(order, block, made);
	return true;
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

struct run
records_to_run(const struct order *order, struct block *block, const struct row_keys *made,
    const struct values *columns, size_t ncolumns)
{
	struct buffer run = { 0 }, *payload = &block->output;
	const uint32_t *sorted = made->sorted;

	for (uint32_t row = 0; row < block->rows; row++) {
		const struct bytes key = made->keys[sorted[row]];

		payload->size = 0;
		wire_add_varint(payload, first_size(order, made, sorted[row]));
		for (const struct values *values = columns; values < columns + ncolumns; values++)
			add_value(payload,
			    values->count > 0 ? values->texts[values_code(values, row)] : BYTES(""),
			    key, made->ends + sorted[row] * order->nkeys, order->nkeys);
		run_add_record(&run, (struct record){ key, buffer_bytes(payload) });
	}
	return (struct run){ memory_resize(run.data, run.size + MEMORY_SLACK, 1), 0, run.size };
}

struct bytes
record_take_first_key(struct record *record)
{
	struct wire payload = { .rest = record->payload };
	const struct bytes first = { record->key.data, wire_varint(&payload) };

	record->payload = payload.rest;
	return first;
}

enum flow
records_fill(struct block *block, struct error *error)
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
