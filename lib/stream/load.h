/* Decoding a column of a stream, or just its counts, when it is first loaded. */
#ifndef LOGCOL_STREAM_LOAD_H
#define LOGCOL_STREAM_LOAD_H

#include "stream/stored.h"

void load_packed_later(struct column *, struct stored_column *);
/* What that gave it; null if it is another kind of column, or has been loaded. */
struct stored_column *load_pending(const struct column *);
/* For a block that is one member of lines. */
void load_lines_later(struct column *, struct stored_block *);

#endif
