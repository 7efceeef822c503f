#include "cursor.h"

#include <libdeflate.h>

#include "codec.h"

enum { USUAL_HEADER_BYTES = 256, LONGEST_HEADER_BYTES = 16 << 20, WIDEST_INDEX = 32 };

static const char encodings[] = "PLAIN GROUP_VAR_INT PLAIN_DICTIONARY RLE BIT_PACKED "
				"DELTA_BINARY_PACKED DELTA_LENGTH_BYTE_ARRAY DELTA_BYTE_ARRAY "
				"RLE_DICTIONARY BYTE_STREAM_SPLIT ALP";
static const char truths[2 + MEMORY_SLACK] = { 0, 1 };

static void
start_run(struct runs *runs)
{
	const uint64_t header = wire_count(&runs->wire, UINT32_MAX);

	runs->is_packed = (header & 1) != 0;
	runs->left = runs->is_packed ? header / 2 * 8 : header / 2;
	runs->bit = 0;
	/* Some writers leave out the padding of the last run. */
	runs->packed = wire_take(&runs->wire,
	    runs->is_packed ? MIN(header / 2 * runs->width, runs->wire.rest.size)
			    : (runs->width + 7) / 8);
	runs->repeated = 0;
	for (size_t i = 0; !runs->is_packed && i < runs->packed.size; i++)
		runs->repeated |= (uint32_t)(uint8_t)runs->packed.data[i] << 8 * i;
}

/* Running out makes the wire bad. */
static uint32_t
runs_next(struct runs *runs)
{
	while (runs->left == 0 && !runs->wire.bad)
		start_run(runs);
	runs->left--;
	if (!runs->is_packed)
		return runs->repeated;
	const uint64_t bit = runs->bit;
	runs->bit += runs->width;
	runs->wire.bad |= runs->bit > runs->packed.size * 8;
	return runs->wire.bad ? 0
			      : (uint32_t)(load_u64(runs->packed.data + bit / 8) >> bit % 8 &
				    ((UINT64_C(1) << runs->width) - 1));
}

static void
release(struct cursor *cursor, struct holding *holding)
{
	*cursor->bytes_held -= holding->size;
	free(holding->data);
	*holding = (struct holding){ 0 };
}

static bool
hold(struct cursor *cursor, struct holding *holding, uint64_t size, struct error *error)
{
	release(cursor, holding);
	if (size > CURSORS_MOST_BYTES - *cursor->bytes_held)
		return fail(
		    error, "the pages of one row need more than %d MiB", CURSORS_MOST_BYTES >> 20);
	*holding = (struct holding){ memory_resize(nullptr, size + MEMORY_SLACK, 1), size };
	*cursor->bytes_held += size;
	return true;
}

void
cursor_free(struct cursor *cursor)
{
	release(cursor, &cursor->page);
	release(cursor, &cursor->dictionary);
	release(cursor, &cursor->entries);
}

bool
cursor_start(struct cursor *cursor, const struct record *chunk, uint64_t rows, struct error *error)
{
	struct record meta;

	cursor_free(cursor);
	thrift_read_field(chunk, CHUNK_META, &meta);
	const uint64_t dictionary = (uint64_t)meta.numbers[META_DICTIONARY_OFFSET];
	const uint64_t data = (uint64_t)meta.numbers[META_DATA_OFFSET];
	const uint64_t size = (uint64_t)meta.numbers[META_SIZE];
	cursor->page_offset = cursor->offset = dictionary > 0 ? MIN(dictionary, data) : data;
	cursor->end = cursor->offset + size;
	cursor->codec = meta.numbers[META_CODEC];
	cursor->left = 0;
	if (chunk->spans[CHUNK_FILE].size > 0)
		return fail(error, "a column in another file is not supported");
	if (cursor->offset > cursor->reader->size || size > cursor->reader->size - cursor->offset ||
	    meta.numbers[META_TYPE] != cursor->leaf->physical ||
	    (uint64_t)meta.numbers[META_VALUES] != rows)
		return fail(error, "the footer does not agree with the file");
	return codec_check(cursor->codec, error);
}

/* Its length shows only in reading it. */
static bool
read_header(struct cursor *cursor, struct record *header, struct record *body, struct error *error)
{
	const uint64_t most = MIN(cursor->end - cursor->offset, LONGEST_HEADER_BYTES);

	for (size_t size = MIN(USUAL_HEADER_BYTES, most);; size = MIN(size * 4, most)) {
		if (!hold(cursor, &cursor->page, size, error) ||
		    !reader_read_at(cursor->reader, cursor->offset, cursor->page.data, size, error))
			return false;
		struct wire wire = { .rest = { cursor->page.data, size } };
		thrift_read(&wire, header);
		if (!wire.bad) {
			const int64_t type = header->numbers[HEADER_TYPE];

			cursor->offset += size - wire.rest.size;
			thrift_read_field(header,
			    type == PAGE_DATA_V2          ? HEADER_DATA_V2
				: type == PAGE_DICTIONARY ? HEADER_DICTIONARY
							  : HEADER_DATA,
			    body);
			return true;
		}
		if (size == most)
			return fail(error, "%s",
			    size == 0 ? "the pages end before the rows do"
				      : "the page's header is damaged");
	}
}

/* The first bytes of a page may be stored as they are. */
static bool
load_page(struct cursor *cursor, const struct record *header, uint64_t verbatim,
    struct holding *into, struct error *error)
{
	const uint64_t size = (uint64_t)header->numbers[HEADER_SIZE];
	const uint64_t raw_size = (uint64_t)header->numbers[HEADER_RAW_SIZE];
	struct holding stored = { 0 };

	if (size > cursor->end - cursor->offset || verbatim > MIN(size, raw_size))
		return fail(error, "the page's sizes are damaged");
	bool good = hold(cursor, into, raw_size, error) && hold(cursor, &stored, size, error) &&
	    reader_read_at(cursor->reader, cursor->offset, stored.data, size, error);
	if (good && record_has(header, HEADER_CHECKSUM) &&
	    (uint32_t)header->numbers[HEADER_CHECKSUM] != libdeflate_crc32(0, stored.data, size))
		good = fail(error, "the page's checksum is wrong");
	if (good &&
	    !codec_unpack(cursor->codec, (struct bytes){ stored.data + verbatim, size - verbatim },
		mempcpy(into->data, stored.data, verbatim), raw_size - verbatim))
		good = fail(error, "the page's compressed data is damaged");
	release(cursor, &stored);
	cursor->offset += size;
	return good;
}

static struct bytes
take_plain(const struct leaf *leaf, struct wire *wire)
{
	return wire_take(wire, leaf->physical == PHYSICAL_BYTES ? wire_u32(wire) : leaf->width);
}

static bool
load_dictionary(struct cursor *cursor, const struct record *header, const struct record *body,
    struct error *error)
{
	const int64_t encoding = body->numbers[DATA_ENCODING];
	const uint64_t count = (uint64_t)body->numbers[DATA_VALUES];

	if (encoding != ENCODING_PLAIN && encoding != ENCODING_OLD_DICTIONARY)
		return refuse_by_name(error, "dictionary encoding", encodings, encoding);
	if (cursor->leaf->physical == PHYSICAL_BOOLEAN)
		return fail(error, "a dictionary of BOOLEAN is not supported");
	if (!load_page(cursor, header, 0, &cursor->dictionary, error))
		return false;
	struct wire wire = { { cursor->dictionary.data, cursor->dictionary.size },
		count > cursor->dictionary.size };
	if (!wire.bad && !hold(cursor, &cursor->entries, count * sizeof(struct bytes), error))
		return false;
	for (uint64_t i = 0; i < count && !wire.bad; i++)
		((struct bytes *)(void *)cursor->entries.data)[i] = take_plain(cursor->leaf, &wire);
	return !wire.bad || fail(error, "the dictionary is damaged");
}

static void
start_values(struct cursor *cursor, struct wire rest)
{
	struct runs *indexes = &cursor->indexes;

	cursor->plain = rest;
	*indexes = (struct runs){ .wire = rest, .width = 1 };
	if (cursor->encoding == ENCODING_DICTIONARY) {
		const uint8_t width = wire_byte(&indexes->wire);

		indexes->wire.bad |= width > WIDEST_INDEX;
		indexes->width = width;
	} else if (cursor->encoding == ENCODING_RLE) {
		indexes->wire.rest = wire_take(&rest, wire_u32(&rest));
	} else {
		/* Plain truths are one packed run. */
		indexes->is_packed = true;
		indexes->packed = rest.rest;
		indexes->left = UINT64_MAX;
	}
}

static bool
load_data(struct cursor *cursor, const struct record *header, const struct record *body,
    struct error *error)
{
	const bool is_v2 = header->numbers[HEADER_TYPE] == PAGE_DATA_V2;
	const uint64_t repeats = is_v2 ? (uint32_t)body->numbers[V2_REPEAT_BYTES] : 0;
	const uint64_t levels = is_v2 ? (uint32_t)body->numbers[V2_LEVEL_BYTES] : 0;
	const bool is_stored =
	    is_v2 && record_has(body, V2_IS_COMPRESSED) && body->numbers[V2_IS_COMPRESSED] == 0;
	const bool has_length = !is_v2 && cursor->leaf->is_optional;

	if (has_length && body->numbers[DATA_LEVEL_ENCODING] != ENCODING_RLE)
		return refuse_by_name(
		    error, "level encoding", encodings, body->numbers[DATA_LEVEL_ENCODING]);
	if (!load_page(cursor, header,
		is_stored ? (uint64_t)header->numbers[HEADER_RAW_SIZE] : repeats + levels,
		&cursor->page, error))
		return false;
	struct wire wire = { .rest = { cursor->page.data, cursor->page.size } };
	wire_take(&wire, repeats);
	cursor->levels =
	    (struct runs){ .wire.rest = wire_take(&wire, has_length ? wire_u32(&wire) : levels),
		    .width = 1 };
	cursor->left = (uint32_t)body->numbers[DATA_VALUES];
	cursor->encoding = body->numbers[is_v2 ? V2_ENCODING : DATA_ENCODING];
	if (cursor->encoding == ENCODING_OLD_DICTIONARY)
		cursor->encoding = ENCODING_DICTIONARY;
	start_values(cursor, wire);
	return !wire.bad || fail(error, "the page's levels are damaged");
}

static bool
next_page(struct cursor *cursor, struct error *error)
{
	struct record header, body;

	cursor->page_offset = cursor->offset;
	if (!read_header(cursor, &header, &body, error))
		return false;
	const int64_t type = header.numbers[HEADER_TYPE];
	if (type == PAGE_DICTIONARY)
		return load_dictionary(cursor, &header, &body, error);
	if (type == PAGE_DATA || type == PAGE_DATA_V2)
		return load_data(cursor, &header, &body, error);
	return refuse_by_name(error, "page type", "DATA_PAGE INDEX_PAGE", type);
}

bool
cursor_next(struct cursor *cursor, struct bytes *value, struct error *error)
{
	const bool is_truth = cursor->leaf->physical == PHYSICAL_BOOLEAN;
	bool is_bad;

	while (cursor->left == 0)
		if (!next_page(cursor, error))
			return false;
	cursor->left--;
	const uint32_t level = cursor->leaf->is_optional ? runs_next(&cursor->levels) : 1;
	*value = (struct bytes){ nullptr, 0 };
	if (level != 1 || cursor->levels.wire.bad) {
		is_bad = level != 0 || cursor->levels.wire.bad;
	} else if (cursor->encoding == ENCODING_DICTIONARY) {
		const uint32_t index = runs_next(&cursor->indexes);

		is_bad = cursor->indexes.wire.bad ||
		    index >= cursor->entries.size / sizeof(struct bytes);
		if (!is_bad)
			*value = ((const struct bytes *)(void *)cursor->entries.data)[index];
	} else if (is_truth &&
	    (cursor->encoding == ENCODING_PLAIN || cursor->encoding == ENCODING_RLE)) {
		*value = (struct bytes){ &truths[runs_next(&cursor->indexes) & 1], 1 };
		is_bad = cursor->indexes.wire.bad;
	} else if (cursor->encoding == ENCODING_PLAIN) {
		*value = take_plain(cursor->leaf, &cursor->plain);
		is_bad = cursor->plain.bad;
	} else {
		return refuse_by_name(error, "encoding", encodings, cursor->encoding);
	}
	return !is_bad || fail(error, "the page's values are damaged");
}
