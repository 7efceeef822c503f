#include "section.h"

#include <inttypes.h>

#include "base/escape.h"
#include "block/numbers.h"
#include "output/cell.h"
#include "query/drain.h"

enum { TEXT_SHOWN_BYTES = 240 };

struct reading {
	struct sink sink;
	struct section *section;
	struct text_style style;
	uint64_t room; /* for rows of the answer */
	void (*add_row)(struct reading *, const struct bytes *cells, size_t count);

	/* For section_read_days: the row that is open, and the last page in it. */
	struct buffer day, hits;
	int64_t page;
};

/* The page shows the text form, as colcount prints it, so the JSON string spells that. */
static struct bytes
json_of_text(struct arena *arena, struct bytes text)
{
	size_t size = 0;

	while (size < MIN(text.size, TEXT_SHOWN_BYTES))
		size += MAX(utf8_character_size(bytes_after(text, size)), 1);
	if (size < text.size) {
		char *to = mempcpy(arena_reserve(arena, size + sizeof("…")), text.data, size);

		text = arena_keep(arena, stpcpy(to, "…"));
	}
	return cell_of_name(arena, arena_string(arena, escape(arena, text)),
	    &(struct text_style){ .format = TEXT_JSON });
}

static void
add_item(struct buffer *list, struct bytes item)
{
	if (list->size > 0)
		buffer_add_byte(list, ',');
	buffer_add(list, item);
}

static void
add_cells(struct section *section, const struct bytes *cells, size_t count)
{
	add_item(&section->rows, BYTES("["));
	for (size_t i = 0; i < count; i++) {
		buffer_add(&section->rows, cells[i]);
		buffer_add_byte(&section->rows, i + 1 < count ? ',' : ']');
	}
	APPEND(section->ends, section->count) = section->rows.size;
}

static const struct bytes *
json_of_column(struct arena *arena, const struct column *column, const struct text_style *style)
{
	if (column->type == TYPE_NUMBER || column->type == TYPE_TIME)
		return cells_of_column(arena, column, style);
	const struct bytes *texts = values_texts(arena, &column->values);
	struct bytes *cells = ARENA_ARRAY(arena, struct bytes, column->values.count);

	for (uint32_t code = 0; code < column->values.count; code++)
		cells[code] = json_of_text(arena, texts[code]);
	return cells;
}

static enum flow
read_block(void *sink, struct block *block, struct error *error)
{
	struct reading *self = sink;
	struct arena *arena = &block->arena;
	const struct bytes **by_code = ARENA_ARRAY(arena, const struct bytes *, block->ncolumns);
	struct bytes *cells = ARENA_ARRAY(arena, struct bytes, block->ncolumns);
	const uint32_t rows = (uint32_t)MIN(block->rows, self->room);

	if (!block_load_all(block, error))
		return FLOW_FAILED;
	for (size_t i = 0; i < block->ncolumns; i++)
		by_code[i] = json_of_column(arena, block->columns[i], &self->style);
	for (uint32_t row = 0; row < rows; row++) {
		for (size_t i = 0; i < block->ncolumns; i++)
			cells[i] = by_code[i][values_code(&block->columns[i]->values, row)];
		self->add_row(self, cells, block->ncolumns);
	}
	self->room -= rows;
	self->section->has_more |= rows < block->rows;
	return FLOW_ON;
}

static bool
read_answer(struct reading *self, struct source *answer, struct zone zone, struct error *error)
{
	self->sink.write = read_block;
	self->style = (struct text_style){ .format = TEXT_JSON, .zone = zone };
	const bool good = drain(answer, &self->sink, error);
	source_free(answer);
	return good;
}

static void
add_plain_row(struct reading *self, const struct bytes *cells, size_t count)
{
	add_cells(self->section, cells, count);
}

bool
section_read(struct section *section, struct source *answer, uint64_t most, struct zone zone,
    struct error *error)
{
	for (size_t i = 0; i < answer->schema.count; i++)
		buffer_printf(&section->columns, "%s\"%s\"", i > 0 ? "," : "",
		    answer->schema.columns[i].name);
	return read_answer(
	    &(struct reading){ .section = section, .room = most, .add_row = add_plain_row }, answer,
	    zone, error);
}

static void
close_day(struct reading *self)
{
	if (self->hits.size == 0)
		return;
	buffer_add_byte(&self->hits, ']');
	add_cells(self->section,
	    (const struct bytes[]){ buffer_bytes(&self->day), buffer_bytes(&self->hits) }, 2);
	self->day.size = self->hits.size = 0;
	self->page = 0;
}

static void
add_to_day(struct reading *self, const struct bytes *cells, size_t count)
{
	struct decimal page;

	if (!decimal_parse(cells[1], &page))
		return;
	if (!bytes_equal(cells[0], buffer_bytes(&self->day))) {
		close_day(self);
		buffer_add(&self->day, cells[0]);
	}
	buffer_printf(&self->hits, "%c%" PRId64 ",%.*s", self->hits.size > 0 ? ',' : '[',
	    (int64_t)page.units - self->page, BYTES_SHOWN(cells[2]));
	self->page = (int64_t)page.units;
}

bool
section_read_days(struct section *section, struct source *answer, uint64_t most, struct zone zone,
    struct error *error)
{
	struct reading self = { .section = section, .room = most, .add_row = add_to_day };
	const bool good = read_answer(&self, answer, zone, error);

	buffer_add(&section->columns, BYTES("\"time\",\"hits\""));
	/* Otherwise it may lack some of its pages. */
	if (!section->has_more)
		close_day(&self);
	buffer_free(&self.day);
	buffer_free(&self.hits);
	return good;
}

void
section_fill(struct section *section, const struct bytes *texts, size_t count)
{
	struct arena arena = { 0 };

	buffer_add(&section->columns, BYTES("\"text\""));
	for (size_t i = 0; i < count; i++) {
		const struct bytes cell = json_of_text(&arena, texts[i]);

		add_cells(section, &cell, 1);
		arena_clear(&arena);
	}
	arena_free(&arena);
}

void
section_cut(struct section *section, size_t count)
{
	if (count >= section->count)
		return;
	section->count = count;
	section->rows.size = count > 0 ? section->ends[count - 1] : 0;
	section->has_more = true;
}

void
section_write(const struct section *section, struct buffer *json)
{
	buffer_printf(json, "\"%s\":{\"columns\":[", section->name);
	buffer_add(json, buffer_bytes(&section->columns));
	buffer_add(json, BYTES("],\"rows\":["));
	buffer_add(json, buffer_bytes(&section->rows));
	buffer_printf(json, "],\"more\":%s}", section->has_more ? "true" : "false");
}

void
section_free(struct section *section)
{
	buffer_free(&section->columns);
	buffer_free(&section->rows);
	free(section->ends);
}
