#include "log/cut.h"

static inline bool
is_capital(char byte)
{
	return byte >= 'A' && byte <= 'Z';
}

static inline bool
is_letter(char byte)
{
	return is_capital((char)(byte & ~0x20));
}

static void
cut_port(struct cutter *cutter, const struct field *fields, const char *start, const char *end,
    bool is_sure)
{
	const char *port = end;

	/* The sizes of numbers vary too much for a loop alone. */
	if (end - start >= 8)
		port -= __builtin_clzll(other_than_digits(load_u64(end - 8)) | 1) / 8;
	while (port > start && is_digit(port[-1]))
		port--;
	const bool has_port = port < end && port - start > 1 && port[-1] == ':' &&
	    (is_sure || port[-2] == ']' || !bytes_has(bytes_between(start, port - 1), ':'));
	const char *host_end = has_port ? port - 1 : end;
	const bool in_brackets = host_end - start > 2 && *start == '[' && host_end[-1] == ']';

	cutter_note(cutter, (uint64_t)has_port << 1 | in_brackets);
	cutter_add(cutter, &fields[0], start + in_brackets, host_end - in_brackets);
	if (has_port)
		cutter_add(cutter, &fields[1], port, end);
}

static void
cut_url(struct cutter *cutter, const struct field *fields, const char *start, const char *end)
{
	const char *colon = start;

	while (colon < end && is_letter(*colon))
		colon++;
	const bool is_absolute =
	    colon > start && bytes_starts(bytes_between(colon, end), BYTES("://"));
	cutter_note(cutter, is_absolute);
	if (is_absolute) {
		const char *host = colon + 3;

		cutter_add(cutter, &fields[OF_SCHEME], start, colon);
		for (start = host; start < end && *start != '/' && *start != '?';)
			start++;
		cut_port(cutter, &fields[OF_HOST], host, start, false);
	}
	cutter_add(cutter, &fields[OF_URL], start, end);
}

/* Where a last word such as HTTP/1.1 starts, or null. */
static inline const char *
protocol_start(const char *url, const char *end)
{
	if (end - url >= 9 && memcmp(end - 9, " HTTP/", 6) == 0 && end[-2] == '.')
		return end - 8;
	const char *space = memrchr(url, ' ', (size_t)(end - url));
	if (space == nullptr)
		return nullptr;
	const char *slash = space + 1;
	while (slash < end && is_capital(*slash))
		slash++;
	const bool is_http = slash - space == 5 && memcmp(space, " HTTP/", 6) == 0;
	return is_http ||
		(slash - space > 1 && end - slash > 1 && *slash == '/' && is_digit(slash[1]))
	    ? space + 1
	    : nullptr;
}

static inline void
cut_request(struct cutter *cutter, const struct field *fields, const char *start, const char *end,
    bool may_be_absolute)
{
	const char *space = start;

	while (space < end && is_capital(*space))
		space++;
	bool in_capitals = true;
	for (; space < end &&
	    (is_letter(*space) || (space > start && (*space == '-' || *space == '_')));
	    space++)
		in_capitals &= is_capital(*space) || !is_letter(*space);
	const bool has_words = space > start && end - space > 1 && *space == ' ';
	const char *protocol = has_words ? protocol_start(space + 1, end) : nullptr;

	/* Without a protocol to vouch for it, a method must be in capitals. */
	if (protocol == nullptr && !(has_words && in_capitals)) {
		/* A load balancer's way to say that the connection was not HTTP. */
		const bool is_none =
		    may_be_absolute && bytes_is(bytes_between(start, end), "- - - ");

		cutter_note(cutter, is_none ? 3 : 0);
		cutter_add(cutter, &fields[OF_URL], start, is_none ? start : end);
		return;
	}
	const char *url_end = protocol != nullptr ? protocol - 1 : end;
	cutter_note(cutter, protocol == nullptr ? 1 : 2);
	cutter_add(cutter, &fields[OF_METHOD], start, space);
	if (may_be_absolute)
		cut_url(cutter, fields, space + 1, url_end);
	else
		cutter_add(cutter, &fields[OF_URL], space + 1, url_end);
	if (protocol != nullptr)
		cutter_add(cutter, &fields[OF_PROTOCOL], protocol, end);
}

struct cutter
cutter_cut(struct cutter cutter, enum cut cut, const struct field *fields, struct bytes text)
{
	const char *start = text.data, *end = bytes_end(text);

	if (cut == CUT_REQUEST || cut == CUT_ABSOLUTE_REQUEST) {
		cut_request(&cutter, fields, start, end, cut == CUT_ABSOLUTE_REQUEST);
	} else if (cut == CUT_URL) {
		cut_url(&cutter, fields, start, end);
	} else if (cut == CUT_MARK) {
		const bool has_mark = bytes_starts(text, BYTES("?"));

		cutter_note(&cutter, has_mark);
		cutter_add(&cutter, fields, start + has_mark, end);
	} else {
		cut_port(&cutter, fields, start, end, cut == CUT_PORT);
	}
	return cutter;
}
