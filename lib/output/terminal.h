/* Rows as an aligned table with a header, and bars beside counts. */
#ifndef LOGCOL_OUTPUT_TERMINAL_H
#define LOGCOL_OUTPUT_TERMINAL_H

#include "block/schema.h"
#include "block/weave.h"

/* Starts as all zeros. Columns only widen, so rows can be shown as they come. */
struct terminal {
	size_t ncolumns;
	size_t *widths;
	int128 longest_bar; /* the count that it stands for */
	size_t ntitled; /* columns in the last header shown */
};

/* A strand and a name for each column; with no rows, just the header. Call in order. */
void terminal_add_rows(struct terminal *, struct buffer *, const struct strand *,
    const struct schema_column *, size_t ncolumns, uint32_t rows);
void terminal_free(struct terminal *);

#endif
