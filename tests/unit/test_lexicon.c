/* A lexicon, against a list that is searched from its start. */
#include "log/lexicon.h"
#include "support.h"

enum { MOST_TEXTS = 6000, BATCHES = 120, BATCH = 128 };

/* Long texts may differ only in the middle, and short ones only in their NULs. */
static struct bytes
make_text(struct arena *arena, size_t longest)
{
	const struct bytes core = random_text(arena, BYTES("ab\0\xff"), MIN(longest, 9));
	const size_t size = core.size + below(longest - core.size + 1);
	char *text = memset(arena_alloc(arena, size, 1), 'x', size);

	memcpy(text + below(3) * (size - core.size) / 2, core.data, core.size);
	return (struct bytes){ text, size };
}

static void
check(size_t ntexts, size_t longest)
{
	static struct bytes pool[MOST_TEXTS], seen[MOST_TEXTS];
	static uint32_t expected[MOST_TEXTS];
	struct arena arena = { 0 };
	struct lexicon lexicon = { .copies = &arena };
	uint32_t nseen = 0, code;

	for (size_t i = 0; i < ntexts; i++) {
		pool[i] = make_text(&arena, longest);
		expected[i] = UINT32_MAX;
	}
	for (size_t batch = 0; batch < BATCHES; batch++) {
		const size_t count = below(4) == 0 ? below(BATCH) : BATCH;
		struct bytes texts[BATCH];
		uint32_t codes[BATCH];
		size_t picks[BATCH];

		for (size_t i = 0; i < count; i++) {
			picks[i] = below(1 + ntexts * batch / BATCHES);
			texts[i] = arena_copy(&arena, pool[picks[i]]);
		}
		lexicon_intern(&lexicon, texts, count, codes);
		for (size_t i = 0; i < count; i++) {
			uint32_t *known = &expected[picks[i]];

			for (code = 0; *known == UINT32_MAX; code++) {
				if (code == nseen)
					seen[nseen++] = pool[picks[i]];
				if (bytes_equal(seen[code], texts[i]))
					*known = code;
			}
			assert_int_equal(codes[i], *known);
			memset((char *)texts[i].data, '?', texts[i].size);
		}
	}
	assert_int_equal(lexicon.count, nseen);
	const struct bytes *texts = lexicon_texts(&lexicon);
	for (uint32_t i = 0; i < nseen; i++) {
		assert_bytes_equal(texts[i], seen[i]);
		assert_true(lexicon_find(&lexicon, seen[i], &code) && code == i);
	}
	assert_false(lexicon_find(&lexicon, BYTES("absent"), &code));
	lexicon_free(&lexicon);
	arena_free(&arena);
}

static void
codes_are_in_order_of_first_appearance(void **state)
{
	static const size_t counts[] = { 1, 2, 20, 500 }, sizes[] = { 0, 8, 15, 17, 40, 300 };

	for (size_t i = 0; i < COUNT_OF(counts); i++)
		for (size_t j = 0; j < COUNT_OF(sizes); j++)
			check(counts[i], sizes[j]);
	check(MOST_TEXTS, 40);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(codes_are_in_order_of_first_appearance),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
