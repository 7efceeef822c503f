#include "log/header.h"

#include "base/escape.h"
#include "base/instant.h"

struct header_run {
	const struct format *format;
	int64_t midnight;
	uint32_t end;
};

/* The date comes last, so that a header without one begins the same header with one. */
static void
write_header(struct buffer *out, const struct format *format, int64_t midnight)
{
	out->size = 0;
	if (format == nullptr || format->header.size == 0)
		return;
	buffer_add(out, format->header);
	if (format->header_needs_date) {
		const struct civil day = civil_from_seconds(midnight);

		buffer_printf(
		    out, "#Date: %04d-%02d-%02d 00:00:00\n", day.year, day.month, day.day);
	}
}

void
header_note_rows(
    struct header_runs *self, const struct format *format, int64_t midnight, uint32_t end)
{
	struct header_run *last = self->count > 0 ? &self->runs[self->count - 1] : nullptr;

	if (end == (last != nullptr ? last->end : 0))
		return;
	if (last != nullptr && last->format == format && last->midnight == midnight)
		last->end = end;
	else
		APPEND(self->runs, self->count) = (struct header_run){ format, midnight, end };
}

static struct values
list_headers(const struct header_runs *self, struct block *block)
{
	struct bytes *texts = ARENA_ARRAY(&block->arena, struct bytes, self->count);
	uint32_t *codes = ARENA_ARRAY(&block->arena, uint32_t, block->rows), row = 0;
	struct dict headers = { .copies = &block->arena };
	struct buffer text = { 0 };

	for (const struct header_run *run = self->runs; run < self->runs + self->count; run++) {
		write_header(&text, run->format, run->midnight);
		const uint32_t code =
		    dict_intern(&headers, escape(&block->arena, buffer_bytes(&text)));

		texts[code] = headers.values[code];
		while (row < run->end)
			codes[row++] = code;
	}
	const struct values values = { .count = headers.count, .texts = texts, .codes = codes };
	dict_free(&headers);
	buffer_free(&text);
	return values;
}

void
header_add_column(struct header_runs *self, struct block *block)
{
	bool is_needed = false;

	for (size_t i = 0; i < self->count; i++)
		is_needed |= self->runs[i].format->header.size > 0;
	if (is_needed) {
		struct column *column = block_add_column(block, HEADER_COLUMN, TYPE_TEXT);

		column->hidden = true;
		column->values = list_headers(self, block);
	}
	free(self->runs);
}

static void
follow_lines(struct header_tracker *self, struct bytes lines)
{
	while (lines.size > 0)
		recognition_follow(&self->known, bytes_cut(&lines, '\n'));
}

size_t
header_pass(struct header_tracker *self, struct bytes header, struct bytes lines, int *times)
{
	/* Once may be too few: it would inherit from directives that stand just before it. */
	enum { MOST_TIMES = 2 };
	const char *newline = memchr(lines.data, '\n', lines.size);
	const struct bytes line =
	    newline != nullptr ? bytes_between(lines.data, newline + 1) : lines;
	struct error impossible;

	if (self->known.catalog == nullptr) {
		self->known.catalog = catalog_new((struct format_options){ 0 }, &impossible);
		self->known.matcher = &self->matcher;
	}
	for (*times = 0;; ++*times) {
		const struct recognition before = self->known;

		follow_lines(self, line);
		write_header(&self->in_force, self->known.format, self->known.midnight);
		if (bytes_starts(buffer_bytes(&self->in_force), header) || *times == MOST_TIMES)
			break;
		self->known = before;
		follow_lines(self, header);
	}
	return header.size > 0 && self->known.format != nullptr &&
		self->known.format->day != nullptr
	    ? line.size
	    : lines.size;
}

void
header_tracker_free(struct header_tracker *self)
{
	if (self->known.catalog != nullptr)
		catalog_free(self->known.catalog);
	matcher_free(&self->matcher);
	buffer_free(&self->in_force);
}
