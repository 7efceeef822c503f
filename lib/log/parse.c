#include "log/parse.h"

#include <inttypes.h>

#include "base/escape.h"
#include "log/gather.h"

/* Marks, fields and the lines themselves should all stay in the cache until they are looked up. */
enum { WINDOW_BYTES = 32 << 10 };

struct parser {
	struct block *block;
	struct matcher matcher;
	struct gather gather;
	struct line_counts *counts;
	size_t nasides;
	struct aside *asides;
	const struct passage *passage;
	uint32_t nlines; /* of the passage, so far */
};

static void
set_aside(struct parser *parser, enum aside_kind kind, struct bytes text)
{
	if (text.size > 0)
		APPEND(parser->asides, parser->nasides) =
		    (struct aside){ parser->block->rows, kind, text };
}

/* Holes that copytruncate leaves, byte order marks and indentation. */
static size_t
filler_size(struct bytes text)
{
	size_t size = 0;

	while (size < text.size) {
		if (text.data[size] == '\0' || text.data[size] == ' ' || text.data[size] == '\t')
			size++;
		else if (bytes_starts(bytes_after(text, size), BYTE_ORDER_MARK))
			size += BYTE_ORDER_MARK.size;
		else
			break;
	}
	return size;
}

static void
reject(struct parser *parser, struct bytes line, size_t filler)
{
	struct error error;

	if (parser->counts->rejected++ == 0) {
		error_format(&error, 1, "%s: line %" PRIu64 ": at byte %zu, expected %s",
		    parser->passage->name, parser->passage->lines_before + parser->nlines,
		    filler + parser->matcher.failed_at + 1, parser->matcher.expected);
		parser->counts->first_rejected =
		    arena_string(&parser->block->arena, bytes_of(error.text));
	}
	set_aside(parser, ASIDE_REJECTED, line);
}

static void
parse_line(struct parser *parser, struct bytes line, struct bytes content)
{
	struct matcher *matcher = &parser->matcher;
	const size_t filler = (int8_t)*line.data <= ' ' ? filler_size(content) : 0;

	content = bytes_after(content, filler);
	while (content.size > 0 && content.data[content.size - 1] == '\r')
		content.size--;
	if (content.size == 0 || *content.data == '#') {
		parser->counts->comments++;
		set_aside(parser, ASIDE_COMMENT, line);
	} else if (!matcher_match(matcher, content)) {
		reject(parser, line, filler);
	} else {
		const struct bytes ending = bytes_between(bytes_end(content), bytes_end(line));
		const bool is_usual =
		    ending.size <= 2 && bytes_end(line)[-1] == '\n' && matcher->signature != 0;

		set_aside(parser, ASIDE_FILLER, (struct bytes){ line.data, filler });
		gather_row(&parser->gather, bytes_after(line, filler), matcher->spans,
		    matcher->nspans, is_usual ? matcher->signature << 2 | ending.size : 0);
	}
}

static void
parse_passage(struct parser *parser, const struct passage *passage)
{
	struct bytes rest = { parser->block->input.data + passage->start, passage->size };
	const char *marked_to = rest.data;

	parser->passage = passage;
	for (parser->nlines = 0; parser->nlines++ < passage->nlines;) {
		const struct bytes content = bytes_cut(&rest, '\n');

		if (rest.data > marked_to) {
			marked_to = rest.data + MIN(rest.size, WINDOW_BYTES);
			matcher_mark(&parser->matcher, bytes_between(content.data, marked_to));
		}
		parse_line(parser, bytes_between(content.data, rest.data), content);
	}
	/* Part of a hole that is longer than any line. */
	set_aside(parser, ASIDE_FILLER, rest);
}

static const struct field *
fields_with_extras(struct arena *arena, const struct format *format)
{
	struct field *fields =
	    ARENA_ARRAY(arena, struct field, format->nfields + MOST_EXTRA_FIELDS);

	memcpy(fields, format->fields, format->nfields * sizeof(*fields));
	for (size_t i = 0; i < MOST_EXTRA_FIELDS; i++) {
		char name[DECIMAL_MOST_BYTES] = EXTRA_PREFIX;
		const char *end = decimal_format_unsigned(name + strlen(EXTRA_PREFIX), i + 1);

		fields[format->nfields + i] =
		    (struct field){ arena_string(arena, bytes_between(name, end)),
			    &notation_unknown, false };
	}
	return fields;
}

enum flow
parse_claim(struct block *block, struct error *error)
{
	struct claim *claim = block->unfilled;
	const struct passage *passages = claim->passages;
	const size_t count = claim->npassages;
	const struct format *format = &format_combined;
	struct arena *arena = &block->arena;
	struct parser parser = { .block = block,
		.matcher = { .format = format, .last_time = BYTES("") } };
	struct bytes *files = ARENA_ARRAY(arena, struct bytes, count);
	uint32_t nlines = 0, nfiles = 0;

	for (size_t i = 0; i < count; i++)
		nlines += passages[i].nlines;
	uint32_t *file_codes = ARENA_ARRAY(arena, uint32_t, nlines);
	gather_begin(&parser.gather, block, fields_with_extras(arena, format),
	    format->nfields + MOST_EXTRA_FIELDS, nlines);
	claim->parts = ARENA_ARRAY(arena, struct log_part, count);
	for (size_t i = 0; i < count; i++) {
		const uint32_t first = block->rows;
		struct log_part *part = &claim->parts[claim->nparts++];

		*part = (struct log_part){ passages[i].cookie, first, .first_aside = parser.nasides,
			.is_last = passages[i].is_last, .failure = passages[i].failure };
		parser.counts = &part->counts;
		parse_passage(&parser, &passages[i]);
		part->counts.rows = part->rows = block->rows - first;
		part->counts.lines = passages[i].nlines;
		part->nasides = parser.nasides - part->first_aside;
		for (uint32_t row = first; row < block->rows; row++)
			file_codes[row] = nfiles;
		if (block->rows > first)
			files[nfiles++] = escape(arena, bytes_of(passages[i].file));
	}
	gather_finish(&parser.gather);
	block_add_column(block, "file", TYPE_TEXT)->values =
	    (struct values){ .count = nfiles, .texts = files, .codes = file_codes };

	struct aside *asides = ARENA_ARRAY(arena, struct aside, parser.nasides);
	for (size_t i = 0; i < parser.nasides; i++)
		asides[i] = parser.asides[i];
	block->asides = asides;
	block->nasides = parser.nasides;
	free(parser.asides);
	matcher_free(&parser.matcher);
	return FLOW_ON;
}
