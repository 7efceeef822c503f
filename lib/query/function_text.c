/* The functions of plain text, statuses and addresses. */
#include "base/escape.h"
#include "query/function.h"
#include "query/regex.h"

static bool
is_within(struct bytes part, struct bytes whole)
{
	return (uintptr_t)part.data - (uintptr_t)whole.data < whole.size;
}

bool
apply_map(
    const struct expr *call, const struct view *view, struct column *subject, struct values *result)
{
	const struct values *values = view_distinct(view, subject);
	const struct bytes *texts = values_texts(view->arena, values);
	struct bytes *mapped = ARENA_ARRAY(view->arena, struct bytes, values->count);

	for (uint32_t code = 0; code < values->count; code++) {
		const struct bytes text = texts[code];
		const struct bytes raw = text.size > 0
		    ? call->function->map(call, view->arena, unescape(view->arena, text))
		    : text;

		/* Maps cut between characters, so a part of a text with no escape needs none. */
		mapped[code] = is_within(raw, text) ? raw : escape(view->arena, raw);
	}
	*result = values_mapped(values, mapped);
	return true;
}

bool
prepare_substr(struct expr *call, struct error *error)
{
	call->integers[1] = INT32_MAX;
	return function_integer(call, 0, 1, INT32_MAX, error) &&
	    function_integer(call, 1, 0, INT32_MAX, error);
}

/* A byte that is not UTF-8 counts as a character. */
static size_t
size_of_characters(struct bytes text, size_t count)
{
	size_t size = 0;

	if (count >= text.size)
		return text.size;
	if (escape_is_needless((struct bytes){ text.data, count }))
		return count;
	for (; count > 0 && size < text.size; count--) {
		const size_t one = utf8_character_size(bytes_after(text, size));

		size += MAX(one, 1);
	}
	return size;
}

struct bytes
map_substr(const struct expr *call, struct arena *arena, struct bytes raw)
{
	raw = bytes_after(raw, size_of_characters(raw, call->integers[0] - 1));
	return (struct bytes){ raw.data, size_of_characters(raw, call->integers[1]) };
}

bool
prepare_match(struct expr *call, struct error *error)
{
	call->cost = COST_MAY_FAIL;
	call->regex = regex_compile(call->operands[1], false, error);
	return call->regex != nullptr;
}

bool
apply_match(
    const struct expr *call, const struct view *view, struct column *subject, struct values *result)
{
	return regex_extract(call->regex, view, subject, result);
}

struct bytes
map_lower(const struct expr *call, struct arena *arena, struct bytes raw)
{
	char *to = arena_reserve(arena, raw.size);
	bool changed = false;

	for (size_t i = 0; i < raw.size; i++) {
		const bool is_capital = raw.data[i] >= 'A' && raw.data[i] <= 'Z';

		to[i] = (char)(raw.data[i] | is_capital << 5);
		changed |= is_capital;
	}
	return changed ? arena_keep(arena, to + raw.size) : raw;
}

bool
apply_class(
    const struct expr *call, const struct view *view, struct column *subject, struct values *result)
{
	const struct values *values = view_distinct(view, subject);
	struct bytes *texts = ARENA_ARRAY(view->arena, struct bytes, values->count);

	for (uint32_t code = 0; code < values->count; code++) {
		struct decimal hundreds;
		bool is_missing;

		if (!function_read(call, view, subject, code, nullptr, &hundreds, &is_missing))
			return false;
		char *to = arena_reserve(view->arena, DECIMAL_MOST_BYTES + 2);
		if (!is_missing && decimal_rescale(&hundreds, 0) && decimal_rescale(&hundreds, -2))
			to = mempcpy(
			    decimal_format(to, (struct decimal){ hundreds.units, 0 }, 0), "xx", 2);
		texts[code] = arena_keep(view->arena, to);
	}
	*result = values_mapped(values, texts);
	return true;
}

bool
prepare_subnet(struct expr *call, struct error *error)
{
	if (!function_integer(
		call, 0, 0, call->noperands > 2 ? ADDRESS_V4_BITS : ADDRESS_BITS, error))
		return false;
	call->integers[1] = call->integers[0];
	return function_integer(call, 1, 0, ADDRESS_BITS, error);
}

struct bytes
map_subnet(const struct expr *call, struct arena *arena, struct bytes raw)
{
	const struct address address = address_parse(raw);
	const uint32_t prefix = address_is_v4(address)
	    ? ADDRESS_BITS - ADDRESS_V4_BITS + MIN(call->integers[0], ADDRESS_V4_BITS)
	    : call->integers[1];

	if (address.kind == ADDRESS_NONE || prefix > address.prefix)
		return BYTES("");
	return arena_keep(arena,
	    address_format_network(
		arena_reserve(arena, ADDRESS_MOST_BYTES), address_network(address, prefix)));
}
