/* How many lines of a member have each value, where those are few. It rides in the header. */
#ifndef LOGCOL_STREAM_CENSUS_H
#define LOGCOL_STREAM_CENSUS_H

#include "base/wire.h"
#include "block/block.h"

/* Of the rows from first up to end. Adds an empty string where it would not pay. */
void census_add(
    struct buffer *note, struct block *, const struct values *, uint32_t first, uint32_t end);
/* Gives each value once, and its rows. False if the bytes are damaged. */
[[nodiscard]] bool census_read(
    struct bytes, struct block *, struct column *, uint32_t rows, const int64_t **counts);

#endif
