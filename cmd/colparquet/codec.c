#include "codec.h"

#include <libdeflate.h>
#include <snappy-c.h>
#include <zstd.h>

#include "footer.h"

bool
codec_check(int64_t codec, struct error *error)
{
	return codec == CODEC_NONE || codec == CODEC_SNAPPY || codec == CODEC_GZIP ||
	    codec == CODEC_ZSTD ||
	    refuse_by_name(error, "codec", "NONE SNAPPY GZIP LZO BROTLI LZ4 ZSTD LZ4_RAW", codec);
}

/* A page may have several members. */
static bool
gunzip(struct bytes packed, char *to, size_t size)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	size_t done = 0, taken, given;

	if (inflater == nullptr)
		fatal("out of memory");
	while (packed.size > 0 &&
	    libdeflate_gzip_decompress_ex(inflater, packed.data, packed.size, to + done,
		size - done, &taken, &given) == LIBDEFLATE_SUCCESS) {
		packed = bytes_after(packed, taken);
		done += given;
	}
	libdeflate_free_decompressor(inflater);
	return packed.size == 0 && done == size;
}

bool
codec_unpack(int64_t codec, struct bytes packed, char *to, size_t size)
{
	size_t given = size;

	if (codec == CODEC_NONE || packed.size == 0) {
		memcpy(to, packed.data, MIN(size, packed.size));
		return packed.size == size;
	}
	if (codec == CODEC_SNAPPY)
		return snappy_uncompress(packed.data, packed.size, to, &given) == SNAPPY_OK &&
		    given == size;
	if (codec == CODEC_GZIP)
		return gunzip(packed, to, size);
	return ZSTD_decompress(to, size, packed.data, packed.size) == size;
}
