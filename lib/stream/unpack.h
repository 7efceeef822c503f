/* Telling what an input holds, and undoing the compression that other tools put on it. */
#ifndef LOGCOL_STREAM_UNPACK_H
#define LOGCOL_STREAM_UNPACK_H

#include "stream/reader.h"

enum content {
	CONTENT_TEXT,
	CONTENT_STREAM,
	CONTENT_INFLATED_STREAM, /* a packed stream that has been through gunzip */
};

/*
 * Replaces the reader with one of what is inside its gzip or zstd. Unless streams are wanted,
 * ours are inflated like any gzip. Refuses, by name, what is known to be no text.
 */
[[nodiscard]] bool reader_unpack(
    struct reader **, bool streams_wanted, enum content *, struct error *);

/* Each takes over the reader, and reads any number of members or frames. */
struct reader *reader_gunzip(struct reader *);
struct reader *reader_unzstd(struct reader *);

#define GZIP_MAGIC BYTES("\x1f\x8b")

#endif
