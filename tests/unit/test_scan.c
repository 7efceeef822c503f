/* The portable kernels and those that this CPU runs, against a loop over the bytes. */
#include "base/scan.h"
#include "support.h"

enum { MOST = 20000 };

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
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
