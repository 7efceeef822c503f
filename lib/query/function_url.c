/* The functions that take a URL apart. */
#include <ctype.h>

#include "base/escape.h"
#include "query/function.h"

enum { UUID_BYTES = 36, SHORTEST_HEX_ID = 16 };

static struct bytes
before(struct bytes text, char stop)
{
	return bytes_cut(&text, stop);
}

/* With its "://"; 0 if there is none. */
static size_t
scheme_size(struct bytes url)
{
	size_t size = 0;

	while (size < url.size &&
	    (isalpha((uint8_t)url.data[size]) ||
		(size > 0 && bytes_has(BYTES("0123456789+-."), url.data[size]))))
		size++;
	return size > 0 && bytes_starts(bytes_after(url, size), BYTES("://")) ? size + 3 : 0;
}

struct bytes
map_path(const struct expr *call, struct arena *arena, struct bytes raw)
{
	const size_t scheme = scheme_size(raw);
	struct bytes path = before(before(bytes_after(raw, scheme), '?'), '#');

	if (scheme == 0)
		return path;
	path = bytes_after(path, before(path, '/').size);
	return path.size > 0 ? path : BYTES("/");
}

struct bytes
map_query(const struct expr *call, struct arena *arena, struct bytes raw)
{
	raw = before(raw, '#');
	bytes_cut(&raw, '?');
	return raw;
}

/* A percent sign that starts no escape stands for itself. */
static struct bytes
decode(struct arena *arena, struct bytes text, char for_plus)
{
	if (!bytes_has(text, '%') && (for_plus == '+' || !bytes_has(text, '+')))
		return text;
	char *to = arena_reserve(arena, text.size);
	for (size_t at = 0; at < text.size; at++) {
		const char byte = text.data[at];
		const int spelled = byte == '%' ? hex_byte_value(bytes_after(text, at + 1)) : -1;

		*to++ = (char)(spelled >= 0 ? spelled : byte == '+' ? for_plus : byte);
		at += spelled >= 0 ? 2 : 0;
	}
	return arena_keep(arena, to);
}

struct bytes
map_urldecode(const struct expr *call, struct arena *arena, struct bytes raw)
{
	return decode(arena, raw, '+');
}

struct bytes
map_param(const struct expr *call, struct arena *arena, struct bytes raw)
{
	const struct bytes wanted = call->operands[1]->literal.raw;

	for (struct bytes rest = map_query(call, arena, raw); rest.size > 0;) {
		struct bytes value = bytes_cut(&rest, '&');
		const struct bytes name = bytes_cut(&value, '=');

		if (bytes_equal(name, wanted) || bytes_equal(decode(arena, name, ' '), wanted))
			return decode(arena, value, ' ');
	}
	return BYTES("");
}

static bool
is_id(struct bytes segment)
{
	bool is_number = segment.size > 0, is_hex = segment.size >= SHORTEST_HEX_ID;
	bool is_uuid = segment.size == UUID_BYTES;

	for (size_t i = 0; i < segment.size && (is_number || is_hex || is_uuid); i++) {
		/* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): within the size. */
		const char byte = segment.data[i];
		const bool is_hex_digit = hex_digit_value(byte) >= 0;

		is_number &= is_digit(byte);
		is_hex &= is_hex_digit;
		is_uuid &= i == 8 || i == 13 || i == 18 || i == 23 ? byte == '-' : is_hex_digit;
	}
	return is_number || is_hex || is_uuid;
}

struct bytes
map_route(const struct expr *call, struct arena *arena, struct bytes raw)
{
	const struct bytes path = map_path(call, arena, raw), mark = BYTES(":id");
	char *to = arena_reserve(arena, mark.size * path.size);
	bool changed = false;

	for (struct bytes rest = path; rest.size > 0;) {
		const struct bytes segment = bytes_cut(&rest, '/');
		const bool replaced = is_id(segment);
		const struct bytes kept = replaced ? mark : segment;

		to = mempcpy(to, kept.data, kept.size);
		if (bytes_end(segment) < bytes_end(path))
			*to++ = '/';
		changed |= replaced;
	}
	return changed ? arena_keep(arena, to) : path;
}

struct bytes
map_domain(const struct expr *call, struct arena *arena, struct bytes raw)
{
	const size_t skipped = bytes_starts(raw, BYTES("//")) ? 2 : scheme_size(raw);
	struct bytes host = before(before(before(bytes_after(raw, skipped), '/'), '?'), '#');
	const char *user_end = memrchr(host.data, '@', host.size);

	/* Some clients leave out the scheme; but then only a dot tells a host from any word. */
	if (skipped == 0 && (!bytes_has(host, '.') || bytes_has(host, ' ')))
		return BYTES("");
	if (user_end != nullptr)
		host = bytes_between(user_end + 1, bytes_end(host));
	host =
	    bytes_starts(host, BYTES("[")) ? before(bytes_after(host, 1), ']') : before(host, ':');
	return map_lower(call, arena, host);
}
