/* Instants and zones, against the C library's calendar. */
#include <time.h>

#include "base/instant.h"
#include "support.h"

static int64_t
random_second(void)
{
	return INSTANT_FIRST_SECOND +
	    (int64_t)below(INSTANT_LAST_SECOND - INSTANT_FIRST_SECOND + 1);
}

static struct clock
clock_of(const char *name)
{
	struct clock clock = { 0 };
	struct error error;

	assert_true(zone_find(name, &clock.zone, &error));
	return clock;
}

static void
expect(const char *text, struct clock *clock, const char *wanted)
{
	char printed[INSTANT_MOST_BYTES];
	struct decimal instant;

	assert_true(instant_parse(bytes_of(text), clock, &instant));
	assert_bytes_equal(
	    bytes_between(printed, instant_format(printed, instant, instant.scale, clock)),
	    bytes_of(wanted));
}

static void
the_calendar_agrees_with_gmtime(void **state)
{
	for (size_t round = 0; round < 50000; round++) {
		const time_t second = random_second();
		const struct civil ours = civil_from_seconds(second);
		struct tm parts;

		gmtime_r(&second, &parts);
		const struct civil theirs = { parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
			parts.tm_hour, parts.tm_min, parts.tm_sec };
		assert_memory_equal(&ours, &theirs, sizeof(ours));
		assert_true(civil_is_valid(theirs));
		assert_int_equal(civil_to_seconds(theirs), second);
	}
}

static void
what_is_printed_parses_back(void **state)
{
	for (size_t round = 0; round < 20000; round++) {
		const int32_t scale = (int32_t)below(INSTANT_MOST_DIGITS + 1);
		const int64_t unit = powers_of_ten[scale], fraction = (int64_t)below((size_t)unit);
		const struct decimal instant = { (int128)random_second() * unit + fraction, scale };
		char text[INSTANT_MOST_BYTES];
		struct decimal back;

		assert_true(instant_parse(
		    bytes_between(text, instant_format(text, instant, scale, nullptr)), nullptr,
		    &back));
		assert_true(back.units == instant.units && back.scale == scale);
	}
}

static void
iso_8601_is_taken_in_its_usual_forms(void **state)
{
	expect("2024-02-29", nullptr, "2024-02-29T00:00:00Z");
	expect("2024-03-05 10:00", nullptr, "2024-03-05T10:00:00Z");
	expect("2024-03-05T02:00:00+0545", nullptr, "2024-03-04T20:15:00Z");
	expect("2024-03-05T23:00:00.250-01:00", nullptr, "2024-03-06T00:00:00.250Z");
	expect("2016-12-31T23:59:60Z", nullptr, "2017-01-01T00:00:00Z");
	expect("1969-12-31T23:59:59.5Z", nullptr, "1969-12-31T23:59:59.5Z");
}

static void
what_is_no_time_is_refused(void **state)
{
	static const char *const texts[] = { "", "2024", "2024-3-5", "2023-02-29", "1900-02-29",
		"2024-13-01", "2024-00-01", "2024-04-31", "2024-03-05T", "2024-03-05T25:00",
		"2024-03-05T10:60", "2024-03-05T10:00:61", "2024-03-05T10:00:00.",
		"2024-03-05T10:00:00+99:00", "2024-03-05T10:00:00Zx", "05/03/2024" };
	struct decimal instant;

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (instant_parse(bytes_of(texts[i]), nullptr, &instant))
			fail_test("'%s' was taken", texts[i]);
}

static void
a_skipped_reading_is_the_next_and_a_repeated_one_the_first(void **state)
{
	struct clock berlin = clock_of("Europe/Berlin"), fixed = clock_of("+05:30");

	expect("2024-03-31T02:30", &berlin, "2024-03-31T03:00:00+02:00");
	expect("2024-10-27T02:30", &berlin, "2024-10-27T02:30:00+02:00");
	expect("2024-10-27T01:30Z", &berlin, "2024-10-27T02:30:00+01:00");
	expect("2024-03-05", &fixed, "2024-03-05T00:00:00+05:30");
}

static void
offsets_agree_with_localtime(void **state)
{
	static const char *const names[] = { "Europe/Berlin", "America/Sao_Paulo", "Asia/Kathmandu",
		"Australia/Lord_Howe", "Pacific/Apia", "Africa/Casablanca" };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct clock clock = clock_of(names[i]);

		for (time_t second = 0; second < INT32_MAX;
		    second += (time_t)below(1 << below(24))) {
			const int32_t offset = clock_offset(&clock, second);
			struct tm parts;

			setenv("TZ", names[i], true);
			tzset();
			assert_int_equal(offset, localtime_r(&second, &parts)->tm_gmtoff);
		}
	}
}

static void
an_unknown_zone_is_misuse(void **state)
{
	static const char *const names[] = { "", "Mars/Olympus", "Europe", "zone.tab", "+99:00" };
	struct zone zone;
	struct error error;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (zone_find(names[i], &zone, &error))
			fail_test("'%s' was taken", names[i]);
		assert_int_equal(error.status, EXIT_MISUSE);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_calendar_agrees_with_gmtime),
		cmocka_unit_test(what_is_printed_parses_back),
		cmocka_unit_test(iso_8601_is_taken_in_its_usual_forms),
		cmocka_unit_test(what_is_no_time_is_refused),
		cmocka_unit_test(a_skipped_reading_is_the_next_and_a_repeated_one_the_first),
		cmocka_unit_test(offsets_agree_with_localtime),
		cmocka_unit_test(an_unknown_zone_is_misuse),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
