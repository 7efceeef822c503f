/* Rows as records whose keys compare as bytes in the order that is wanted, and back. */
#ifndef LOGCOL_QUERY_RECORDS_H
#define LOGCOL_QUERY_RECORDS_H

#include "query/leaders.h"
#include "query/order.h"
#include "query/runs.h"

/* All in the block's arena, and by a row's place before it was sorted. */
struct row_keys {
	struct bytes *keys;
	uint32_t *ends; /* for each row, where each part of its key ends */
	const uint32_t *sorted; /* that place, for each row that is left */
};

/* Sorts the block, less the rows that cannot be within the limit. leaders may be null. */
[[nodiscard]] bool records_sort(
    const struct order *, struct leaders *, struct block *, struct row_keys *, struct error *);
/* Of the sorted block. The columns hold text, or have a count of 0 if they are all missing. */
struct run records_to_run(const struct order *, struct block *, const struct row_keys *,
    const struct values *columns, size_t ncolumns);
/* Takes off the part of the key that the limit is per; empty if there is none. */
struct bytes record_take_first_key(struct record *);
/* Fills a block whose input is a run of records that have had that taken off. */
enum flow records_fill(struct block *, struct error *);

#endif
