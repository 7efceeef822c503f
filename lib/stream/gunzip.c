/*
 * gzip that other tools wrote: any number of members, of any size. ISA-L inflates, at three times
 * zlib's speed. zlib reads the headers, which ISA-L gets wrong when they come in pieces.
 */
#include <inttypes.h>
#include <isa-l/igzip_lib.h>
#include <limits.h>
#define ZLIB_CONST
#include <zlib.h>

#include "stream/member.h"
#include "stream/unpack.h"

#define DAMAGED "the gzip data is damaged: "

struct gunzip {
	struct codec codec;
	z_stream zlib;
	enum { BETWEEN_MEMBERS, IN_HEADER, IN_BODY } place;
	bool in_stream; /* of ours, between its start and its end */
	struct inflate_state *body;
};

static bool
refuse(const struct gunzip *gunzip, const char *what, const char *detail, struct error *error)
{
	const struct reader *packed = gunzip->codec.packed;

	return fail(
	    error, "%s: offset %" PRIu64 ": %s%s", packed->name, packed->position, what, detail);
}

/* Tapes and block devices pad with zeros, and gzip passes over them. */
static bool
skip_padding(struct reader *packed, struct bytes *next, struct error *error)
{
	for (;;) {
		size_t zeros = 0;

		if (!reader_peek(packed, packed->position, MEMBER_MAGIC_BYTES, next, error))
			return false;
		while (zeros < next->size && next->data[zeros] == 0)
			zeros++;
		if (zeros == 0)
			return true;
		reader_consume_to(packed, packed->position + zeros);
	}
}

/* Our own markers count here too, so that failure travels down every pipe. */
static bool
begin_member(struct gunzip *gunzip, struct error *error)
{
	struct reader *packed = gunzip->codec.packed;
	struct member member = { .kind = MEMBER_PART };
	struct bytes next;

	if (!skip_padding(packed, &next, error))
		return false;
	const size_t header_size = member_header_size(next);
	if (header_size > 0 && !reader_peek(packed, packed->position, header_size, &next, error))
		return false;
	if (header_size > 0 && !member_parse(next, &member, error)) {
		error_locate(error, "%s: offset %" PRIu64, packed->name, packed->position);
		return false;
	}
	if (gunzip->in_stream && (header_size == 0 || member.kind == MEMBER_START))
		return refuse(gunzip, UNFINISHED_STREAM, "", error);
	if (member.kind == MEMBER_START || member.kind == MEMBER_END)
		gunzip->in_stream = member.kind == MEMBER_START;
	if (next.size >= 2 && !bytes_starts(next, GZIP_MAGIC))
		return refuse(
		    gunzip, "the gzip data is damaged, or other data follows it", "", error);
	gunzip->place = next.size > 0 ? IN_HEADER : BETWEEN_MEMBERS;
	inflateReset(&gunzip->zlib);
	return true;
}

static bool
read_header(struct gunzip *gunzip, struct bytes *input, struct error *error)
{
	enum { AT_BLOCK = 128 };
	z_stream *zlib = &gunzip->zlib;
	Bytef unused;

	zlib->next_in = (const Bytef *)input->data;
	zlib->avail_in = (uInt)input->size;
	zlib->next_out = &unused;
	zlib->avail_out = 0;
	const int result = inflate(zlib, Z_BLOCK);
	*input = bytes_after(*input, input->size - zlib->avail_in);
	zlib->next_out = nullptr;
	if (result != Z_OK && result != Z_BUF_ERROR)
		return refuse(
		    gunzip, DAMAGED, zlib->msg != nullptr ? zlib->msg : zError(result), error);
	if ((zlib->data_type & AT_BLOCK) != 0) {
		isal_inflate_init(gunzip->body);
		gunzip->body->crc_flag = ISAL_GZIP_NO_HDR_VER;
		gunzip->place = IN_BODY;
	}
	return true;
}

static bool
read_body(struct gunzip *gunzip, struct bytes *input, char *to, size_t room, size_t *got,
    struct error *error)
{
	struct inflate_state *body = gunzip->body;

	body->next_in = (uint8_t *)input->data;
	body->avail_in = (uint32_t)input->size;
	body->next_out = (uint8_t *)to;
	body->avail_out = (uint32_t)MIN(room, INT_MAX);
	const int result = isal_inflate(body);
	/* After an error, ISA-L may say that more is left than it was given. */
	*input = bytes_after(*input, input->size - MIN(body->avail_in, input->size));
	*got = (size_t)((char *)body->next_out - to);
	if (body->block_state == ISAL_BLOCK_FINISH)
		gunzip->place = BETWEEN_MEMBERS;
	return result == ISAL_DECOMP_OK ||
	    refuse(gunzip, DAMAGED,
		result == ISAL_INCORRECT_CHECKSUM ? "it fails its checksum" : "it does not inflate",
		error);
}

static bool
pull(struct codec *codec, char *to, size_t room, size_t *got, struct error *error)
{
	struct gunzip *gunzip = (struct gunzip *)codec;
	struct reader *packed = codec->packed;
	struct bytes input;

	for (*got = 0; *got == 0;) {
		if (gunzip->place == BETWEEN_MEMBERS && !begin_member(gunzip, error))
			return false;
		if (gunzip->place == BETWEEN_MEMBERS)
			break;
		if (!reader_peek_some(packed, &input, error))
			return false;
		const size_t size = input.size = MIN(input.size, INT_MAX);
		const bool good = gunzip->place == IN_HEADER
		    ? read_header(gunzip, &input, error)
		    : read_body(gunzip, &input, to, room, got, error);
		reader_consume_to(packed, packed->position + size - input.size);
		if (!good)
			return false;
		if (size == 0 && *got == 0 && gunzip->place != BETWEEN_MEMBERS)
			return refuse(gunzip, "the gzip data is truncated", "", error);
	}
	return true;
}

static void
free_gunzip(struct codec *codec)
{
	inflateEnd(&((struct gunzip *)codec)->zlib);
	free(((struct gunzip *)codec)->body);
	free(codec);
}

struct reader *
reader_gunzip(struct reader *packed)
{
	enum { GZIP_ONLY = 16 };
	struct gunzip *gunzip = NEW(struct gunzip);

	gunzip->codec = (struct codec){ pull, free_gunzip, packed };
	gunzip->body = memory_resize(nullptr, 1, sizeof(*gunzip->body));
	if (inflateInit2(&gunzip->zlib, MAX_WBITS + GZIP_ONLY) != Z_OK)
		fatal("out of memory");
	return reader_over(&gunzip->codec);
}
