/*
 * A directory of Hive partitions with one file each, and a hidden record of their table. Every
 * failure is fatal, and leaves only whole files where a reader looks.
 */
#ifndef LOGCOL_COLPARQUET_TREE_H
#define LOGCOL_COLPARQUET_TREE_H

#include "input/manifest.h"
#include "writer.h"

/* What a file was made from, as hashes. All zeros if that is not known. */
struct stamp {
	uint64_t rows, table;
	uint64_t skipped_seconds; /* no hash: what --since cut from the start of the partition */
};

struct shelf {
	int64_t partition;
	bool has_file;
	struct stamp stamp; /* of that file */
	uint64_t count; /* of its rows, or 0 if it cannot be read */
	/* The exporter's to set. Deleting removes a file that is not kept or written anew. */
	bool is_kept;
	uint64_t wanted_rows, wanted_count, wanted_skipped_seconds;
	struct outfile *staged; /* whole, and still hidden */
};

/* Starts as all zeros. */
struct tree {
	const char *path; /* null for one that is only described */
	bool has_record;
	bool deletes; /* may lose rows */
	enum period period;
	uint64_t selection; /* a hash of the options that chose the table's columns and rows */
	struct table table;
	size_t count;
	struct shelf *shelves; /* by partition */

	uint64_t table_hash;
	bool waits; /* the table has changed, so no file is shown before all are ready */
	struct writer writer; /* its file is null between partitions */
	int64_t writing;
};

/* The names of the keys: the first 2, 3 or 4 by the period. */
extern const char *const tree_keys[];
size_t tree_depth(const struct tree *);

/* Reads the record and lists the files. To write, first makes the directory and awaits its lock. */
void tree_open(struct tree *, const char *path, bool to_write);
/* Adds it if it is new, which moves the others. */
struct shelf *tree_shelf(struct tree *, int64_t partition);
/* Of the earliest partition, or -1 if there is none. */
int32_t tree_first_year(const struct tree *);
/* A file may be the only copy of its rows, so this is fatal unless the tree deletes. */
void tree_refuse_loss(const struct tree *, const struct shelf *, const char *cause);
/* Settles the table, and finds whether the files have another. */
void tree_settle(struct tree *);
/* For spool_unload, with the tree as context. A partition's groups must come together. */
void tree_add_group(void *context, const struct group *);
/* Shows what still waits, and if the tree deletes, removes what is not kept. */
void tree_commit(struct tree *);
void tree_free(struct tree *);

#endif
