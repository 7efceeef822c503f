#include "base/instant.h"

/* Years start in March, which puts the leap day last, and 400 years early, to stay positive. */
enum { DAYS_PER_ERA = 146097, EPOCH_DAY = 719468 + DAYS_PER_ERA };

bool
civil_is_valid(struct civil clock)
{
	static const int32_t days_in[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
	const bool leap = clock.year % 4 == 0 && (clock.year % 100 != 0 || clock.year % 400 == 0);

	return clock.year >= 0 && clock.year <= 9999 && clock.month >= 1 && clock.month <= 12 &&
	    clock.day >= 1 && clock.day <= days_in[clock.month - 1] + (leap && clock.month == 2) &&
	    clock.hour >= 0 && clock.hour < 24 && clock.minute >= 0 && clock.minute < 60 &&
	    clock.second >= 0 && clock.second <= 60;
}

static int32_t
days_before_year(int32_t year)
{
	return year * 365 + year / 4 - year / 100 + year / 400;
}

static int32_t
days_before_month(int32_t months_since_march)
{
	return (153 * months_since_march + 2) / 5;
}

int64_t
civil_to_seconds(struct civil clock)
{
	const int64_t days = days_before_year(clock.year + 400 - (clock.month <= 2)) +
	    days_before_month((clock.month + 9) % 12) + clock.day - 1 - EPOCH_DAY;

	return ((days * 24 + clock.hour) * 60 + clock.minute) * 60 + clock.second;
}

static struct civil
date_of(int32_t days)
{
	int32_t year = (int32_t)((int64_t)days * 400 / DAYS_PER_ERA) + 1;

	while (days_before_year(year) > days)
		year--;
	const int32_t in_year = days - days_before_year(year), month = (5 * in_year + 2) / 153;
	return (struct civil){ .year = year - 400 + (month >= 10),
		.month = (month + 2) % 12 + 1,
		.day = in_year - days_before_month(month) + 1 };
}

struct civil
civil_from_seconds(int64_t seconds)
{
	/* Times in a log come a day at a time. */
	static thread_local struct civil date = { .year = 1970, .month = 1, .day = 1 };
	static thread_local int64_t midnight;

	if ((uint64_t)(seconds - midnight) >= SECONDS_PER_DAY) {
		const int64_t days = floor_divide(seconds, SECONDS_PER_DAY);

		midnight = days * SECONDS_PER_DAY;
		date = date_of((int32_t)days + EPOCH_DAY);
	}
	const uint32_t in_day = (uint32_t)(seconds - midnight);
	return (struct civil){ date.year, date.month, date.day, (int32_t)(in_day / 3600),
		(int32_t)(in_day / 60 % 60), (int32_t)(in_day % 60) };
}

bool
instant_in_range(struct decimal instant)
{
	if (instant.scale < 0 || instant.scale > INSTANT_MOST_DIGITS)
		return false;
	const int128 second = powers_of_ten[instant.scale];
	return instant.units >= INSTANT_FIRST_SECOND * second &&
	    instant.units < (INSTANT_LAST_SECOND + 1) * second;
}

int64_t
instant_seconds(struct decimal instant)
{
	if (instant.scale == 0)
		return (int64_t)instant.units;
	if (instant.units == (int64_t)instant.units)
		return floor_divide((int64_t)instant.units, powers_of_ten[instant.scale]);
	return decimal_rescale(&instant, 0) ? (int64_t)instant.units : 0;
}

/* Takes one of the marks and two digits, if they come next. */
static bool
take_part(struct bytes *text, char mark, char other_mark, int32_t *part)
{
	if (text->size < 3 || (text->data[0] != mark && text->data[0] != other_mark))
		return false;
	*part = get_two_digits(text->data + 1);
	*text = bytes_after(*text, 3);
	return true;
}

static struct decimal
take_fraction(struct bytes *text)
{
	struct decimal fraction = { 0 };
	int64_t units = 0;

	if (text->size < 2 || text->data[0] != '.' || !is_digit(text->data[1]))
		return fraction;
	*text = bytes_after(*text, 1);
	for (; text->size > 0 && is_digit(*text->data) && fraction.scale < INSTANT_MOST_DIGITS;
	    *text = bytes_after(*text, 1), fraction.scale++)
		units = units * 10 + (*text->data - '0');
	fraction.units = units;
	return fraction;
}

bool
instant_parse(struct bytes text, struct clock *zone_clock, struct decimal *instant)
{
	struct civil clock = { 0 };
	struct decimal fraction = { 0 };
	int32_t offset = 0;

	if (text.size < 10)
		return false;
	clock.year = get_two_digits(text.data) * 100 + get_two_digits(text.data + 2);
	text = bytes_after(text, 4);
	if (!take_part(&text, '-', '-', &clock.month) || !take_part(&text, '-', '-', &clock.day))
		return false;
	if (take_part(&text, 'T', ' ', &clock.hour) && take_part(&text, ':', ':', &clock.minute) &&
	    take_part(&text, ':', ':', &clock.second))
		fraction = take_fraction(&text);
	if (!civil_is_valid(clock) || (text.size > 0 && !zone_parse_offset(text, &offset)))
		return false;
	int64_t seconds = civil_to_seconds(clock) - offset;
	if (text.size == 0)
		seconds = clock_instant(zone_clock, seconds);
	*instant =
	    (struct decimal){ (int128)seconds * powers_of_ten[fraction.scale] + fraction.units,
		    fraction.scale };
	return instant_in_range(*instant);
}

static char *
put_part(char *to, char mark, int32_t value)
{
	*to = mark;
	return put_two_digits(to + 1, value);
}

static char *
put_fraction(char *to, struct decimal fraction, int32_t digits)
{
	char text[DECIMAL_MOST_BYTES];
	const char *end = decimal_format(text, fraction, digits);

	/* It starts "0.", or is just "0". */
	return mempcpy(to, text + 1, (size_t)(end - text - 1));
}

char *
instant_format(char *to, struct decimal instant, int32_t digits, struct clock *zone_clock)
{
	const int64_t seconds = instant_seconds(instant);
	int32_t offset = clock_offset(zone_clock, seconds);

	if (seconds + offset < INSTANT_FIRST_SECOND || seconds + offset > INSTANT_LAST_SECOND)
		offset = 0;
	const struct civil clock = civil_from_seconds(seconds + offset);
	to = put_two_digits(put_two_digits(to, clock.year / 100), clock.year % 100);
	to = put_part(put_part(to, '-', clock.month), '-', clock.day);
	to =
	    put_part(put_part(put_part(to, 'T', clock.hour), ':', clock.minute), ':', clock.second);
	if (instant.scale > 0) {
		instant.units -= (int128)seconds * powers_of_ten[instant.scale];
		to = put_fraction(to, instant, digits);
	}
	if (offset == 0) {
		*to = 'Z';
		return to + 1;
	}
	const int32_t distance = offset < 0 ? -offset : offset;
	to = put_part(
	    put_part(to, offset < 0 ? '-' : '+', distance / 3600), ':', distance / 60 % 60);
	return distance % 60 != 0 ? put_part(to, ':', distance % 60) : to;
}
