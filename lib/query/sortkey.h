/*
 * Values as keys whose bytes sort as the values do: missing first, then numbers by size, times by
 * instant, and other text by its bytes. No key is the start of another, so keys can be joined.
 */
#ifndef LOGCOL_QUERY_SORTKEY_H
#define LOGCOL_QUERY_SORTKEY_H

#include "base/buffer.h"
#include "block/column.h"

/* One key for each value. Text counts as times only if is_time says so. */
const struct bytes *sortkeys_of(
    struct arena *, const struct values *, bool is_time, bool descending);
/* Coarser and much cheaper: a lesser rank means a lesser key, and an equal one says nothing. */
const uint64_t *sortranks_of(struct arena *, const struct values *, bool is_time, bool descending);

#endif
