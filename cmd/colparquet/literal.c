#include "literal.h"

#include <float.h>
#include <math.h>
#include <stdckdint.h>
#include <stdio.h>

#include "base/escape.h"
#include "output/cell.h"

enum { JULIAN_DAY_OF_1970 = 2440588, DATE_BYTES = 10 };

void
literal_add_string(struct buffer *line, struct arena *arena, struct bytes raw)
{
	static const struct text_style json = { .format = TEXT_JSON };

	if (!escape_is_needless(raw) || bytes_has(raw, '"')) {
		buffer_add(
		    line, cell_of_name(arena, arena_string(arena, escape(arena, raw)), &json));
		arena_clear(arena);
		return;
	}
	buffer_add_byte(line, '"');
	buffer_add(line, raw);
	buffer_add_byte(line, '"');
}

/* With as few digits as read back to the same double. JSON has no number for the rest. */
static void
add_real(struct buffer *line, double real)
{
	char text[32];

	if (!isfinite(real)) {
		buffer_printf(line, "\"%s\"",
		    isnan(real)    ? "NaN"
			: real > 0 ? "Infinity"
				   : "-Infinity");
		return;
	}
	for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, real);
		if (strtod(text, nullptr) == real)
			break;
	}
	/* Else a reader would take the digits of a large one for an exact integer. */
	buffer_printf(line, "%s%s", text, strpbrk(text, ".e") == nullptr ? ".0" : "");
}

static double
real_of(struct bytes value)
{
	const union {
		uint32_t bits;
		float real;
	} narrow = { load_u32(value.data) };
	const union {
		uint64_t bits;
		double real;
	} wide = { load_u64(value.data) };

	return value.size == sizeof(float) ? narrow.real : wide.real;
}

static void
add_uuid(struct buffer *line, struct bytes value)
{
	buffer_add_byte(line, '"');
	for (size_t i = 0; i < value.size; i++)
		buffer_printf(line, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
		    (uint8_t)value.data[i]);
	buffer_add_byte(line, '"');
}

static bool
add_moment(struct buffer *line, struct decimal instant, enum logical part, bool is_utc,
    struct error *error)
{
	char room[INSTANT_MOST_BYTES];

	if (!instant_in_range(instant))
		return fail(error, "a time is outside the years 0 to 9999");
	struct bytes text =
	    bytes_between(room, instant_format(room, instant, instant.scale, nullptr));
	text.size = part == LOGICAL_DATE ? DATE_BYTES : text.size - !is_utc;
	if (part == LOGICAL_TIME) {
		const int64_t seconds = instant_seconds(instant);

		if (seconds < 0 || seconds > SECONDS_PER_DAY)
			return fail(error, "a time of day is outside the day");
		text = bytes_after(text, DATE_BYTES + 1);
		put_two_digits(room + DATE_BYTES + 1, (int32_t)(seconds / 3600));
	}
	buffer_printf(line, "\"%.*s\"", BYTES_SHOWN(text));
	return true;
}

/* Big-endian, in two's complement, and of any length. */
static bool
read_wide(struct bytes value, int128 *units)
{
	const int128 most = (int128)powers_of_ten[18] * powers_of_ten[18] * 100;

	*units = value.size > 0 && (uint8_t)value.data[0] >= 0x80 ? -1 : 0;
	for (size_t i = 0; i < value.size; i++) {
		if (ckd_mul(units, *units, 256))
			return false;
		*units += (uint8_t)value.data[i];
	}
	return *units > -most && *units < most;
}

static bool
add_exact(struct buffer *line, const struct leaf *leaf, struct bytes value, struct error *error)
{
	const uint64_t bits = value.size == 4 ? load_u32(value.data) : load_u64(value.data);
	struct decimal number = { value.size == 4 ? (int32_t)bits : (int64_t)bits, leaf->scale };

	if (leaf->physical == PHYSICAL_INT96) {
		const int128 days = (int128)load_u32(value.data + 8) - JULIAN_DAY_OF_1970;

		number.units += days * SECONDS_PER_DAY * powers_of_ten[INSTANT_MOST_DIGITS];
		number.scale = INSTANT_MOST_DIGITS;
		return add_moment(line, number, LOGICAL_TIMESTAMP, false, error);
	}
	if (leaf->logical == LOGICAL_DATE)
		number = (struct decimal){ number.units * SECONDS_PER_DAY, 0 };
	if (leaf->logical >= LOGICAL_DATE && leaf->logical <= LOGICAL_TIMESTAMP)
		return add_moment(line, number, leaf->logical,
		    leaf->is_utc && leaf->logical == LOGICAL_TIMESTAMP, error);
	if (leaf->logical != LOGICAL_DECIMAL)
		number = (struct decimal){ leaf->is_unsigned ? bits : number.units, 0 };
	if (leaf->physical >= PHYSICAL_BYTES && !read_wide(value, &number.units))
		return fail(error, "a DECIMAL of more than %d digits is not supported",
		    DECIMAL_MOST_DIGITS);
	buffer_keep(
	    line, decimal_format(buffer_reserve(line, DECIMAL_MOST_BYTES), number, number.scale));
	return true;
}

bool
literal_add(struct buffer *line, struct arena *arena, const struct leaf *leaf, struct bytes value,
    struct error *error)
{
	if (value.data == nullptr)
		buffer_add(line, BYTES("null"));
	else if (leaf->physical == PHYSICAL_BOOLEAN)
		buffer_add(line, *value.data != 0 ? BYTES("true") : BYTES("false"));
	else if (leaf->physical == PHYSICAL_FLOAT || leaf->physical == PHYSICAL_DOUBLE)
		add_real(line, real_of(value));
	else if (leaf->logical == LOGICAL_UUID)
		add_uuid(line, value);
	else if (leaf->physical >= PHYSICAL_BYTES && leaf->logical != LOGICAL_DECIMAL)
		literal_add_string(line, arena, value);
	else
		return add_exact(line, leaf, value, error);
	return true;
}
