/* Choosing how each column of a block is stored. Readers need none of this. */
#ifndef LOGCOL_STREAM_PLAN_H
#define LOGCOL_STREAM_PLAN_H

#include "stream/directory.h"

/* One layout for each column, with all of its values and no parts yet. All must be loaded. */
struct layout *plan_block(struct block *, int level);
/* Whether to store how many rows have each value, which answers questions about one column. */
bool plan_wants_counts(const struct block *, const struct column *, const struct layout *);

#endif
