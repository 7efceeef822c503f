/* Sorting integers and byte strings. Equal ones keep their order. */
#ifndef LOGCOL_BASE_SORT_H
#define LOGCOL_BASE_SORT_H

#include "base/bytes.h"

struct sort_entry {
	uint64_t key;
	uint32_t index;
};

/* By key. spare has room for as many. */
void sort_entries(struct sort_entry *, struct sort_entry *spare, size_t count);
/* Fills order with the indexes of the texts, least first. */
void sort_texts(const struct bytes *texts, uint32_t count, uint32_t *order);

#endif
