#include "stream/member.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <zlib.h>

#include "base/wire.h"

/* gzip's ten bytes with only FEXTRA set; then XLEN, the subfield's name and its length. */
static const char gzip_header[] = "\x1f\x8b\x08\x04\0\0\0\0\0\xff";

enum {
	EXTRA_SIZE_AT = 10,
	SUBFIELD_AT = 12,
	VERSION_AT = 16,
	KIND_AT = 17,
	SIZE_AT = 18,
	NOTE_AT = 22,
	CHECKSUM_BYTES = 4,
	TRAILER_BYTES = 8,
	DEFLATE_BEST_RATIO = 1032,
};

uint32_t
checksum(struct bytes data)
{
	return libdeflate_crc32(0, data.data, data.size);
}

static void
add_u16(struct buffer *out, size_t value)
{
	buffer_add_byte(out, (int)(value & 0xff));
	buffer_add_byte(out, (int)(value >> 8));
}

/* libdeflate has no such level. */
static void
add_literals(struct buffer *out, struct bytes content, struct deflater *deflater)
{
	/* The usual memory level starts new codes every 16 KiB, and so follows their drift. */
	enum { RAW = -MAX_WBITS, MEMORY_LEVEL = 8 };
	z_stream *stream = deflater->of_literals;

	if (stream == nullptr &&
	    deflateInit2(stream = deflater->of_literals = NEW(z_stream), Z_BEST_SPEED, Z_DEFLATED,
		RAW, MEMORY_LEVEL, Z_HUFFMAN_ONLY) != Z_OK)
		fatal("out of memory");
	stream->next_in = (Bytef *)content.data;
	stream->avail_in = (uInt)content.size;
	stream->avail_out = (uInt)deflateBound(stream, content.size);
	stream->next_out = (Bytef *)buffer_reserve(out, stream->avail_out);
	if (deflate(stream, Z_FINISH) != Z_STREAM_END)
		fatal("zlib overran its own bound");
	out->size += stream->total_out;
	deflateReset(stream);
}

static void
add_deflated(struct buffer *out, struct bytes content, struct deflater *deflater, int level)
{
	if (content.size == 0) {
		buffer_add(out, BYTES("\x03\0"));
		return;
	}
	if (level == LEVEL_LITERALS) {
		add_literals(out, content, deflater);
		return;
	}
	struct libdeflate_compressor **compressor = &deflater->by_level[level];
	if (*compressor == nullptr && (*compressor = libdeflate_alloc_compressor(level)) == nullptr)
		fatal("out of memory");
	const size_t room = libdeflate_deflate_compress_bound(*compressor, content.size);
	char *to = buffer_reserve(out, room);
	out->size += libdeflate_deflate_compress(*compressor, content.data, content.size, to, room);
}

uint32_t
member_add(struct buffer *out, enum member_kind kind, struct bytes note, struct bytes content,
    struct deflater *deflater, int level)
{
	const size_t start = out->size, checked = NOTE_AT + note.size;
	const uint32_t content_checksum = checksum(content);

	if (content.size > MEMBER_MOST_CONTENT)
		fatal("a column of one block is larger than 1 GiB");
	buffer_add(out, (struct bytes){ gzip_header, EXTRA_SIZE_AT });
	add_u16(out, checked + CHECKSUM_BYTES - SUBFIELD_AT);
	buffer_add(out, BYTES("LC"));
	add_u16(out, checked + CHECKSUM_BYTES - VERSION_AT);
	buffer_add_byte(out, STREAM_VERSION);
	buffer_add_byte(out, (int)kind);
	wire_add_u32(out, 0);
	buffer_add(out, note);
	wire_add_u32(out, 0);
	add_deflated(out, content, deflater, level);
	wire_add_u32(out, content_checksum);
	wire_add_u32(out, (uint32_t)content.size);

	char *header = out->data + start;
	store_u32(header + SIZE_AT, (uint32_t)(out->size - start));
	store_u32(header + checked, checksum((struct bytes){ header, checked }));
	return content_checksum;
}

void
member_add_start(struct buffer *out)
{
	member_add(out, MEMBER_START, BYTES(""), BYTES(""), nullptr, 0);
}

void
deflater_free(struct deflater *deflater)
{
	for (size_t level = 0; level <= LEVEL_MOST; level++)
		libdeflate_free_compressor(deflater->by_level[level]);
	deflateEnd(deflater->of_literals);
	free(deflater->of_literals);
	*deflater = (struct deflater){ 0 };
}

size_t
member_header_size(struct bytes start)
{
	if (start.size < MEMBER_MAGIC_BYTES || memcmp(start.data, gzip_header, 4) != 0 ||
	    memcmp(start.data + SUBFIELD_AT, "LC", 2) != 0)
		return 0;
	return SUBFIELD_AT + (load_u32(start.data + EXTRA_SIZE_AT) & 0xffff);
}

bool
stream_check_version(unsigned version, struct error *error)
{
	return version == STREAM_VERSION ||
	    fail(error, "the stream is of version %u, and this logcol reads version %d; upgrade it",
		version, STREAM_VERSION);
}

bool
member_parse(struct bytes start, struct member *member, struct error *error)
{
	const size_t size = member_header_size(start);

	if (start.size < MAX(size, MEMBER_MAGIC_BYTES))
		return fail(error, UNFINISHED_STREAM);
	if (size == 0)
		return fail(error, "the stream is damaged, or other data follows it");
	if (size < NOTE_AT + CHECKSUM_BYTES ||
	    checksum((struct bytes){ start.data, size - CHECKSUM_BYTES }) !=
		load_u32(start.data + size - CHECKSUM_BYTES))
		return fail(error, "the stream is damaged: a header fails its checksum");
	*member = (struct member){
		.kind = (enum member_kind)(uint8_t)start.data[KIND_AT],
		.size = load_u32(start.data + SIZE_AT),
		.header_size = size,
		.note = bytes_between(start.data + NOTE_AT, start.data + size - CHECKSUM_BYTES),
	};
	return stream_check_version((uint8_t)start.data[VERSION_AT], error) &&
	    (member->size >= size + TRAILER_BYTES ||
		fail(error, "the stream is damaged: a member is too short"));
}

static bool
inflate_exactly(struct bytes deflated, char *to, size_t size)
{
	struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
	size_t used = 0;

	if (decompressor == nullptr)
		fatal("out of memory");
	const enum libdeflate_result result = libdeflate_deflate_decompress_ex(
	    decompressor, deflated.data, deflated.size, to, size, &used, nullptr);
	libdeflate_free_decompressor(decompressor);
	return result == LIBDEFLATE_SUCCESS && used == deflated.size;
}

/* Digits and tokens deflate to short literals, which ISA-L takes several at a time. */
static bool
inflate_literals(struct bytes deflated, char *to, size_t size)
{
	struct inflate_state *state = memory_resize(nullptr, 1, sizeof(*state));

	isal_inflate_init(state);
	state->next_in = (uint8_t *)deflated.data;
	state->avail_in = (uint32_t)deflated.size;
	state->next_out = (uint8_t *)to;
	state->avail_out = (uint32_t)size;
	const bool whole = isal_inflate_stateless(state) == ISAL_DECOMP_OK &&
	    state->avail_out == 0 && state->avail_in == 0;
	free(state);
	return whole;
}

static bool
is_mostly_literals(struct bytes deflated, size_t size, enum member_kind kind)
{
	/* Past the bit that marks the last block: its own codes, and none for a length. */
	enum { ONLY_LITERALS = 2 };

	return deflated.size > 4 * KIB &&
	    ((uint8_t)deflated.data[0] >> 1 == ONLY_LITERALS ||
		(deflated.size > MAX(size / 4, kind == MEMBER_LINES ? 0 : 16 * KIB) &&
		    deflated.size < size / 3 * 2));
}

uint32_t
member_checksum(struct bytes whole)
{
	return load_u32(bytes_end(whole) - TRAILER_BYTES);
}

bool
member_inflate(struct bytes whole, struct arena *arena, struct bytes *content, struct error *error)
{
	struct member member;

	if (!member_parse(whole, &member, error))
		return false;
	if (member.size != whole.size)
		return fail(error, "the stream is damaged: a member has the wrong size");
	const char *trailer = bytes_end(whole) - TRAILER_BYTES;
	const struct bytes deflated = bytes_between(whole.data + member.header_size, trailer);
	const size_t size = load_u32(trailer + 4);
	if (size <= MEMBER_MOST_CONTENT && size <= deflated.size * DEFLATE_BEST_RATIO) {
		const bool has_few_matches = is_mostly_literals(deflated, size, member.kind);
		char *to = arena_alloc(arena, size, 1);

		*content = (struct bytes){ to, size };
		if ((has_few_matches ? inflate_literals : inflate_exactly)(deflated, to, size) &&
		    checksum(*content) == member_checksum(whole))
			return true;
	}
	return fail(error, "the stream is damaged: a member fails its checksum");
}
