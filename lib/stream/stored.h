/* The bytes behind a block of a stream: fetching them, and saying where they are damaged. */
#ifndef LOGCOL_STREAM_STORED_H
#define LOGCOL_STREAM_STORED_H

#include "stream/directory.h"
#include "stream/reader.h"

#define DAMAGED "the stream is damaged: "

/* It lives in the block's arena. */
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

struct stored_column {
	const struct stored_block *stored;
	struct layout layout; /* its values gain their codes, which children need too */
	bool has_codes;
};

/* Offsets are from the block's own. These two give false. */
bool stored_locate(const struct stored_block *, uint64_t offset, struct error *);
bool stored_refuse(const struct stored_block *, uint64_t offset, const char *what, struct error *);

/* The bytes that it takes after the directory. */
size_t stored_part_size(const struct stored_block *, const struct part *);
/* The content of one member. It lasts as long as both the arena and the block. */
[[nodiscard]] bool stored_fetch(const struct stored_block *, struct arena *, uint64_t offset,
    size_t size, struct bytes *content, struct error *);
[[nodiscard]] bool stored_fetch_part(const struct stored_block *, struct arena *,
    const struct part *, struct bytes *content, struct error *);

#endif
