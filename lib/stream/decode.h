/* Giving a block the columns that a stream describes, each decoded when it is first loaded. */
#ifndef LOGCOL_STREAM_DECODE_H
#define LOGCOL_STREAM_DECODE_H

#include "stream/directory.h"
#include "stream/reader.h"

/* The bytes behind a block. It lives in the block's arena. */
struct stored_block {
	const struct reader *reader;
	uint64_t offset, size; /* in the reader */
	const char *data; /* those bytes, if they cannot be fetched again; otherwise null */
	bool inflated;

	/* The decoder's own. */
	uint32_t rows;
	struct stored_column *columns;
	size_t ncolumns, nasides;
	struct part asides, extract;
	struct bytes census; /* of a member of lines */
	struct summary usual; /* of the extract's key, in the rows that it lacks */
};

/* Sets the size. The body must last as long as the block. Errors give the cause alone. */
MUST_USE bool decode_directory(
    struct stored_block *, struct block *, struct bytes body, struct error *);
/* For a block that is one member of lines. */
MUST_USE bool decode_lines_note(
    struct stored_block *, struct block *, struct bytes note, struct error *);
MUST_USE bool decode_asides(const struct stored_block *, struct block *, struct error *);

#endif
