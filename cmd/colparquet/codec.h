/* Undoing the compression of a page. */
#ifndef LOGCOL_COLPARQUET_CODEC_H
#define LOGCOL_COLPARQUET_CODEC_H

#include "base/bytes.h"
#include "base/error.h"

/* Refuses any other than snappy, gzip, zstd and none by name. */
[[nodiscard]] bool codec_check(int64_t codec, struct error *);
/* False unless the data is sound, and gives just this many bytes. */
[[nodiscard]] bool codec_unpack(int64_t codec, struct bytes packed, char *to, size_t size);

#endif
