/* Logs that were rotated with zstd. */
#include <inttypes.h>
#include <zstd.h>

#include "stream/unpack.h"

struct unzstd {
	struct codec codec;
	ZSTD_DCtx *context;
	bool in_frame;
};

static bool
/* NOLINTNEXTLINE(readability-non-const-parameter): zstd writes through it. */
pull(struct codec *codec, char *to, size_t room, size_t *got, struct error *error)
{
	struct unzstd *unzstd = (struct unzstd *)codec;
	struct reader *packed = codec->packed;
	ZSTD_outBuffer output = { to, room, 0 };
	struct bytes next;

	while (output.pos == 0) {
		if (!reader_peek_some(packed, &next, error))
			return false;
		if (next.size == 0 && !unzstd->in_frame)
			break;
		ZSTD_inBuffer input = { next.data, next.size, 0 };
		const size_t result = ZSTD_decompressStream(unzstd->context, &output, &input);
		reader_consume_to(packed, packed->position + input.pos);
		unzstd->in_frame = result != 0;
		if (ZSTD_isError(result))
			return fail(error, "%s: offset %" PRIu64 ": cannot read the zstd data: %s",
			    packed->name, packed->position, ZSTD_getErrorName(result));
		if (next.size == 0 && output.pos == 0 && unzstd->in_frame)
			return fail(error, "%s: offset %" PRIu64 ": the zstd data is truncated",
			    packed->name, packed->position);
	}
	*got = output.pos;
	return true;
}

static void
free_unzstd(struct codec *codec)
{
	ZSTD_freeDCtx(((struct unzstd *)codec)->context);
	free(codec);
}

struct reader *
reader_unzstd(struct reader *packed)
{
	struct unzstd *unzstd = NEW(struct unzstd);

	unzstd->codec = (struct codec){ pull, free_unzstd, packed };
	unzstd->context = ZSTD_createDCtx();
	if (unzstd->context == nullptr)
		fatal("out of memory");
	return reader_over(&unzstd->codec);
}
