/* The rows of one block, sorted into groups that are numbered within that block alone. */
#ifndef LOGCOL_QUERY_BATCH_H
#define LOGCOL_QUERY_BATCH_H

#include "block/block.h"

struct batch {
	struct block *block;
	uint32_t count; /* of groups, which are numbered in order of first appearance */
	const uint32_t *groups; /* by row; null if there is only one */
	const int64_t *weights; /* by row: how many it stands for; null if each is one */
};

/* All the block's rows in one group. */
struct batch batch_of(struct block *);

static inline int64_t
batch_weight(const struct batch *batch, size_t row)
{
	return batch->weights != nullptr ? batch->weights[row] : 1;
}

static inline uint32_t
batch_group(const struct batch *batch, size_t row)
{
	return batch->groups != nullptr ? batch->groups[row] : 0;
}

/* Splits each group by these values, which must be distinct. */
struct batch batch_refine(struct batch, const struct values *);
/* The first row of each group. */
const uint32_t *batch_first_rows(const struct batch *);
/* Adds the size of each group to its count. */
void batch_count_rows(const struct batch *, uint64_t *counts);

#endif
