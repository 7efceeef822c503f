/* Distinct 64-bit keys, numbered from 0 in order of first appearance. One thread at a time. */
#ifndef LOGCOL_BASE_INTSET_H
#define LOGCOL_BASE_INTSET_H

#include "base/hash.h"

/* Starts as all zeros. */
struct intset {
	uint64_t *keys; /* by id */
	uint32_t count;
	uint32_t mask;
	uint32_t *slots;
};

/* Makes room for this many keys in all, which spares growing by steps. */
void intset_reserve(struct intset *, size_t count);
void intset_intern_all(struct intset *, const uint64_t *keys, size_t count, uint32_t *ids);
size_t intset_memory(const struct intset *);
/* Leaves it empty and ready for use. */
void intset_free(struct intset *);

#endif
