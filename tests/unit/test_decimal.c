#include <inttypes.h>
#include <stdio.h>

#include "block/numbers.h"
#include "support.h"

#define NINES "99999999999999999999999999999999999999"

enum { ROUNDS = 20000 };

static struct decimal
parsed(const char *text)
{
	struct decimal number;

	assert_true(decimal_parse(bytes_of(text), &number));
	return number;
}

static void
expect(struct decimal number, int32_t digits, const char *wanted)
{
	char text[DECIMAL_MOST_BYTES];

	assert_bytes_equal(
	    bytes_between(text, decimal_format(text, number, digits)), bytes_of(wanted));
}

static void
every_spelling_prints_plainly(void **state)
{
	static const char *const pairs[][2] = { { "0", "0" }, { "-0", "0" }, { "+7", "7" },
		{ "010", "10" }, { "1.50", "1.5" }, { "-0.001", "-0.001" }, { "1e3", "1000" },
		{ "25E-3", "0.025" }, { "1.5e+1", "15" }, { NINES, NINES },
		{ "-" NINES, "-" NINES }, { "0." NINES, "0." NINES }, { "000" NINES, NINES } };

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		expect(parsed(pairs[i][0]), 0, pairs[i][1]);
	expect(parsed("1.50"), 2, "1.50");
}

static void
what_is_no_number_is_refused(void **state)
{
	static const char *const texts[] = { "", "-", ".", "+-1", " 1", "1 ", "1,000", "1.2.3",
		"0x10", "1e", "e1", "NaN", "inf", "5xx", "1e39", "1e-39", "1e99999999999999999999",
		("9" NINES) };
	struct decimal number;

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (decimal_parse(bytes_of(texts[i]), &number))
			fail_test("'%s' was taken", texts[i]);
}

static void
integers_agree_with_printf(void **state)
{
	for (size_t round = 0; round < ROUNDS; round++) {
		const int64_t integer = random_integer();
		char text[DECIMAL_MOST_BYTES] = "";
		int64_t back;

		snprintf(text, sizeof(text), "%" PRId64, integer);
		expect((struct decimal){ integer, 0 }, 0, text);
		assert_true(parsed(text).units == integer);
		assert_int_equal(small_integer_parse(bytes_of(text), &back),
		    integer >= 0 && integer < 100000000);
		if (integer >= 0 && integer < 100000000)
			assert_int_equal(back, integer);
	}
}

static void
the_quick_ways_take_only_what_prints_back(void **state)
{
	struct arena arena = { 0 };

	for (size_t round = 0; round < ROUNDS; round++) {
		const struct bytes text = random_text(&arena, BYTES("00112233456789-/:.\xb0"), 9);
		int64_t number;

		if (text.size > 0 && small_integer_parse(text, &number))
			expect((struct decimal){ number, 0 }, 0, arena_string(&arena, text));
		if (text.size > 0 && integer_parse(text, &number))
			expect((struct decimal){ number, 0 }, 0, arena_string(&arena, text));
	}
	arena_free(&arena);
}

static void
sums_and_comparisons_agree_with_integers(void **state)
{
	enum { FINEST = 18 };

	for (size_t round = 0; round < ROUNDS; round++) {
		const struct decimal a = { random_integer(), (int32_t)below(FINEST + 1) };
		const struct decimal b = { random_integer(), (int32_t)below(FINEST + 1) };
		const int128 x = a.units * powers_of_ten[FINEST - a.scale];
		const int128 y = b.units * powers_of_ten[FINEST - b.scale];
		const int order = decimal_compare(a, b);
		struct decimal sum = a;

		assert_int_equal((order > 0) - (order < 0), (x > y) - (x < y));
		assert_true(decimal_add(&sum, b));
		assert_true(sum.units * powers_of_ten[FINEST - sum.scale] == x + y);
	}
}

static void
nothing_wraps(void **state)
{
	struct decimal sum = parsed(NINES), aligned = sum, product = sum;

	assert_false(decimal_add(&sum, parsed(NINES)));
	assert_false(decimal_add(&aligned, parsed("0.1")));
	assert_false(decimal_multiply(&product, parsed("10")));
	assert_true(decimal_compare(parsed(NINES), parsed("0." NINES)) > 0);
	assert_true(decimal_compare(parsed("-" NINES), parsed("-0." NINES)) < 0);
}

static void
rounding_goes_the_stated_way(void **state)
{
	struct decimal number = parsed("-1.21");

	assert_true(decimal_rescale(&number, 1));
	expect(number, 0, "-1.3");
	expect(decimal_divide(parsed("2"), 3), 0, "0.666667");
	expect(decimal_divide(parsed("-2.000001"), 2), 0, "-1.000001");
	expect(decimal_divide(parsed("1"), 3000000), 0, "0.000000333333");
	expect(decimal_divide(parsed(NINES), 1), 0, NINES);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_prints_plainly),
		cmocka_unit_test(what_is_no_number_is_refused),
		cmocka_unit_test(integers_agree_with_printf),
		cmocka_unit_test(the_quick_ways_take_only_what_prints_back),
		cmocka_unit_test(sums_and_comparisons_agree_with_integers),
		cmocka_unit_test(nothing_wraps),
		cmocka_unit_test(rounding_goes_the_stated_way),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
