#include "block/block.h"

#include <inttypes.h>

struct block_cleanup {
	struct block_cleanup *next;
	void (*release)(void *);
	void *resource;
};

struct block *
block_new(void)
{
	return NEW(struct block);
}

void
block_borrow(struct block *view, const struct block *block)
{
	block_empty(view);
	view->rows = block->rows;
	view->is_condensed = block->is_condensed;
	view->sequence = block->sequence;
	view->origin = block->origin;
	view->selection = block->selection;
	for (size_t i = 0; i < block->ncolumns; i++)
		*block_add_column(view, "", TYPE_TEXT) = *block->columns[i];
}

struct block *
block_copy(const struct block *block)
{
	struct block *copy = block_new();

	block_borrow(copy, block);
	return copy;
}

void
block_empty(struct block *block)
{
	arena_clear(&block->arena);
	block->rows = 0;
	block->ncolumns = block->nasides = block->output.size = 0;
	block->columns = nullptr;
	block->selection = nullptr;
	block->is_condensed = false;
	block->admitted = nullptr;
}

void
block_clear(struct block *block)
{
	while (block->cleanups != nullptr) {
		struct block_cleanup *cleanup = block->cleanups;

		block->cleanups = cleanup->next;
		cleanup->release(cleanup->resource);
		free(cleanup);
	}
	block_empty(block);
	block->live = false;
	block->origin = (struct origin){ 0 };
	block->signature.size = 0;
	block->fill = nullptr;
	block->input.size = 0;
}

void
block_free(struct block *block)
{
	block_clear(block);
	arena_free(&block->arena);
	buffer_free(&block->input);
	buffer_free(&block->output);
	buffer_free(&block->spare);
	free(block);
}

struct buffer *
block_scratch(struct block *block)
{
	block->spare.size = 0;
	return &block->spare;
}

void
block_hold(struct block *block, void (*release)(void *), void *resource)
{
	struct block_cleanup *cleanup = NEW(struct block_cleanup);

	*cleanup = (struct block_cleanup){ block->cleanups, release, resource };
	block->cleanups = cleanup;
}

struct column *
column_new(struct block *block, const char *name, enum column_type type)
{
	struct column *column = ARENA_ZEROS(&block->arena, struct column, 1);

	column->name = name;
	column->type = type;
	return column;
}

void
block_append(struct block *block, struct column *column)
{
	const size_t count = block->ncolumns;

	if ((count & (count - 1)) == 0) {
		struct column **more = ARENA_ARRAY(&block->arena, struct column *, 2 * count + 1);

		for (size_t i = 0; i < count; i++)
			more[i] = block->columns[i];
		block->columns = more;
	}
	block->columns[block->ncolumns++] = column;
}

struct column *
block_add_column(struct block *block, const char *name, enum column_type type)
{
	struct column *column = column_new(block, name, type);

	block_append(block, column);
	return column;
}

static struct column *
find(const struct block *block, const char *name, bool hidden)
{
	for (size_t i = 0; i < block->ncolumns; i++)
		if (block->columns[i]->hidden == hidden &&
		    strcmp(block->columns[i]->name, name) == 0)
			return block->columns[i];
	return nullptr;
}

struct column *
block_find(const struct block *block, const char *name)
{
	struct column *named = find(block, name, false);
	size_t position = named == nullptr ? column_position(name) : 0;

	for (size_t i = 0; position > 0 && i < block->ncolumns; i++)
		if (!block->columns[i]->hidden && --position == 0 &&
		    block->columns[i]->name[0] != '$')
			return block->columns[i];
	return named;
}

struct column *
block_find_hidden(const struct block *block, const char *name)
{
	return find(block, name, true);
}

bool
block_load(struct block *block, struct column *column, struct error *error)
{
	if (block->rows == 0)
		column->values = values_constant(&block->arena, BYTES(""), 0);
	else if (column->decode != nullptr && !column->decode(block, column, error))
		return false;
	else if (column->selection != nullptr)
		column->values =
		    values_take(&block->arena, &column->values, column->selection, block->rows);
	column->decode = nullptr;
	column->selection = nullptr;
	return true;
}

bool
block_load_all(struct block *block, struct error *error)
{
	for (size_t i = 0; i < block->ncolumns; i++)
		if (!block_load(block, block->columns[i], error))
			return false;
	return true;
}

struct column *
block_column(struct block *block, const char *name, struct error *error)
{
	struct column *column = block_find(block, name);

	if (column != nullptr)
		return block_load(block, column, error) ? column : nullptr;
	column = column_new(block, name, TYPE_FOREIGN);
	column->values = values_constant(&block->arena, BYTES(""), block->rows);
	return column;
}

bool
block_condense(struct block *block, const char *name, struct error *error)
{
	struct column *column = block_find(block, name);
	const int64_t *counts;

	if (column == nullptr || column->decode == nullptr || column->decode_counts == nullptr ||
	    column->selection != nullptr)
		return true;
	if (!column->decode_counts(block, column, &counts, error))
		return false;
	/* Alone, it would no longer be found by its position. */
	column->name = name;
	column->decode = nullptr;
	block->rows = column->values.count;
	block->is_condensed = true;
	block->ncolumns = 0;
	block_append(block, column);
	struct column *weights = block_add_column(block, WEIGHT_COLUMN, TYPE_NUMBER);
	weights->hidden = true;
	weights->values =
	    (struct values){ .form = FORM_NUMBER, .count = block->rows, .numbers = counts };
	return true;
}

static const uint32_t *
compose(struct block *block, const uint32_t *earlier, const uint32_t *rows)
{
	if (earlier == nullptr)
		return rows;
	uint32_t *both = ARENA_ARRAY(&block->arena, uint32_t, block->rows);
	for (uint32_t i = 0; i < block->rows; i++)
		both[i] = earlier[rows[i]];
	return both;
}

void
block_select(struct block *block, const uint32_t *rows, uint32_t count)
{
	const uint32_t *earlier = block->selection;

	block->rows = count;
	block->nasides = 0;
	block->selection = compose(block, earlier, rows);
	for (size_t i = 0; i < block->ncolumns; i++) {
		struct column *column = block->columns[i];

		column->selection = column->selection == earlier
		    ? block->selection
		    : compose(block, column->selection, rows);
	}
}

const uint32_t *
block_row_range(struct block *block, uint32_t first, uint32_t count)
{
	uint32_t *rows = ARENA_ARRAY(&block->arena, uint32_t, count);

	for (uint32_t i = 0; i < count; i++)
		rows[i] = first + i;
	return rows;
}

void
block_locate_value(
    const struct block *block, const struct values *values, uint32_t code, struct error *error)
{
	const struct origin *origin = &block->origin;
	uint32_t row = 0;

	while (row + 1 < block->rows && values_code(values, row) != code)
		row++;
	if (origin->file != nullptr && block->is_condensed)
		error_locate(error, "%s: some %s from %" PRIu64 " on", origin->file, origin->unit,
		    origin->before + 1);
	else if (origin->file != nullptr)
		error_locate(error, "%s: %s %" PRIu64, origin->file, origin->unit,
		    origin->before + (block->selection != nullptr ? block->selection[row] : row) +
			1);
}
