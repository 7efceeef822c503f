/* Keeping a store small. Files that are found damaged are counted, and named on stderr. */
#ifndef LOGCOL_STORE_UPKEEP_H
#define LOGCOL_STORE_UPKEEP_H

#include "store/store.h"

/* Leaves each partition at most one data file that is not full. Commits. */
[[nodiscard]] bool store_compact(struct store *, size_t *ndamaged, struct error *);
/* Drops the partitions that end by this second, and keeps their rows out from then on. Commits. */
[[nodiscard]] bool store_expire(struct store *, int64_t before, struct error *);

#endif
