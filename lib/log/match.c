#include "log/match.h"

#include "base/scan.h"

/* A signature is the pattern, the items taken, and two bits for each choice made on the way. */
enum { CHOICE_BITS = 2, SIGNATURE_BITS = 56, ITEM_BITS = 8 };

/* One try of one pattern. Everything is inlined into it, so that this stays in registers. */
struct attempt {
	struct matcher *matcher;
	const char *at, *end;
	struct span *span;
	uint64_t signature;
};

static void
mark(struct buffer *bits, struct bytes text, char a, char b)
{
	scan->mark(text, a, b, (uint8_t *)buffer_reserve(bits, text.size / 8 + 8));
}

void
matcher_mark(struct matcher *matcher, struct bytes lines)
{
	matcher->marked = lines.data;
	mark(&matcher->spaces, lines, ' ', '\t');
	mark(&matcher->quotes, lines, '"', '\\');
}

void
matcher_free(struct matcher *matcher)
{
	buffer_free(&matcher->spaces);
	buffer_free(&matcher->quotes);
}

static inline const char *
next_marked(const struct attempt *try, const struct buffer *bits, const char *from)
{
	const char *base = try->matcher->marked;
	const size_t end = (size_t)(try->end - base);
	const size_t found =
	    scan_next_mark((const uint8_t *)bits->data, (size_t)(from - base), end);

	return base + MIN(found, end);
}

static inline const char *
word_end(const struct attempt *try, const char *from)
{
	return next_marked(try, &try->matcher->spaces, from);
}

/* The line's end if the quote is never closed. */
static inline const char *
closing_quote(const struct attempt *try, const char *from)
{
	for (;; from += 2) {
		from = next_marked(try, &try->matcher->quotes, from);
		if (from == try->end || *from == '"')
			return from;
	}
}

static inline const char *
list_end(const struct attempt *try, const char *end)
{
	while (end > try->at && try->end - end > 1 && end[0] == ' ') {
		if (end[-1] == ',' && end[1] != ' ')
			end = word_end(try, end + 1);
		else if (end[1] == ':' && try->end - end > 3 && end[2] == ' ')
			end = word_end(try, end + 3);
		else
			break;
	}
	return end;
}

/*
 * With "host ip - -" or "ip - ip - -" for its three words, a line has something in front or is
 * torn, and must not pass for one whose user has spaces in the name.
 */
static const char *
spaced_user_end(const char *start, const char *line_end, struct bytes ident)
{
	const char *end = memmem(start, (size_t)(line_end - start), " [", 2);

	if (end == NULL || !bytes_is(ident, "-") ||
	    memmem(start - 1, (size_t)(end - start) + 2, " - ", 3) != NULL)
		return start;
	return end;
}

static const char *
syslog_end(const char *start, const char *line_end)
{
	const struct bytes line = bytes_between(start, line_end);
	const char *end = memmem(start, MIN(line.size, 512), ": ", 2);

	if (end == NULL || !bytes_has(bytes_between(start, end), ' ') ||
	    bytes_has(bytes_between(start, end), '"'))
		return start;
	return end;
}

static inline void
add_span(struct attempt *try, uint32_t field, const char *start, const char *end)
{
	*try->span++ = (struct span){ bytes_between(start, end), field };
}

static inline void
note_choice(struct attempt *try, uint64_t choice)
{
	const bool fits = try->signature != 0 && try->signature >> SIGNATURE_BITS == 0;

	try->signature = fits ? try->signature << CHOICE_BITS | choice : 0;
}

static inline bool
is_capital(char byte)
{
	return byte >= 'A' && byte <= 'Z';
}

/* Where a last word such as HTTP/1.1 starts, or null. */
static inline const char *
protocol_start(const char *url, const char *end)
{
	if (end - url >= 9 && memcmp(end - 9, " HTTP/", 6) == 0 && end[-2] == '.')
		return end - 8;
	const char *space = memrchr(url, ' ', (size_t)(end - url));
	if (space == NULL)
		return NULL;
	const char *slash = space + 1;
	while (slash < end && is_capital(*slash))
		slash++;
	const bool is_http = slash - space == 5 && memcmp(space, " HTTP/", 6) == 0;
	return is_http ||
		(slash - space > 1 && end - slash > 1 && *slash == '/' && is_digit(slash[1]))
	    ? space + 1
	    : NULL;
}

/* Without a protocol to vouch for it, a method must be in capitals. */
static inline bool
is_method(const char *start, const char *end, bool has_protocol)
{
	for (const char *at = start; at < end; at++)
		if (!is_capital(*at) && (at == start || (*at != '-' && *at != '_')) &&
		    !(has_protocol && is_capital((char)(*at ^ 0x20))))
			return false;
	return end > start;
}

static inline void
add_request(struct attempt *try, uint32_t method_field, const char *end)
{
	const char *start = try->at, *space = word_end(try, start);
	const bool has_words = end - space > 1 && *space == ' ';
	const char *protocol = has_words ? protocol_start(space + 1, end) : NULL;
	const bool is_request = has_words && is_method(start, space, protocol != NULL);

	note_choice(try, !is_request ? 0 : protocol == NULL ? 1 : 2);
	if (!is_request) {
		add_span(try, method_field + 1, start, end);
		return;
	}
	add_span(try, method_field, start, space);
	add_span(try, method_field + 1, space + 1, protocol != NULL ? protocol - 1 : end);
	if (protocol != NULL)
		add_span(try, method_field + 2, protocol, end);
}

static inline void
add_host(struct attempt *try, uint32_t host_field, const char *end)
{
	const char *port = end;

	while (port > try->at && is_digit(port[-1]))
		port--;
	const bool has_port = port < end && port - try->at > 1 && port[-1] == ':';
	note_choice(try, has_port);
	add_span(try, host_field, try->at, has_port ? port - 1 : end);
	if (has_port)
		add_span(try, host_field + 1, port, end);
}

static inline const char *
item_end(const struct attempt *try, enum extent extent)
{
	const char *end;

	switch (extent) {
	case EXTENT_LIST:
		return list_end(try, word_end(try, try->at));
	case EXTENT_USER:
		end = word_end(try, try->at);
		return try->end - end > 1 && end[1] == '['
		    ? end
		    : spaced_user_end(try->at, try->end, try->span[-1].text);
	case EXTENT_COMMON_TIME:
		return try->at + MIN(COMMON_TIME_BYTES, try->end - try->at);
	case EXTENT_QUOTED:
	case EXTENT_REQUEST:
		return closing_quote(try, try->at);
	case EXTENT_SYSLOG:
		return syslog_end(try->at, try->end);
	default:
		return word_end(try, try->at);
	}
}

static inline bool
is_accepted(struct matcher *matcher, const struct notation *notation, struct bytes text)
{
	if (notation->accepts == NULL)
		return true;
	if (notation->type != TYPE_TIME)
		return notation->accepts(text);
	if (text.size == 0 || (!bytes_equal(text, matcher->last_time) && !notation->accepts(text)))
		return false;
	matcher->last_time = text;
	return true;
}

static inline bool
comes_next(const struct attempt *try, struct bytes text)
{
	if (text.size > (size_t)(try->end - try->at))
		return false;
	for (size_t i = 0; i < text.size; i++)
		if (try->at[i] != text.data[i])
			return false;
	return true;
}

/* The matching functions give null, or what was expected where they stopped. */
static inline const char *
match_item(struct attempt *try, const struct item *item)
{
	const struct notation *notation = try->matcher->format->fields[item->field].notation;
	const char *end = item_end(try, item->extent);

	if ((end == try->at && item->closer == 0) ||
	    !is_accepted(try->matcher, notation, bytes_between(try->at, end)))
		return item->extent == EXTENT_USER ? "a user and then a time in brackets"
						   : notation->expected;
	if (item->closer != 0 && (end == try->end || *end != item->closer)) {
		try->at = end;
		return item->closer == '"' ? "a closing quote" : "a closing bracket";
	}
	if (item->extent == EXTENT_REQUEST)
		add_request(try, item->field, end);
	else if (item->extent == EXTENT_HOST)
		add_host(try, item->field, end);
	else
		add_span(try, item->field, try->at, end);
	try->at = end + (item->closer != 0);
	return NULL;
}

/* A word goes on through quotes, as in key="a b". Null if one is not closed. */
static const char *
extra_word_end(const struct attempt *try)
{
	const char *at = try->at, *end = word_end(try, at), *quote;

	while ((quote = memchr(at, '"', (size_t)(end - at))) != NULL) {
		at = closing_quote(try, quote + 1);
		if (at++ == try->end)
			return NULL;
		end = at > end ? word_end(try, at) : end;
	}
	return list_end(try, end);
}

static const char *
match_extra(struct attempt *try, uint32_t field, bool is_last)
{
	const char *start = try->at;
	const bool quoted = *start == '"';
	const char *end = quoted ? closing_quote(try, start + 1)
	    : *start == '['      ? memchr(start, ']', (size_t)(try->end - start))
				 : NULL;
	bool enclosed = end != NULL && end < try->end && word_end(try, end) == end + 1;

	if (enclosed && !quoted && try->end - end > 2 && end[2] == '"' &&
	    notation_common_time.accepts(bytes_between(start + 1, end)))
		return "the end of the line, but a second request follows";
	if (!enclosed && (end = extra_word_end(try)) == NULL)
		return "a closing quote";
	if (is_last && end + enclosed < try->end) {
		end = try->end;
		enclosed = false;
	}
	note_choice(try, !enclosed ? 1 : quoted ? 2 : 3);
	add_span(try, field, start + enclosed, end);
	try->at = end + enclosed;
	return NULL;
}

static const char *
match_extras(struct attempt *try)
{
	const uint32_t first = (uint32_t)try->matcher->format->nfields;

	for (uint32_t count = 0; try->at < try->end; count++) {
		const char *gap = try->at;

		while (try->at < try->end && (*try->at == ' ' || *try->at == '\t'))
			try->at++;
		if (try->at == gap)
			return "a space or the end of the line";
		if (try->at - gap > 1 || *gap != ' ')
			try->signature = 0;
		if (try->at == try->end) {
			note_choice(try, 0);
			break;
		}
		const char *expected =
		    match_extra(try, first + count, count + 1 == MOST_EXTRA_FIELDS);
		if (expected != NULL)
			return expected;
	}
	return NULL;
}

static const char *
expected_before(const struct matcher *matcher, const struct item *item)
{
	if (item->extent == EXTENT_REQUEST)
		return "a request in quotes";
	return matcher->format->fields[item->field].notation->expected;
}

static inline const char *
match_pattern(struct attempt *try, const struct item *items)
{
	const struct item *item = items;
	const char *expected = NULL;

	for (; item->extent != EXTENT_END; item++) {
		if (!comes_next(try, item->before)) {
			if (item->is_optional)
				break;
			return expected_before(try->matcher, item);
		}
		try->at += item->before.size;
		if ((expected = match_item(try, item)) != NULL)
			return expected;
	}
	if (try->at < try->end) {
		struct attempt rest = *try;

		expected = match_extras(&rest);
		*try = rest;
	}
	if (try->signature >> (SIGNATURE_BITS - ITEM_BITS) != 0)
		try->signature = 0;
	if (try->signature != 0)
		try->signature = try->signature << ITEM_BITS | (uint64_t)(item - items);
	return expected;
}

bool
matcher_match(struct matcher *matcher, struct bytes line)
{
	const struct format *format = matcher->format;

	for (size_t i = 0; i < format->npatterns; i++) {
		/* The leading 1 keeps signatures of different lengths apart. */
		struct attempt try = { matcher, line.data, bytes_end(line), matcher->spans,
			1U << ITEM_BITS | i };
		const char *expected = match_pattern(&try, format->patterns[i]);

		if (expected == NULL) {
			matcher->nspans = (size_t)(try.span - matcher->spans);
			matcher->signature = try.signature;
			return true;
		}
		if (i == 0 ||
		    (size_t)(try.at - line.data) > matcher->failed_at + COMMON_TIME_BYTES) {
			matcher->failed_at = (size_t)(try.at - line.data);
			matcher->expected = expected;
		}
	}
	return false;
}
