/*
 * The best ranks seen so far, for each value of --per. They show cheaply that most rows cannot be
 * among the first N, so that those are never sorted, nor their other columns decoded.
 */
#ifndef LOGCOL_QUERY_LEADERS_H
#define LOGCOL_QUERY_LEADERS_H

#include "block/block.h"

struct leaders;

/* When its memory runs out it merely passes more rows. */
struct leaders *leaders_new(uint64_t limit, size_t memory);
/* Drops the hopeless rows. ranks are by the code in ranked; per may be null. From any thread. */
void leaders_filter(struct leaders *, struct block *, const struct values *ranked,
    const uint64_t *ranks, const struct values *per);
void leaders_free(struct leaders *);

#endif
