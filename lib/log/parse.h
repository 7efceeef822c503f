/* Lines of logs becoming a block: rows, and beside them whatever is not a row. */
#ifndef LOGCOL_LOG_PARSE_H
#define LOGCOL_LOG_PARSE_H

#include "block/block.h"
#include "log/format.h"

/* Lines of one file that lie together in a block's input. */
struct passage {
	const char *file, *name; /* as the user named it, or empty for stdin; and for messages */
	uint64_t lines_before;
	size_t start, size;
	uint32_t nlines;
};

struct line_counts {
	uint64_t lines, rows, rejected, comments;
	struct error first_rejected;
};

/* Fills the block from the passages of its input, and adds to the counts. */
void parse_passages(struct block *, const struct format *, const struct passage *, size_t count,
    struct line_counts *);

#endif
