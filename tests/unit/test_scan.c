/* The portable kernels and those that this CPU runs, against a loop over the bytes. */
#include "base/scan.h"
#include "support.h"

enum { MOST = 20000 };

static void
check_log_marks(const struct scan_kernels *kernels, struct bytes page)
{
	uint8_t bits[3][SCAN_PAGE / 8];
	const uint64_t words =
	    kernels->mark_log(page, &(struct log_marks){ bits[0], bits[1], bits[2] });
	uint64_t expected = 0;

	for (size_t i = 0; i < (page.size + 63) / 64 * 64; i++) {
		const char byte = (char)(i < page.size ? page.data[i] : 'x');

		assert_int_equal(bits[0][i / 8] >> i % 8 & 1, byte == '\n');
		assert_int_equal(bits[1][i / 8] >> i % 8 & 1, byte == ' ' || byte == '\t');
		assert_int_equal(bits[2][i / 8] >> i % 8 & 1, byte == '"' || byte == '\\');
		expected |= (uint64_t)(byte == '\n') << i / 64;
	}
	assert_int_equal(words, expected);
}

static void
logs_are_marked_in_one_pass(void **state)
{
	struct arena arena = { 0 };

	for (int round = 0; round < 100; round++) {
		const struct bytes page = random_text(&arena,
		    BYTES("\n \t\"\\\0\x8a\xa2"
			  "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"),
		    SCAN_PAGE);

		check_log_marks(&scan_portable, page);
		check_log_marks(scan, page);
	}
	arena_free(&arena);
}

static void
check(const struct scan_kernels *kernels, struct bytes text, char a, char b)
{
	static uint32_t offsets[MOST + SCAN_SPARE_POSITIONS];
	static uint8_t bits[MOST / 8 + 32];
	const size_t count = kernels->positions(text, a, b, offsets);
	size_t found = 0, from = 0;

	memset(bits, 0xff, sizeof(bits));
	kernels->mark(text, a, b, bits);
	for (size_t i = 0; i < (text.size + 63) / 64 * 64; i++) {
		const bool is_wanted = i < text.size && (text.data[i] == a || text.data[i] == b);

		assert_int_equal(bits[i / 8] >> i % 8 & 1, is_wanted);
		if (!is_wanted)
			continue;
		assert_int_equal(offsets[found++], i);
		assert_int_equal(scan_next_mark(bits, from, text.size), i);
		from = i + 1;
	}
	assert_true(scan_next_mark(bits, from, text.size) >= text.size);
	assert_int_equal(count, found);
	assert_int_equal(kernels->count(text, a, b), found);
}

static void
every_size_alignment_and_density(void **state)
{
	static char room[MOST + 2 * MEMORY_SLACK];
	static const char bytes[] = { '\n', '\t', '"', '\0', '\x80', '\xff', '\x0b', '\x8a' };

	for (size_t round = 0; round < 1000; round++) {
		const size_t size = round < 950 ? round % 200 : below(MOST), start = below(64);
		const size_t rarity = 1 << below(8);
		const char a = PICK(bytes), b = PICK(bytes);

		/* What follows the text is as tempting as what is in it. */
		for (size_t i = 0; i < start + size + MEMORY_SLACK; i++)
			room[i] = (char)(below(rarity) > 0 ? PICK(bytes) ^ 1
				: below(2) > 0             ? a
							   : b);
		check(&scan_portable, (struct bytes){ room + start, size }, a, b);
		check(scan, (struct bytes){ room + start, size }, a, b);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_size_alignment_and_density),
		cmocka_unit_test(logs_are_marked_in_one_pass),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
