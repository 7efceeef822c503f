/* Finding the fields of one line, as a format describes them. */
#ifndef LOGCOL_LOG_MATCH_H
#define LOGCOL_LOG_MATCH_H

#include "base/buffer.h"
#include "log/format.h"

struct span {
	struct bytes text;
	uint32_t field; /* of the format; the extra ones count on from its last */
};

/* Set the format, and leave the rest zero. One thread at a time. */
struct matcher {
	const struct format *format;

	/* Of the line that last matched. */
	size_t nspans;
	struct span spans[MOST_FORMAT_FIELDS + MOST_EXTRA_FIELDS];
	/* Lines with one signature have the same fields and the same text between; 0 says nothing.
	 */
	uint64_t signature;

	/* Of the line that last did not: how far the best pattern came, and what it wanted there.
	 */
	size_t failed_at;
	const char *expected;

	/* Where the delimiters are in the lines at hand. */
	const char *marked;
	struct buffer spaces, quotes;
	struct bytes last_time; /* known to be good */
};

/* Readies it for the lines in this text, which should fit in the cache. */
void matcher_mark(struct matcher *, struct bytes lines);
/* The line is without its end. */
MUST_USE bool matcher_match(struct matcher *, struct bytes line);
void matcher_free(struct matcher *);

#endif
