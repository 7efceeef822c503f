/* The record of each address met so far, so that none is looked up twice. Threads share it. */
#ifndef LOGCOL_COLGEO_MEMO_H
#define LOGCOL_COLGEO_MEMO_H

#include "database.h"

/* In place of a record, for a text that holds no address. */
constexpr uint32_t NO_ADDRESS = NO_RECORD - 1;

struct memo;

/* It lasts until the process ends, and starts afresh whenever it holds more than most_bytes. */
struct memo *memo_new(const struct database *, size_t most_bytes);
/* Gives each text its record, NO_RECORD or NO_ADDRESS. */
[[nodiscard]] bool memo_find(struct memo *, struct arena *, const struct bytes *texts,
    uint32_t count, uint64_t *records, struct error *);

#endif
