/*
 * A sink that learns a table from its blocks, and keeps them as drafts of row groups in a scratch
 * file until the table is settled.
 */
#ifndef LOGCOL_COLPARQUET_SPOOL_H
#define LOGCOL_COLPARQUET_SPOOL_H

#include "input/manifest.h"
#include "output/sink.h"
#include "writer.h"

/* Readers pay for each row group, so those with fewer rows wait as rows, to be joined. */
enum { SMALL_GROUP_ROWS = BLOCK_ROWS / 16 };

/* In the scratch file, each column has its name, a size, and its draft or its rows. */
struct spooled {
	int64_t partition;
	uint64_t offset, size;
	uint32_t rows;
};

/* Set the table, and what else differs from zero, and then call spool_start. */
struct spool {
	struct sink sink; /* its commit is the user's to set */
	struct table *table;
	struct zone zone;
	bool only_learns; /* keeps no rows */
	bool is_partitioned;
	enum period period;
	/* If not null, a block's partition is that of its file, and otherwise each row's time's. */
	const struct dict *files;
	const int64_t *file_partitions; /* by id in files */

	struct lock lock; /* on the table and the spare encoders */
	size_t nspare;
	struct encoder **spare;
	struct outfile *scratch;
	uint64_t size;
	size_t count;
	struct spooled *groups;
};

struct sink *spool_start(struct spool *);
/* Finishes the groups on all threads, and hands them over one at a time, by partition. */
void spool_unload(struct spool *, void (*take)(void *context, const struct group *), void *context);

/* Rows with no time lie in the partition of 1970-01-01, which a projection can reach. */
enum { UNDATED_PARTITION = 0 };

#endif
