/* Counts, and measures in various units. */
#include "block/numbers.h"
#include "log/digits.h"
#include "log/notation.h"

static bool
is_count(const struct field *field, struct bytes text)
{
	bool digits = true;

	if (text.size <= 8 && short_text_others(text) == 0)
		return true;
	for (size_t i = 0; i < text.size; i++)
		digits &= is_digit(text.data[i]);
	return digits || bytes_is(text, "-");
}

static struct bytes
read_status(struct arena *arena, struct bytes text, bool *is_plain)
{
	*is_plain = text.size > 0 && *text.data != '-';
	return *is_plain ? text : BYTES("");
}

static struct bytes
read_size(struct arena *arena, struct bytes text, bool *is_plain)
{
	*is_plain = text.size > 0 && *text.data > '0';
	return bytes_is(text, "-") ? BYTES("0") : text;
}

static struct bytes
write_size(struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	const struct bytes text = style_raw.write(arena, values, code, argument);

	return bytes_is(text, "0") ? BYTES("-") : text;
}

/* The letters at the end. */
static struct bytes
unit_of(struct bytes text)
{
	size_t size = text.size;

	while (size > 0 && (uint8_t)text.data[size - 1] > '9')
		size--;
	return bytes_after(text, size);
}

/* Gives -1 for a unit that is none of time. */
static int32_t
places_of(const struct notation *notation, struct bytes unit)
{
	if (unit.size == 0)
		return notation->places;
	if (bytes_is(unit, "us") || bytes_is(unit, "\xc2\xb5s"))
		return 6;
	return bytes_is(unit, "s") ? 0 : bytes_is(unit, "ms") ? 3 : bytes_is(unit, "ns") ? 9 : -1;
}

static bool
is_nothing(struct bytes text)
{
	return text.size == 0 || bytes_is(text, "-") || bytes_is(text, "-1");
}

/* The quick way for up to eight bytes of digits, with at most one point, which is between two. */
static inline bool
read_short_number(struct bytes text, struct decimal *number)
{
	if (text.size - 1 >= 8)
		return false;
	const uint64_t word = load_u64(text.data), others = short_text_others(text);
	if (others == 0) {
		*number = (struct decimal){ digits_value(word, text.size), 0 };
		return true;
	}
	const size_t point = (size_t)__builtin_ctzll(others) / 8;
	if ((others & (others - 1)) != 0 || text.data[point] != '.' || point == 0 ||
	    point == text.size - 1)
		return false;
	const uint64_t whole = low_bytes_mask(point);
	*number =
	    (struct decimal){ digits_value((word & whole) | (word >> 8 & ~whole), text.size - 1),
		    (int32_t)(text.size - 1 - point) };
	return true;
}

static struct decimal
read_measure(const struct field *field, struct bytes text, bool *is_plain)
{
	const struct bytes unit = unit_of(text);
	const int32_t places = places_of(field->notation, unit);
	struct decimal number;

	text.size -= unit.size;
	*is_plain = false;
	if (is_nothing(text) || places < 0 || !decimal_parse(text, &number) ||
	    number.scale + places > DECIMAL_MOST_DIGITS)
		return DECIMAL_MISSING;
	*is_plain = places == 0 && unit.size == 0 && number_is_plain(text, number);
	/* Zeros that were logged after a point must stay, to be written back. */
	const int32_t kept = number.scale > 0 ? number.scale + places : 0;
	number.scale += places;
	return decimal_trim(number, kept);
}

static bool
is_measure(const struct field *field, struct bytes text)
{
	struct decimal number;
	bool is_plain;

	if (read_short_number(text, &number))
		return true;
	return is_nothing(text) || read_measure(field, text, &is_plain).scale >= 0;
}

static bool
is_measure_with_unit(const struct field *field, struct bytes text)
{
	return unit_of(text).size > 0 && is_measure(field, text);
}

bool
value_as_printed(const struct values *values, uint32_t code, struct decimal *number)
{
	if (!value_number(values, code, number) && !value_instant(values, code, nullptr, number))
		return false;
	if (values->form != FORM_TEXT && values->digits < values->scale)
		*number = decimal_trim(*number, values->digits);
	return true;
}

/* The argument is how many places the point moves right, perhaps a plus, and perhaps a unit. */
static struct bytes
write_scaled(struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	struct decimal number;

	if (argument.size == 0 || !is_digit(*argument.data) ||
	    !value_as_printed(values, code, &number))
		return BYTES("-");
	const int32_t places = *argument.data - '0';
	if (!decimal_rescale(&number, MAX(number.scale, places)))
		return BYTES("-");
	number.scale -= places;
	const bool has_plus = argument.size > 1 && argument.data[1] == '+';
	const struct bytes unit = bytes_after(argument, has_plus ? 2 : 1);
	char *to = mempcpy(arena_reserve(arena, DECIMAL_MOST_BYTES + argument.size), "+", has_plus);
	return arena_keep(
	    arena, mempcpy(decimal_format(to, number, number.scale), unit.data, unit.size));
}

static struct bytes
suit_scaled(struct arena *arena, const struct sample *sample)
{
	const struct bytes unit = unit_of(sample->text);
	int32_t places = places_of(sample->field->notation, unit);
	struct decimal logged, value;

	/* A time since the epoch shows its unit by its size. */
	if (sample->field->type == TYPE_TIME && decimal_parse(sample->text, &logged) &&
	    value_as_printed(sample->values, sample->code, &value))
		places = value.scale - logged.scale;
	if (places < 0 || places > 9)
		return BYTES("");
	char *to = arena_reserve(arena, 2 + unit.size);
	*to = (char)('0' + places);
	to = mempcpy(to + 1, "+", bytes_starts(sample->text, BYTES("+")));
	return arena_keep(arena, mempcpy(to, unit.data, unit.size));
}

const struct style style_size = { "size", write_size, nullptr, nullptr };
const struct style style_scaled = { "scaled", write_scaled, suit_scaled, nullptr };

const struct notation notation_status = {
	.expected = "a status code",
	.accepts = is_count,
	.accepts_counts = true,
	.read_text = read_status,
	.styles = { &style_raw, &style_bare },
	.is_plain_in_all = true,
};

const struct notation notation_size = {
	.expected = "a number of bytes",
	.accepts = is_count,
	.accepts_counts = true,
	.read_text = read_size,
	.styles = { &style_raw, &style_size, &style_bare },
	.is_plain_in_all = true,
};

#define MEASURE(test, unit_places)                                                                 \
	{ .expected = "a number",                                                                  \
		.accepts = (test),                                                                 \
		.read_number = read_measure,                                                       \
		.styles = { &style_raw, &style_scaled, &style_bare },                              \
		.places = (unit_places) }

const struct notation notation_seconds = MEASURE(is_measure, 0);
const struct notation notation_milliseconds = MEASURE(is_measure, 3);
const struct notation notation_microseconds = MEASURE(is_measure, 6);
const struct notation notation_nanoseconds = MEASURE(is_measure, 9);
const struct notation notation_with_unit = MEASURE(is_measure_with_unit, 0);
