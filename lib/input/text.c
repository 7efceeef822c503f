/* Text from elsewhere, as columns $1, $2 and so on, or as its header line names them. */
#include "base/escape.h"
#include "base/stats.h"
#include "input/input.h"
#include "input/table.h"
#include "input/text_block.h"

enum { SMALL_BLOCK_BYTES = 4 << 20 };

struct text_source {
	struct source source;
	const struct request *request;
	struct line_reader lines;
	bool surveyed, started;
};

static const char *
advise(struct bytes line)
{
	if (memmem(line.data, line.size, " HTTP/", 6) != nullptr ||
	    memmem(line.data, line.size, "] \"", 3) != nullptr || bytes_starts(line, BYTES("{")) ||
	    bytes_starts(line, BYTES("#")))
		return RAW_LOG_ADVICE;
	return "this is text: if another col program wrote it, give that one -z; if its first line "
	       "names the columns, give --header-in; if no tabs divide them, give -F";
}

static bool
add_header(
    struct text_source *self, const struct fields *fields, struct arena *arena, struct error *error)
{
	struct schema *schema = &self->source.schema;

	for (uint32_t i = 0; i < fields->count; i++) {
		struct bytes name = field_at(fields, i);

		while (bytes_ends(name, BYTES(" ")))
			name.size--;
		while (bytes_starts(name, BYTES(" ")))
			name = bytes_after(name, 1);
		if (name.size > COLUMN_NAME_MOST_BYTES || bytes_has(name, '\0'))
			return fail(error,
			    "%s: field %u of the header line is no name: it has a NUL or over %d "
			    "bytes",
			    self->lines.reader->name, i + 1, COLUMN_NAME_MOST_BYTES);
		const char *text =
		    name.size > 0 ? arena_string(arena, name) : text_position_name(arena, i);
		if (schema_add(schema, (struct schema_column){ .name = text }) != i)
			return fail(error, "%s: the header line has '%s' twice",
			    self->lines.reader->name, text);
	}
	return true;
}

static bool
read_first_line(
    struct text_source *self, struct buffer *line, struct arena *arena, struct error *error)
{
	struct line_reader *lines = &self->lines;
	const bool is_header = self->request->header_in;
	struct fields fields;
	struct bytes start;

	if (!reader_peek(
		lines->reader, lines->reader->position, BYTE_ORDER_MARK.size, &start, error))
		return false;
	if (bytes_starts(start, BYTE_ORDER_MARK))
		reader_consume_to(lines->reader, lines->reader->position + BYTE_ORDER_MARK.size);
	do {
		line->size = 0;
		if (!lines_read(lines, line, 1, 1, error))
			return false;
		if (!is_header)
			reader_unread(lines->reader, buffer_bytes(line));
		table_tidy_lines(line);
	} while (is_header && line->size == 1);
	if (!text_split_line(self->request, lines, buffer_bytes(line), arena, &fields, error))
		return false;
	if (is_header && fields.count == 1 &&
	    (bytes_has(buffer_bytes(line), ',') || bytes_has(buffer_bytes(line), ';')))
		self->source.advice =
		    "that is one name; if commas or semicolons divide the columns, give -F";
	if (is_header)
		return add_header(self, &fields, arena, error);
	for (size_t i = 0; i < fields.count; i++)
		schema_add(&self->source.schema,
		    (struct schema_column){ .name = text_position_name(arena, i) });
	self->source.advice = advise(buffer_bytes(line));
	*lines = (struct line_reader){ .reader = lines->reader };
	return true;
}

static bool
survey(struct source *source, enum survey depth, struct error *error)
{
	struct text_source *self = (struct text_source *)source;
	struct buffer line = { 0 };
	struct arena arena = { 0 };
	const bool good = self->surveyed || read_first_line(self, &line, &arena, error);

	self->surveyed = true;
	buffer_free(&line);
	arena_free(&arena);
	return good;
}

bool
text_may_gain(const struct request *request, const char *name)
{
	return strcmp(name, WHOLE_LINE_COLUMN) == 0 ||
	    (!request->header_in && column_position(name) > 0);
}

static bool
may_gain(const struct source *source, const char *name)
{
	return text_may_gain(((const struct text_source *)source)->request, name);
}

static enum flow
next(struct source *source, struct block *block, struct error *error)
{
	struct text_source *self = (struct text_source *)source;
	const struct request *request = self->request;

	stats.files += !self->started;
	self->started = true;
	if (!survey(source, SURVEY_FIRST, error))
		return FLOW_FAILED;
	const uint64_t lines_before = self->lines.lines;
	if (!self->lines.ended &&
	    !lines_read(&self->lines, &block->input,
		request->large_blocks ? LARGE_BLOCK_BYTES : SMALL_BLOCK_BYTES, BLOCK_ROWS, error))
		return FLOW_FAILED;
	if (block->input.size == 0)
		return FLOW_END;
	source_lend(source, block);
	text_block_prepare(block, request, request->header_in ? &source->schema : nullptr,
	    self->lines.reader, lines_before);
	return FLOW_ON;
}

static void
free_source(struct source *source)
{
	reader_close(((struct text_source *)source)->lines.reader);
	free(source);
}

struct source *
input_text(struct reader *reader, const struct request *request)
{
	struct text_source *self = NEW(struct text_source);

	self->source = (struct source){ .next = next,
		.survey = survey,
		.may_gain = may_gain,
		.free = free_source,
		.is_text = true };
	self->request = request;
	self->lines.reader = reader;
	return &self->source;
}
