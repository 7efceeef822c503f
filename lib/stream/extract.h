/*
 * Server errors are rare and much asked about. Finding them among all rows costs the whole of each
 * column that is named, so a block holds a copy of them.
 */
#ifndef LOGCOL_STREAM_EXTRACT_H
#define LOGCOL_STREAM_EXTRACT_H

#include "stream/directory.h"

struct extract {
	size_t column; /* the place of the key that sets its rows apart */
	struct summary usual; /* of the key in all other rows */
	struct block *block; /* the caller's to free; it borrows the values */
	const uint32_t *rows; /* their places in the whole block */
};

/* False if the block is better off without one. */
[[nodiscard]] bool extract_plan(const struct block *, const struct layout *, struct extract *);

#endif
