#include "stream/load.h"

#include "stream/census.h"
#include "stream/fields.h"
#include "stream/tokens.h"

enum { MOST_ANCESTORS = 8 };

/* Of the codes, at least those of the wanted rows; null is all. */
static bool
load_codes(struct block *block, struct stored_column *column, const uint32_t *wanted, int depth,
    struct error *error)
{
	const struct stored_block *stored = column->stored;
	struct layout *layout = &column->layout;
	struct stored_column *parent =
	    layout->codes_encoding == CODES_PREDICTED ? &stored->columns[layout->parent] : nullptr;
	struct stored_codes codes = { layout->codes_encoding, stored->rows,
		.parent = parent != nullptr ? &parent->layout.values : nullptr, wanted,
		block->rows };
	struct arena scratch = { 0 };

	if (column->has_codes)
		return true;
	if (depth > MOST_ANCESTORS ||
	    (parent != nullptr && parent->layout.codes_encoding == CODES_NONE))
		return stored_refuse(stored, 0, "its columns depend on each other", error);
	bool good = parent == nullptr || load_codes(block, parent, nullptr, depth + 1, error);
	for (size_t i = 0; good && i < CODES_PIECES; i++)
		good =
		    stored_fetch_part(stored, &scratch, &layout->codes[i], &codes.pieces[i], error);
	good = good &&
	    (codes_decode(&block->arena, &codes, &layout->values) ||
		stored_refuse(stored, layout->codes[0].offset, "bad codes", error));
	column->has_codes = good && codes.wanted == nullptr;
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
	const bool good = stored_fetch_part(encoded->stored, codec->borrows ? arena : &scratch,
			      &layout->list, &data, error) &&
	    ((codec->holds_text == (values->form == FORM_TEXT) &&
		 (needed != nullptr && codec->decode_some != nullptr
			 ? codec->decode_some(arena, data, values, needed)
			 : codec->decode(arena, data, values)) &&
		 (values->form != FORM_TIME || are_times_in_range(values))) ||
		stored_refuse(encoded->stored, layout->list.offset, "bad values", error));
	arena_free(&scratch);
	return good;
}

static bool
load_packed(struct block *block, struct column *column, struct error *error)
{
	struct stored_column *encoded = column->encoded;
	const struct values *stored = &encoded->layout.values;
	bool *needed = nullptr;

	if (!load_codes(block, encoded, column->selection, 0, error))
		return false;
	if (column->selection != nullptr) {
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

	if (!stored_fetch_part(encoded->stored, &block->arena, &layout->counts, &data, error) ||
	    !load_list(&block->arena, encoded, &column->values, nullptr, error))
		return false;
	const bool whole = tokens_read_wide(data, layout->values.count, tokens);
	for (uint32_t code = 0; whole && code < layout->values.count; code++)
		total += tokens[code] - 1 < rows ? tokens[code] : UINT32_MAX;
	column->values.codes = nullptr;
	*counts = (const int64_t *)tokens;
	return (whole && total == rows) ||
	    stored_refuse(encoded->stored, layout->counts.offset, "bad counts", error);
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

	if (!stored_fetch_part(
		encoded->stored, &block->arena, &layout->codes[CODES_MARKS], &marks, error) ||
	    !load_list(&block->arena, encoded, &column->values, nullptr, error))
		return false;
	column->values.codes = nullptr;
	*counts =
	    codes_count_runs(&block->arena, marks, encoded->stored->rows, layout->values.count);
	return *counts != nullptr ||
	    stored_refuse(encoded->stored, layout->codes[0].offset, "bad codes", error);
}

void
load_packed_later(struct column *column, struct stored_column *encoded)
{
	column->encoded = encoded;
	column->decode = load_packed;
	if (directory_uses_summaries() && has_runs(&encoded->layout))
		column->decode_counts = load_runs;
	else if (directory_uses_summaries() && encoded->layout.counts.size > 0)
		column->decode_counts = load_counts;
}

struct stored_column *
load_pending(const struct column *column)
{
	return column->decode == load_packed ? column->encoded : nullptr;
}

static bool
load_lines(struct block *block, struct column *column, struct error *error)
{
	const struct stored_block *stored = column->encoded;
	struct fields lines;
	struct bytes text;

	if (!stored_fetch(stored, &block->arena, 0, stored->size, &text, error))
		return false;
	if (!fields_split_lines(&block->arena, text, stored->rows, &lines))
		return stored_refuse(stored, 0, "a member has the wrong number of lines", error);
	column->values =
	    fields_to_values(&block->arena, &lines, column->selection, block->rows, column->type);
	column->selection = nullptr;
	return true;
}

static bool
load_census(struct block *block, struct column *column, const int64_t **counts, struct error *error)
{
	const struct stored_block *stored = column->encoded;

	return census_read(stored->census, block, column, stored->rows, counts) ||
	    stored_refuse(stored, 0, "bad counts", error);
}

void
load_lines_later(struct column *column, struct stored_block *stored)
{
	column->encoded = stored;
	column->decode = load_lines;
	if (stored->census.size > 0 && directory_uses_summaries())
		column->decode_counts = load_census;
}
