/* Our own deflate, against zlib's inflate. */
#define ZLIB_CONST
#include <zlib.h>

#include "stream/deflate.h"
#include "support.h"

/* Gives the deflated size. The text has no slack, so that a sanitizer sees any overrun. */
static size_t
check(const struct buffer *text)
{
	char *exact =
	    memcpy(memory_resize(NULL, text->size, 1), buffer_bytes(text).data, text->size);
	char *back = memory_resize(NULL, text->size + 1, 1);
	struct buffer deflated = { 0 };

	deflate_quickly(&deflated, (struct bytes){ exact, text->size });
	const size_t size = deflated.size;
	z_stream zlib = { .next_in = (const Bytef *)deflated.data,
		.avail_in = (uInt)size,
		.next_out = (Bytef *)back,
		.avail_out = (uInt)text->size + 1 };

	assert_int_equal(inflateInit2(&zlib, -MAX_WBITS), Z_OK);
	assert_int_equal(inflate(&zlib, Z_FINISH), Z_STREAM_END);
	assert_int_equal(zlib.avail_in, 0);
	assert_bytes_equal((struct bytes){ back, zlib.total_out }, buffer_bytes(text));
	inflateEnd(&zlib);
	buffer_free(&deflated);
	free(exact);
	free(back);
	return size;
}

static size_t
any_size(size_t bits)
{
	return 1 + below((size_t)1 << below(bits + 1));
}

/* Noise, bytes whose counts halve from each to the next, a run, or an earlier part again. */
static void
add_stretch(struct buffer *text, size_t size)
{
	const size_t kind = below(text->size > 0 ? 5 : 3), alphabet = any_size(8);
	const size_t wanted = kind == 3 ? any_size(16) : 32767 + below(3);
	const size_t distance = MIN(wanted, text->size);

	for (size_t i = 0; i < size; i++)
		buffer_add_byte(text,
		    kind == 0       ? (int)below(alphabet)
			: kind == 1 ? __builtin_ctzll(random_bits() | UINT64_C(1) << 40)
			: kind == 2 ? (int)alphabet
				    : text->data[text->size - distance]);
}

static void
any_mixture_comes_back(void **state)
{
	struct buffer text = { 0 };

	check(&text);
	for (int round = 0; round < 300; round++) {
		const size_t size = any_size(19), bits = 3 + below(15);

		for (text.size = 0; text.size < size;) {
			const size_t more = any_size(bits);

			add_stretch(&text, MIN(more, size - text.size));
		}
		check(&text);
	}
	buffer_free(&text);
}

static void
sizes_are_close_to_the_entropy(void **state)
{
	enum { SIZE = 200000 };
	struct buffer text = { 0 };

	for (size_t bits = 0; bits <= 8; bits += 2) {
		for (text.size = 0; text.size < SIZE;)
			buffer_add_byte(&text, (int)below((size_t)1 << bits));
		assert_in_range(check(&text), SIZE * bits / 8, SIZE * bits / 8 * 9 / 8 + 600);
	}
	for (size_t i = 1000; i < SIZE; i++)
		text.data[i] = text.data[i - 1000];
	assert_in_range(check(&text), 1000, 3000);
	buffer_free(&text);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_mixture_comes_back),
		cmocka_unit_test(sizes_are_close_to_the_entropy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
