/*
 * A W3C line means nothing without its directives, and a store, a filter or an order parts the two.
 * So each row keeps a header: the fewest directives under which its line reads as it did.
 */
#ifndef LOGCOL_LOG_HEADER_H
#define LOGCOL_LOG_HEADER_H

#include "block/block.h"
#include "log/recognition.h"

/* Which rows of a block have which header. Starts as all zeros. */
struct header_runs {
	size_t count;
	struct header_run *runs;
};

/* Says what the rows that were added since the last call, up to end, were read as. */
void header_note_rows(struct header_runs *, const struct format *, int64_t midnight, uint32_t end);
/* Adds the hidden column if any row has a header, and frees the runs. */
void header_add_column(struct header_runs *, struct block *);

/* What a parser would know, had it read all that has been written. Starts as all zeros. */
struct header_tracker {
	struct recognition known;
	struct matcher matcher;
	struct buffer in_force;
};

/*
 * Takes an aside, or rows that share a header, which may be empty. Gives the size of the first
 * lines that are sure to be read alike, and sets how many times the header must be written before
 * them.
 */
size_t header_pass(struct header_tracker *, struct bytes header, struct bytes lines, int *times);
void header_tracker_free(struct header_tracker *);

#endif
