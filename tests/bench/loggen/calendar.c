#include "calendar.h"

#include <time.h>

#include "text.h"

#define SECONDS_PER_DAY 86400

/* Remembers the last day, since gmtime is slow. */
static const struct tm *
date_of(int64_t time_us)
{
	static time_t known_midnight = -1;
	static struct tm date;
	time_t midnight = (time_t)(time_us / 1000000 / SECONDS_PER_DAY * SECONDS_PER_DAY);

	if (midnight != known_midnight) {
		known_midnight = midnight;
		date = *gmtime(&midnight);
	}
	return &date;
}

static char *
put_clock(char *at, int64_t time_us)
{
	uint64_t second = (uint64_t)(time_us / 1000000 % SECONDS_PER_DAY);

	at = put_string(put_digits(at, second / 3600, 2), ":");
	at = put_string(put_digits(at, second / 60 % 60, 2), ":");
	return put_digits(at, second % 60, 2);
}

char *
put_iso_time(char *at, int64_t time_us, char separator)
{
	const struct tm *date = date_of(time_us);

	at = put_string(put_digits(at, (uint64_t)date->tm_year + 1900, 4), "-");
	at = put_string(put_digits(at, (uint64_t)date->tm_mon + 1, 2), "-");
	at = put_digits(at, (uint64_t)date->tm_mday, 2);
	*at++ = separator;
	return put_clock(at, time_us);
}

char *
put_apache_time(char *at, int64_t time_us)
{
	static const char *const months[] = { "/Jan/", "/Feb/", "/Mar/", "/Apr/", "/May/", "/Jun/",
		"/Jul/", "/Aug/", "/Sep/", "/Oct/", "/Nov/", "/Dec/" };
	const struct tm *date = date_of(time_us);

	at = put_string(put_digits(at, (uint64_t)date->tm_mday, 2), months[date->tm_mon]);
	at = put_string(put_digits(at, (uint64_t)date->tm_year + 1900, 4), ":");
	return put_clock(at, time_us);
}

/* ISO times sort as text, so a search finds the instant and refuses 30 February too. */
bool
calendar_parse(const char *text, int64_t *seconds)
{
	int64_t low = 0;
	int64_t high = INT64_C(1) << 37;

	while (low < high) {
		char written[32];

		*seconds = low + (high - low) / 2;
		*put_string(put_iso_time(written, *seconds * 1000000, 'T'), "Z") = '\0';

		int order = strcmp(written, text);

		if (order == 0)
			return true;
		if (order < 0)
			low = *seconds + 1;
		else
			high = *seconds;
	}
	return false;
}
