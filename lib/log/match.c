#include "log/match.h"

#include "log/extent.h"

enum {
	CACHED_BYTES =
	    128 << 10, /* of lines, which with their marks and fields stay in the cache */
	ITEM_BITS = 8, /* of a signature, for the number of items taken */
	SHORTEST_CUT_LINE = 900, /* HAProxy cuts at 1024 bytes, its header included */
};

void
matcher_reserve(struct matcher *matcher, size_t nspans)
{
	matcher->spans = (void *)buffer_reserve(&matcher->span_room, nspans * sizeof(struct span));
}

uint32_t
matcher_mark_lines(struct matcher *matcher, const struct format *format, struct bytes text,
    uint32_t most_lines, const char **starts)
{
	uint8_t newlines[SCAN_PAGE / 8];
	uint32_t count = 0;

	matcher->format = format;
	matcher->marked = starts[0] = text.data;
	matcher->last_times[0].field = matcher->last_times[1].field = nullptr;
	matcher_reserve(matcher, MOST_PATTERN_ITEMS * MOST_CUT_FIELDS + MOST_EXTRA_FIELDS);
	for (size_t at = 0; at < text.size; at += SCAN_PAGE) {
		const size_t room = (at + SCAN_PAGE) / 8;
		const struct log_marks marks = { newlines,
			(uint8_t *)buffer_reserve(&matcher->spaces, room) + at / 8,
			(uint8_t *)buffer_reserve(&matcher->quotes, room) + at / 8 };
		const struct bytes page = { text.data + at, MIN(text.size - at, SCAN_PAGE) };

		if (at >= CACHED_BYTES && count > 0)
			return count;
		FOR_EACH_BIT(word, scan->mark_log(page, &marks))
		{
			for (uint64_t bits = load_u64(newlines + 8 * word); bits != 0;
			    bits &= bits - 1) {
				starts[++count] = page.data + 64 * word + __builtin_ctzll(bits) + 1;
				if (count == most_lines)
					return count;
			}
		}
	}
	if (starts[count] < bytes_end(text) || count == 0)
		starts[++count] = bytes_end(text);
	return count;
}

void
matcher_mark(struct matcher *matcher, const struct format *format, struct bytes line)
{
	const char *starts[2];

	matcher_mark_lines(matcher, format, line, 1, starts);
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

static const char *
expected_of(const struct item *item)
{
	if (item->extent == EXTENT_END)
		return "the text with which the format ends";
	if (item->cut == CUT_REQUEST || item->cut == CUT_ABSOLUTE_REQUEST)
		return "a request in quotes";
	return item->fields->notation->expected != nullptr ? item->fields->notation->expected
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
		end = extent_end(try, item);
	} else {
		closer = try->at < try->end && *try->at == '"' ? '"' : 0;
		cutter_note(&try->cutter, closer != 0);
		end = closer != 0 ? loose_closing_quote(item, ++try->at, try->end)
				  : cell_end(try, item->separator);
	}
	const struct bytes text = bytes_between(try->at, end);
	if ((text.size == 0 && !item->may_be_empty && closer == 0) ||
	    (item->accepts != nullptr && !matcher_accepts(try->matcher, item->fields, text)))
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
	return nullptr;
}

/* A word goes on through quotes, as in key="a b". Null if one is not closed. */
static const char *
extra_word_end(const struct attempt *try)
{
	const char *at = try->at, *end = word_end(try, at), *quote;

	while ((quote = memchr(at, '"', (size_t)(end - at))) != nullptr) {
		at = closing_quote(try, quote + 1);
		if (at++ == try->end)
			return nullptr;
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
				 : nullptr;
	bool enclosed = end != nullptr && end < try->end && word_end(try, end) == end + 1;

	if (enclosed && !quoted && try->end - end > 2 && end[2] == '"' &&
	    notation_common_time.accepts(nullptr, bytes_between(start + 1, end)))
		return "the end of the line, but a second request follows";
	if (!enclosed && (end = extra_word_end(try)) == nullptr)
		return "a closing quote";
	if (is_last && end + enclosed < try->end) {
		end = try->end;
		enclosed = false;
	}
	cutter_note(&try->cutter, !enclosed ? 1 : quoted ? 2 : 3);
	cutter_add(&try->cutter, field, start + enclosed, end);
	try->at = end + enclosed;
	return nullptr;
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
		if (first == nullptr)
			return try->matcher->format->dialect.vendor != VENDOR_NONE
			    ? "the end of the line, as #Fields names no more"
			    : "the end of the line; a field with spaces needs quotes around it";
		const char *expected =
		    match_extra(try, first + count, count + 1 == MOST_EXTRA_FIELDS);
		if (expected != nullptr)
			return expected;
	}
	return nullptr;
}

const char *
match_pattern(struct attempt *try, const struct item *items)
{
	const struct item *item = items;
	const char *expected = nullptr, *line = try->at;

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
		if ((expected = match_item(try, item, line)) == nullptr)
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

		if (expected == nullptr) {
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
