/*
 * A column of a block, as the pages of a column chunk. Nulls and dictionary indexes are the same
 * whatever the column's type, so a draft has them encoded, and only its list of values waits.
 */
#ifndef LOGCOL_COLPARQUET_CHUNK_H
#define LOGCOL_COLPARQUET_CHUNK_H

#include <zstd.h>

#include "base/wire.h"
#include "table.h"

/* One thread's tools. Set only the zone, which is that of times with no offset. */
struct encoder {
	struct zone zone;
	struct arena arena; /* holds the chunks; the user clears it */
	struct buffer body;
	bool body_is_random;
	ZSTD_CCtx *zstd;
};

void encoder_free(struct encoder *);

struct page {
	struct bytes stored; /* with its header */
	uint64_t raw_size; /* likewise, before compression */
};

struct chunk {
	uint32_t nulls;
	struct page list; /* the dictionary, or the plain data page */
	struct page indexes; /* empty if there is no dictionary */
	bool has_bounds, bounds_are_exact;
	struct bytes least, greatest;
};

/* Appends a draft. A column that is sure to be of strings leaves nothing for later. */
void chunk_draft(struct encoder *, struct buffer *, struct values, uint32_t rows, bool is_string);
/* The chunk borrows from the draft. An empty draft stands for a column of nulls. */
struct chunk chunk_finish(
    struct encoder *, struct bytes saved, uint32_t rows, const struct field *);

/* In place of a draft, for rows that will be joined with others. The result borrows the bytes. */
void chunk_save_rows(struct buffer *, const struct values *, uint32_t rows);
struct values chunk_load_rows(struct arena *, struct bytes saved, uint32_t rows);

#endif
