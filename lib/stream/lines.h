/* Cutting text into runs of whole lines, at places that do not depend on how it arrives. */
#ifndef LOGCOL_STREAM_LINES_H
#define LOGCOL_STREAM_LINES_H

#include "stream/reader.h"

enum {
	LINE_MOST_BYTES = 16 << 20, /* its end aside */
	LIVE_MILLISECONDS = 100, /* for which a live line waits for others */
};

/* Set the first four, and leave the rest zero. */
struct line_reader {
	struct reader *reader;
	bool live; /* give what there is when the input pauses */
	bool holes; /* a run of NULs may end without a newline, rather than be too long a line */
	bool escaped; /* lines are values in text form, which may be that much longer */
	uint64_t lines; /* given so far */
	bool paused, ended; /* why the last run was short */
};

/*
 * Appends lines until the buffer holds most_bytes, or most_lines were added. Only the last line of
 * the input may lack its newline.
 */
[[nodiscard]] bool lines_read(
    struct line_reader *, struct buffer *, size_t most_bytes, uint32_t most_lines, struct error *);

#endif
