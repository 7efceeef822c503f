#include "query/literal.h"

#include <time.h>

#include "base/escape.h"

static const struct unit {
	const char *suffix;
	int32_t factor, scale;
	bool is_duration;
} units[] = {
	{ "", 1, 0, false },
	{ "K", 1 << 10, 0, false },
	{ "k", 1 << 10, 0, false },
	{ "M", 1 << 20, 0, false },
	{ "G", 1 << 30, 0, false },
	{ "ms", 1, 3, true },
	{ "s", 1, 0, true },
	{ "m", 60, 0, true },
	{ "h", 3600, 0, true },
	{ "d", SECONDS_PER_DAY, 0, true },
	{ "w", 7 * SECONDS_PER_DAY, 0, true },
};

/* Null if it is no number. */
static const struct unit *
parse_quantity(struct bytes text, struct decimal *number)
{
	for (const struct unit *unit = units; unit < units + COUNT_OF(units); unit++) {
		const struct bytes suffix = bytes_of(unit->suffix);

		if (bytes_ends(text, suffix) &&
		    decimal_parse((struct bytes){ text.data, text.size - suffix.size }, number) &&
		    decimal_multiply(number, (struct decimal){ unit->factor, unit->scale }))
			return unit;
	}
	return nullptr;
}

struct literal
literal_read(
    struct arena *arena, struct bytes text, enum literal_origin origin, struct clock *clock)
{
	struct literal literal = { .origin = origin,
		.written = text,
		.raw = unescape(arena, text),
		.fits[DOMAIN_BYTES] = true,
		.address = address_parse(text) };
	struct decimal *number = &literal.keys[DOMAIN_NUMBER],
		       *instant = &literal.keys[DOMAIN_TIME];
	const struct unit *unit = parse_quantity(text, number);

	if (unit != nullptr)
		literal.spelled = DOMAIN_NUMBER;
	else if (literal.address.kind == ADDRESS_HOST)
		literal.spelled = DOMAIN_ADDRESS;
	else if (instant_parse(text, clock, instant))
		literal.spelled = DOMAIN_TIME;
	literal.fits[literal.spelled] = true;
	literal.keys[DOMAIN_ADDRESS] = address_first(literal.address);
	/* As a time, -2h is two hours ago. */
	literal.is_duration = unit != nullptr && unit->is_duration;
	if (literal.is_duration && text.data[0] == '-') {
		*instant = (struct decimal){ time(nullptr), 0 };
		literal.fits[DOMAIN_TIME] =
		    decimal_add(instant, *number) && instant_in_range(*instant);
		if (literal.fits[DOMAIN_TIME])
			literal.spelled = DOMAIN_TIME;
	}
	return literal;
}

enum domain
domain_of_type(enum column_type type)
{
	if (type == TYPE_NUMBER || type == TYPE_ID)
		return DOMAIN_NUMBER;
	return type == TYPE_TIME ? DOMAIN_TIME : DOMAIN_BYTES;
}

enum domain
literal_domain(const struct literal *literal, enum column_type type, bool is_ordering)
{
	if (literal->raw.size == 0 && !is_ordering)
		return DOMAIN_BYTES;
	if (domain_of_type(type) != DOMAIN_BYTES)
		return domain_of_type(type);
	if (literal->origin == LITERAL_BARE)
		return literal->spelled;
	/* A user named 007 is not the user named 7, but an address is itself in any spelling. */
	if (is_ordering ? literal->origin == LITERAL_GIVEN : literal->spelled == DOMAIN_ADDRESS)
		return literal->spelled;
	return DOMAIN_BYTES;
}

bool
domain_key(enum domain domain, const struct values *values, uint32_t code, struct clock *clock,
    struct decimal *key)
{
	if (domain == DOMAIN_NUMBER)
		return value_number(values, code, key);
	if (domain == DOMAIN_TIME)
		return value_instant(values, code, clock, key);
	if (values->form != FORM_TEXT)
		return false;
	const struct address address = address_parse(values->texts[code]);
	*key = address_first(address);
	return address.kind == ADDRESS_HOST;
}
