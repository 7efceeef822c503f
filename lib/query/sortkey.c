#include "query/sortkey.h"

enum key_class { KEY_MISSING, KEY_NEGATIVE, KEY_ZERO, KEY_POSITIVE, KEY_TEXT };

/* Ranks tell millionths apart. */
enum { RANK_SCALE = 6, EXPONENT_BIAS = 128 };

static const int64_t rank_reach = (int64_t)1 << 61;

static bool
read_quantity(const struct values *values, uint32_t code, bool is_time, struct decimal *number)
{
	if (values->form != FORM_TEXT) {
		*number = (struct decimal){ values->numbers[code], values->scale };
		return values->form == FORM_NUMBER || is_time;
	}
	return value_number(values, code, number) ||
	    (is_time && value_instant(values, code, nullptr, number));
}

static void
invert(char *start, const char *end)
{
	for (; start < end; start++)
		*start = (char)~*start;
}

/* The place of the point, then the digits less trailing zeros. */
static char *
put_number(char *to, struct decimal number)
{
	const bool negative = number.units < 0;

	*to++ = (char)(number.units == 0 ? KEY_ZERO : negative ? KEY_NEGATIVE : KEY_POSITIVE);
	if (number.units == 0)
		return to;
	char *end = decimal_format(
	    to + 1, (struct decimal){ negative ? -number.units : number.units, 0 }, 0);
	*to = (char)(EXPONENT_BIAS + (end - to) - number.scale);
	while (end[-1] == '0')
		end--;
	*end++ = '\0';
	if (negative)
		invert(to, end);
	return end;
}

/* Ends in a 0, so 0 and 1 become pairs. */
static char *
put_text(char *to, struct bytes text)
{
	if (!bytes_has(text, '\0') && !bytes_has(text, '\1')) {
		to = mempcpy(to, text.data, text.size);
		text.size = 0;
	}
	for (size_t i = 0; i < text.size; i++) {
		const bool low = (uint8_t)text.data[i] <= 1;

		to = mempcpy(to, "\1", low);
		*to++ = (char)(text.data[i] + low);
	}
	*to = '\0';
	return to + 1;
}

const struct bytes *
sortkeys_of(struct arena *arena, const struct values *values, bool is_time, bool descending)
{
	struct bytes *keys = ARENA_ARRAY(arena, struct bytes, values->count);
	char scratch[VALUE_MOST_BYTES];
	struct decimal number;

	for (uint32_t code = 0; code < values->count; code++) {
		const struct bytes text = value_text(values, code, scratch);
		char *start = arena_reserve(arena, 2 * text.size + DECIMAL_MOST_BYTES + 4),
		     *to = start;

		if (text.size == 0) {
			*to++ = KEY_MISSING;
		} else if (!read_quantity(values, code, is_time, &number)) {
			*to++ = KEY_TEXT;
			to = put_text(to, text);
		} else {
			/* 7 and 007 are different values, and their bytes decide. */
			to = put_text(put_number(to, number), text);
		}
		if (descending)
			invert(start, to);
		keys[code] = arena_keep(arena, to);
	}
	return keys;
}

static uint64_t
rank_of_number(struct decimal number)
{
	if (number.scale <= RANK_SCALE && number.units == (int64_t)number.units)
		number.units *= powers_of_ten[RANK_SCALE - number.scale];
	else if (!decimal_rescale(&number, RANK_SCALE))
		number.units = number.units < 0 ? -rank_reach : rank_reach;
	return (uint64_t)(MIN(MAX(number.units, -rank_reach), rank_reach) + rank_reach + 1);
}

static void
rank_numbers(const struct values *values, uint64_t inverted, uint64_t *ranks)
{
	const int64_t factor = powers_of_ten[RANK_SCALE - values->scale],
		      reach = rank_reach / factor;

	for (size_t code = 0, count = values->count; code < count; code++) {
		const int64_t number = values->numbers[code];

		if (number >= -reach && number <= reach)
			ranks[code] = (uint64_t)(number * factor + rank_reach + 1) ^ inverted;
		else
			ranks[code] =
			    (number != NUMBER_MISSING
				    ? rank_of_number((struct decimal){ number, values->scale })
				    : 0) ^
			    inverted;
	}
}

static uint64_t
rank_of_text(struct bytes text)
{
	uint64_t rank = (uint64_t)1 << 63;

	for (size_t i = 0; i < MIN(text.size, 7); i++)
		rank |= (uint64_t)(uint8_t)text.data[i] << (48 - 8 * i);
	return rank;
}

const uint64_t *
sortranks_of(struct arena *arena, const struct values *values, bool is_time, bool descending)
{
	uint64_t *ranks = ARENA_ARRAY(arena, uint64_t, values->count);
	char scratch[VALUE_MOST_BYTES];
	struct decimal number;

	if (values->form == (is_time ? FORM_TIME : FORM_NUMBER) && values->scale <= RANK_SCALE) {
		rank_numbers(values, descending ? UINT64_MAX : 0, ranks);
		return ranks;
	}
	for (uint32_t code = 0; code < values->count; code++) {
		const uint64_t rank = value_is_missing(values, code) ? 0
		    : read_quantity(values, code, is_time, &number)
		    ? rank_of_number(number)
		    : rank_of_text(value_text(values, code, scratch));

		ranks[code] = descending ? ~rank : rank;
	}
	return ranks;
}
