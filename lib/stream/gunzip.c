/* gzip that other tools wrote: any number of members, of any size. */
#include <inttypes.h>
#include <limits.h>
#define ZLIB_CONST
#include <zlib.h>

#include "stream/member.h"
#include "stream/unpack.h"

struct gunzip {
	struct codec codec;
	z_stream zlib;
	bool in_member;
	bool in_stream; /* of ours, between its start and its end */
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
		    gunzip, "something that is not gzip follows the gzip data", "", error);
	gunzip->in_member = next.size > 0;
	inflateReset(&gunzip->zlib);
	return true;
}

static bool
inflate_some(struct gunzip *gunzip, struct error *error)
{
	struct reader *packed = gunzip->codec.packed;
	z_stream *zlib = &gunzip->zlib;
	struct bytes input;

	if (!reader_peek_some(packed, &input, error))
		return false;
	zlib->next_in = (const Bytef *)input.data;
	zlib->avail_in = (uInt)MIN(input.size, UINT_MAX);
	const int result = inflate(zlib, Z_NO_FLUSH);
	reader_consume_to(
	    packed, packed->position + (size_t)((const char *)zlib->next_in - input.data));
	gunzip->in_member = result != Z_STREAM_END;
	if (result == Z_BUF_ERROR)
		return refuse(gunzip, "the gzip data is truncated", "", error);
	return result == Z_OK || result == Z_STREAM_END ||
	    refuse(gunzip,
		"the gzip data is damaged: ", zlib->msg != NULL ? zlib->msg : zError(result),
		error);
}

static bool
pull(struct codec *codec, char *to, size_t room, size_t *got, struct error *error)
{
	struct gunzip *gunzip = (struct gunzip *)codec;

	gunzip->zlib.next_out = (Bytef *)to;
	gunzip->zlib.avail_out = (uInt)MIN(room, UINT_MAX);
	for (*got = 0; *got == 0; *got = (size_t)((char *)gunzip->zlib.next_out - to)) {
		if (!gunzip->in_member && !begin_member(gunzip, error))
			return false;
		if (!gunzip->in_member)
			break;
		if (!inflate_some(gunzip, error))
			return false;
	}
	return true;
}

static void
free_gunzip(struct codec *codec)
{
	inflateEnd(&((struct gunzip *)codec)->zlib);
	free(codec);
}

struct reader *
reader_gunzip(struct reader *packed)
{
	enum { GZIP_ONLY = 16 };
	struct gunzip *gunzip = NEW(struct gunzip);

	gunzip->codec = (struct codec){ pull, free_gunzip, packed };
	if (inflateInit2(&gunzip->zlib, MAX_WBITS + GZIP_ONLY) != Z_OK)
		fatal("out of memory");
	return reader_over(&gunzip->codec);
}
