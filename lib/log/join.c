/* Writing rows back as their lines. */
#include "base/escape.h"
#include "block/weave.h"
#include "log/header.h"
#include "log/logs.h"
#include "log/shape.h"

struct log_sink {
	struct sink sink;
	struct outfile *file;
	bool only_rejected;
	bool line_open; /* the last rejected line had no end */
	struct header_tracker tracker;
};

/* A block's output is a row of these: each is an aside, or rows that share a header. */
struct stretch {
	struct stretch *next;
	size_t end;
	struct bytes header;
};

/* Two, because a URL or a time may have been logged in halves. */
enum { MOST_SPELLINGS = 2 };

/* A column with every value written back, in one of the first spellings that shapes asked for. */
struct spelled {
	struct spelled *next;
	const struct column *column;
	struct spelling spelling;
	const struct bytes *cells;
};

/* A slot in another spelling than those is written row by row. */
struct odd_slot {
	const struct column *column;
	struct spelling spelling;
	struct bytes cell;
};

struct template {
	size_t count;
	struct strand *strands;
	struct odd_slot *odd_slots; /* as the strands; null if there are none */
};

struct joiner {
	struct block *block;
	struct dict names;
	struct spelled **spelled; /* a list for each name */
	const struct values *shapes;
	struct template *templates; /* by the shape's code */
	const struct values *headers; /* null if no row has one */
	struct bytes *header_texts; /* by code */
	struct stretch *stretches, **last_stretch;
};

static bool
is_same_spelling(struct spelling a, struct spelling b)
{
	return a.style == b.style && a.part == b.part && bytes_equal(a.argument, b.argument);
}

static const struct spelled *
spell_column(struct joiner *joiner, const struct shape_piece *piece, struct error *error)
{
	struct block *block = joiner->block;
	size_t nnames = joiner->names.count, nspellings = 0;
	const uint32_t id = dict_intern(&joiner->names, bytes_of(piece->column));

	if (id == nnames)
		APPEND(joiner->spelled, nnames) = nullptr;
	for (const struct spelled *known = joiner->spelled[id]; known != nullptr;
	    known = known->next)
		if (is_same_spelling(known->spelling, piece->spelling) ||
		    ++nspellings == MOST_SPELLINGS)
			return known;
	struct column *column = block_find(block, piece->column);
	if (column == nullptr || column->type == TYPE_ID) {
		error_format(error, 1, "%s the column '%s', which the lines need",
		    column == nullptr ? "the input lacks" : "coldict --decode must first restore",
		    piece->column);
		return nullptr;
	}
	if (!block_load(block, column, error))
		return nullptr;
	struct bytes *cells = ARENA_ARRAY(&block->arena, struct bytes, column->values.count);
	for (uint32_t code = 0; code < column->values.count; code++)
		cells[code] = spelling_write(&block->arena, piece->spelling, &column->values, code);
	struct spelled *spelled = ARENA_ARRAY(&block->arena, struct spelled, 1);
	*spelled = (struct spelled){ joiner->spelled[id], column, piece->spelling, cells };
	return joiner->spelled[id] = spelled;
}

static struct bytes
with_newline(struct arena *arena, struct bytes text)
{
	char *end = mempcpy(arena_reserve(arena, text.size + 1), text.data, text.size);

	*end++ = '\n';
	return arena_keep(arena, end);
}

static bool
compile(struct joiner *joiner, struct bytes shape, struct template *template, struct error *error)
{
	static uint32_t zeros[BLOCK_ROWS]; /* not const, which would put it in the binary */
	struct arena *arena = &joiner->block->arena;
	struct shape_piece piece;
	size_t most = 1;

	for (size_t i = 1; i < shape.size; i++)
		most += shape.data[i] == '{' && shape.data[i - 1] == '$';
	template->strands = ARENA_ZEROS(arena, struct strand, most);
	for (;;) {
		if (!shape_take_piece(&shape, arena, &piece, error))
			return false;
		struct strand *strand = &template->strands[template->count++];
		if (piece.spelling.style == nullptr && !bytes_ends(piece.text, BYTES("\n")))
			piece.text = with_newline(arena, piece.text);
		strand->before = piece.text;
		if (piece.spelling.style == nullptr)
			return true;
		const struct spelled *spelled = spell_column(joiner, &piece, error);
		if (spelled == nullptr)
			return false;
		*strand =
		    (struct strand){ piece.text, spelled->cells, spelled->column->values.codes };
		if (is_same_spelling(spelled->spelling, piece.spelling))
			continue;
		if (template->odd_slots == nullptr)
			template->odd_slots = ARENA_ZEROS(arena, struct odd_slot, most);
		struct odd_slot *slot = &template->odd_slots[template->count - 1];
		*slot = (struct odd_slot){ .column = spelled->column, .spelling = piece.spelling };
		*strand = (struct strand){ piece.text, &slot->cell, zeros };
	}
}

static void
join_odd_row(struct block *block, const struct template *template, uint32_t row)
{
	for (struct odd_slot *slot = template->odd_slots;
	    slot < template->odd_slots + template->count; slot++)
		if (slot->column != nullptr)
			slot->cell = spelling_write(&block->arena, slot->spelling,
			    &slot->column->values, values_code(&slot->column->values, row));
	weave_rows(&block->output, template->strands, template->count, row, row + 1);
}

static void
weave_shapes(const struct joiner *joiner, uint32_t first, uint32_t end)
{
	while (first < end) {
		const uint32_t shape = values_code(joiner->shapes, first);
		const struct template *template = &joiner->templates[shape];
		uint32_t next = first + 1;

		if (template->odd_slots != nullptr) {
			join_odd_row(joiner->block, template, first++);
			continue;
		}
		while (next < end && values_code(joiner->shapes, next) == shape)
			next++;
		weave_rows(&joiner->block->output, template->strands, template->count, first, next);
		first = next;
	}
}

static struct stretch *
end_stretch(struct joiner *joiner, struct bytes header)
{
	struct stretch *stretch = ARENA_ARRAY(&joiner->block->arena, struct stretch, 1);

	*stretch = (struct stretch){ nullptr, joiner->block->output.size, header };
	*joiner->last_stretch = stretch;
	joiner->last_stretch = &stretch->next;
	return stretch;
}

/* Gives the last stretch, or null if there are no rows. */
static struct stretch *
join_rows(struct joiner *joiner, uint32_t first, uint32_t end)
{
	const struct values *headers = joiner->headers;
	struct stretch *last = nullptr;

	for (uint32_t next = first; first < end; first = next) {
		const uint32_t code = headers != nullptr ? values_code(headers, first) : 0;

		while (next < end && (headers == nullptr || values_code(headers, next) == code))
			next++;
		weave_shapes(joiner, first, next);
		last = end_stretch(
		    joiner, headers != nullptr ? joiner->header_texts[code] : BYTES(""));
	}
	return last;
}

static bool
load_headers(struct joiner *joiner, struct error *error)
{
	struct block *block = joiner->block;
	struct column *column = block_find_hidden(block, HEADER_COLUMN);

	if (column == nullptr)
		return true;
	if (!block_load(block, column, error))
		return false;
	const struct bytes *texts = values_texts(&block->arena, &column->values);
	joiner->headers = &column->values;
	joiner->header_texts = ARENA_ARRAY(&block->arena, struct bytes, column->values.count);
	for (uint32_t code = 0; code < column->values.count; code++)
		joiner->header_texts[code] = unescape(&block->arena, texts[code]);
	return true;
}

static bool
join_block(struct block *block, struct column *shapes, struct error *error)
{
	struct joiner joiner = { .block = block, .shapes = &shapes->values };
	uint32_t row = 0;

	joiner.last_stretch = &joiner.stretches;
	if (!block_load(block, shapes, error) || !load_headers(&joiner, error))
		return false;
	const struct bytes *texts = values_texts(&block->arena, joiner.shapes);
	joiner.templates = ARENA_ZEROS(&block->arena, struct template, joiner.shapes->count);
	bool good = true;
	for (uint32_t code = 0; good && code < joiner.shapes->count; code++)
		good = compile(
		    &joiner, unescape(&block->arena, texts[code]), &joiner.templates[code], error);
	dict_free(&joiner.names);
	free(joiner.spelled);
	if (!good)
		return false;
	for (size_t i = 0; i < block->nasides; i++) {
		const struct aside *aside = &block->asides[i];

		join_rows(&joiner, row, aside->row);
		row = MAX(row, aside->row);
		buffer_add(&block->output, aside->text);
		end_stretch(&joiner, BYTES(""));
		if (aside->kind == ASIDE_FILLER && aside->text.size == 0 && row < block->rows) {
			join_rows(&joiner, row, row + 1)->end--;
			row++;
			block->output.size--;
		}
	}
	join_rows(&joiner, row, block->rows);
	block->admitted = joiner.stretches;
	return true;
}

static enum flow
prepare(void *sink, struct block *block, struct error *error)
{
	const struct log_sink *self = sink;
	struct column *shapes = block_find_hidden(block, SHAPE_COLUMN);

	if (shapes == nullptr && block->rows > 0)
		return flow_if(fail(error,
		    "%s: lacks the hidden column with the lines' shapes, which logsplit writes and "
		    "-c drops",
		    block->origin.file != nullptr ? block->origin.file : "the input"));
	return flow_if(self->only_rejected ||
	    join_block(block,
		shapes != nullptr ? shapes : column_new(block, SHAPE_COLUMN, TYPE_TEXT), error));
}

static void
collect_rejected(struct log_sink *self, struct block *block)
{
	for (size_t i = 0; i < block->nasides; i++) {
		if (block->asides[i].kind != ASIDE_REJECTED)
			continue;
		buffer_add(&block->output, self->line_open ? BYTES("\n") : BYTES(""));
		buffer_add(&block->output, block->asides[i].text);
		self->line_open = !bytes_ends(block->asides[i].text, BYTES("\n"));
	}
}

static void
show_on_terminal(struct outfile *terminal, struct bytes lines)
{
	struct buffer shown = { 0 };

	while (lines.size > 0) {
		const struct bytes line = bytes_cut(&lines, '\n');

		shown.size = 0;
		buffer_keep(&shown,
		    escape_for_terminal(buffer_reserve(&shown, ESCAPE_GROWTH * line.size), line));
		buffer_add_byte(&shown, '\n');
		outfile_write(terminal, buffer_bytes(&shown));
	}
	buffer_free(&shown);
}

static void
write_lines(const struct log_sink *self, struct bytes lines)
{
	(self->file->is_terminal ? show_on_terminal : outfile_write)(self->file, lines);
}

/* Lines that are in their places need no header, so a whole log comes back as it was. */
static void
write_with_headers(struct log_sink *self, const struct block *block)
{
	const struct bytes output = buffer_bytes(&block->output);
	const char *written = output.data, *at = output.data;

	for (const struct stretch *stretch = block->admitted; stretch != nullptr;
	    stretch = stretch->next) {
		while (at < output.data + stretch->end) {
			int times;
			const size_t size = header_pass(&self->tracker, stretch->header,
			    bytes_between(at, output.data + stretch->end), &times);

			for (; times > 0; times--, written = at) {
				write_lines(self, bytes_between(written, at));
				write_lines(self, stretch->header);
			}
			at += size;
		}
	}
	write_lines(self, bytes_between(written, bytes_end(output)));
}

static enum flow
write_block(void *sink, struct block *block, struct error *error)
{
	struct log_sink *self = sink;

	if (self->only_rejected) {
		collect_rejected(self, block);
		write_lines(self, buffer_bytes(&block->output));
	} else {
		write_with_headers(self, block);
	}
	return FLOW_ON;
}

static bool
commit(struct sink *sink, struct error *error)
{
	struct log_sink *self = (struct log_sink *)sink;

	outfile_commit(self->file);
	self->file = nullptr;
	return true;
}

static void
free_sink(struct sink *sink)
{
	outfile_abandon(((struct log_sink *)sink)->file);
	header_tracker_free(&((struct log_sink *)sink)->tracker);
	free(sink);
}

struct sink *
log_sink(struct outfile *file, bool only_rejected)
{
	struct log_sink *self = NEW(struct log_sink);

	self->sink = (struct sink){ nullptr, prepare, write_block, commit, free_sink };
	self->file = file;
	self->only_rejected = only_rejected;
	return &self->sink;
}
