/* The values of a column chunk, one after another. It holds a page and a dictionary at a time. */
#ifndef LOGCOL_COLPARQUET_CURSOR_H
#define LOGCOL_COLPARQUET_CURSOR_H

#include "footer.h"

/* For all the cursors of a file together. */
enum { CURSORS_MOST_BYTES = 1 << 30 };

/* Small integers in Parquet's mix of runs and packed bits. */
struct runs {
	struct wire wire;
	unsigned width;
	uint64_t left; /* in this run */
	bool is_packed;
	uint32_t repeated;
	struct bytes packed;
	uint64_t bit;
};

/* Memory that counts against the limit. */
struct holding {
	char *data;
	size_t size;
};

/* Set the first three, and leave the rest zero. */
struct cursor {
	const struct reader *reader;
	const struct leaf *leaf;
	size_t *bytes_held; /* shared */

	int64_t codec;
	uint64_t offset, end; /* of the pages still to come */
	uint64_t page_offset;
	uint64_t left; /* in this page */
	int64_t encoding;
	struct holding page, dictionary, entries;
	struct runs levels, indexes;
	struct wire plain;
};

/* Moves to the chunk that this metadata describes. */
[[nodiscard]] bool cursor_start(
    struct cursor *, const struct record *chunk, uint64_t rows, struct error *);
/*
 * Gives a value's plain encoding, less any length; a truth as one byte; and for a null, null data.
 * It lasts until the next call, and MEMORY_SLACK readable bytes follow.
 */
[[nodiscard]] bool cursor_next(struct cursor *, struct bytes *value, struct error *);
void cursor_free(struct cursor *);

#endif
