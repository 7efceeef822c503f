/* One Parquet file: its row groups as they come, and then the footer that lists them. */
#ifndef LOGCOL_COLPARQUET_WRITER_H
#define LOGCOL_COLPARQUET_WRITER_H

#include "base/outfile.h"
#include "chunk.h"

struct group {
	int64_t partition;
	uint32_t rows;
	const struct chunk *chunks; /* one for each field of the table */
};

/* Set only the file and the settled table. It borrows both. */
struct writer {
	struct outfile *file;
	const struct table *table;
	uint64_t offset, rows;
	size_t ngroups;
	struct buffer groups; /* as the footer has them */
};

void writer_add(struct writer *, const struct group *);
/* Writes the footer, with the stamp unless that is null, and frees all but the file. */
void writer_finish(struct writer *, const char *stamp);

#endif
