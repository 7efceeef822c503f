/* Making lines out of columns: the inner loop of every program that prints rows. */
#ifndef LOGCOL_BLOCK_WEAVE_H
#define LOGCOL_BLOCK_WEAVE_H

#include "base/buffer.h"
#include "block/column.h"

/* Some fixed text, and then the cell for the row's code. */
struct strand {
	struct bytes before;
	const struct bytes *cells; /* by code; null for none */
	const uint32_t *codes; /* by row; null if they are the rows */
};

static inline struct bytes
strand_cell(const struct strand *strand, size_t row)
{
	if (strand->cells == nullptr)
		return BYTES("");
	return strand->cells[strand->codes != nullptr ? strand->codes[row] : row];
}

/* Appends, for each row from first up to end, all the strands. */
void weave_rows(
    struct buffer *, const struct strand *, size_t nstrands, uint32_t first, uint32_t end);

#endif
