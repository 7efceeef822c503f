/* Choosing which data files are written anew, so that small ones never pile up. */
#ifndef LOGCOL_STORE_MERGE_H
#define LOGCOL_STORE_MERGE_H

#include "store/piece.h"
#include "store/store.h"

/*
 * Neither commits. A damaged data file is named on stderr, counted, and left as it is.
 * merge_in writes new pieces, in any order, each partition's together with its smallest files.
 */
[[nodiscard]] bool merge_in(
    struct store *, const struct pieces *, int scratch, size_t *ndamaged, struct error *);
[[nodiscard]] bool merge_all(struct store *, size_t *ndamaged, struct error *);
/* Writes each damaged file anew from its sound blocks, and says so on stderr. Does not commit. */
[[nodiscard]] bool merge_damaged(struct store *, struct error *);

/* How many of the newest of some files to write anew along with this many bytes. */
size_t merge_count_newest(const struct store_file *, size_t count, uint64_t size);

#endif
