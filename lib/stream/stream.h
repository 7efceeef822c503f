/* Walking the blocks of one or more streams that follow each other, checking starts and ends. */
#ifndef LOGCOL_STREAM_STREAM_H
#define LOGCOL_STREAM_STREAM_H

#include "stream/decode.h"

/* Set the first three. A copy can walk ahead of the original without disturbing it. */
struct stream {
	struct reader *reader;
	bool inflated;
	uint64_t offset; /* of what comes next */
	bool unfinished; /* has started and not ended */
	uint64_t rows_since_start, rows;
};

/* Gives the block its rows and columns, but not yet their bytes; consumes nothing. */
enum flow stream_describe(struct stream *, struct block *, struct stored_block **, struct error *);
/* Gives a block whose columns can be loaded, by any thread, while the reader is open. */
enum flow stream_next(struct stream *, struct block *, bool with_asides, struct error *);

#endif
