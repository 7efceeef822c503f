/* New blocks out of the rows of others. They borrow the values, so the others must outlast them. */
#ifndef LOGCOL_BLOCK_REBUILD_H
#define LOGCOL_BLOCK_REBUILD_H

#include "block/block.h"

/* Some of a block's rows and asides, in order. The asides are placed among these rows. */
struct share {
	uint32_t nrows, *rows;
	size_t nasides;
	struct aside *asides;
};

/* Deals each row and each aside to the share that is named for it. In the block's arena. */
struct share *block_deal(
    struct block *, const uint32_t *row_shares, const uint32_t *aside_shares, uint32_t nshares);
/* Fills an empty block with a share of a loaded one. */
void block_take(struct block *into, const struct block *from, const struct share *);
/*
 * Fills an empty block with as many of the loaded parts, from the first, as can be one block.
 * Gives how many: at least one. A column that a part lacks is missing there.
 */
size_t block_concatenate(struct block *into, const struct block *parts, size_t most);

/* True also of null, for a column that is absent. */
bool values_are_missing(const struct values *);

#endif
