#include "log/parse.h"

#include <inttypes.h>

#include "base/escape.h"
#include "log/gather.h"
#include "log/header.h"
#include "log/stencil.h"

/* A stencil that fits too few lines is put away, each time for longer. */
enum { FEWEST_SWEPT = 8, LONGEST_REST = 64 };

/* Some whole lines, no more than the batch of rows has room for. */
struct window {
	uint32_t count, first_place;
	const char *starts[GATHER_BATCH + 1];
	bool fits[GATHER_BATCH + 1];
};

static_assert(GATHER_BATCH <= STENCIL_LINES, "a sweep takes a whole window");

struct parser {
	struct block *block;
	struct matcher matcher;
	struct gather gather;
	size_t nasides;
	struct aside *asides;
	struct header_runs headers;
	struct passage *passage; /* what is left of it */
	struct log_part *part;
	const void *pattern; /* of the last row */
	struct bytes day; /* of the passage, spelled as a date field would be */

	struct stencil stencil;
	const struct format *stencil_format; /* null while there is no stencil */
	uint64_t stencil_ending;
	uint32_t rest, next_rest; /* in windows */
};

static void
set_aside(struct parser *parser, enum aside_kind kind, struct bytes text, uint32_t row)
{
	if (text.size > 0)
		APPEND(parser->asides, parser->nasides) =
		    (struct aside){ row, kind, arena_copy(&parser->block->arena, text) };
}

static void
reject(
    struct parser *parser, struct bytes line, struct bytes content, size_t at, const char *expected)
{
	const struct passage *passage = parser->passage;
	struct line_counts *counts = &parser->part->counts;
	struct buffer reason = { 0 };

	set_aside(parser, ASIDE_REJECTED, line, parser->block->rows);
	if (counts->rejected++ > 0)
		return;
	buffer_printf(&reason, "%s: line %" PRIu64 ": ", passage->name, passage->lines_before + 1);
	if (passage->fits_nothing)
		buffer_printf(
		    &reason, "no known format fits; the closest is %s: ", passage->format->name);
	buffer_printf(&reason, "at byte %zu, expected %s",
	    (size_t)(content.data - line.data) + at + 1, expected);
	if (passage->fits_nothing)
		buffer_printf(&reason, "\n  %.*s%s\ngive the format with -f; see logcol-formats(7)",
		    BYTES_SHOWN(content), content.size > 200 ? "..." : "");
	counts->first_rejected = arena_string(&parser->block->arena, buffer_bytes(&reason));
	buffer_free(&reason);
}

/* A request that is no request line has no method, yet its log has that column. */
static void
expect_columns(struct gather *gather, const struct item *items, bool all)
{
	for (const struct item *item = items; item->extent != EXTENT_END; item++) {
		if (all && item->extent != EXTENT_ADDRESSES)
			gather_expect(gather, item->fields);
		for (size_t i = OF_METHOD; item->cut >= CUT_REQUEST && i <= OF_PROTOCOL; i++)
			gather_expect(gather, &item->fields[i]);
	}
}

/*
 * Gives a copy of the line, to which the spans are moved. The day lies before it, and so is a value
 * but no piece of the line.
 */
static struct bytes
add_day(struct parser *parser, struct bytes line)
{
	struct matcher *matcher = &parser->matcher;
	char *day = arena_alloc(&parser->block->arena, parser->day.size + line.size, 1);
	const char *copy =
	    memcpy(mempcpy(day, parser->day.data, parser->day.size), line.data, line.size);

	for (struct span *span = matcher->spans; span < matcher->spans + matcher->nspans; span++)
		span->text.data = copy + (span->text.data - line.data);
	matcher->spans[matcher->nspans++] =
	    (struct span){ bytes_between(day, copy), matcher->format->day };
	return (struct bytes){ copy, line.size };
}

/* 0 for a rare one. */
static uint64_t
number_ending(struct bytes text)
{
	return bytes_is(text, "\n")  ? 1
	    : bytes_is(text, "\r\n") ? 2
	    : bytes_is(text, " \n")  ? 3
				     : 0;
}

/* From the latest row. */
static void
learn_stencil(struct parser *parser, struct bytes content, uint64_t ending)
{
	parser->stencil_format = nullptr;
	if (!stencil_learn(&parser->stencil, &parser->matcher, content)) {
		parser->rest = LONGEST_REST;
		return;
	}
	parser->stencil_format = parser->matcher.format;
	parser->stencil_ending = ending;
	gather_direct_latest(&parser->gather);
}

/* Gives false if the block is full. */
static bool
parse_line(struct parser *parser, struct bytes line, struct bytes content)
{
	struct matcher *matcher = &parser->matcher;
	const uint32_t row = parser->block->rows;

	if (line_is_comment(content)) {
		parser->part->counts.comments++;
		set_aside(parser, ASIDE_COMMENT, line, row);
		return true;
	}
	if (!matcher_match(matcher, content)) {
		reject(parser, line, content, matcher->failed_at, matcher->expected);
		return true;
	}
	const uint64_t ending = number_ending(bytes_between(bytes_end(content), bytes_end(line)));
	const struct signature signature = { matcher->pattern,
		ending != 0 && matcher->signature != 0 ? matcher->signature << CHOICE_BITS | ending
						       : 0 };
	struct bytes record = bytes_between(content.data, bytes_end(line));

	if (matcher->format->day != nullptr)
		record = add_day(parser, record);
	if (!gather_row(&parser->gather, record, matcher->spans, matcher->nspans, signature)) {
		if (row == 0)
			reject(
			    parser, line, content, 0, "no more than 4096 columns, counting file");
		return row == 0;
	}
	set_aside(parser, ASIDE_FILLER, bytes_between(line.data, content.data), row);
	if (bytes_end(line)[-1] != '\n')
		APPEND(parser->asides, parser->nasides) =
		    (struct aside){ row, ASIDE_FILLER, BYTES("") };
	if (matcher->pattern != parser->pattern && matcher->format->family == FORMAT_PATTERNS)
		expect_columns(&parser->gather, matcher->pattern, false);
	parser->pattern = matcher->pattern;
	if (parser->stencil_format != matcher->format && parser->rest == 0 && ending != 0 &&
	    parser->passage->nlines >= FEWEST_SWEPT)
		learn_stencil(parser, content, ending);
	return true;
}

static struct bytes
content_of(struct bytes line)
{
	line.size -= line.size > 0 && bytes_end(line)[-1] == '\n';
	return line_content(line);
}

static void
try_stencil(struct parser *parser, struct window *window)
{
	struct sweep sweep;

	sweep.matcher = &parser->matcher;
	sweep.count = 0;
	sweep.spans = parser->gather.direct;
	sweep.ahead = window->starts[window->count];
	sweep.stride = (size_t)(sweep.ahead - window->starts[0]) /
		(window->count * parser->stencil.nsteps + 1) +
	    1;
	for (size_t i = 0; i < window->count; i++) {
		const struct bytes line = bytes_between(window->starts[i], window->starts[i + 1]);
		const struct bytes content = content_of(line);

		if (content.data == line.data && !line_is_comment(content) &&
		    number_ending(bytes_after(line, content.size)) == parser->stencil_ending)
			sweep.lines[sweep.count++] = (struct swept_line){ content.data,
				bytes_end(content), window->first_place + i };
	}
	stencil_apply(&parser->stencil, &sweep);
	for (size_t i = 0; i < sweep.count; i++)
		window->fits[sweep.lines[i].place - window->first_place] = true;
	if (sweep.count >= window->count / 2) {
		parser->next_rest = 0;
	} else if (parser->rest == 0) {
		parser->rest = parser->next_rest + 1;
		parser->next_rest = MIN(2 * parser->rest, LONGEST_REST);
	}
}

/* Gives how many lines the block had room for. */
static uint32_t
parse_window(struct parser *parser, struct window *window)
{
	struct passage *passage = parser->passage;
	uint32_t done = 0;

	memset(window->fits, false, sizeof(window->fits));
	if (parser->rest > 0) {
		parser->stencil_format = nullptr;
		parser->rest--;
	}
	if (parser->stencil_format != nullptr && parser->stencil_format == passage->format &&
	    window->count >= FEWEST_SWEPT)
		try_stencil(parser, window);
	for (uint32_t taken = 1; done < window->count && taken > 0; done += taken) {
		const struct bytes line =
		    bytes_between(window->starts[done], window->starts[done + 1]);

		for (taken = 0; window->fits[done + taken];)
			taken++;
		taken = taken > 0
		    ? gather_direct_rows(&parser->gather, window->first_place + done, taken)
		    : parse_line(parser, line, content_of(line));
		passage->lines_before += taken;
	}
	return done;
}

/* Gives false if the block is full. */
static bool
parse_passage(struct parser *parser, struct passage *passage)
{
	const char *input = buffer_bytes(&parser->block->input).data;
	struct bytes rest = { input + passage->start, passage->size };
	struct window window;

	parser->passage = passage;
	if (passage->format != nullptr && passage->format->day != nullptr)
		parser->day =
		    notation_date(&parser->block->arena, passage->format->day, passage->midnight);
	while (passage->nlines > 0) {
		/* Nothing points into the lines of full batches. */
		if (parser->block->rows % GATHER_BATCH == 0)
			arena_lend(&parser->block->arena, parser->block->input.data,
			    (size_t)(rest.data - input));
		window.first_place = parser->block->rows % GATHER_BATCH;
		window.count = matcher_mark_lines(&parser->matcher, passage->format, rest,
		    MIN(passage->nlines, GATHER_BATCH - window.first_place), window.starts);
		const uint32_t done = parse_window(parser, &window);

		parser->part->counts.lines += done;
		passage->nlines -= done;
		rest = bytes_between(window.starts[done], bytes_end(rest));
		if (done < window.count) {
			passage->start = (size_t)(rest.data - input);
			passage->size = rest.size;
			return false;
		}
	}
	/* Part of a hole that is longer than any line. */
	set_aside(parser, ASIDE_FILLER, rest, parser->block->rows);
	return true;
}

/* Gives false if the block is full. */
static bool
parse_input(struct parser *parser, struct claim *claim)
{
	struct log_part *part = parser->part = &claim->parts[claim->nparts++];
	bool is_done = true;

	*part = (struct log_part){ .cookie = claim->passages[claim->ndone].cookie,
		.first_row = parser->block->rows,
		.first_aside = parser->nasides };
	while (is_done && !part->is_last && claim->ndone < claim->npassages) {
		struct passage *passage = &claim->passages[claim->ndone];

		is_done = parse_passage(parser, passage);
		header_note_rows(
		    &parser->headers, passage->format, passage->midnight, parser->block->rows);
		claim->ndone += is_done;
		part->is_last = is_done && passage->is_last;
		part->failure = is_done ? passage->failure : nullptr;
	}
	part->counts.rows = part->rows = parser->block->rows - part->first_row;
	part->nasides = parser->nasides - part->first_aside;
	return is_done;
}

static void
add_files(struct block *block, const struct claim *claim, const char *const *files)
{
	struct bytes *texts = ARENA_ARRAY(&block->arena, struct bytes, claim->nparts);
	uint32_t *codes = ARENA_ARRAY(&block->arena, uint32_t, block->rows), count = 0;

	for (size_t i = 0; i < claim->nparts; i++) {
		const struct log_part *part = &claim->parts[i];

		for (uint32_t row = 0; row < part->rows; row++)
			codes[part->first_row + row] = count;
		if (part->rows > 0)
			texts[count++] = escape(&block->arena, bytes_of(files[i]));
	}
	block_add_column(block, "file", TYPE_TEXT)->values =
	    (struct values){ .count = count, .texts = texts, .codes = codes };
}

/* Even an empty log has columns. */
static const struct format *
format_of_nothing(const struct claim *claim)
{
	for (size_t i = 0; i < claim->npassages; i++) {
		const struct passage *passage = &claim->passages[i];

		if (passage->format != nullptr && passage->format->npatterns > 0 &&
		    !passage->fits_nothing)
			return passage->format;
	}
	return catalog_usual(claim->catalog);
}

enum flow
parse_claim(struct block *block, struct error *error)
{
	struct claim *claim = block->unfilled;
	struct arena *arena = &block->arena;
	struct parser parser = { .block = block };
	const size_t most_parts = claim->npassages - claim->ndone;
	const char **files = ARENA_ARRAY(arena, const char *, most_parts);
	uint32_t nlines = 0;

	for (size_t i = claim->ndone; i < claim->npassages; i++)
		nlines += claim->passages[i].nlines;
	/* Parsing can use their memory until the rows are written. */
	buffer_free(&block->spare);
	buffer_free(&block->output);
	gather_begin(&parser.gather, block, nlines);
	claim->parts = ARENA_ARRAY(arena, struct log_part, most_parts);
	claim->nparts = 0;
	for (bool has_room = true; has_room && claim->ndone < claim->npassages;) {
		files[claim->nparts] = claim->passages[claim->ndone].file;
		has_room = parse_input(&parser, claim);
	}
	if (block->rows == 0 && claim->is_first) {
		const struct format *format = format_of_nothing(claim);

		expect_columns(&parser.gather, format->patterns[0], true);
		if (format->day != nullptr)
			gather_expect(&parser.gather, format->day);
	}
	gather_finish(&parser.gather);
	header_add_column(&parser.headers, block);
	add_files(block, claim, files);

	struct aside *asides = ARENA_ARRAY(arena, struct aside, parser.nasides);
	for (size_t i = 0; i < parser.nasides; i++)
		asides[i] = parser.asides[i];
	block->asides = asides;
	block->nasides = parser.nasides;
	free(parser.asides);
	stencil_free(&parser.stencil);
	matcher_free(&parser.matcher);
	return claim->ndone == claim->npassages ? FLOW_ON : FLOW_AGAIN;
}
