/* Choosing how each column of a block is stored. Readers need none of this. */
#ifndef LOGCOL_STREAM_PLAN_H
#define LOGCOL_STREAM_PLAN_H

#include "stream/directory.h"

/* One layout for each column, with all of its values and no parts yet. All must be loaded. */
struct layout *plan_block(struct block *, int level);

#endif
