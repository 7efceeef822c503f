#include "log/match.h"

#include "base/escape.h"

enum {
	ITEM_BITS = 8, /* of a signature, for the number of items taken */
	SHORTEST_CUT_LINE = 900, /* HAProxy cuts at 1024 bytes, its header included */
};

/* One try of one pattern. What most lines need is inlined, so that this stays in registers. */
struct attempt {
	struct matcher *matcher;
	const char *at, *end;
	struct cutter cutter;
};

static void
mark(struct buffer *bits, struct bytes text, char a, char b)
{
	scan->mark(text, a, b, (uint8_t *)buffer_reserve(bits, text.size / 8 + 8));
}

void
matcher_reserve(struct matcher *matcher, size_t nspans)
{
	matcher->spans = (void *)buffer_reserve(&matcher->span_room, nspans * sizeof(struct span));
}

void
matcher_mark(struct matcher *matcher, const struct format *format, struct bytes lines)
{
	matcher->format = format;
	matcher->marked = lines.data;
	matcher->last_times[0].field = matcher->last_times[1].field = NULL;
	matcher_reserve(matcher, MOST_PATTERN_ITEMS * MOST_CUT_FIELDS + MOST_EXTRA_FIELDS);
	if (format->family == FORMAT_PATTERNS)
		mark(&matcher->spaces, lines, ' ', '\t');
	mark(&matcher->quotes, lines, '"', '\\');
}

void
matcher_free(struct matcher *matcher)
{
	buffer_free(&matcher->spaces);
	buffer_free(&matcher->quotes);
	buffer_free(&matcher->span_room);
	match_json_free(matcher->json);
	match_regex_free(matcher->regex_data);
}

static inline const char *
word_end(const struct attempt *try, const char *from)
{
	return matcher_next(try->matcher, &try->matcher->spaces, from, try->end);
}

static inline const char *
closing_quote(const struct attempt *try, const char *from)
{
	return matcher_closing_quote(try->matcher, from, try->end);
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

/* True at " [" if a time follows, and no second one; a user's name may look like anything. */
static inline bool
is_at_time(const char *at, const char *end)
{
	const char *bracket = at + 2 + COMMON_TIME_BYTES;

	return end - at > 2 + COMMON_TIME_BYTES && at[1] == '[' && *bracket == ']' &&
	    (end - bracket < 3 || bracket[2] != '[');
}

static bool
ends_an_address(const char *end, const char *first)
{
	const char *start = end;

	while (start > first &&
	    (hex_digit_value(start[-1]) >= 0 || bytes_has(BYTES(".:X"), start[-1])))
		start--;
	return end - start > 2 && (start == first || start[-1] == ' ' || start[-1] == '\n');
}

/*
 * With "host ip - -" or "ip - ip - -" for its three words, a line has something in front or is
 * torn, and must not pass for one whose user has spaces in the name. But the client chooses that
 * name, so after an address no dash in it may make the address a host.
 */
static const char *
spaced_user_end(const struct attempt *try)
{
	const char *start = try->at, *end = start, *first = NULL;

	while ((end = memmem(end, (size_t)(try->end - end), " [", 2)) != NULL &&
	    !is_at_time(end, try->end)) {
		first = first != NULL ? first : end;
		end++;
	}
	/* With no time in sight, the reason for the rejection should be the time. */
	end = end != NULL ? end : first;
	if (end == NULL || !bytes_has(bytes_between(start, end), ' '))
		return end != NULL ? end : start;
	const struct bytes user = bytes_between(start, end);
	if (start[-2] != '-' || start[-3] != ' ' || bytes_has(user, '"'))
		return start;
	const bool is_torn = bytes_ends(user, BYTES(" - -"));
	const bool has_dash = memmem(start - 1, user.size + 2, " - ", 3) != NULL;
	return !has_dash || (!is_torn && ends_an_address(start - 3, try->matcher->marked)) ? end
											   : start;
}

static inline const char *
cell_end(const struct attempt *try, char separator)
{
	const char *end = word_end(try, try->at);

	if (separator != ',' && (end == try->end || *end == separator))
		return end;
	end = memchr(try->at, separator, (size_t)(try->end - try->at));
	return end != NULL ? end : try->end;
}

static const char *
until_end(struct bytes rest, struct bytes until)
{
	const char *end = until.size == 0 ? NULL
	    : until.size == 1             ? memchr(rest.data, *until.data, rest.size)
					  : memmem(rest.data, rest.size, until.data, until.size);

	return end != NULL ? end : bytes_end(rest);
}

static const char *
bare_request_end(struct bytes rest)
{
	const char *protocol = until_end(rest, BYTES(" HTTP/"));

	if (protocol == bytes_end(rest))
		return until_end(rest, BYTES(" "));
	return until_end(bytes_between(protocol + 1, bytes_end(rest)), BYTES(" "));
}

/* S3 does not escape quotes, so the end of a field shows only in what follows it. */
static bool
fits_after_quote(const struct item *next, struct bytes rest)
{
	struct bytes later = rest;
	const struct bytes word = bytes_cut(&later, ' ');

	if (next->extent == EXTENT_LOOSE)
		return bytes_is(word, "-") || bytes_starts(word, BYTES("\""));
	if (next->accepts != NULL)
		return word.size > 0 && next->accepts(next->fields, word);
	return !bytes_has(rest, '"');
}

/* The line's end if there is none. */
static const char *
loose_closing_quote(const struct item *item, const char *from, const char *end)
{
	const bool is_escaped = item->fields->notation != &notation_verbatim;

	for (; (from = memchr(from, '"', (size_t)(end - from))) != NULL; from++) {
		if (from + 1 == end)
			return from;
		if (from[1] == item->separator &&
		    (is_escaped || fits_after_quote(item + 1, bytes_between(from + 2, end))))
			return from;
		from += is_escaped && from[1] == '"';
	}
	return end;
}

/* Also one with X for the part that was hidden. */
static bool
is_address(struct bytes text)
{
	size_t dots = 0, colons = 0;

	for (size_t i = 0; i < text.size; i++) {
		const char byte = text.data[i];

		dots += byte == '.';
		colons += byte == ':';
		if (!is_digit(byte) && strchr(".: abcdefABCDEFXx[]", byte) == NULL)
			return false;
	}
	return dots >= 3 || colons >= 2;
}

/* Its start if there are none. One in the list is enough, as proxies also write "unknown". */
static const char *
addresses_end(struct bytes rest)
{
	struct bytes list = bytes_between(rest.data, until_end(rest, BYTES("\"")));
	const char *end = bytes_end(list);
	bool has_any = bytes_is(list, "-");

	while (!has_any && list.size > 0)
		has_any = is_address(bytes_cut(&list, ','));
	return has_any && (bytes_end(rest) - end < 2 || end[1] == ' ' || end[1] == '\t')
	    ? end
	    : rest.data;
}

static const char *
rare_item_end(const struct item *item, struct bytes rest)
{
	size_t size;

	switch (item->extent) {
	case EXTENT_TIME:
		size = notation_time_size(item->fields, rest);
		return size > 0 ? rest.data + size : until_end(rest, item->until);
	case EXTENT_REQUEST:
		return bare_request_end(rest);
	case EXTENT_ADDRESSES:
		return addresses_end(rest);
	case EXTENT_SYSLOG:
		return line_syslog_end(rest);
	default:
		size = (size_t)(until_end(rest, item->until) - rest.data);
		return item->is_one_word ? until_end((struct bytes){ rest.data, size }, BYTES(" "))
					 : rest.data + size;
	}
}

__attribute__((always_inline)) static inline const char *
item_end(const struct attempt *try, const struct item *item)
{
	const struct bytes rest = bytes_between(try->at, try->end);
	const char *end;

	/* Branches are better predicted than the jump that a switch makes. */
	if (item->extent == EXTENT_WORD)
		return word_end(try, try->at);
	if (item->extent == EXTENT_QUOTED)
		return closing_quote(try, try->at);
	if (item->extent == EXTENT_CELL)
		return cell_end(try, item->separator);
	switch (item->extent) {
	case EXTENT_LIST:
		return list_end(try, word_end(try, try->at));
	case EXTENT_USER:
		end = word_end(try, try->at);
		return is_at_time(end, try->end) ? end : spaced_user_end(try);
	case EXTENT_COMMON_TIME:
		return try->at + MIN(COMMON_TIME_BYTES, rest.size);
	default:
		return rare_item_end(item, rest);
	}
}

static inline bool
comes_next(const struct attempt *try, struct bytes text)
{
	if (text.size > (size_t)(try->end - try->at))
		return false;
	if (text.size - 1 < 2)
		return try->at[0] == text.data[0] &&
		    try->at[text.size - 1] == text.data[text.size - 1];
	for (size_t i = 0; i < text.size; i++)
		if (try->at[i] != text.data[i])
			return false;
	return true;
}

static const char *
expected_of(const struct item *item)
{
	if (item->extent == EXTENT_END)
		return "the text with which the format ends";
	if (item->cut == CUT_REQUEST || item->cut == CUT_ABSOLUTE_REQUEST)
		return "a request in quotes";
	return item->fields->notation->expected != NULL ? item->fields->notation->expected
							: "a field";
}

/* The matching functions give null, or what was expected where they stopped. */
static inline const char *
match_item(struct attempt *try, const struct item *item, const char *line)
{
	char closer = item->closer;
	const char *end;

	if (item->extent == EXTENT_PADDED) {
		const bool is_padded = try->at < try->end && *try->at == ' ';

		cutter_note(&try->cutter, is_padded);
		end = word_end(try, try->at += is_padded);
	} else if (item->extent != EXTENT_LOOSE) {
		end = item_end(try, item);
	} else {
		closer = try->at < try->end && *try->at == '"' ? '"' : 0;
		cutter_note(&try->cutter, closer != 0);
		end = closer != 0 ? loose_closing_quote(item, ++try->at, try->end)
				  : cell_end(try, item->separator);
	}
	const struct bytes text = bytes_between(try->at, end);
	if ((text.size == 0 && !item->may_be_empty && closer == 0) ||
	    (item->accepts != NULL && !matcher_accepts(try->matcher, item->fields, text)))
		return expected_of(item);
	if (closer != 0 && (end == try->end || *end != closer)) {
		try->at = end;
		if (!item->may_be_cut_off || end - line < SHORTEST_CUT_LINE)
			return closer == '"' ? "a closing quote" : "a closing bracket";
		try->cutter.signature = 0;
		closer = 0;
	}
	cutter_take(&try->cutter, item->cut, item->fields, text);
	try->at = end + (closer != 0);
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
match_extra(struct attempt *try, const struct field *field, bool is_last)
{
	const char *start = try->at;
	const bool quoted = *start == '"';
	const char *end = quoted ? closing_quote(try, start + 1)
	    : *start == '['      ? memchr(start, ']', (size_t)(try->end - start))
				 : NULL;
	bool enclosed = end != NULL && end < try->end && word_end(try, end) == end + 1;

	if (enclosed && !quoted && try->end - end > 2 && end[2] == '"' &&
	    notation_common_time.accepts(NULL, bytes_between(start + 1, end)))
		return "the end of the line, but a second request follows";
	if (!enclosed && (end = extra_word_end(try)) == NULL)
		return "a closing quote";
	if (is_last && end + enclosed < try->end) {
		end = try->end;
		enclosed = false;
	}
	cutter_note(&try->cutter, !enclosed ? 1 : quoted ? 2 : 3);
	cutter_add(&try->cutter, field, start + enclosed, end);
	try->at = end + enclosed;
	return NULL;
}

static const char *
match_extras(struct attempt *try)
{
	const struct field *first = try->matcher->format->extras;

	for (uint32_t count = 0; try->at < try->end; count++) {
		const char *gap = try->at;

		while (try->at < try->end && (*try->at == ' ' || *try->at == '\t'))
			try->at++;
		if (try->at == gap)
			return "a space or the end of the line";
		if (try->at - gap > 1 || *gap != ' ')
			try->cutter.signature = 0;
		if (try->at == try->end) {
			cutter_note(&try->cutter, 0);
			break;
		}
		if (first == NULL)
			return try->matcher->format->dialect.vendor != VENDOR_NONE
			    ? "the end of the line, as #Fields names no more"
			    : "the end of the line; a field with spaces needs quotes around it";
		const char *expected =
		    match_extra(try, first + count, count + 1 == MOST_EXTRA_FIELDS);
		if (expected != NULL)
			return expected;
	}
	return NULL;
}

static inline const char *
match_pattern(struct attempt *try, const struct item *items)
{
	const struct item *item = items;
	const char *expected = NULL, *line = try->at;

	for (;; item++) {
		const bool is_there = comes_next(try, item->before);

		if (item->may_be_absent)
			cutter_note(&try->cutter, is_there);
		if (!is_there && item->may_be_absent)
			continue;
		if (!is_there && item->is_optional)
			break;
		if (!is_there)
			return expected_of(item);
		try->at += item->before.size;
		if (item->extent == EXTENT_END)
			break;
		const char *start = try->at;
		if ((expected = match_item(try, item, line)) == NULL)
			continue;
		if (item->extent != EXTENT_ADDRESSES)
			return expected;
		try->at = start - item->before.size;
		break;
	}
	if (try->at < try->end) {
		struct attempt rest = *try;

		expected = match_extras(&rest);
		*try = rest;
	}
	const uint64_t signature = try->cutter.signature;
	try->cutter.signature = signature != 0 && signature >> (SIGNATURE_BITS - ITEM_BITS) == 0
	    ? signature << ITEM_BITS | (uint64_t)(item - items)
	    : 0;
	return expected;
}

bool
matcher_match(struct matcher *matcher, struct bytes line)
{
	const struct format *format = matcher->format;

	if (format->family != FORMAT_PATTERNS)
		return (format->family == FORMAT_JSON ? match_json : match_regex)(matcher, line);
	matcher->failed_at = 0;
	matcher->expected = "a usable #Fields directive before it";
	for (size_t i = 0; i < format->npatterns; i++) {
		struct attempt try = { matcher, line.data, bytes_end(line), { matcher->spans, 1 } };
		const char *expected = match_pattern(&try, format->patterns[i]);

		if (expected == NULL) {
			matcher->nspans = (size_t)(try.cutter.span - matcher->spans);
			matcher->pattern = format->patterns[i];
			matcher->signature = try.cutter.signature;
			return true;
		}
		/* A later pattern that is only more lenient at the start is no better a guess. */
		const size_t reached = try.cutter.span > matcher->spans + 1 || i == 0
		    ? (size_t)(try.at - line.data)
		    : 0;
		if (i == 0 || reached > matcher->failed_at + COMMON_TIME_BYTES) {
			matcher->failed_at = reached;
			matcher->expected = expected;
		}
	}
	return false;
}
