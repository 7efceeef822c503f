#include "stream/decode.h"

#include "stream/load.h"

enum { MOST_HIDDEN_COLUMNS = 64 };

static size_t
place_part(struct stored_block *stored, struct part *part)
{
	part->offset = stored->size;
	stored->size += stored_part_size(stored, part);
	return part->member_size > 0 ? stored_part_size(stored, part) : part->size;
}

static bool
check_encodings(const struct column *column, const struct layout *layout, struct error *error)
{
	const bool list_known = layout->list_encoding < LIST_ENCODING_COUNT;

	return (list_known && layout->codes_encoding < CODES_ENCODING_COUNT) ||
	    fail(error,
		"column '%s' has %s encoding %u, which this logcol does not know; upgrade it",
		column->name, list_known ? "codes" : "list",
		list_known ? (unsigned)layout->codes_encoding : (unsigned)layout->list_encoding);
}

static bool
read_columns(
    struct stored_block *stored, struct block *block, struct wire *wire, struct error *error)
{
	directory_read_rows(wire, block);
	stored->rows = block->rows;
	stored->ncolumns = wire_count(wire, BLOCK_MOST_COLUMNS + MOST_HIDDEN_COLUMNS);
	stored->columns = ARENA_ZEROS(&block->arena, struct stored_column, stored->ncolumns);
	for (size_t i = 0; i < stored->ncolumns && !wire->bad; i++) {
		struct column *column = directory_read_column(wire, block);
		struct layout *layout = &stored->columns[i].layout;

		directory_read_layout(wire, layout, block->rows);
		wire->bad |= layout->parent >= stored->ncolumns;
		if (!wire->bad && !check_encodings(column, layout, error))
			return false;
		column->stored_bytes = place_part(stored, &layout->list);
		for (size_t piece = 0; piece < CODES_PIECES; piece++)
			column->stored_bytes += place_part(stored, &layout->codes[piece]);
		column->stored_bytes += place_part(stored, &layout->counts);
		column->summary.is_tight = column->summary.form != FORM_TEXT;
		stored->columns[i].stored = stored;
		load_packed_later(column, &stored->columns[i]);
	}
	return true;
}

/* The columns are in the order of the block's, and have only inline parts. */
static bool
read_extract(const struct stored_block *stored, struct block *block, struct stored_block **inner,
    uint32_t **rows, struct error *error)
{
	struct wire wire = { 0 };
	uint32_t next = 0;

	if (!stored_fetch_part(stored, &block->arena, &stored->extract, &wire.rest, error))
		return false;
	*inner = ARENA_ARRAY(&block->arena, struct stored_block, 1);
	**inner = (struct stored_block){ .reader = stored->reader,
		.offset = stored->offset + stored->extract.offset };
	struct block described = { .arena = block->arena };
	const bool known = read_columns(*inner, &described, &wire, error);
	block->arena = described.arena;
	if (!known) {
		stored_locate(*inner, 0, error);
		return false;
	}
	*rows = ARENA_ARRAY(&block->arena, uint32_t, described.rows);
	for (uint32_t i = 0; i < described.rows && !wire.bad; next = (*rows)[i++] + 1) {
		(*rows)[i] = next + wire_count(&wire, stored->rows - next);
		wire.bad |= (*rows)[i] == stored->rows;
	}
	return (!wire.bad && wire.rest.size == 0 && (*inner)->size == 0 &&
		   (*inner)->ncolumns == stored->ncolumns) ||
	    stored_refuse(*inner, 0, "bad extract", error);
}

static bool
keep_extract(struct block *block, struct column *key, struct error *error)
{
	struct stored_block *inner;
	uint32_t *rows;

	/* Its rows are no longer the stream's if others have been at it. */
	if (load_pending(key) == nullptr || key->selection != nullptr ||
	    block->selection != nullptr)
		return true;
	const struct stored_block *stored = load_pending(key)->stored;
	if (!read_extract(stored, block, &inner, &rows, error))
		return false;
	block_select(block, rows, inner->rows);
	for (size_t i = 0; i < block->ncolumns; i++) {
		struct column *column = block->columns[i];
		const struct stored_column *encoded = load_pending(column);

		if (encoded == nullptr || encoded->stored != stored || column->selection != rows)
			continue;
		column->encoded = &inner->columns[encoded - stored->columns];
		column->selection = nullptr;
		column->decode_counts = nullptr;
		column->keep_rare_rows = nullptr;
	}
	return true;
}

bool
decode_directory(
    struct stored_block *stored, struct block *block, struct bytes body, struct error *error)
{
	struct wire wire = { .rest = body };

	if (!read_columns(stored, block, &wire, error))
		return false;
	stored->nasides = wire_count(&wire, UINT32_MAX);
	directory_read_part(&wire, &stored->asides);
	place_part(stored, &stored->asides);
	const size_t key = wire_count(&wire, (uint32_t)stored->ncolumns);
	if (key > 0 && !wire.bad) {
		struct column *column =
		    block->columns[block->ncolumns - stored->ncolumns + key - 1];

		wire.bad = !directory_read_range(wire_string(&wire), &stored->usual);
		directory_read_part(&wire, &stored->extract);
		column->stored_bytes += place_part(stored, &stored->extract);
		column->usual = &stored->usual;
		column->keep_rare_rows = directory_uses_summaries() ? keep_extract : nullptr;
	}
	return (!wire.bad && stored->nasides <= stored->asides.size) ||
	    fail(error, DAMAGED "bad directory");
}

bool
decode_lines_note(
    struct stored_block *stored, struct block *block, struct bytes note, struct error *error)
{
	struct wire wire = { .rest = note };

	directory_read_rows(&wire, block);
	stored->rows = block->rows;
	struct column *column = directory_read_column(&wire, block);
	column->stored_bytes = stored->size;
	stored->census = wire_string(&wire);
	load_lines_later(column, stored);
	return !wire.bad || fail(error, DAMAGED "bad header");
}

bool
decode_asides(const struct stored_block *stored, struct block *block, struct error *error)
{
	struct wire wire = { 0 };
	uint32_t row = 0;

	if (stored->nasides == 0)
		return true;
	if (!stored_fetch_part(stored, &block->arena, &stored->asides, &wire.rest, error))
		return false;
	struct aside *asides = ARENA_ARRAY(&block->arena, struct aside, stored->nasides);
	for (size_t i = 0; i < stored->nasides; i++) {
		row += wire_count(&wire, stored->rows - row);
		asides[i].row = row;
		asides[i].kind = (enum aside_kind)wire_byte(&wire);
		asides[i].text = wire_string(&wire);
	}
	block->asides = asides;
	block->nasides = stored->nasides;
	return (!wire.bad && wire.rest.size == 0) ||
	    stored_refuse(stored, stored->asides.offset, "bad lines that are not rows", error);
}
