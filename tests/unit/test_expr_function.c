/* Functions. Expected times are from date(1) and Python's zoneinfo, networks from its ipaddress. */
#include "support_expr.h"

#define TEXTS(...) expect_values(nullptr, TYPE_TEXT, __VA_ARGS__)

static struct scope
scope_in(const char *zone)
{
	struct scope scope = { 0 };
	struct error error;

	assert_true(zone_find(zone, &scope.zone, &error));
	return scope;
}

static struct decimal
instant_of(const char *text)
{
	struct decimal instant;

	assert_true(instant_parse(bytes_of(text), nullptr, &instant));
	return instant;
}

static const struct {
	const char *zone, *expression, *instant, *start, *next;
} buckets[] = {
	{ "UTC", "second(x)", "1969-12-31T23:59:59.5Z", "1969-12-31T23:59:59Z", "1970-01-01" },
	{ "UTC", "bucket(x, 250ms)", "2024-03-05T10:00:00.7Z", "2024-03-05T10:00:00.500Z",
	    "2024-03-05T10:00:00.75Z" },
	{ "UTC", "week(x)", "2024-03-03T23:59:59Z", "2024-02-26T00:00:00Z", "2024-03-04" },
	{ "UTC", "month(x)", "2024-02-29T23:59:59Z", "2024-02-01T00:00:00Z", "2024-03-01" },
	{ "America/Los_Angeles", "day(x)", "2024-03-05T00:30:00Z", "2024-03-04T08:00:00Z",
	    "2024-03-05T08:00Z" },
	{ "Asia/Kolkata", "day(x)", "2024-03-05T10:00:00Z", "2024-03-04T18:30:00Z",
	    "2024-03-05T18:30Z" },
	{ "+05:30", "hour(x)", "2024-03-05T10:00:00Z", "2024-03-05T09:30:00Z",
	    "2024-03-05T10:30Z" },
	{ "Asia/Kathmandu", "bucket(x, 10m)", "2024-03-05T10:00:00Z", "2024-03-05T09:55:00Z",
	    "2024-03-05T10:05Z" },
	{ "Europe/Berlin", "day(x)", "2024-10-27T22:59:59Z", "2024-10-26T22:00:00Z",
	    "2024-10-27T23:00Z" },
	{ "Europe/Berlin", "day(x)", "2024-03-31T12:00:00Z", "2024-03-30T23:00:00Z",
	    "2024-03-31T22:00Z" },
	{ "Europe/Berlin", "hour(x)", "2024-10-27T00:30:00Z", "2024-10-27T00:00:00Z",
	    "2024-10-27T01:00Z" },
	{ "Europe/Berlin", "hour(x)", "2024-10-27T01:30:00Z", "2024-10-27T01:00:00Z",
	    "2024-10-27T02:00Z" },
	{ "Europe/Berlin", "bucket(x, 6h)", "2024-10-27T04:30:00Z", "2024-10-26T22:00:00Z",
	    "2024-10-27T05:00Z" },
	{ "Europe/Berlin", "bucket(x, 2h)", "2024-03-31T01:30:00Z", "2024-03-31T01:00:00Z",
	    "2024-03-31T02:00Z" },
	{ "Europe/Berlin", "week(x)", "2024-10-27T22:00:00Z", "2024-10-20T22:00:00Z",
	    "2024-10-27T23:00Z" },
	{ "Europe/Berlin", "month(x)", "2024-10-31T22:30:00Z", "2024-09-30T22:00:00Z",
	    "2024-10-31T23:00Z" },
	{ "Europe/Berlin", "year(x)", "2024-07-01T00:00:00Z", "2023-12-31T23:00:00Z",
	    "2024-12-31T23:00Z" },
	{ "America/Sao_Paulo", "day(x)", "2018-11-04T12:00:00Z", "2018-11-04T03:00:00Z",
	    "2018-11-05T02:00Z" },
	{ "Australia/Lord_Howe", "hour(x)", "2024-04-06T15:10:00Z", "2024-04-06T14:00:00Z",
	    "2024-04-06T15:30Z" },
	{ "Pacific/Apia", "day(x)", "2011-12-30T09:00:00Z", "2011-12-29T10:00:00Z",
	    "2011-12-30T10:00Z" },
};

static void
buckets_follow_the_zone(void **state)
{
	for (size_t i = 0; i < COUNT_OF(buckets); i++) {
		const struct scope scope = scope_in(buckets[i].zone);
		struct error error;
		struct expr *expr =
		    expr_parse_value(excerpt_of(buckets[i].expression), &scope, &error);

		expect_values(
		    &scope, TYPE_TIME, buckets[i].instant, buckets[i].expression, buckets[i].start);
		assert_true(expr_is_time_bucket(expr));
		assert_int_equal(
		    decimal_compare(expr_next_bucket(expr, instant_of(buckets[i].start)),
			instant_of(buckets[i].next)),
		    0);
		expr_free(expr);
	}
}

static void
times_may_be_out_of_order_missing_or_wrong(void **state)
{
	const struct scope berlin = scope_in("Europe/Berlin");

	expect_values(nullptr, TYPE_TIME,
	    "2024-03-05T00:00:02Z|2024-03-04T23:59:40Z||2024-03-05T00:00:03Z", "day(x)",
	    "2024-03-05T00:00:00Z|2024-03-04T00:00:00Z||2024-03-05T00:00:00Z");
	expect_values(&berlin, TYPE_FOREIGN,
	    "2024-10-27T02:30:00+0200|2024-10-27T02:30:00+0100|-|2024-10-27 02:30", "epoch(x)",
	    "1729989000|1729992600||1729989000");
	expect_values(nullptr, TYPE_TIME, "1970-01-01T00:00:01.250Z|", "epoch(x)", "1.250|");
	expect_failure(nullptr, TYPE_FOREIGN, "2024-03-05|soon", "hour(x)", 1,
	    "in.log: line 102: 'soon' is not a time");
	expect_failure(nullptr, TYPE_FOREIGN, "17|18", "epoch(x)", 1, "'17' is not a time");
	expect_failure(nullptr, TYPE_TIME, "", "bucket(x, 0)", 2, "a width is");
	expect_failure(nullptr, TYPE_TIME, "", "bucket(x, 36h)", 2, "a width is");
}

static void
strftime_shows_the_zone(void **state)
{
	const struct scope kolkata = scope_in("Asia/Kolkata");

	expect_values(&kolkata, TYPE_TIME, "2024-12-30T20:00:00Z|",
	    "strftime(x, '%a %-d %b %Y %H:%M %j %G-W%V %z %s %%')",
	    "Tue 31 Dec 2024 01:30 366 2025-W01 +0530 1735588800 %|");
	expect_values(
	    nullptr, TYPE_TIME, "1969-12-28T00:00:00Z", "strftime(x, '%A%t%Z')", "Sunday\\tUTC");
	expect_values(&kolkata, TYPE_TIME, "2024-12-30T20:00:59.9Z|2024-12-30T20:01:00Z",
	    "strftime(x, '%R')", "01:30|01:31");
	expect_failure(nullptr, TYPE_TIME, "", "strftime(x, '%Q')", 2, "'%Q'");
	expect_failure(nullptr, TYPE_TIME, "", "strftime(x, '%')", 2, "'%'");
}

static void
urls_come_apart(void **state)
{
	const char *urls =
	    "/a/b?q=red+shoes%21&r=1#top|HTTPS://Ann@Example.COM:443?xq=1&q=%09|//a/b|*|";

	TEXTS(urls, "path(x)", "/a/b|/|//a/b|*|");
	TEXTS(urls, "query(x)", "q=red+shoes%21&r=1|xq=1&q=%09|||");
	TEXTS(urls, "param(x, 'q')", "red shoes!|\\t|||");
	TEXTS(urls, "domain(x)", "|example.com|a||");
	TEXTS("http://[2001:db8::1]:80/|www.Example.com/a|-", "domain(x)",
	    "2001:db8::1|www.example.com|");
	TEXTS("/go?to=http://a/b", "path(x)", "/go");
	TEXTS("/c++/a%2Fb%zz%|caf%C3%A9%FF%5C", "urldecode(x)", "/c++/a/b%zz%|café\\xFF\\\\");
	TEXTS("/u/7/|/v2/123e4567-e89b-12d3-a456-426614174000?a=1|http://h/0123456789abcdef/"
	      "0123456789abcde|/1.png|1",
	    "route(x)", "/u/:id/|/v2/:id|/:id/0123456789abcde|/1.png|:id");
}

static void
text_is_cut_between_characters(void **state)
{
	TEXTS("abcdef|éèêë|a\\tb\\xFFc|a|", "substr(x, 2, 3)", "bcd|èêë|\\tb\\xFF||");
	TEXTS("A\\xFFÉ|b", "lower(x)", "a\\xFFÉ|b");
	TEXTS("/v12/a|/x|/v\\t/", "match(x, '/v(.+)/')", "12||\\t");
	TEXTS("ab|cd", "match(x, '(a)|(d)')", "a|d");
	TEXTS("a12", "match(lower(x), '\\d+')", "12");
	expect_values(nullptr, TYPE_NUMBER, "404|200", "substr(x, 1, 1)", "4|2");
}

static void
statuses_and_addresses_are_classed(void **state)
{
	const char *clients = "192.0.2.77|2001:DB8:0:1::7|203.0.113.XXX|example.com";

	expect_values(nullptr, TYPE_NUMBER, "503|200||0|599", "class(x)", "5xx|2xx||0xx|5xx");
	expect_values(nullptr, TYPE_FOREIGN, "000|-", "class(x)", "0xx|");
	expect_failure(nullptr, TYPE_FOREIGN, "OK", "class(x)", 1, "'OK' is not a number");
	TEXTS(clients, "subnet(x, 24, 48)", "192.0.2.0/24|2001:db8::/48|203.0.113.0/24|");
	TEXTS(clients, "subnet(x, 26, 64)", "192.0.2.64/26|2001:db8:0:1::/64||");
	TEXTS(clients, "subnet(x, 64)", "192.0.2.77/32|2001:db8:0:1::/64||");
}

static void
agents_name_their_devices(void **state)
{
	TEXTS("Mozilla/5.0 (Linux; Android 6.0.1) Mobile Safari/537.36 (compatible; Googlebot/2.1)|"
	      "curl/8.5.0|"
	      "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) Mobile/15E148|"
	      "Mozilla/5.0 (Linux; Android 10; CUBOT X30) Chrome/120.0 Mobile Safari/537.36|"
	      "Mozilla/5.0 (iPad; CPU OS 12_5 like Mac OS X) Mobile/15E148|"
	      "Mozilla/5.0 (Linux; Android 13; SM-X700) Chrome/120.0 Safari/537.36|"
	      "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:120.0) Gecko/20100101 Firefox/120.0|"
	      "t/1|",
	    "device(x)", "bot|bot|mobile|mobile|tablet|tablet|desktop|other|");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(buckets_follow_the_zone),
		cmocka_unit_test(times_may_be_out_of_order_missing_or_wrong),
		cmocka_unit_test(strftime_shows_the_zone),
		cmocka_unit_test(urls_come_apart),
		cmocka_unit_test(text_is_cut_between_characters),
		cmocka_unit_test(statuses_and_addresses_are_classed),
		cmocka_unit_test(agents_name_their_devices),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
