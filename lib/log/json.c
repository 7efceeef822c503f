#include "log/json.h"

#include "block/block.h"

struct scanner {
	const struct matcher *matcher;
	const char *at, *end;
	struct buffer *members;
	size_t nvalues;
};

static bool
is_space(char byte)
{
	return byte == ' ' || byte == '\t' || byte == '\r';
}

static inline bool
ends_bare(char byte)
{
	return (uint8_t)byte <= '"' || byte == ',' || (byte & ~0x20) == '[' ||
	    (byte & ~0x20) == ']' || byte == '\\';
}

const char *
json_bare_end(const char *at, const char *end)
{
	const char *start = at;

	for (;;) {
		while (at < end && !ends_bare(*at))
			at++;
		/* nginx's lists of upstreams, where a template did not quote them. */
		const size_t gap = end - at < 4 || (*at == ',') != (at[1] == ' ') ? 0
		    : *at == ','                                                  ? 2
		    : memcmp(at, " : ", 3) == 0                                   ? 3
										  : 0;
		if (gap == 0 || at == start || !(is_digit(at[gap]) || at[gap] == '-'))
			return bytes_is(bytes_between(start, at), "null") ? nullptr : at;
		at += gap;
	}
}

static bool
is_lone_string(const struct matcher *matcher, const char *at, const char *end)
{
	if (end - at < 4 || at[0] != '[' || at[1] != '"')
		return false;
	const char *quote = matcher_closing_quote(matcher, at + 2, end);
	return end - quote > 1 && quote[1] == ']';
}

const char *
json_array_end(const struct matcher *matcher, const char *at, const char *end, uint32_t level)
{
	const uint32_t outside = level;

	if (at == end || *at != '[' || is_lone_string(matcher, at, end))
		return nullptr;
	for (; at < end && level <= JSON_MOST_LEVELS; at++) {
		if (*at == '"' && (at = matcher_closing_quote(matcher, at + 1, end)) == end)
			break;
		level += *at == '[' || *at == '{';
		level -= *at == ']' || *at == '}';
		if (level == outside)
			return *at == ']' ? at + 1 : nullptr;
	}
	return nullptr;
}

static void
skip_space(struct scanner *scanner)
{
	while (scanner->at < scanner->end && is_space(*scanner->at))
		scanner->at++;
}

static bool
take(struct scanner *scanner, char byte)
{
	skip_space(scanner);
	const bool is_there = scanner->at < scanner->end && *scanner->at == byte;
	scanner->at += is_there;
	return is_there;
}

/* These give null, or what was expected where they stopped. */
static const char *
take_string(struct scanner *scanner, struct bytes *text)
{
	*text = bytes_between(
	    scanner->at, matcher_closing_quote(scanner->matcher, scanner->at, scanner->end));
	scanner->at = bytes_end(*text);
	return take(scanner, '"') ? nullptr : "a closing quote";
}

static const char *
take_value(struct scanner *scanner, struct json_member *member)
{
	skip_space(scanner);
	const char *start = scanner->at, *end;
	const bool is_wrapped = is_lone_string(scanner->matcher, start, scanner->end);

	member->value = (struct bytes){ start, 0 };
	scanner->at += is_wrapped;
	if (take(scanner, '"')) {
		const char *expected = take_string(scanner, &member->value);

		member->type = JSON_STRING;
		scanner->at += is_wrapped;
		return expected;
	}
	if (take(scanner, '{')) {
		member->type = JSON_OBJECT;
		return nullptr;
	}
	if (start < scanner->end && *start == '[') {
		member->type = JSON_ARRAY;
		end = json_array_end(scanner->matcher, start, scanner->end, member->level);
		if (end == nullptr)
			return "an array that ends, within 64 levels";
	} else {
		end = json_bare_end(start, scanner->end);
		member->type = end != nullptr ? JSON_BARE : JSON_NULL;
	}
	member->value.size = end != nullptr ? (size_t)(end - start) : 0;
	scanner->at = end != nullptr ? end : start + strlen("null");
	return nullptr;
}

/* After the opening brace. */
static const char *
take_members(struct scanner *scanner, int32_t parent, uint32_t level)
{
	if (level > JSON_MOST_LEVELS)
		return "no more than 64 levels of nesting";
	if (take(scanner, '}'))
		return nullptr;
	do {
		const int32_t place =
		    (int32_t)(scanner->members->size / sizeof(struct json_member));
		struct json_member member = { .parent = parent, .level = level };
		const char *expected;

		if (!take(scanner, '"'))
			return "a key in quotes";
		if ((expected = take_string(scanner, &member.key)) != nullptr)
			return expected;
		if (!take(scanner, ':'))
			return "a colon";
		if ((expected = take_value(scanner, &member)) != nullptr)
			return expected;
		scanner->nvalues += member.type != JSON_OBJECT;
		/* One column is for the file. */
		if (scanner->nvalues >= BLOCK_MOST_COLUMNS ||
		    place > JSON_MOST_LEVELS * BLOCK_MOST_COLUMNS)
			return "no more than 4095 keys, which with file are 4096 columns";
		buffer_add(
		    scanner->members, (struct bytes){ (const char *)&member, sizeof(member) });
		if (member.type == JSON_OBJECT &&
		    (expected = take_members(scanner, place, level + 1)) != nullptr)
			return expected;
	} while (take(scanner, ','));
	return take(scanner, '}') ? nullptr : "a comma or a closing brace";
}

bool
json_scan(struct matcher *matcher, const char *line, struct bytes object, struct buffer *members)
{
	struct scanner scanner = { matcher, object.data, bytes_end(object), members, 0 };

	members->size = 0;
	matcher->expected =
	    take(&scanner, '{') ? take_members(&scanner, -1, 1) : "an opening brace";
	if (matcher->expected == nullptr)
		skip_space(&scanner);
	if (matcher->expected == nullptr && scanner.at < scanner.end)
		matcher->expected = "the end of the line";
	matcher->failed_at = (size_t)(scanner.at - line);
	return matcher->expected == nullptr;
}
