/*
 * One committed state of a store, which stays readable whatever writers do meanwhile. A process
 * keeps the first that it sees, so a question that takes two passes reads the same rows in both.
 */
#ifndef LOGCOL_INPUT_SNAPSHOT_H
#define LOGCOL_INPUT_SNAPSHOT_H

#include "input/manifest.h"
#include "input/source.h"
#include "stream/reader.h"

/* Freeing the source frees it all. */
struct snapshot {
	struct source source; /* the blocks of the files that the request may want */
	const struct request *request;
	const char *path;
	const struct manifest *manifest;
	size_t next_file;
	struct source *open_file;
	struct block *outline; /* the columns, with nothing but a file's range of times */
};

/* Null on error. */
struct snapshot *snapshot_open(const char *path, const struct request *, struct error *);
/* The next data file that the request may want, or null. */
const struct store_file *snapshot_next_file(struct snapshot *);

/* Refuses a file that has not the size that the manifest gives. */
struct reader *store_file_open(const char *store, const struct store_file *, struct error *);

#endif
