/* Finding the fields of one line, as a format describes them. */
#ifndef LOGCOL_LOG_MATCH_H
#define LOGCOL_LOG_MATCH_H

#include "base/buffer.h"
#include "base/scan.h"
#include "log/format.h"
#include "log/line.h"

/* Starts as all zeros. One thread at a time. */
struct matcher {
	const struct format *format;

	/* Of the line that last matched. The fields last as long as the matcher. */
	size_t nspans;
	struct span *spans;
	const void *pattern;
	/* With the pattern, it tells the fields and the text between them; but 0 says nothing. */
	uint64_t signature;

	/* Of the line that last did not: how far it came, and what was wanted there. */
	size_t failed_at;
	const char *expected;

	/* Where the delimiters are in the lines at hand. */
	const char *marked;
	struct buffer spaces, quotes;
	struct span last_times[2]; /* known to be good: a time or a clock, and a date */

	struct buffer span_room;
	struct json_matcher *json;
	void *regex_data;
};

/* Readies it for one line of the format. */
void matcher_mark(struct matcher *, const struct format *, struct bytes line);
/*
 * The same for the first lines of the text, as many as fit in the cache, but at least one. Gives
 * how many, and where each starts and the last ends.
 */
uint32_t matcher_mark_lines(struct matcher *, const struct format *, struct bytes text,
    uint32_t most_lines, const char **starts);
/* The line is without its end, and not empty. */
[[nodiscard]] bool matcher_match(struct matcher *, struct bytes line);
void matcher_free(struct matcher *);

/* For log/match*.c. */
[[nodiscard]] bool match_json(struct matcher *, struct bytes line);
/* Only says whether it would match, which is much less work for a new layout. */
[[nodiscard]] bool match_json_syntax(struct matcher *, struct bytes line);
void match_json_free(struct json_matcher *);
[[nodiscard]] bool match_regex(struct matcher *, struct bytes line);
void match_regex_free(void *held);
/* Null, with a misuse error, if the pattern is bad or has no named group. */
struct line_regex *line_regex_compile(
    struct arena *, const struct dialect *, const char *pattern, struct error *);
void line_regex_free(struct line_regex *);

void matcher_reserve(struct matcher *, size_t nspans);

/* Gives the end if nothing before it is marked. */
static inline const char *
matcher_next(
    const struct matcher *matcher, const struct buffer *bits, const char *from, const char *end)
{
	const char *base = matcher->marked;
	/* NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): marking the text has set it. */
	const size_t limit = (size_t)(end - base);
	const size_t found =
	    scan_next_mark((const uint8_t *)bits->data, (size_t)(from - base), limit);

	return base + MIN(found, limit);
}

/* Gives the end if the quote is never closed. */
static inline const char *
matcher_closing_quote(const struct matcher *matcher, const char *from, const char *end)
{
	for (;; from += 2) {
		from = matcher_next(matcher, &matcher->quotes, from, end);
		if (from == end || *from == '"')
			return from;
	}
}

/* For a field whose notation does not accept just anything. */
static inline bool
matcher_accepts(struct matcher *matcher, const struct field *field, struct bytes text)
{
	if (field->notation != &notation_time)
		return field->notation->accepts(field, text);
	struct span *last = &matcher->last_times[field->part == PART_DATE];
	if (field == last->field && bytes_equal_inline(text, last->text))
		return true;
	if (!field->notation->accepts(field, text))
		return false;
	*last = (struct span){ text, field };
	return true;
}

#endif
