/* Notations of times. */
#include "block/numbers.h"
#include "log/notation.h"

static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";

enum { OFFSET_AT = 21, OFFSET_BYTES = 5 };

static int32_t
month_of(const char *name)
{
	const uint32_t letters = 0xffffff, wanted = load_u32(name) & letters;

	for (size_t month = 0; month < 12; month++)
		if ((load_u32(months + 3 * month) & letters) == wanted)
			return (int32_t)month + 1;
	return 0;
}

static bool
parse_offset(struct bytes text, int32_t *offset)
{
	if (text.size != OFFSET_BYTES || (*text.data != '+' && *text.data != '-'))
		return false;
	const int32_t hours = get_two_digits(text.data + 1),
		      minutes = get_two_digits(text.data + 3);
	*offset = (hours * 60 + minutes) * (*text.data == '-' ? -60 : 60);
	return hours >= 0 && hours < 24 && minutes >= 0 && minutes < 60;
}

static struct decimal
read_common_time(struct bytes field)
{
	const char *text = field.data;
	int32_t offset;

	if (field.size != COMMON_TIME_BYTES || text[2] != '/' || text[6] != '/' ||
	    text[11] != ':' || text[14] != ':' || text[17] != ':' || text[20] != ' ')
		return DECIMAL_MISSING;
	const struct civil clock = { get_two_digits(text + 7) * 100 + get_two_digits(text + 9),
		month_of(text + 3), get_two_digits(text), get_two_digits(text + 12),
		get_two_digits(text + 15), get_two_digits(text + 18) };
	if (!civil_is_valid(clock) || !parse_offset(bytes_after(field, OFFSET_AT), &offset))
		return DECIMAL_MISSING;
	const struct decimal instant = { civil_to_seconds(clock) - offset, 0 };
	return instant_in_range(instant) ? instant : DECIMAL_MISSING;
}

static bool
is_common_time(struct bytes field)
{
	return read_common_time(field).scale >= 0;
}

static struct bytes
offset_of(struct bytes field)
{
	return bytes_after(field, MIN(field.size, OFFSET_AT));
}

static struct bytes
write_common_time(
    struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	struct decimal instant;
	int32_t offset;

	if (!value_instant(values, code, NULL, &instant) || !parse_offset(argument, &offset) ||
	    !instant_in_range((struct decimal){ instant_seconds(instant) + offset, 0 }))
		return BYTES("-");
	const struct civil clock = civil_from_seconds(instant_seconds(instant) + offset);
	char *text = arena_reserve(arena, COMMON_TIME_BYTES);

	char *end =
	    mempcpy(mempcpy(text, "dd/Mon/yyyy:hh:mm:ss ", OFFSET_AT), argument.data, OFFSET_BYTES);
	put_two_digits(text, clock.day);
	memcpy(text + 3, months + 3 * (size_t)(clock.month - 1), 3);
	put_two_digits(put_two_digits(text + 7, clock.year / 100), clock.year % 100);
	put_two_digits(text + 12, clock.hour);
	put_two_digits(text + 15, clock.minute);
	put_two_digits(text + 18, clock.second);
	return arena_keep(arena, end);
}

const struct style style_common_time = { "clf", write_common_time };

const struct notation notation_common_time = {
	.type = TYPE_TIME,
	.expected = "a time such as [05/Mar/2024:10:00:00 +0000]",
	.accepts = is_common_time,
	.read_number = read_common_time,
	.argument = offset_of,
	.styles = { &style_common_time },
};
