/* Each encoding gives back what it was given, with and without vectors, and survives damage. */
#include <stdio.h>

#include "base/scan.h"
#include "stream/codes.h"
#include "stream/lists.h"
#include "stream/member.h"
#include "stream/tokens.h"
#include "support.h"

static const uint32_t sizes[] = { 1, 2, 7, 8, 9, 33, 200, 257, 3000 };

static struct bytes
random_address(struct arena *arena)
{
	static const char *const odd[] = { "", "0.0.0.0", "1.2.3.04", "1.2.3.256", "1.2.3",
		"1.2.3.4.", "::1", "203.0.113.XXX", "255.255.255.255" };
	const uint64_t bits = random_bits() & (uint64_t)random_integer();
	char text[16];

	snprintf(text, sizeof(text), "%d.%d.%d.%d", (uint8_t)bits, (uint8_t)(bits >> 8),
	    (uint8_t)(bits >> 16), (uint8_t)(bits >> 24));
	return arena_copy(arena, bytes_of(below(8) == 0 ? PICK(odd) : text));
}

/* Places have from one symbol to ninety, a few ids are short, and a sample misses some bytes. */
static struct bytes
random_id(struct arena *arena, size_t size)
{
	char *id = arena_alloc(arena, size, 1);

	for (size_t at = 0; at < size; at++)
		id[at] = (char)(below(200000) == 0 ? 0xe9 : '!' + below(at * 7 % 90 + 1));
	return (struct bytes){ id, below(50) == 0 ? below(size) : size };
}

static struct values
random_list(struct arena *arena, enum list_encoding encoding, uint32_t count)
{
	static const int64_t extremes[] = { NUMBER_MISSING, INT64_MIN + 1, INT64_MAX, 0 };
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, count);
	int64_t *numbers = ARENA_ARRAY(arena, int64_t, count);
	const size_t most_bytes = 1 << below(10), shift = below(64);
	const bool has_extremes = below(3) == 0;

	if (!list_codec(encoding)->holds_text) {
		for (size_t i = 0; i < count; i++)
			numbers[i] = has_extremes && below(8) == 0 ? PICK(extremes)
								   : random_integer() >> shift;
		return (struct values){ .form = FORM_NUMBER, .count = count, .numbers = numbers };
	}
	for (size_t i = 0; i < count; i++)
		texts[i] = encoding == LIST_IDS ? random_id(arena, most_bytes)
		    : encoding == LIST_ADDRESSES
		    ? random_address(arena)
		    : random_text(arena, BYTES("aaaaaaaaaaaaaaaaaaaa\t\0\xff"), most_bytes);
	return (struct values){ .count = count, .texts = texts };
}

static struct bytes
damaged(struct arena *arena, struct bytes data)
{
	char *copy = memcpy(arena_alloc(arena, data.size, 1), data.data, data.size);

	if (data.size > 0)
		copy[below(data.size)] = (char)random_bits();
	return (struct bytes){ copy, below(4) == 0 ? below(data.size + 1) : data.size };
}

static void
check_list(struct arena *arena, const struct list_codec *codec, const struct values *list)
{
	const struct values blank = { .form = list->form, .count = list->count };
	bool *needed = ARENA_ARRAY(arena, bool, list->count);
	struct values back = blank, some = blank;
	struct buffer out = { 0 };

	codec->encode(&out, arena, list);
	const struct bytes data = arena_copy(arena, buffer_bytes(&out));
	buffer_free(&out);
	for (size_t i = 0; i < list->count; i++)
		needed[i] = below(4) == 0;
	assert_true(codec->decode(arena, data, &back));
	assert_true(
	    codec->decode_some == nullptr || codec->decode_some(arena, data, &some, needed));
	for (size_t i = 0; i < list->count; i++) {
		if (codec->holds_text)
			assert_bytes_equal(back.texts[i], list->texts[i]);
		else
			assert_int_equal(back.numbers[i], list->numbers[i]);
		if (codec->decode_some != nullptr && needed[i])
			assert_bytes_equal(some.texts[i], list->texts[i]);
	}
	/* No verdict is right or wrong here; the sanitizers watch. */
	back = some = blank;
	codec->decode(arena, damaged(arena, data), &back);
	if (codec->decode_some != nullptr)
		codec->decode_some(arena, damaged(arena, data), &some, needed);
}

static void
lists_come_back(void **state)
{
	const struct scan_kernels *const twins[] = { &scan_portable, scan };

	for (size_t round = 0; round < (size_t)80 * LIST_ENCODING_COUNT; round++) {
		const enum list_encoding encoding = round % LIST_ENCODING_COUNT;
		struct arena arena = { 0 };
		const struct values list = random_list(&arena, encoding, PICK(sizes));

		for (size_t i = 0; i < COUNT_OF(twins); i++) {
			scan = twins[i];
			check_list(&arena, list_codec(encoding), &list);
		}
		arena_free(&arena);
	}
}

/* Values stand in the order in which rows first use them. */
static struct values
random_codes(struct arena *arena, uint32_t rows)
{
	uint32_t *codes = ARENA_ARRAY(arena, uint32_t, rows), count = 0;
	const size_t rarity = 1 << below(8), sameness = below(4);

	for (uint32_t row = 0; row < rows; row++) {
		if (row < 2 || below(rarity) == 0)
			codes[row] = count++;
		else if (below(4) < sameness)
			codes[row] = 1;
		else
			codes[row] =
			    below(2) == 0 ? codes[row - 1 - below(2)] : (uint32_t)below(count);
	}
	return (struct values){ .count = count, .codes = codes };
}

static void
check_codes(struct arena *arena, enum codes_encoding encoding, const struct values *values,
    const struct values *parent, uint32_t rows)
{
	struct values back = { .count = values->count }, wrong = back;
	struct buffer out = { 0 };
	struct stored_codes stored = { encoding, rows, .parent = parent };
	uint32_t *wanted = ARENA_ARRAY(arena, uint32_t, rows);

	codes_encode(&out, encoding, values, parent, rows, stored.pieces);
	for (size_t i = 0; i < CODES_PIECES; i++)
		stored.pieces[i] = arena_copy(arena, stored.pieces[i]);
	buffer_free(&out);
	assert_true(codes_decode(arena, &stored, &back));
	assert_memory_equal(back.codes, values->codes, rows * sizeof(uint32_t));

	stored.wanted = wanted;
	while (stored.nwanted < rows / 8)
		wanted[stored.nwanted++] = (uint32_t)below(rows);
	assert_true(codes_decode(arena, &stored, &back));
	for (uint32_t i = 0; i < stored.nwanted; i++)
		assert_int_equal(back.codes[wanted[i]], values->codes[wanted[i]]);

	struct bytes *piece = &stored.pieces[below(CODES_PIECES)];
	*piece = damaged(arena, *piece);
	stored.wanted = wanted;
	if (codes_decode(arena, &stored, &wrong))
		for (uint32_t i = 0; i < stored.nwanted; i++)
			assert_true(wrong.codes[wanted[i]] < wrong.count);
	stored.wanted = nullptr;
	if (!codes_decode(arena, &stored, &wrong))
		return;
	for (uint32_t row = 0, next = 0; row < rows; row++) {
		assert_true(wrong.codes[row] < wrong.count && wrong.codes[row] <= next);
		next = MAX(next, wrong.codes[row] + 1);
	}
}

static void
codes_come_back_and_damaged_ones_stay_in_range(void **state)
{
	const struct scan_kernels *const twins[] = { &scan_portable, scan };

	for (size_t round = 0; round < 600; round++) {
		const enum codes_encoding encoding = 1 + round % (CODES_ENCODING_COUNT - 1);
		const uint32_t rows = round < 18 ? 70000 : PICK(sizes) + 1;
		struct arena arena = { 0 };
		const struct values values = random_codes(&arena, rows);
		const struct values parent = below(2) == 0 ? values : random_codes(&arena, rows);

		for (size_t i = 0; i < COUNT_OF(twins); i++) {
			scan = twins[i];
			check_codes(&arena, encoding, &values,
			    encoding == CODES_PREDICTED ? &parent : nullptr, rows);
		}
		arena_free(&arena);
	}
}

static void
tokens_come_back_on_both_sides_of_each_length(void **state)
{
	static const uint64_t tokens[] = { 0, LEAD_OF_TWO - 1, LEAD_OF_TWO, LEAST_OF_THREE - 1,
		LEAST_OF_THREE, LEAST_OF_VARINT - 1, LEAST_OF_VARINT, UINT32_MAX, UINT64_MAX };
	uint64_t back[COUNT_OF(tokens) + 16];
	struct buffer out = { 0 };
	struct token_writer writer = tokens_begin(&out, COUNT_OF(tokens), VARINT_MOST_BYTES);

	for (size_t i = 0; i < COUNT_OF(tokens); i++)
		token_put(&writer, tokens[i]);
	buffer_keep(&out, (char *)writer.further);
	assert_true(tokens_read_wide(buffer_bytes(&out), COUNT_OF(tokens), back));
	assert_memory_equal(back, tokens, sizeof(tokens));
	for (size_t size = 0; size < out.size; size++)
		assert_false(
		    tokens_read_wide((struct bytes){ out.data, size }, COUNT_OF(tokens), back));
	buffer_free(&out);
}

static void
a_marked_row_must_change_the_code(void **state)
{
	struct arena arena = { 0 };
	struct values values = { .count = 2 };
	struct stored_codes stored = { CODES_RECENT, .rows = 5 };

	/* Rows 1, 3 and 4 are marked: a new value, and twice the earlier one. */
	stored.pieces[CODES_MARKS] = arena_copy(&arena, BYTES("\x01\x1a"));
	stored.pieces[CODES_LEADS] = arena_copy(&arena, BYTES("\0\2\2"));
	stored.pieces[CODES_FURTHER] = arena_copy(&arena, BYTES(""));
	assert_true(codes_decode(&arena, &stored, &values));
	assert_memory_equal(values.codes, ((uint32_t[]){ 0, 1, 1, 0, 1 }), 5 * sizeof(uint32_t));
	stored.pieces[CODES_LEADS] = arena_copy(&arena, BYTES("\0\2\1"));
	assert_false(codes_decode(&arena, &stored, &values));
	arena_free(&arena);
}

static void
members_of_literals_come_back_however_random(void **state)
{
	static const size_t lengths[] = { 1, 4096, 16384, 65535, 65536, 300000 };
	static const size_t alphabets[] = { 1, 2, 17, 256 };
	struct deflater deflater = { 0 };

	for (size_t round = 0; round < COUNT_OF(lengths) * COUNT_OF(alphabets); round++) {
		const size_t size = lengths[round / COUNT_OF(alphabets)];
		struct arena arena = { 0 };
		struct buffer out = { 0 };
		struct bytes back;
		struct error error;
		char *content = arena_alloc(&arena, size, 1);

		for (size_t i = 0; i < size; i++)
			content[i] = (char)below(alphabets[round % COUNT_OF(alphabets)]);
		member_add(&out, MEMBER_PART, BYTES(""), (struct bytes){ content, size }, &deflater,
		    LEVEL_LITERALS);
		assert_true(member_inflate(buffer_bytes(&out), &arena, &back, &error));
		assert_true(bytes_equal(back, (struct bytes){ content, size }));
		buffer_free(&out);
		arena_free(&arena);
	}
	deflater_free(&deflater);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_come_back),
		cmocka_unit_test(codes_come_back_and_damaged_ones_stay_in_range),
		cmocka_unit_test(tokens_come_back_on_both_sides_of_each_length),
		cmocka_unit_test(a_marked_row_must_change_the_code),
		cmocka_unit_test(members_of_literals_come_back_however_random),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
