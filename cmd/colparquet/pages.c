#include "pages.h"

#include <libdeflate.h>

#include "base/escape.h"
#include "format.h"
#include "stream/lists.h"
#include "thrift.h"

enum { ZSTD_LEVEL = 1, ID_HASH_BITS = 10, ID_SHORTEST_MATCH = 7 };
enum { LONGEST_BOUND = 64, WIDE_BYTES = 16, LONGEST_HEADER = 64 };

static void
add_run(struct buffer *body, uint32_t count, bool value)
{
	wire_add_varint(body, (uint64_t)count << 1);
	buffer_add_byte(body, value);
}

/* Starts one bit-packed run, and gives its zeroed room. */
static uint8_t *
add_packed(struct buffer *body, uint32_t count, unsigned width)
{
	const size_t groups = (count + 7) / 8;

	wire_add_varint(body, groups << 1 | 1);
	uint8_t *room = memset(buffer_reserve(body, groups * width), 0, groups * width);
	body->size += groups * width;
	return room;
}

void
pages_add_levels(
    struct encoder *encoder, const uint32_t *codes, uint32_t missing, uint32_t rows, uint32_t nulls)
{
	struct buffer *body = &encoder->body;

	wire_add_u32(body, 0);
	const size_t start = body->size;
	if (nulls == 0 || nulls == rows) {
		add_run(body, rows, nulls == 0);
	} else {
		uint8_t *bits = add_packed(body, rows, 1);
		unsigned byte = 0;

		for (uint32_t row = rows; row-- > 0;)
			bits[row / 8] = (uint8_t)(byte = byte << 1 | (codes[row] != missing));
	}
	store_u32(body->data + start - 4, (uint32_t)(body->size - start));
}

/* Inlined for each width, so that the shifts are constants. */
[[gnu::always_inline]] static inline void
pack_narrow(uint8_t *to, const uint32_t *indexes, uint32_t count, unsigned width)
{
	uint64_t word = 0;

	for (; count >= 8; count -= 8, indexes += 8, to += width, word = 0) {
#pragma GCC unroll 8
		for (unsigned i = 0; i < 8; i++)
			word |= (uint64_t)indexes[i] << i * width;
		memcpy(to, &(uint64_t){ htole64(word) }, width);
	}
	for (unsigned i = 0; i < count; i++)
		word |= (uint64_t)indexes[i] << i * width;
	memcpy(to, &(uint64_t){ htole64(word) }, width);
}

void
pages_add_indexes(
    struct encoder *encoder, const uint32_t *indexes, uint32_t count, uint32_t dictionary_size)
{
	unsigned width = 1;

	/* zstd finds more in indexes that do not straddle bytes than tighter packing would save. */
	while ((dictionary_size - 1) >> width != 0)
		width += MIN(width, 8);
	buffer_add_byte(&encoder->body, (int)width);
	if (dictionary_size == 1) {
		add_run(&encoder->body, count, 0);
		return;
	}
	uint8_t *to = add_packed(&encoder->body, count, width);
	if (width == 1)
		pack_narrow(to, indexes, count, 1);
	else if (width == 2)
		pack_narrow(to, indexes, count, 2);
	else if (width == 4)
		pack_narrow(to, indexes, count, 4);
	else if (width == 8)
		pack_narrow(to, indexes, count, 8);
	else
		for (uint32_t i = 0; i < count; i++, to += width / 8)
			store_u32(to, indexes[i]);
}

/* Readers insist on UTF-8, so a byte that is none stays \xHH, as in JSON output. */
static struct bytes
as_utf8(struct arena *arena, struct bytes text)
{
	if (escape_is_needless(text))
		return text;
	struct bytes raw = unescape(arena, text);
	char *to = arena_reserve(arena, ESCAPE_GROWTH * raw.size);

	while (raw.size > 0) {
		const size_t size = utf8_character_size(raw);

		to = size > 0 ? mempcpy(to, raw.data, size) : escape_hex_byte(to, *raw.data, true);
		raw = bytes_after(raw, MAX(size, 1));
	}
	return arena_keep(arena, to);
}

/* Cuts a bound after an ASCII byte, which an upper one has raised. False if there is none. */
static bool
shorten_bound(struct arena *arena, struct bytes *bound, bool is_upper)
{
	size_t size = MIN(bound->size, LONGEST_BOUND);
	const bool is_cut = size < bound->size;

	while (is_cut && size > 0 && (uint8_t)bound->data[size - 1] >= 0x7f)
		size--;
	char *copy = memcpy(arena_alloc(arena, size, 1), bound->data, size);
	if (is_cut && is_upper && size > 0)
		copy[size - 1]++;
	*bound = (struct bytes){ copy, size };
	return size > 0;
}

/* Most are told apart by their first word, with no call. */
static inline bool
precedes(struct bytes a, struct bytes b)
{
	if (MIN(a.size, b.size) >= 8 && load_u64(a.data) != load_u64(b.data))
		return __builtin_bswap64(load_u64(a.data)) < __builtin_bswap64(load_u64(b.data));
	return bytes_compare(a, b) < 0;
}

size_t
pages_size_of_strings(const struct bytes *texts, uint32_t count)
{
	size_t size = 0;

	for (uint32_t i = 0; i < count; i++)
		size += sizeof(uint32_t) + texts[i].size;
	return size;
}

static void
add_strings(struct encoder *encoder, const struct values *list, struct chunk *chunk)
{
	const struct bytes *texts = values_texts(&encoder->arena, list);
	struct bytes least = { "", 0 }, greatest = least;

	encoder->body_is_random =
	    list_id_kind(&(struct values){ .count = list->count, .texts = texts }) != IDS_NONE;
	buffer_reserve(&encoder->body, pages_size_of_strings(texts, list->count));
	for (uint32_t i = 0; i < list->count; i++) {
		const struct bytes string = as_utf8(&encoder->arena, texts[i]);
		char *to = buffer_reserve(&encoder->body, sizeof(uint32_t) + string.size);

		store_u32(to, (uint32_t)string.size);
		buffer_keep(
		    &encoder->body, mempcpy(to + sizeof(uint32_t), string.data, string.size));
		if (i == 0 || precedes(string, least))
			least = string;
		if (i == 0 || precedes(greatest, string))
			greatest = string;
	}
	chunk->bounds_are_exact = MAX(least.size, greatest.size) <= LONGEST_BOUND;
	chunk->has_bounds = shorten_bound(&encoder->arena, &least, false) &&
	    shorten_bound(&encoder->arena, &greatest, true);
	chunk->least = least;
	chunk->greatest = greatest;
}

static int128
units_of(const struct values *list, uint32_t code, const struct field *field, struct clock *clock)
{
	const bool is_time = field->type == FIELD_TIMESTAMP;
	struct decimal number;

	if (!(is_time ? value_instant(list, code, clock, &number)
		      : value_number(list, code, &number)) ||
	    !decimal_rescale(&number, is_time ? MILLISECOND_DIGITS : field->scale))
		fatal("column '%s' has a value that its type cannot hold", field->name);
	return number.units;
}

static char *
put_units(char *to, int128 units, bool is_wide)
{
	const uint64_t words[] = { is_wide ? htobe64((uint64_t)(units >> 64))
					   : htole64((uint64_t)units),
		htobe64((uint64_t)units) };

	memcpy(to, words, sizeof(words));
	return to + (is_wide ? WIDE_BYTES : sizeof(int64_t));
}

static void
add_numbers(struct encoder *encoder, const struct values *list, const struct field *field,
    struct chunk *chunk)
{
	const bool is_wide = field_is_wide(field);
	const int shift =
	    (field->type == FIELD_TIMESTAMP ? MILLISECOND_DIGITS : field->scale) - list->scale;
	const bool only_multiplies = list->form != FORM_TEXT && shift >= 0 && !is_wide;
	char *to = buffer_reserve(&encoder->body, (size_t)list->count * WIDE_BYTES);
	char *bounds = arena_alloc(&encoder->arena, 2, WIDE_BYTES);
	struct clock clock = { .zone = encoder->zone };
	int128 least = 0, greatest = 0;

	for (uint32_t i = 0; i < list->count; i++) {
		const int128 units = only_multiplies
		    ? (int128)list->numbers[i] * powers_of_ten[shift]
		    : units_of(list, i, field, &clock);

		least = i == 0 || units < least ? units : least;
		greatest = i == 0 || units > greatest ? units : greatest;
		to = put_units(to, units, is_wide);
	}
	buffer_keep(&encoder->body, to);
	chunk->has_bounds = chunk->bounds_are_exact = true;
	chunk->least = bytes_between(bounds, put_units(bounds, least, is_wide));
	bounds += WIDE_BYTES;
	chunk->greatest = bytes_between(bounds, put_units(bounds, greatest, is_wide));
}

void
pages_add_values(struct encoder *encoder, const struct values *list, const struct field *field,
    struct chunk *chunk)
{
	if (list->count > 0 && field->type == FIELD_STRING)
		add_strings(encoder, list, chunk);
	else if (list->count > 0)
		add_numbers(encoder, list, field, chunk);
}

/* Into the arena, with room before it for a header. */
static struct bytes
compress(struct encoder *encoder, struct bytes raw)
{
	const size_t room = ZSTD_compressBound(raw.size);

	if (room > INT32_MAX)
		fatal("a column of one block has more than the 2 GiB that a page can hold");
	if (encoder->zstd == nullptr && (encoder->zstd = ZSTD_createCCtx()) == nullptr)
		fatal("out of memory");
	char *to = arena_reserve(&encoder->arena, LONGEST_HEADER + room) + LONGEST_HEADER;
	ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	/* Random ids have few matches, and a wide search finds false ones. 0 is the default. */
	ZSTD_CCtx_setParameter(
	    encoder->zstd, ZSTD_c_hashLog, encoder->body_is_random ? ID_HASH_BITS : 0);
	ZSTD_CCtx_setParameter(
	    encoder->zstd, ZSTD_c_minMatch, encoder->body_is_random ? ID_SHORTEST_MATCH : 0);
	encoder->body_is_random = false;
	const size_t size = ZSTD_compress2(encoder->zstd, to, room, raw.data, raw.size);
	if (ZSTD_isError(size))
		fatal("zstd: %s", ZSTD_getErrorName(size));
	return bytes_after(arena_keep(&encoder->arena, to + size), LONGEST_HEADER);
}

struct page
pages_seal(struct encoder *encoder, int type, int encoding, uint32_t nvalues)
{
	const size_t raw_size = encoder->body.size;
	const struct bytes packed = compress(encoder, buffer_bytes(&encoder->body));
	struct buffer *header = &encoder->body;
	struct thrift thrift = { .out = header };

	header->size = 0;
	thrift_open(&thrift, THRIFT_ELEMENT);
	thrift_add_i32(&thrift, HEADER_TYPE, type);
	thrift_add_i32(&thrift, HEADER_RAW_SIZE, (int32_t)raw_size);
	thrift_add_i32(&thrift, HEADER_SIZE, (int32_t)packed.size);
	thrift_add_i32(
	    &thrift, HEADER_CHECKSUM, (int32_t)libdeflate_crc32(0, packed.data, packed.size));
	thrift_open(&thrift, type == PAGE_DATA ? HEADER_DATA : HEADER_DICTIONARY);
	thrift_add_i32(&thrift, DATA_VALUES, (int32_t)nvalues);
	thrift_add_i32(&thrift, DATA_ENCODING, encoding);
	if (type == PAGE_DATA) {
		thrift_add_i32(&thrift, DATA_LEVEL_ENCODING, ENCODING_RLE);
		thrift_add_i32(&thrift, DATA_REPEAT_ENCODING, ENCODING_RLE);
	}
	thrift_close(&thrift);
	thrift_close(&thrift);
	const char *start = memcpy((char *)packed.data - header->size, header->data, header->size);
	const struct page page = { bytes_between(start, bytes_end(packed)),
		header->size + raw_size };
	header->size = 0;
	return page;
}
