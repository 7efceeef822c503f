/*
 * Where most rows have one token, a bit marks each row that has another, and only those are kept.
 * Inflating costs by the byte, so this is several times as fast to read, and smaller too.
 */
#ifndef LOGCOL_STREAM_SPARSE_H
#define LOGCOL_STREAM_SPARSE_H

#include "base/bytes.h"

/* Arrays of items must have room for this many more, and the kept ones for one before them. */
enum { SPARSE_SPARE_ITEMS = 8 };

static inline size_t
sparse_size(size_t rows)
{
	return (rows + 7) / 8;
}

static inline bool
sparse_has(const uint8_t *marks, size_t row)
{
	return (marks[row / 8] >> row % 8 & 1) != 0;
}

/* Marks the items that are not the usual one and moves them to the front. Gives how many. */
size_t sparse_compact(uint32_t *items, size_t rows, uint32_t usual, uint8_t *marks);
size_t sparse_count(const uint8_t *marks, size_t rows);
/* Deals the kept items out to the marked rows. The others get the usual one. */
void sparse_expand(
    const uint32_t *kept, const uint8_t *marks, size_t rows, uint32_t usual, uint32_t *items);
/* The same, but the others repeat the row before, or at first kept[-1]. */
void sparse_repeat(const uint32_t *kept, const uint8_t *marks, size_t rows, uint32_t *items);

#endif
