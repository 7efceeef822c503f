#include "stream/decode.h"

#include <inttypes.h>

#include "stream/census.h"
#include "stream/fields.h"
#include "stream/tokens.h"

enum { MOST_ANCESTORS = 8, MOST_HIDDEN_COLUMNS = 64 };

#define DAMAGED "the stream is damaged: "

struct stored_column {
	const struct stored_block *stored;
	struct layout layout; /* its values gain their codes, which children need too */
	bool has_codes;
};

static bool
locate(const struct stored_block *stored, uint64_t offset, struct error *error)
{
	error_locate(error, "%s: offset %" PRIu64, stored->reader->name, stored->offset + offset);
	return false;
}

static bool
refuse(const struct stored_block *stored, uint64_t offset, const char *what, struct error *error)
{
	error_format(error, 1, DAMAGED "%s", what);
	return locate(stored, offset, error);
}

static bool
fetch(const struct stored_block *stored, struct arena *arena, uint64_t offset, size_t size,
    struct bytes *content, struct error *error)
{
	struct arena scratch = { 0 };
	char *copy =
	    stored->data == NULL ? arena_alloc(stored->inflated ? arena : &scratch, size, 1) : NULL;

	*content = (struct bytes){ copy != NULL ? copy : stored->data + offset, size };
	const bool good =
	    (copy == NULL ||
		reader_read_at(stored->reader, stored->offset + offset, copy, size, error)) &&
	    (stored->inflated || member_inflate(*content, arena, content, error) ||
		locate(stored, offset, error));
	arena_free(&scratch);
	return good;
}

static size_t
stored_size(const struct stored_block *stored, const struct part *part)
{
	return stored->inflated && part->member_size > 0 ? part->size : part->member_size;
}

static bool
fetch_part(const struct stored_block *stored, struct arena *arena, const struct part *part,
    struct bytes *content, struct error *error)
{
	if (part->member_size == 0) {
		*content = (struct bytes){ part->inline_data, part->size };
		return true;
	}
	return fetch(stored, arena, part->offset, stored_size(stored, part), content, error) &&
	    ((content->size == part->size && checksum(*content) == part->checksum) ||
		refuse(
		    stored, part->offset, "a part is not the one that its directory names", error));
}

/* Of the codes, at least those of the wanted rows; null is all. */
static bool
load_codes(struct block *block, struct stored_column *column, const uint32_t *wanted, int depth,
    struct error *error)
{
	const struct stored_block *stored = column->stored;
	struct layout *layout = &column->layout;
	struct stored_column *parent =
	    layout->codes_encoding == CODES_PREDICTED ? &stored->columns[layout->parent] : NULL;
	struct stored_codes codes = { layout->codes_encoding, stored->rows,
		.parent = parent != NULL ? &parent->layout.values : NULL, wanted, block->rows };
	struct arena scratch = { 0 };

	if (column->has_codes)
		return true;
	if (depth > MOST_ANCESTORS ||
	    (parent != NULL && parent->layout.codes_encoding == CODES_NONE))
		return refuse(stored, 0, "its columns depend on each other", error);
	bool good = parent == NULL || load_codes(block, parent, NULL, depth + 1, error);
	for (size_t i = 0; good && i < CODES_PIECES; i++)
		good = fetch_part(stored, &scratch, &layout->codes[i], &codes.pieces[i], error);
	good = good &&
	    (codes_decode(&block->arena, &codes, &layout->values) ||
		refuse(stored, layout->codes[0].offset, "bad codes", error));
	column->has_codes = good && codes.wanted == NULL;
	arena_free(&scratch);
	return good;
}

static bool
are_times_in_range(const struct values *values)
{
	const int128 second = powers_of_ten[values->scale];
	const int64_t least = (int64_t)MAX(INSTANT_FIRST_SECOND * second, NUMBER_MISSING);
	const uint64_t span =
	    (uint64_t)(MIN((INSTANT_LAST_SECOND + 1) * second - 1, INT64_MAX) - least);

	for (size_t i = 0, count = values->count; i < count; i++)
		if ((uint64_t)values->numbers[i] - (uint64_t)least > span &&
		    values->numbers[i] != NUMBER_MISSING)
			return false;
	return true;
}

static bool
load_list(struct arena *arena, const struct stored_column *encoded, struct values *values,
    const bool *needed, struct error *error)
{
	const struct layout *layout = &encoded->layout;
	const struct list_codec *codec = list_codec(layout->list_encoding);
	struct arena scratch = { 0 };
	struct bytes data;

	*values = layout->values;
	const bool good = fetch_part(encoded->stored, codec->borrows ? arena : &scratch,
			      &layout->list, &data, error) &&
	    ((codec->holds_text == (values->form == FORM_TEXT) &&
		 (needed != NULL && codec->decode_some != NULL
			 ? codec->decode_some(arena, data, values, needed)
			 : codec->decode(arena, data, values)) &&
		 (values->form != FORM_TIME || are_times_in_range(values))) ||
		refuse(encoded->stored, layout->list.offset, "bad values", error));
	arena_free(&scratch);
	return good;
}

static bool
load_packed(struct block *block, struct column *column, struct error *error)
{
	struct stored_column *encoded = column->encoded;
	const struct values *stored = &encoded->layout.values;
	bool *needed = NULL;

	if (!load_codes(block, encoded, column->selection, 0, error))
		return false;
	if (column->selection != NULL) {
		needed = ARENA_ZEROS(&block->arena, bool, stored->count);
		for (uint32_t row = 0; row < block->rows; row++)
			needed[values_code(stored, column->selection[row])] = true;
	}
	return load_list(&block->arena, encoded, &column->values, needed, error);
}

static bool
load_counts(struct block *block, struct column *column, const int64_t **counts, struct error *error)
{
	const struct stored_column *encoded = column->encoded;
	const struct layout *layout = &encoded->layout;
	const uint32_t rows = encoded->stored->rows;
	uint64_t *tokens = ARENA_ARRAY(&block->arena, uint64_t, layout->values.count), total = 0;
	struct bytes data;

	if (!fetch_part(encoded->stored, &block->arena, &layout->counts, &data, error) ||
	    !load_list(&block->arena, encoded, &column->values, NULL, error))
		return false;
	const bool whole = tokens_read_wide(data, layout->values.count, tokens);
	for (uint32_t code = 0; whole && code < layout->values.count; code++)
		total += tokens[code] - 1 < rows ? tokens[code] : UINT32_MAX;
	column->values.codes = NULL;
	*counts = (const int64_t *)tokens;
	return (whole && total == rows) ||
	    refuse(encoded->stored, layout->counts.offset, "bad counts", error);
}

/* Then each marked row has the next value, and the marks alone say how many rows have each. */
static bool
has_runs(const struct layout *layout)
{
	return layout->codes_encoding == CODES_RECENT && layout->codes[CODES_MARKS].size > 0 &&
	    layout->codes[CODES_LEADS].size + 1 == layout->values.count;
}

static bool
load_runs(struct block *block, struct column *column, const int64_t **counts, struct error *error)
{
	const struct stored_column *encoded = column->encoded;
	const struct layout *layout = &encoded->layout;
	struct bytes marks;

	if (!fetch_part(
		encoded->stored, &block->arena, &layout->codes[CODES_MARKS], &marks, error) ||
	    !load_list(&block->arena, encoded, &column->values, NULL, error))
		return false;
	column->values.codes = NULL;
	*counts =
	    codes_count_runs(&block->arena, marks, encoded->stored->rows, layout->values.count);
	return *counts != NULL ||
	    refuse(encoded->stored, layout->codes[0].offset, "bad codes", error);
}

static size_t
place_part(struct stored_block *stored, struct part *part)
{
	part->offset = stored->size;
	stored->size += stored_size(stored, part);
	return part->member_size > 0 ? stored_size(stored, part) : part->size;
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
		stored->columns[i].stored = stored;
		column->encoded = &stored->columns[i];
		column->decode = load_packed;
		column->summary.is_tight = column->summary.form != FORM_TEXT;
		if (directory_uses_summaries() && (layout->counts.size > 0 || has_runs(layout)))
			column->decode_counts = has_runs(layout) ? load_runs : load_counts;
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

	if (!fetch_part(stored, &block->arena, &stored->extract, &wire.rest, error))
		return false;
	*inner = ARENA_ARRAY(&block->arena, struct stored_block, 1);
	**inner = (struct stored_block){ .reader = stored->reader,
		.offset = stored->offset + stored->extract.offset };
	struct block described = { .arena = block->arena };
	const bool known = read_columns(*inner, &described, &wire, error);
	block->arena = described.arena;
	if (!known)
		return locate(*inner, 0, error);
	*rows = ARENA_ARRAY(&block->arena, uint32_t, described.rows);
	for (uint32_t i = 0; i < described.rows && !wire.bad; next = (*rows)[i++] + 1) {
		(*rows)[i] = next + wire_count(&wire, stored->rows - next);
		wire.bad |= (*rows)[i] == stored->rows;
	}
	return (!wire.bad && wire.rest.size == 0 && (*inner)->size == 0 &&
		   (*inner)->ncolumns == stored->ncolumns) ||
	    refuse(*inner, 0, "bad extract", error);
}

static bool
keep_extract(struct block *block, struct column *key, struct error *error)
{
	const struct stored_block *stored = ((const struct stored_column *)key->encoded)->stored;
	struct stored_block *inner;
	uint32_t *rows;

	/* Its rows are no longer the stream's if others have been at it. */
	if (key->decode != load_packed || key->selection != NULL || block->selection != NULL)
		return true;
	if (!read_extract(stored, block, &inner, &rows, error))
		return false;
	block_select(block, rows, inner->rows);
	for (size_t i = 0; i < block->ncolumns; i++) {
		struct column *column = block->columns[i];
		const struct stored_column *encoded = column->encoded;

		if (column->decode != load_packed || encoded->stored != stored ||
		    column->selection != rows)
			continue;
		column->encoded = &inner->columns[encoded - stored->columns];
		column->selection = NULL;
		column->decode_counts = NULL;
		column->keep_rare_rows = NULL;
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
		column->keep_rare_rows = directory_uses_summaries() ? keep_extract : NULL;
	}
	return (!wire.bad && stored->nasides <= stored->asides.size) ||
	    fail(error, DAMAGED "bad directory");
}

static bool
load_lines(struct block *block, struct column *column, struct error *error)
{
	const struct stored_block *stored = column->encoded;
	struct fields lines;
	struct bytes text;

	if (!fetch(stored, &block->arena, 0, stored->size, &text, error))
		return false;
	if (!fields_split_lines(&block->arena, text, stored->rows, &lines))
		return refuse(stored, 0, "a member has the wrong number of lines", error);
	column->values =
	    fields_to_values(&block->arena, &lines, column->selection, block->rows, column->type);
	column->selection = NULL;
	return true;
}

static bool
load_census(struct block *block, struct column *column, const int64_t **counts, struct error *error)
{
	const struct stored_block *stored = column->encoded;

	return census_read(stored->census, block, column, stored->rows, counts) ||
	    refuse(stored, 0, "bad counts", error);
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
	column->encoded = stored;
	column->decode = load_lines;
	stored->census = wire_string(&wire);
	if (stored->census.size > 0 && directory_uses_summaries())
		column->decode_counts = load_census;
	return !wire.bad || fail(error, DAMAGED "bad header");
}

bool
decode_asides(const struct stored_block *stored, struct block *block, struct error *error)
{
	struct wire wire = { 0 };
	uint32_t row = 0;

	if (stored->nasides == 0)
		return true;
	if (!fetch_part(stored, &block->arena, &stored->asides, &wire.rest, error))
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
	    refuse(stored, stored->asides.offset, "bad lines that are not rows", error);
}
