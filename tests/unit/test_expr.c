/* Conditions, and the parser. */
#include "support_expr.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "query/suggest.h"

#define NUMBERS(...) expect_values(&scope, TYPE_NUMBER, __VA_ARGS__)
#define TIMES(...) expect_values(&scope, TYPE_TIME, __VA_ARGS__)
#define TEXTS(...) expect_values(&scope, TYPE_TEXT, __VA_ARGS__)
#define FOREIGN(...) expect_values(&scope, TYPE_FOREIGN, __VA_ARGS__)
#define MISUSE(type, expression, words) expect_failure(&scope, type, "", expression, 2, words)

static const char *variables[] = { "n=1", "n=500", "user=007", "odd=' or 1 == 1", "net=10.0.0.0/8",
	"re=^/a", "two=a,b", "none=" };
static const struct scope scope = { .nvariables = COUNT_OF(variables), .variables = variables };

static void
numbers_compare_exactly(void **state)
{
	const char *cells = "200|500||503|-1";

	NUMBERS(cells, "x == 500", "0|1|0|0|0");
	NUMBERS(cells, "x != 500", "1|0|1|1|1");
	NUMBERS(cells, "x < 500", "1|0|0|0|1");
	NUMBERS(cells, "x <= 500.0", "1|1|0|0|1");
	NUMBERS(cells, "500 < x", "0|0|0|1|0");
	NUMBERS(cells, "x >= 500.5", "0|0|0|1|0");
	NUMBERS(cells, "x < -0.5", "0|0|0|0|1");
	NUMBERS(cells, "x == 500.5", "0|0|0|0|0");
	NUMBERS(cells, "x == '500'", "0|1|0|0|0");
	NUMBERS(cells, "x == ''", "0|0|1|0|0");
	NUMBERS(cells, "x != ''", "1|1|0|1|1");
	NUMBERS(cells, "x < 1e37", "1|1|0|1|1");
	NUMBERS("0.25|0.251|1.5", "x > -1e37 and x > 250ms", "0|1|1");
	NUMBERS("1048576|1048577", "x > 1M", "0|1");
	NUMBERS("9007199254740993|9007199254740992", "x == 9007199254740993", "1|0");
	NUMBERS("9223372036854775807|-9223372036854775807|", "x >= -9223372036854775808", "1|1|0");
}

static void
text_compares_by_the_literal(void **state)
{
	FOREIGN("010|9|-|abc|", "x > 9", "1|0|0|0|0");
	FOREIGN("010|9|-|abc|", "x != 10", "0|1|1|1|1");
	FOREIGN("10|9", "x > '9'", "0|0");
	FOREIGN("007|7", "x == '7'", "0|1");
	FOREIGN("2026-01-11T01:00:00+02:00|2026-01-11|x", "x >= 2026-01-11", "0|1|0");
	TEXTS("a|b|", "x < 'b'", "1|0|0");
	TEXTS("it's|a\"b", "x == 'it''s' or x == \"a\"\"b\"", "1|1");
	TEXTS("a\\tb|a\\\\b|café|\\xFF", "x in ('a\tb', 'a\\b', café, '\\xff')", "1|1|1|1");
	TEXTS("a\\tb|a\\\\tb", "x == 'a\\tb'", "1|0");
	FOREIGN("a\\b|a\\\\b|ab", "x == 'a\\b'", "1|1|0");
}

static void
times_compare_as_instants(void **state)
{
	const char *cells = "2024-10-27T00:30:00Z|2024-10-27T01:30:00.5Z|";
	char recent[INSTANT_MOST_BYTES] = { 0 };

	TIMES(cells, "x == 2024-10-27T02:30:00+02:00", "1|0|0");
	TIMES(cells, "x > 2024-10-27T01:30:00Z", "0|1|0");
	TIMES(cells, "x >= '2024-10-27 01:00'", "0|1|0");
	TIMES(cells, "x in (2024-10-27T00:30Z, '')", "1|0|1");
	instant_format(recent, (struct decimal){ time(nullptr) - 3600, 0 }, 0, nullptr);
	TIMES(recent, "x > -2h and x < -30m", "1");
}

static void
addresses_compare_in_any_spelling(void **state)
{
	const char *cells = "192.0.2.7|::FFFF:192.0.2.7|2001:DB8:0::7|203.0.113.XXX|example.com|";

	TEXTS(cells, "x == 192.0.2.7", "1|1|0|0|0|0");
	TEXTS(cells, "x == ::ffff:c000:207", "1|1|0|0|0|0");
	TEXTS(cells, "x == '2001:db8::7'", "0|0|1|0|0|0");
	TEXTS(cells, "x == 203.0.113.XXX", "0|0|0|1|0|0");
	TEXTS(cells, "x == 203.0.113.0", "0|0|0|0|0|0");
	TEXTS(cells, "x in 192.0.2.0/29", "1|1|0|0|0|0");
	TEXTS(cells, "x not in 2001:db8::/32", "1|1|0|1|1|1");
	TEXTS(cells, "x in 203.0.113.0/24", "0|0|0|1|0|0");
	TEXTS(cells, "x in 203.0.113.0/25", "0|0|0|0|0|0");
	TEXTS(cells, "x in (203.0.113.128/25, 203.0.113.0/25, example.com)", "0|0|0|1|1|0");
	TEXTS(cells, "x in 0.0.0.0/0", "1|1|0|1|0|0");
	TEXTS(cells, "x in (::/0, 10.0.0.0/8)", "1|1|1|1|0|0");
	TEXTS(cells, "subnet(x, 24) == 192.0.2.9/24", "1|1|0|0|0|0");
	TEXTS("9.0.0.1|10.0.0.1", "x < 10.0.0.0", "1|0");
	TEXTS("2001:db8:1:XXXX::|2001:db8:2:XXXX::", "x in 2001:db8:1::/48", "1|0");
}

static void
variables_are_values(void **state)
{
	NUMBERS("500|1", "x == :n", "1|0");
	NUMBERS("500|1", "x in (:n, 2)", "1|0");
	FOREIGN("1000|60", "x >= :n", "1|0");
	TEXTS("007|7", "x == :user", "1|0");
	TEXTS("a|' or 1 == 1", "x == :odd", "0|1");
	TEXTS("10.1.1.1|11.1.1.1", "x in :net", "1|0");
	TEXTS("a|a,b", "x in :two", "0|1");
	TEXTS("/a|/b", "x ~ :re", "1|0");
	TEXTS("/a|/b", ":none == '' or x == :none", "1|1");
	TEXTS("abcdefgh", "substr(x, :user)", "gh");
	MISUSE(TYPE_TEXT, "x == :absent", "-v absent=");
}

static void
regular_expressions_see_raw_bytes(void **state)
{
	TEXTS("Bot|bot|", "x ~ 'bot'", "0|1|0");
	TEXTS("Bot|x|", "x !~* 'bot'", "0|1|1");
	TEXTS("a|", "x ~ '.*'", "1|0");
	TEXTS("a\\tb|a\\\\tb", "x ~ '^a\\tb$'", "1|0");
	TEXTS("É|é|e", "x ~* '^[é]$'", "1|1|0");
	TEXTS("/a\\xFFb.php|/a.html", "x ~ '^/a.*\\.php$'", "1|0");
	TEXTS("\\xFF€|\\xFF", "x ~ '\\x{20ac}'", "1|0");
	NUMBERS("500|200", "x ~ '(*NO_JIT)^5'", "1|0");
	MISUSE(TYPE_TEXT, "x ~ 'a)b'", "\n    x ~ 'a)b'\n          ^");
}

static void
a_regex_limit_is_an_error(void **state)
{
	enum { SIZE = 100000 };
	char *url = memset(memory_zeroed(SIZE + 1, 1), 'a', SIZE);

	TEXTS(url, "x ~ '^(\\w|-)+$'", "1");
	free(url);
	expect_failure(&scope, TYPE_TEXT, "b|aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!",
	    "x ~ '(*LIMIT_MATCH=1000)^(a|aa)+$'", 1, "in.log: line 102: 'aaaa");
}

static void
logic_has_the_usual_precedence(void **state)
{
	NUMBERS("1|2|3", "x == 1 or x == 2 and x == 3", "1|0|0");
	NUMBERS("1|2|3", "(x == 1 OR x == 2) and not x == 1", "0|1|0");
	NUMBERS("1|2|3", "not not (x > 1) == 1", "0|1|1");
	TEXTS("IN|OR|US", "x in (IN, OR)", "1|1|0");
}

static void
an_earlier_term_guards_a_later(void **state)
{
	const char *guarded = "x !~ '^time' and day(x) == 2024-03-05";

	FOREIGN("time|2024-03-05T10:00:00Z", guarded, "0|1");
	FOREIGN(
	    "time|time|time|time|time|time|time|2024-03-05T10:00:00Z", guarded, "0|0|0|0|0|0|0|1");
	FOREIGN("time|2024-03-06", "x == 'time' or day(x) == 2024-03-05", "1|0");
	expect_failure(
	    &scope, TYPE_FOREIGN, "time|2024-03-05|soon", guarded, 1, "line 103: 'soon'");
}

static void
columns_compare_with_columns(void **state)
{
	for (unsigned held = 0; held < HELD_WAYS; held++) {
		struct block *block = block_new();

		sample_add(block, "a", TYPE_NUMBER, "9|10||1|", held);
		sample_add(block, "b", TYPE_NUMBER, "10|10|1||", held);
		sample_add(block, "$1", TYPE_FOREIGN, "9.0|x|1|2|", held);
		sample_add(block, "odd name", TYPE_FOREIGN, "10|y|1.0|2|z", held);
		assert_string_equal(sample_evaluate(block, "a < b", &scope), "1|0|0|0|0");
		assert_string_equal(sample_evaluate(block, "a != b", &scope), "1|0|1|1|0");
		assert_string_equal(sample_evaluate(block, "a <= $1", &scope), "1|0|0|1|0");
		assert_string_equal(sample_evaluate(block, "$1 < `odd name`", &scope), "1|1|0|0|0");
		block_free(block);
	}
}

static void
lists_come_from_files(void **state)
{
	char path[] = "/tmp/logcol-list-XXXXXX";
	FILE *file = fdopen(mkstemp(path), "w");
	char *test = memory_printf("x in @%s", path);

	fputs("\xef\xbb\xbf/a\r\n\r\n/b c\n007\n", file);
	for (int i = 0; i < 30000; i++)
		fprintf(file, "10.%d.%d.0/25 \n", i / 256, i % 256);
	fputs("/t\\tb", file);
	assert_int_equal(fclose(file), 0);
	TEXTS("/a|/b c|/b||7|10.100.3.127|10.100.3.128|/t\\tb", test, "1|1|0|0|0|1|0|1");
	MISUSE(TYPE_NUMBER, test, "'/a' is not");
	unlink(path);
	expect_failure(&scope, TYPE_TEXT, "", test, 1, path);
	free(test);
}

static void
misuse_is_marked(void **state)
{
	char deep[1000] = { 0 };

	MISUSE(TYPE_NUMBER, "x == 5xx", "class(status) == '5xx'\n    x == 5xx\n         ^^^");
	MISUSE(TYPE_NUMBER, "x in (200, 5xx)", "class(x) == '5xx'");
	MISUSE(TYPE_NUMBER, "x > 'abc'", "x is a number");
	MISUSE(TYPE_NUMBER, "x > 2026-01-11", "x is a number");
	MISUSE(TYPE_NUMBER, "hour(x)", "needs a time");
	MISUSE(TYPE_TIME, "x > 5", "x is a time");
	MISUSE(TYPE_TIME, "x > epoch(x)", "cannot be compared");
	MISUSE(TYPE_TIME, "x > 2026-02-30", "no number, time or address");
	MISUSE(TYPE_TEXT, "x = 1", "one of ==");
	MISUSE(TYPE_TEXT, "x == 'é' && x", "\n    x == 'é' && x\n             ^^");
	MISUSE(TYPE_TEXT, "x ==", "\n    x ==\n        ^");
	MISUSE(TYPE_TEXT, "x == 'a", "never closed");
	MISUSE(TYPE_TEXT, "x and x == 1", "expected an operator");
	MISUSE(TYPE_TEXT, "x == 10.0.0.0/8", "'in'");
	MISUSE(TYPE_TEXT, "x in (10.0.0.0/33)", "impossible length");
	MISUSE(TYPE_TEXT, "x in ()", "expected a value");
	MISUSE(TYPE_TEXT, "ptah(x)", "did you mean 'path'?");
	MISUSE(TYPE_TEXT, "param(x)", "param(url, 'name')");
	MISUSE(TYPE_TEXT, "param(x, q)", "must be a constant");
	MISUSE(TYPE_TEXT, "substr(x, 0, 5)", "from 1");
	MISUSE(TYPE_TEXT, memset(deep, '(', sizeof(deep) - 1), "nested");
}

static bool
refuse_to_decode(struct block *block, struct column *column, struct error *error)
{
	return fail(error, "%s was loaded", column->name);
}

static struct block *
filtered(struct expr *expr)
{
	struct block *block = block_new();
	struct error error;

	assert_non_null(expr);
	sample_add(block, "url", TYPE_TEXT, "a|b|c", 0)->decode = refuse_to_decode;
	sample_add(block, "size", TYPE_NUMBER, "1|2|3", HELD_SUMMARIZED)->decode = refuse_to_decode;
	sample_add(block, "time", TYPE_TIME,
	    "2024-03-05T00:00:00Z|2024-03-04T23:59:40Z|2024-03-06T00:00:00Z", 0);
	assert_true(expr_filter(expr, block, &error));
	expr_free(expr);
	return block;
}

static void
a_filter_loads_only_what_it_needs(void **state)
{
	struct error error;
	struct block *block = filtered(
	    expr_parse_condition(excerpt_of("url ~ 'a' and time < 2020-01-01"), &scope, &error));

	assert_int_equal(block->rows, 0);
	assert_string_equal(
	    sample_evaluate(block, "hour(time) > '2020-01-01' or url ~ 'a'", &scope), "");
	assert_non_null(
	    strstr(sample_evaluate(block, "url == 'a' and size > 'abc'", &scope), "exit 2"));
	block_free(block);

	block = filtered(expr_and(expr_parse_condition(excerpt_of("size > 0"), &scope, &error),
	    expr_and(expr_parse_time_bound("2024-03-05", false, &scope, &error),
		expr_parse_time_bound("2024-03-06", true, &scope, &error))));
	assert_string_equal(sample_evaluate(block, "time", &scope), "2024-03-05T00:00:00Z");
	block_free(block);
	assert_null(expr_parse_time_bound("2h", false, &scope, &error));
}

static void
terms_are_split_and_named(void **state)
{
	static const char *const names[] = { "a", "$2", "substr", "is 5xx", "a==','", "b" };
	struct terms terms = { 0 };
	struct error error;

	assert_true(terms_parse(
	    &terms, " a , 2,substr(u, 1, 2),`is 5xx`=(s>=500),a==',', b = 3", &scope, &error));
	assert_int_equal(terms.count, COUNT_OF(names));
	for (size_t i = 0; i < terms.count; i++)
		assert_string_equal(terms.list[i].name, names[i]);
	assert_string_equal(expr_name(terms.list[5].expr), "$3");
	assert_false(terms_parse(&terms, "a,", &scope, &error));
	assert_false(terms_parse(&terms, "0", &scope, &error));
	terms_free(&terms);
}

static void
near_names_are_suggested(void **state)
{
	static const char *const names[] = { "ip", "url", "status", "referer" };

	assert_string_equal(suggest_nearest("stauts", names, 4), "status");
	assert_string_equal(suggest_nearest("referrer", names, 4), "referer");
	assert_string_equal(suggest_nearest("URI", names, 4), "url");
	assert_null(suggest_nearest("agent", names, 4));
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_compare_exactly),
		cmocka_unit_test(text_compares_by_the_literal),
		cmocka_unit_test(times_compare_as_instants),
		cmocka_unit_test(addresses_compare_in_any_spelling),
		cmocka_unit_test(variables_are_values),
		cmocka_unit_test(regular_expressions_see_raw_bytes),
		cmocka_unit_test(a_regex_limit_is_an_error),
		cmocka_unit_test(logic_has_the_usual_precedence),
		cmocka_unit_test(an_earlier_term_guards_a_later),
		cmocka_unit_test(columns_compare_with_columns),
		cmocka_unit_test(lists_come_from_files),
		cmocka_unit_test(misuse_is_marked),
		cmocka_unit_test(a_filter_loads_only_what_it_needs),
		cmocka_unit_test(terms_are_split_and_named),
		cmocka_unit_test(near_names_are_suggested),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
