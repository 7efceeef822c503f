/* A receipt for each block of a log that a partial has counted, so that none counts twice. */
#ifndef LOGCOL_QUERY_RECEIPTS_H
#define LOGCOL_QUERY_RECEIPTS_H

#include "base/dict.h"
#include "block/step.h"

/* Starts as all zeros. */
struct receipts {
	struct dict dict;
	struct arena copies;
};

/* Gives its id. */
uint32_t receipts_add(struct receipts *, struct bytes receipt);
/* Adds one for each block that has rows left after the filters. */
struct step receipts_step(struct receipts *);
/* For a part of the same rows: no receipt stays what it was. */
void receipts_vary(struct receipts *, struct bytes how);
void receipts_free(struct receipts *);

#endif
