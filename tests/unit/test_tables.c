/* dict, intset and sort, against plain arrays. */
#include <stdio.h>

#include "base/dict.h"
#include "base/intset.h"
#include "base/sort.h"
#include "support.h"

enum { MOST = 20000 };

static const size_t sizes[] = { 0, 1, 2, 17, 100, 1000, MOST };

/* Draws numbers below kinds, in runs and with a favourite, and the id that each must get. */
static uint32_t
draw(size_t count, size_t kinds, uint32_t *numbers, uint32_t *ids)
{
	uint32_t *id_after = memory_zeroed(kinds, sizeof(*id_after)), distinct = 0;
	const size_t rarity = 1 << below(6);

	for (size_t i = 0; i < count; i++) {
		numbers[i] = below(rarity) == 0 ? (uint32_t)below(kinds)
		    : i > 0 && below(2) == 0    ? numbers[i - 1]
						: 0;
		if (id_after[numbers[i]] == 0)
			id_after[numbers[i]] = ++distinct;
		ids[i] = id_after[numbers[i]] - 1;
	}
	free(id_after);
	return distinct;
}

static struct bytes
text_of(struct arena *arena, uint32_t number)
{
	char text[64];

	snprintf(text, sizeof(text), "%*.0u", (int)(number % 40), number);
	return arena_copy(arena, bytes_of(text));
}

static void
a_dict_numbers_values_by_first_appearance(void **state)
{
	static uint32_t numbers[MOST], wanted[MOST], ids[MOST];
	static struct bytes texts[MOST];

	for (size_t round = 0; round < 60; round++) {
		struct arena arena = { 0 }, copies = { 0 };
		struct dict dict = { .copies = round % 2 == 0 ? &copies : nullptr };
		const size_t count = PICK(sizes), singly = below(count + 1);
		const uint32_t distinct = draw(count, PICK(sizes) + 1, numbers, wanted);

		for (size_t i = 0; i < count; i++)
			texts[i] = text_of(&arena, numbers[i]);
		for (size_t i = 0; i < singly; i++)
			ids[i] = dict_intern(&dict, texts[i]);
		for (size_t done = singly, batch; done < count; done += batch) {
			batch = 1 + below(count - done);
			dict_intern_all(&dict, texts + done, batch, ids + done);
		}
		assert_int_equal(dict.count, distinct);
		for (size_t i = 0; i < count; i++) {
			assert_int_equal(ids[i], wanted[i]);
			assert_int_equal(dict_find(&dict, texts[i]), wanted[i]);
			assert_bytes_equal(dict.values[ids[i]], texts[i]);
		}
		assert_int_equal(dict_find(&dict, BYTES("absent")), DICT_ABSENT);
		dict_free(&dict);
		arena_free(&arena);
		arena_free(&copies);
	}
}

static void
an_intset_does_too_whichever_bits_differ(void **state)
{
	static uint32_t numbers[MOST], wanted[MOST], ids[MOST];
	static uint64_t keys[MOST];

	for (size_t round = 0; round < 100; round++) {
		struct intset set = { 0 };
		const size_t count = PICK(sizes), first = below(count + 1), shift = below(49);
		const uint32_t distinct = draw(count, PICK(sizes) + 1, numbers, wanted);

		for (size_t i = 0; i < count; i++)
			keys[i] = ((uint64_t)numbers[i] << shift) - round % 2;
		intset_intern_all(&set, keys, first, ids);
		if (below(2) == 0)
			intset_reserve(&set, count);
		intset_intern_all(&set, keys + first, count - first, ids + first);
		assert_int_equal(set.count, distinct);
		for (size_t i = 0; i < count; i++)
			assert_true(ids[i] == wanted[i] && set.keys[ids[i]] == keys[i]);
		intset_free(&set);
	}
}

static void
integers_are_sorted_and_equal_ones_keep_their_order(void **state)
{
	static struct sort_entry entries[MOST], spare[MOST];
	static uint64_t keys[MOST];

	for (size_t round = 0; round < 60; round++) {
		const size_t count = PICK(sizes);
		const uint64_t mask = (uint64_t)random_integer() << below(64);

		for (uint32_t i = 0; i < count; i++)
			entries[i] = (struct sort_entry){ keys[i] = random_bits() & mask, i };
		sort_entries(entries, spare, count);
		for (const struct sort_entry *at = entries; at < entries + count; at++) {
			assert_true(at->index < count && at->key == keys[at->index]);
			assert_true(at == entries || at[-1].key < at->key ||
			    (at[-1].key == at->key && at[-1].index < at->index));
		}
	}
}

static void
so_are_texts_however_much_they_share(void **state)
{
	static struct bytes texts[MOST];
	static uint32_t order[MOST];
	const struct bytes alphabets[] = { BYTES("a"), BYTES("\0\1"), BYTES("aaaaaaaaaaaa\0\xff"),
		BYTES("abcdefg") };

	for (size_t round = 0; round < 40; round++) {
		const uint32_t count = (uint32_t)PICK(sizes);
		const size_t most = 1 << below(7);
		struct arena arena = { 0 };

		for (size_t i = 0; i < count; i++)
			texts[i] =
			    random_text(&arena, alphabets[round % COUNT_OF(alphabets)], most);
		sort_texts(texts, count, order);
		for (size_t i = 0; i < count; i++) {
			assert_true(order[i] < count);
			const int sign =
			    i > 0 ? bytes_compare(texts[order[i - 1]], texts[order[i]]) : -1;
			assert_true(sign < 0 || (sign == 0 && order[i - 1] < order[i]));
		}
		arena_free(&arena);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_dict_numbers_values_by_first_appearance),
		cmocka_unit_test(an_intset_does_too_whichever_bits_differ),
		cmocka_unit_test(integers_are_sorted_and_equal_ones_keep_their_order),
		cmocka_unit_test(so_are_texts_however_much_they_share),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
