#include "base/escape.h"
#include "support.h"

#define AWKWARD BYTES("aaaaaaaa x41tn\\\\\t\n\r\0\x1b\x7f\xc2\x9b\xc3\xa9\xe2\x82\xac\xed\xf0\xff")

static void
the_text_form_is_as_stated(void **state)
{
	static const char *const pairs[][2] = { { "plain \"text\"", "plain \"text\"" },
		{ "\t\n\r\\", "\\t\\n\\r\\\\" }, { "\x01\x1b\x7f", "\\x01\\x1B\\x7F" },
		{ "caf\xc3\xa9 \xf0\x9f\x98\x80", "caf\xc3\xa9 \xf0\x9f\x98\x80" },
		{ "\xc3", "\\xC3" }, { "\xc0\xaf", "\\xC0\\xAF" },
		{ "\xe0\x80\xaf", "\\xE0\\x80\\xAF" }, { "\xed\xa0\x80", "\\xED\\xA0\\x80" },
		{ "\xf4\x90\x80\x80", "\\xF4\\x90\\x80\\x80" } };
	struct arena arena = { 0 };

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		assert_bytes_equal(escape(&arena, arena_copy(&arena, bytes_of(pairs[i][0]))),
		    bytes_of(pairs[i][1]));
	arena_free(&arena);
}

static void
a_backslash_that_starts_no_escape_is_itself(void **state)
{
	struct arena arena = { 0 };
	const struct bytes text = arena_copy(&arena, BYTES("\\q \\x4 \\xZZ \\"));

	assert_bytes_equal(unescape(&arena, text), text);
	arena_free(&arena);
}

static void
assert_is_printable(struct bytes text, bool may_have_tabs)
{
	for (size_t size; text.size > 0; text = bytes_after(text, size)) {
		const uint8_t byte = (uint8_t)*text.data;

		size = utf8_character_size(text);
		assert_true(size > 0 && byte != 0x7f);
		assert_true(byte >= ' ' || (byte == '\t' && may_have_tabs));
	}
}

static void
any_bytes_become_printable_and_come_back(void **state)
{
	struct arena arena = { 0 };

	for (size_t round = 0; round < 20000; round++, arena_clear(&arena)) {
		const struct bytes raw = random_text(&arena, AWKWARD, 1 << below(7));
		const struct bytes text = escape(&arena, raw);
		const struct bytes shown = arena_keep(&arena,
		    escape_for_terminal(arena_reserve(&arena, ESCAPE_GROWTH * raw.size), raw));

		assert_is_printable(text, false);
		assert_bytes_equal(unescape(&arena, text), raw);
		assert_is_printable(shown, true);
		assert_null(memmem(shown.data, shown.size, "\xc2\x9b", 2));
	}
	arena_free(&arena);
}

static void
one_odd_byte_is_seen_in_any_place(void **state)
{
	char text[40 + MEMORY_SLACK] = "";

	for (size_t size = 1; size <= 40; size++) {
		for (size_t place = 0; place < size; place++) {
			memset(text, 'a', size);
			for (int byte = 0; byte < 256; byte++) {
				text[place] = (char)byte;
				assert_int_equal(escape_is_needless((struct bytes){ text, size }),
				    byte >= ' ' && byte <= '~' && byte != '\\');
			}
		}
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_text_form_is_as_stated),
		cmocka_unit_test(a_backslash_that_starts_no_escape_is_itself),
		cmocka_unit_test(any_bytes_become_printable_and_come_back),
		cmocka_unit_test(one_odd_byte_is_seen_in_any_place),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
