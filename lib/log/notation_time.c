/* Notations of times. */
#include "block/numbers.h"
#include "log/digits.h"
#include "log/notation.h"
#include "log/time_pattern.h"

const struct time_reading time_in_utc = { 0 };

enum { SECOND_AT = 18, AFTER_SECOND = 20, OFFSET_AT = 21, OFFSET_BYTES = 5 };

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

/* From 0 to 59, or negative: a leap second does not print as it was logged. */
static inline int32_t
sixtieths(const char *digits)
{
	return *digits < '6' ? get_two_digits(digits) : -1;
}

static struct decimal
parse_common_time(struct bytes logged)
{
	const char *text = logged.data;
	int32_t offset;

	if (logged.size != COMMON_TIME_BYTES || text[2] != '/' || text[6] != '/' ||
	    text[11] != ':' || text[14] != ':' || text[17] != ':' || text[20] != ' ')
		return DECIMAL_MISSING;
	const struct civil clock = { get_two_digits(text + 7) * 100 + get_two_digits(text + 9),
		month_of_name(text + 3), get_two_digits(text), get_two_digits(text + 12),
		get_two_digits(text + 15), get_two_digits(text + 18) };
	if (!civil_is_valid(clock) || !parse_offset(bytes_after(logged, OFFSET_AT), &offset))
		return DECIMAL_MISSING;
	const struct decimal instant = { civil_to_seconds(clock) - offset, 0 };
	return instant_in_range(instant) ? instant : DECIMAL_MISSING;
}

/* Neighbours mostly differ only in their seconds. */
static inline struct decimal
read_common_time(const struct field *field, struct bytes text, bool *is_plain)
{
	static thread_local struct {
		char text[COMMON_TIME_BYTES + 1];
		int64_t seconds;
	} minute = { "01/Jan/1970:00:00:00 +0000", 0 };
	const int32_t second =
	    text.size == COMMON_TIME_BYTES ? sixtieths(text.data + SECOND_AT) : -1;

	*is_plain = false;
	if (second >= 0 && memcmp(text.data, minute.text, SECOND_AT) == 0 &&
	    memcmp(text.data + AFTER_SECOND, minute.text + AFTER_SECOND,
		COMMON_TIME_BYTES - AFTER_SECOND) == 0)
		return (struct decimal){ minute.seconds + second, 0 };
	const struct decimal instant = parse_common_time(text);
	if (second >= 0 && instant.scale >= 0) {
		memcpy(minute.text, text.data, COMMON_TIME_BYTES);
		minute.seconds = (int64_t)instant.units - second;
	}
	return instant;
}

static bool
is_common_time(const struct field *field, struct bytes text)
{
	bool is_plain;

	return read_common_time(field, text, &is_plain).scale >= 0;
}

static struct bytes
suit_common_time(struct arena *arena, const struct sample *sample)
{
	return bytes_after(sample->text, MIN(sample->text.size, OFFSET_AT));
}

static bool
is_sure_of_common_time(const struct sample *sample, struct bytes argument)
{
	return !value_is_missing(sample->values, sample->code) &&
	    sample->text.data[SECOND_AT] < '6' && argument.size == OFFSET_BYTES &&
	    memcmp(sample->text.data + OFFSET_AT, argument.data, OFFSET_BYTES) == 0;
}

static struct bytes
write_common_time(
    struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	struct decimal instant;
	int32_t offset;

	if (!value_instant(values, code, nullptr, &instant) || !parse_offset(argument, &offset) ||
	    !instant_in_range((struct decimal){ instant_seconds(instant) + offset, 0 }))
		return BYTES("-");
	const struct civil clock = civil_from_seconds(instant_seconds(instant) + offset);
	char *text = arena_reserve(arena, COMMON_TIME_BYTES);

	char *end =
	    mempcpy(mempcpy(text, "dd/Mon/yyyy:hh:mm:ss ", OFFSET_AT), argument.data, OFFSET_BYTES);
	put_two_digits(text, clock.day);
	memcpy(text + 3, month_name(clock.month), 3);
	put_two_digits(put_two_digits(text + 7, clock.year / 100), clock.year % 100);
	put_two_digits(text + 12, clock.hour);
	put_two_digits(text + 15, clock.minute);
	put_two_digits(text + 18, clock.second);
	return arena_keep(arena, end);
}

/* Asking the C library for an offset is slow, and a clock remembers the answer. */
static struct clock *
clock_of(struct zone zone)
{
	static thread_local struct clock clock;

	if (clock.zone.name != zone.name || clock.zone.offset != zone.offset)
		clock = (struct clock){ .zone = zone };
	return &clock;
}

static struct decimal
add_seconds(struct decimal instant, int64_t seconds)
{
	instant.units += (int128)seconds * powers_of_ten[instant.scale];
	return instant_in_range(instant) ? instant : DECIMAL_MISSING;
}

struct decimal
time_in_zone(struct decimal reading, struct zone zone)
{
	if (!instant_in_range(reading))
		return DECIMAL_MISSING;
	const int64_t seconds = instant_seconds(reading);
	return add_seconds(reading, clock_instant(clock_of(zone), seconds) - seconds);
}

/* With is_whole, only a pattern that takes all of the text will do. */
static size_t
scan_time(const struct field *field, struct bytes text, bool is_whole, struct scanned_time *time)
{
	static const char usual[][28] = { "%Y-%m-%dT%H:%M:%S%o", "%Y-%m-%d %H:%M:%S%o",
		"%d/%b/%Y:%H:%M:%S%o", "[%d/%b/%Y:%H:%M:%S%o]", "%Y/%m/%d %H:%M:%S%o",
		"%a, %d %b %Y %H:%M:%S%o", "%Y-%m-%dT%H:%M%o", "%Y-%m-%d %H:%M%o", "%Y-%m-%d",
		"%d-%b-%Y %H:%M:%S" };
	static const char clocks[][28] = { "%H:%M:%S", "%H:%M" };
	static const char dates[][28] = { "%Y-%m-%d", "%Y/%m/%d" };
	const bool is_clock = field->part == PART_CLOCK;
	const bool is_half = is_clock || field->part == PART_DATE;
	const char *pattern = is_clock ? field->time->clock
	    : is_half                  ? field->time->date
				       : field->time->pattern;
	const size_t count = pattern != nullptr ? 1 : is_half ? COUNT_OF(clocks) : COUNT_OF(usual);

	for (size_t i = 0; i < count; i++) {
		const size_t size =
		    time_pattern_scan(pattern != nullptr ? pattern
							 : (is_clock         ? clocks
								   : is_half ? dates
									     : usual)[i],
			text, time);

		if (size > 0 && (size == text.size || !is_whole))
			return size;
	}
	return 0;
}

size_t
notation_time_size(const struct field *field, struct bytes text)
{
	struct scanned_time time;

	return scan_time(field, text, false, &time);
}

struct bytes
notation_date(struct arena *arena, const struct field *field, int64_t midnight)
{
	return time_pattern_write(arena,
	    bytes_of(field->time->date != nullptr ? field->time->date : "%Y-%m-%d"),
	    (struct decimal){ midnight, 0 });
}

/*
 * Seconds or their thousandths and so on, whichever lands between 1989 and 2160. A wider span would
 * take in counts, and dates such as 20240305100000.
 */
static struct decimal
read_epoch(struct bytes text)
{
	const struct decimal first = { 600000000, 0 }, last = { 6000000000, 0 };
	struct decimal instant;

	if (!decimal_parse(text, &instant) || instant.scale > 2 * INSTANT_MOST_DIGITS)
		return DECIMAL_MISSING;
	for (int i = 0; decimal_compare(instant, last) >= 0; i++) {
		if (i == 3)
			return DECIMAL_MISSING;
		instant.scale += 3;
	}
	if (decimal_compare(instant, first) < 0)
		return DECIMAL_MISSING;
	return decimal_rescale(&instant, MIN(instant.scale, INSTANT_MOST_DIGITS)) &&
		instant_in_range(instant)
	    ? instant
	    : DECIMAL_MISSING;
}

/* The quick way for a time as it prints. Neighbours mostly share all up to the seconds. */
[[gnu::always_inline]] static inline bool
read_printed(struct bytes text, struct decimal *instant)
{
	enum { MINUTE_BYTES = 16, POINT_AT = 19 };
	static thread_local struct {
		char text[MINUTE_BYTES];
		int64_t seconds;
	} minute;
	const int32_t places = MAX((int32_t)text.size - POINT_AT - 2, 0);
	struct decimal start;
	int64_t fraction = 0;

	if (text.size <= POINT_AT || places > INSTANT_MOST_DIGITS || text.data[10] != 'T' ||
	    text.data[MINUTE_BYTES] != ':' || sixtieths(text.data + MINUTE_BYTES + 1) < 0 ||
	    bytes_end(text)[-1] != 'Z' ||
	    (text.size > POINT_AT + 1 && (places == 0 || text.data[POINT_AT] != '.')))
		return false;
	if (memcmp(text.data, minute.text, MINUTE_BYTES) != 0) {
		if (text.data[13] != ':' ||
		    !instant_parse((struct bytes){ text.data, MINUTE_BYTES }, nullptr, &start))
			return false;
		memcpy(minute.text, text.data, MINUTE_BYTES);
		minute.seconds = (int64_t)start.units;
	}
	const struct bytes digits = { text.data + POINT_AT + 1, (size_t)MIN(places, 8) };
	if (places > 0 && (short_text_others(digits) != 0 || !is_digit(bytes_end(text)[-2])))
		return false;
	if (places > 0)
		fraction = digits_value(load_u64(digits.data), digits.size);
	if (places > 8)
		fraction = fraction * 10 + (bytes_end(text)[-2] - '0');
	*instant =
	    (struct decimal){ (int128)(minute.seconds + sixtieths(text.data + MINUTE_BYTES + 1)) *
			    powers_of_ten[places] +
			fraction,
		    places };
	return true;
}

/* The quick way for 10:00:00. */
static inline bool
read_clock(struct bytes text, struct decimal *seconds)
{
	if (text.size != 8 || text.data[2] != ':' || text.data[5] != ':')
		return false;
	const int32_t hour = get_two_digits(text.data), minute = sixtieths(text.data + 3),
		      second = sixtieths(text.data + 6);
	*seconds = (struct decimal){ (hour * 60 + minute) * 60 + second, 0 };
	return hour < 24 && (hour | minute | second) >= 0;
}

/* A date or a clock alone is read as if in UTC; the zone is for the two together. */
[[gnu::noinline]] static struct decimal
read_any_time(const struct field *field, struct bytes text, bool is_half)
{
	const bool is_open = field->time->pattern == nullptr && !is_half;
	struct scanned_time time;

	if (is_open && text.size > 8 && is_digit(text.data[2]) && is_digit(text.data[4]) &&
	    is_digit(text.data[0]))
		return read_epoch(text);
	if (scan_time(field, text, true, &time) == 0)
		return DECIMAL_MISSING;
	if (time.has_offset || is_half)
		return add_seconds(time.reading, -time.offset);
	return time_in_zone(time.reading, field->time->zone);
}

[[gnu::always_inline]] static inline struct decimal
read_time(const struct field *field, struct bytes text, bool *is_plain)
{
	const bool is_half = field->part == PART_DATE || field->part == PART_CLOCK;
	struct decimal reading;

	*is_plain = field->time->pattern == nullptr && !is_half && read_printed(text, &reading);
	if (*is_plain ||
	    (field->part == PART_CLOCK && field->time->clock == nullptr &&
		read_clock(text, &reading)))
		return (struct decimal){ reading.units, reading.scale };
	return read_any_time(field, text, is_half);
}

static bool
is_time(const struct field *field, struct bytes text)
{
	bool is_plain;

	return read_time(field, text, &is_plain).scale >= 0 || bytes_is(text, "-");
}

/* The argument is the clock's offset in seconds, a semicolon and a pattern. */
static struct bytes
write_time(struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	struct decimal instant;
	int64_t offset;

	if (!integer_parse(bytes_cut(&argument, ';'), &offset) ||
	    !value_as_printed(values, code, &instant) || !instant_in_range(instant) ||
	    (instant = add_seconds(instant, offset)).scale < 0)
		return BYTES("-");
	return time_pattern_write(arena, argument, instant);
}

static struct bytes
suit_time(struct arena *arena, const struct sample *sample)
{
	struct scanned_time time;
	struct decimal instant;

	if (scan_time(sample->field, sample->text, true, &time) == 0 ||
	    !value_instant(sample->values, sample->code, nullptr, &instant))
		return BYTES("");
	if (!time.has_offset)
		time.offset =
		    clock_offset(clock_of(sample->field->time->zone), instant_seconds(instant));
	char *to = decimal_format(arena_reserve(arena, DECIMAL_MOST_BYTES + time.exact_size),
	    (struct decimal){ time.offset, 0 }, 0);
	return arena_keep(arena, mempcpy(mempcpy(to, ";", 1), time.exact, time.exact_size));
}

/* For the halves of a W3C log. Only a leap second can make them another day's. */
static bool
is_sure_of_time(const struct sample *sample, struct bytes argument)
{
	const struct values *values = sample->values;
	const struct bytes text = sample->text;
	struct decimal unused;

	if (sample->field->time != &time_in_utc || values->form != FORM_TIME ||
	    values->scale != 0 || value_is_missing(values, sample->code) ||
	    values->numbers[sample->code] % SECONDS_PER_DAY == 0)
		return false;
	if (sample->field->part == PART_CLOCK)
		return bytes_is(argument, "0;%H:%M:%S") && read_clock(text, &unused);
	return sample->field->part == PART_DATE && bytes_is(argument, "0;%Y-%m-%d") &&
	    text.size == 10 && text.data[4] == '-' && text.data[7] == '-' &&
	    (get_two_digits(text.data + 5) | get_two_digits(text.data + 8)) >= 0;
}

const struct style style_common_time = { "clf", write_common_time, suit_common_time,
	is_sure_of_common_time };
const struct style style_time = { "time", write_time, suit_time, is_sure_of_time };

const struct notation notation_common_time = {
	.expected = "a time such as [05/Mar/2024:10:00:00 +0000]",
	.accepts = is_common_time,
	.read_number = read_common_time,
	.styles = { &style_common_time },
};

const struct notation notation_time = {
	.expected = "a time",
	.accepts = is_time,
	.read_number = read_time,
	.styles = { &style_raw, &style_time, &style_scaled, &style_bare },
};
