/* Lines of logs becoming a block: rows, and beside them whatever is not a row. */
#ifndef LOGCOL_LOG_PARSE_H
#define LOGCOL_LOG_PARSE_H

#include "log/logs.h"

/* Lines of one input and one format that lie together in a block's input. */
struct passage {
	const char *file, *name; /* for the column, and for messages */
	void *cookie;
	const struct format *format; /* may be null if there are no lines */
	bool fits_nothing;
	int64_t midnight; /* for a format that has a day */
	uint64_t lines_before;
	size_t start, size;
	uint32_t nlines;
	bool is_last; /* of its input */
	const char *failure;
};

/* What a block is filled from, more than once if it would have too many cells. */
struct claim {
	struct catalog *catalog;
	struct arena arena;
	size_t npassages, ndone;
	struct passage *passages;
	bool is_first; /* of the run */

	/* Of the latest fill, with the counts of that alone. */
	size_t nparts;
	struct log_part *parts;
};

#define TOO_MANY_COLUMNS                                                                           \
	"more than 4096 columns, counting file, as where ids are used for keys; reshape the JSON " \
	"first"

static inline void
line_counts_add(struct line_counts *counts, struct line_counts more)
{
	counts->lines += more.lines;
	counts->rows += more.rows;
	counts->rejected += more.rejected;
	counts->comments += more.comments;
}

/* A block's fill, for which a claim is what is unfilled. */
enum flow parse_claim(struct block *, struct error *);

#endif
