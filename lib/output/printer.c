/* Writing rows as text. */
#include "output/cell.h"
#include "output/terminal.h"

/* One long value in many rows can make far more text than the block came from. */
enum { STRIDE_BYTES = 4 << 20, OUTPUT_MOST_BYTES = 96 << 20 };

struct text_sink {
	struct sink sink;
	struct outfile *file;
	struct text_style style;
	struct schema schema; /* of the visible columns */
	size_t nheaded; /* columns in the header line, once that is out */
	struct terminal terminal;
};

/* All columns known when a block was admitted, which need not be all that it has. */
struct sheet {
	size_t count;
	struct schema_column *names;
	struct column **columns; /* null where the block lacks one */
	struct strand *strands; /* and one more, for the line end */
	bool is_ragged; /* lines of text from elsewhere keep the number of fields that each had */
	const struct values *widths; /* those numbers; null if all are 1 */
	uint32_t woven,
	    stride; /* rows that are in the output or written; and how many surely fit */
};

static enum flow
admit(void *sink, struct block *block, struct error *error)
{
	struct text_sink *self = sink;
	struct sheet *sheet = ARENA_ZEROS(&block->arena, struct sheet, 1);

	sheet->columns =
	    ARENA_ZEROS(&block->arena, struct column *, self->schema.count + block->ncolumns);
	for (size_t i = 0; i < block->ncolumns; i++)
		if (!block->columns[i]->hidden)
			sheet->columns[schema_add_column(&self->schema, block->columns[i])] =
			    block->columns[i];
	sheet->count = self->schema.count;
	sheet->names = ARENA_ARRAY(&block->arena, struct schema_column, sheet->count);
	for (size_t i = 0; i < sheet->count; i++)
		sheet->names[i] = self->schema.columns[i];
	block->admitted = sheet;
	return FLOW_ON;
}

static struct bytes
text_before(struct arena *arena, const struct text_style *style, const char *name, bool first)
{
	if (style->format != TEXT_JSON)
		return first ? BYTES("") : style->format == TEXT_CSV ? BYTES(",") : BYTES("\t");
	const struct bytes key = cell_of_name(arena, name, style);
	char *to = mempcpy(arena_reserve(arena, key.size + 2), first ? "{" : ",", 1);
	return arena_keep(arena, mempcpy(mempcpy(to, key.data, key.size), ":", 1));
}

static void
weave_ragged(struct buffer *out, const struct sheet *sheet, uint32_t end)
{
	const struct values *widths = sheet->widths;

	for (uint32_t row = sheet->woven; row < end; row++) {
		struct decimal width;

		if (widths == nullptr || !value_number(widths, values_code(widths, row), &width))
			width.units = 1;
		weave_rows(
		    out, sheet->strands, MIN((size_t)width.units, sheet->count), row, row + 1);
		buffer_add_byte(out, '\n');
	}
}

static void
weave_some(struct block *block, struct sheet *sheet)
{
	while (sheet->woven < block->rows && block->output.size < OUTPUT_MOST_BYTES) {
		const uint32_t end = sheet->woven + MIN(sheet->stride, block->rows - sheet->woven);

		if (sheet->is_ragged)
			weave_ragged(&block->output, sheet, end);
		else
			weave_rows(
			    &block->output, sheet->strands, sheet->count + 1, sheet->woven, end);
		sheet->woven = end;
	}
}

static size_t
longest_of(const struct bytes *cells, uint32_t count)
{
	size_t longest = 0;

	for (uint32_t i = 0; i < count; i++)
		longest = MAX(longest, cells[i].size);
	return longest;
}

/* Readers of CSV take a blank line for no row. */
static const struct bytes *
quote_empty_cells(struct arena *arena, const struct bytes *cells, uint32_t count)
{
	struct bytes *quoted = ARENA_ARRAY(arena, struct bytes, count);

	for (uint32_t i = 0; i < count; i++)
		quoted[i] = cells[i].size > 0 ? cells[i] : BYTES("\"\"");
	return quoted;
}

static enum flow
prepare(void *sink, struct block *block, struct error *error)
{
	const struct text_style *style = &((const struct text_sink *)sink)->style;
	struct sheet *sheet = block->admitted;
	struct arena *arena = &block->arena;
	size_t longest_line = 1;

	sheet->strands = ARENA_ZEROS(arena, struct strand, sheet->count + 1);
	struct column absent = { .values = values_constant(arena, BYTES(""), block->rows) };
	for (size_t i = 0; i < sheet->count; i++) {
		struct column *column = sheet->columns[i] != nullptr ? sheet->columns[i] : &absent;

		if (!block_load(block, column, error))
			return FLOW_FAILED;
		sheet->strands[i] =
		    (struct strand){ text_before(arena, style, sheet->names[i].name, i == 0),
			    cells_of_column(arena, column, style), column->values.codes };
		if (style->format == TEXT_CSV && sheet->count == 1)
			sheet->strands[i].cells =
			    quote_empty_cells(arena, sheet->strands[i].cells, column->values.count);
		longest_line += sheet->strands[i].before.size +
		    longest_of(sheet->strands[i].cells, column->values.count);
	}
	sheet->strands[sheet->count].before =
	    style->format == TEXT_JSON ? BYTES("}\n") : BYTES("\n");

	struct column *widths = block_find_hidden(block, WIDTH_COLUMN);
	const bool narrowed = sheet->count > 1 && block->ncolumns == 1 &&
	    column_position(block->columns[0]->name) == 1;
	if (widths != nullptr && !block_load(block, widths, error))
		return FLOW_FAILED;
	sheet->is_ragged = style->format == TEXT_TSV && (widths != nullptr || narrowed) &&
	    sheet->count > 0 && column_position(sheet->names[sheet->count - 1].name) > 0;
	sheet->widths = widths != nullptr ? &widths->values : nullptr;
	sheet->stride = (uint32_t)(STRIDE_BYTES / longest_line + 1);
	sheet->woven = style->format == TEXT_TABLE ? block->rows : 0;
	weave_some(block, sheet);
	return FLOW_ON;
}

static void
write_header(struct text_sink *self, const struct schema_column *names, size_t count)
{
	const struct text_style *style = &self->style;
	struct buffer line = { 0 };
	struct arena arena = { 0 };

	if (!style->header || style->format == TEXT_JSON || count == self->nheaded)
		return;
	if (self->nheaded > 0)
		notice(
		    "%s: column '%s' came after the header line, and follows those that it names; "
		    "name the columns with -c",
		    self->file->name, names[self->nheaded].name);
	for (size_t i = 0; i < count && self->nheaded == 0; i++) {
		buffer_add(&line, text_before(&arena, style, names[i].name, i == 0));
		buffer_add(&line, cell_of_name(&arena, names[i].name, style));
		buffer_add(&line, i + 1 == count ? BYTES("\n") : BYTES(""));
	}
	self->nheaded = count;
	outfile_write(self->file, buffer_bytes(&line));
	buffer_free(&line);
	arena_free(&arena);
}

/* The header waits for the first row, so that a run that fails before one prints nothing. */
static void
write_sheet(struct text_sink *self, const struct sheet *sheet, uint32_t rows, struct buffer *text)
{
	if (self->style.format == TEXT_TABLE)
		terminal_add_rows(
		    &self->terminal, text, sheet->strands, sheet->names, sheet->count, rows);
	else
		write_header(self, sheet->names, sheet->count);
	outfile_write(self->file, buffer_bytes(text));
}

static enum flow
write_block(void *sink, struct block *block, struct error *error)
{
	struct sheet *sheet = block->admitted;

	if (block->rows > 0)
		write_sheet(sink, sheet, block->rows, &block->output);
	while (sheet->woven < block->rows) {
		block->output.size = 0;
		weave_some(block, sheet);
		write_sheet(sink, sheet, block->rows, &block->output);
	}
	return FLOW_ON;
}

static bool
commit(struct sink *sink, struct error *error)
{
	struct text_sink *self = (struct text_sink *)sink;
	const struct sheet sheet = { .count = self->schema.count, .names = self->schema.columns };
	struct buffer text = { 0 };

	write_sheet(self, &sheet, 0, &text);
	buffer_free(&text);
	outfile_commit(self->file);
	self->file = nullptr;
	return true;
}

static void
free_sink(struct sink *sink)
{
	struct text_sink *self = (struct text_sink *)sink;

	outfile_abandon(self->file);
	schema_free(&self->schema);
	terminal_free(&self->terminal);
	free(self);
}

struct sink *
output_text(struct outfile *file, struct text_style style)
{
	struct text_sink *self = NEW(struct text_sink);

	self->sink = (struct sink){ admit, prepare, write_block, commit, free_sink };
	self->file = file;
	self->style = style;
	self->style.for_terminal = file->is_terminal;
	return &self->sink;
}
