#include "log/extent.h"

#include "base/escape.h"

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
	const char *start = try->at, *end = start, *first = nullptr;

	while ((end = memmem(end, (size_t)(try->end - end), " [", 2)) != nullptr &&
	    !is_at_time(end, try->end)) {
		first = first != nullptr ? first : end;
		end++;
	}
	/* With no time in sight, the reason for the rejection should be the time. */
	end = end != nullptr ? end : first;
	if (end == nullptr || !bytes_has(bytes_between(start, end), ' '))
		return end != nullptr ? end : start;
	const struct bytes user = bytes_between(start, end);
	if (start[-2] != '-' || start[-3] != ' ' || bytes_has(user, '"'))
		return start;
	const bool is_torn = bytes_ends(user, BYTES(" - -"));
	const bool has_dash = memmem(start - 1, user.size + 2, " - ", 3) != nullptr;
	return !has_dash || (!is_torn && ends_an_address(start - 3, try->matcher->marked)) ? end
											   : start;
}

static const char *
until_end(struct bytes rest, struct bytes until)
{
	const char *end = until.size == 0 ? nullptr
	    : until.size == 1             ? memchr(rest.data, *until.data, rest.size)
					  : memmem(rest.data, rest.size, until.data, until.size);

	return end != nullptr ? end : bytes_end(rest);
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
	if (next->accepts != nullptr)
		return word.size > 0 && next->accepts(next->fields, word);
	return !bytes_has(rest, '"');
}

const char *
loose_closing_quote(const struct item *item, const char *from, const char *end)
{
	const bool is_escaped = item->fields->notation != &notation_verbatim;

	for (; (from = memchr(from, '"', (size_t)(end - from))) != nullptr; from++) {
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
		if (!is_digit(byte) && strchr(".: abcdefABCDEFXx[]", byte) == nullptr)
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

const char *
extent_end(const struct attempt *try, const struct item *item)
{
	const struct bytes rest = bytes_between(try->at, try->end);
	const char *end;
	size_t size;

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
