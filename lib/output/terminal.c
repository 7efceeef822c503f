#include "output/terminal.h"

#include <langinfo.h>
#include <locale.h>
#include <wchar.h>

#include "base/escape.h"

/* A longer cell is shown whole, and pushes only its own row aside. */
enum { WIDEST_PADDING = 60, BAR_CELLS = 20, GAP = 2 };

static size_t
display_width(struct bytes text)
{
	size_t width = 0;

	while (text.size > 0) {
		const size_t size = MAX(utf8_character_size(text), 1);
		wchar_t character = L'?';

		if (size > 1)
			mbrtowc(&character, text.data, size, &(mbstate_t){ 0 });
		width += wcwidth(character) >= 0 ? (size_t)wcwidth(character) : 1;
		text = bytes_after(text, size);
	}
	return width;
}

static bool
has_bar(const struct schema_column *column)
{
	return column->type == TYPE_NUMBER && strcmp(column->name, "count") == 0;
}

static int128
count_in(struct bytes cell)
{
	struct decimal count;

	return decimal_parse(cell, &count) && count.scale == 0 ? MIN(MAX(count.units, 0), INT64_MAX)
							       : 0;
}

static void
add_blanks(struct buffer *out, size_t count)
{
	memset(buffer_reserve(out, count), ' ', count);
	out->size += count;
}

static void
add_bar(struct buffer *out, int128 count, int128 longest)
{
	static const char *const eighths[] = { " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	const bool blocks = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
	int left = count > 0 ? (int)MAX(count * BAR_CELLS * 8 / longest, 1) : 0;

	buffer_add_byte(out, ' ');
	for (int cell = 0; cell < BAR_CELLS; cell++, left = MAX(left - 8, 0))
		buffer_add(out, bytes_of(blocks ? eighths[MIN(left, 8)] : left >= 4 ? "#" : " "));
}

/* The header where strands is null. */
static void
add_line(const struct terminal *table, struct buffer *out, const struct strand *strands,
    const struct schema_column *columns, uint32_t row)
{
	const size_t start = out->size;

	for (size_t i = 0; i < table->ncolumns; i++) {
		const struct bytes cell =
		    strands != nullptr ? strand_cell(&strands[i], row) : bytes_of(columns[i].name);
		const size_t padding =
		    table->widths[i] - MIN(display_width(cell), table->widths[i]);
		const bool right = columns[i].type == TYPE_NUMBER || columns[i].type == TYPE_ID;

		add_blanks(out, right ? padding : 0);
		buffer_keep(
		    out, escape_for_terminal(buffer_reserve(out, ESCAPE_GROWTH * cell.size), cell));
		if (has_bar(&columns[i]) && table->ncolumns > 1)
			add_bar(out, strands != nullptr ? count_in(cell) : 0, table->longest_bar);
		add_blanks(out, GAP + (right ? 0 : padding));
	}
	while (out->size > start && out->data[out->size - 1] == ' ')
		out->size--;
	buffer_add_byte(out, '\n');
}

void
terminal_add_rows(struct terminal *table, struct buffer *out, const struct strand *strands,
    const struct schema_column *columns, size_t ncolumns, uint32_t rows)
{
	/* Only here does the locale count, and only for what the terminal can draw. */
	if (table->ncolumns == 0)
		setlocale(LC_CTYPE, "");
	while (table->ncolumns < ncolumns) {
		const size_t width = display_width(bytes_of(columns[table->ncolumns].name));

		APPEND(table->widths, table->ncolumns) = width;
	}
	for (size_t i = 0; i < ncolumns; i++) {
		for (uint32_t row = 0; row < rows; row++) {
			const struct bytes cell = strand_cell(&strands[i], row);
			const size_t width = display_width(cell);
			const int128 count = has_bar(&columns[i]) ? count_in(cell) : 0;

			table->widths[i] = MAX(table->widths[i], MIN(width, WIDEST_PADDING));
			table->longest_bar = MAX(table->longest_bar, count);
		}
	}
	if (table->ntitled < ncolumns)
		add_line(table, out, nullptr, columns, 0);
	table->ntitled = ncolumns;
	for (uint32_t row = 0; row < rows; row++)
		add_line(table, out, strands, columns, row);
}

void
terminal_free(struct terminal *table)
{
	free(table->widths);
}
