#include "input/text_block.h"

#include <inttypes.h>

#include "base/scan.h"
#include "input/table.h"
#include "stream/directory.h"

/* The lines of one claim. */
struct chunk {
	const struct request *request;
	const struct schema *header; /* empty if there is none */
	const struct reader *reader;
	uint64_t lines_before;

	/* Of the block at hand. */
	struct bytes text;
	uint32_t nlines;
	struct fields fields;
	const uint32_t *firsts; /* each line's first field, and one more; null if each has one */
	bool is_even; /* all have as many fields, and several */
};

struct text_column {
	const struct chunk *chunk;
	uint32_t position; /* from 0 */
};

static bool
split_fields(const struct request *request, struct bytes text, struct arena *arena,
    struct fields *fields, size_t *bad_line)
{
	struct buffer tabs = { 0 };
	bool good = true;

	if (request->separator != 0 && request->separator != '\t') {
		good = table_to_tabs(&tabs, text, request->separator, bad_line);
		text = arena_copy(arena, buffer_bytes(&tabs));
		buffer_free(&tabs);
	}
	*fields = fields_split(arena, text, '\t', scan->count(text, '\n', '\t'));
	return good;
}

static bool
refuse_line(const struct reader *reader, uint64_t line, const char *cause, struct error *error)
{
	return fail(error, "%s: line %" PRIu64 ": %s", reader->name, line, cause);
}

#define UNCLOSED "a quoted field does not end on its line"
#define TOO_WIDE "has more than 4096 fields"

const char *
text_position_name(struct arena *arena, size_t position)
{
	char name[DECIMAL_MOST_BYTES] = "$";

	return arena_string(
	    arena, bytes_between(name, decimal_format_unsigned(name + 1, position + 1)));
}

static bool
load_field(struct block *block, struct column *column, struct error *error)
{
	const struct text_column *wanted = column->encoded;
	const struct chunk *chunk = wanted->chunk;
	const uint32_t *firsts = chunk->firsts, *lines = column->selection, *picks = lines;

	if (firsts != nullptr) {
		uint32_t *indexes = ARENA_ARRAY(&block->arena, uint32_t, block->rows);

		for (size_t row = 0, rows = block->rows; row < rows; row++) {
			const size_t line = lines != nullptr ? lines[row] : row;
			const uint32_t index = firsts[line] + wanted->position;

			indexes[row] = index < firsts[line + 1] ? index : FIELD_ABSENT;
		}
		picks = indexes;
	}
	column->values =
	    fields_to_values(&block->arena, &chunk->fields, picks, block->rows, TYPE_FOREIGN);
	column->selection = nullptr;
	return true;
}

static bool
load_whole_lines(struct block *block, struct column *column, struct error *error)
{
	const struct chunk *chunk = column->encoded;
	const struct fields lines =
	    fields_split(&block->arena, chunk->text, '\n', scan->count(chunk->text, '\n', '\n'));

	column->values =
	    fields_to_values(&block->arena, &lines, nullptr, chunk->nlines, TYPE_FOREIGN);
	return true;
}

static bool
load_widths(struct block *block, struct column *column, struct error *error)
{
	const struct chunk *chunk = column->encoded;
	int64_t *widths = ARENA_ARRAY(&block->arena, int64_t, chunk->nlines);

	for (size_t line = 0; line < chunk->nlines; line++)
		widths[line] = chunk->firsts[line + 1] - chunk->firsts[line];
	column->values =
	    (struct values){ .form = FORM_NUMBER, .count = chunk->nlines, .numbers = widths };
	return true;
}

static struct column *
add_lazy_column(struct block *block, const char *name,
    bool (*load)(struct block *, struct column *, struct error *), void *encoded)
{
	struct column *column = block_add_column(block, name, TYPE_FOREIGN);

	column->decode = load;
	column->encoded = encoded;
	return column;
}

/* As a rule all lines have as many fields, and then only their ends need a look. */
static bool
are_lines_even(const struct fields *fields, uint32_t nlines, uint32_t *firsts)
{
	const uint32_t width = (uint32_t)(fields->count / nlines);
	bool are_even = (size_t)width * nlines == fields->count;

	for (uint32_t line = 1; are_even && line <= nlines; line++) {
		firsts[line] = line * width;
		are_even = fields->text[fields->ends[line * width - 1]] == '\n';
	}
	return are_even;
}

/* Finds where each line's fields start, and stops early where a block would grow too large. */
static bool
find_lines(struct block *block, struct chunk *chunk, size_t *width, struct error *error)
{
	const struct fields *fields = &chunk->fields;
	const size_t widest_allowed =
	    chunk->header->count > 0 ? chunk->header->count : BLOCK_MOST_COLUMNS;
	const bool may_stop = chunk->request->all_columns && !chunk->request->unsplit;
	uint32_t *firsts = ARENA_ARRAY(&block->arena, uint32_t, chunk->nlines + 1), line = 0;

	firsts[0] = 0;
	chunk->firsts = firsts;
	chunk->is_even = fields->count <= BLOCK_CELLS &&
	    are_lines_even(fields, chunk->nlines, firsts) && firsts[1] > 1 &&
	    firsts[1] <= widest_allowed;
	if (chunk->is_even) {
		*width = MAX(*width, firsts[1]);
		return true;
	}
	for (uint32_t field = 0; line < chunk->nlines; field++) {
		firsts[line + 1] = field + 1;
		line += fields->text[fields->ends[field]] == '\n';
	}
	for (line = 0; line < chunk->nlines; line++) {
		const size_t wider = MAX(*width, firsts[line + 1] - firsts[line]);

		if (wider > widest_allowed)
			return refuse_line(chunk->reader, chunk->lines_before + line + 1,
			    chunk->header->count > 0 ? "has more fields than the header line"
						     : TOO_WIDE,
			    error);
		if (may_stop && wider * line > BLOCK_CELLS)
			break;
		*width = wider;
	}
	chunk->nlines = line;
	return true;
}

static bool
is_blank(struct bytes text)
{
	while (bytes_starts(text, BYTES(" ")))
		text = bytes_after(text, 1);
	return text.size == 0;
}

/* Under a header of several names, a line with at most spaces in it is no row. */
static void
drop_blank_lines(struct block *block, const struct chunk *chunk)
{
	uint32_t *kept = ARENA_ARRAY(&block->arena, uint32_t, chunk->nlines), count = 0;
	const uint32_t *firsts = chunk->firsts;

	for (uint32_t line = 0; line < chunk->nlines; line++) {
		kept[count] = line;
		count += firsts[line + 1] - firsts[line] > 1 ||
		    !is_blank(field_at(&chunk->fields, firsts[line]));
	}
	if (count < chunk->nlines)
		block_select(block, kept, count);
}

static bool
add_fields(struct block *block, struct chunk *chunk, struct error *error)
{
	size_t width = MAX(chunk->header->count, 1), bad_line = 0;

	if (!split_fields(chunk->request, chunk->text, &block->arena, &chunk->fields, &bad_line))
		return refuse_line(
		    chunk->reader, chunk->lines_before + bad_line + 1, UNCLOSED, error);
	chunk->firsts = nullptr;
	if ((chunk->fields.count > chunk->nlines || width > 1) &&
	    !find_lines(block, chunk, &width, error))
		return false;
	struct text_column *columns = ARENA_ARRAY(&block->arena, struct text_column, width);
	for (uint32_t i = 0; i < width; i++) {
		columns[i] = (struct text_column){ chunk, i };
		add_lazy_column(block,
		    chunk->header->count > 0 ? chunk->header->columns[i].name
					     : text_position_name(&block->arena, i),
		    load_field, &columns[i]);
	}
	if (chunk->header->count == 0 && width > 1 && chunk->request->all_columns)
		add_lazy_column(block, WIDTH_COLUMN, load_widths, chunk)->hidden = true;
	return true;
}

static bool
wants_whole_lines(const struct request *request)
{
	return dict_find(&request->names, BYTES(WHOLE_LINE_COLUMN)) != DICT_ABSENT;
}

/* Its magic has a carriage return, which is rare and quick to look for. */
static bool
holds_inflated_stream(struct bytes text)
{
	return bytes_has(text, '\r') &&
	    memmem(text.data, text.size, RECORD_MAGIC.data, RECORD_MAGIC.size) != nullptr;
}

static enum flow
fill(struct block *block, struct error *error)
{
	struct chunk *chunk = block->unfilled;
	const struct request *request = chunk->request;
	const bool whole = wants_whole_lines(request);

	if (chunk->nlines == 0) {
		if (holds_inflated_stream(buffer_bytes(&block->input)))
			return flow_if(fail(error,
			    "%s: a packed stream that went through gunzip follows the text; read "
			    "the gzip file itself",
			    chunk->reader->name));
		table_tidy_lines(&block->input);
		chunk->text = buffer_bytes(&block->input);
	}
	/* Filled again, it passes over the lines of the block before. */
	for (; chunk->nlines > 0; chunk->nlines--, chunk->lines_before++)
		bytes_cut(&chunk->text, '\n');
	const uint32_t nlines = chunk->nlines = (uint32_t)scan->count(chunk->text, '\n', '\n');
	const bool fields =
	    request->all_columns || request->names.count > whole || chunk->header->count > 1;
	if (fields && !add_fields(block, chunk, error))
		return FLOW_FAILED;
	if (whole)
		add_lazy_column(block, WHOLE_LINE_COLUMN, load_whole_lines, chunk);
	block->rows = chunk->nlines;
	block->origin = (struct origin){ chunk->reader->name, "line", chunk->lines_before };
	if (chunk->header->count > 1 && !chunk->is_even)
		drop_blank_lines(block, chunk);
	return chunk->nlines < nlines ? FLOW_AGAIN : FLOW_ON;
}

void
text_block_prepare(struct block *block, const struct request *request, const struct schema *header,
    const struct reader *reader, uint64_t lines_before)
{
	static const struct schema no_header;
	struct chunk *chunk = NEW(struct chunk);

	*chunk = (struct chunk){ .request = request,
		.header = header != nullptr ? header : &no_header,
		.reader = reader,
		.lines_before = lines_before };
	block_hold(block, free, chunk);
	block->fill = fill;
	block->unfilled = chunk;
}

bool
text_split_line(const struct request *request, const struct line_reader *lines, struct bytes line,
    struct arena *arena, struct fields *fields, struct error *error)
{
	size_t bad_line;

	if (!split_fields(request, line, arena, fields, &bad_line))
		return refuse_line(lines->reader, lines->lines, UNCLOSED, error);
	return fields->count <= BLOCK_MOST_COLUMNS ||
	    refuse_line(lines->reader, lines->lines, TOO_WIDE, error);
}
