/* Sorted runs of records, in memory or in a scratch file, and merging them into one order. */
#ifndef LOGCOL_QUERY_RUNS_H
#define LOGCOL_QUERY_RUNS_H

#include "base/buffer.h"
#include "base/threads.h"

struct record {
	struct bytes key, payload;
};

struct run {
	char *data; /* owned; null if it is in the scratch file */
	uint64_t offset, size;
};

/* Starts as all zeros. */
struct runs {
	size_t count;
	struct run *list;
};

/* A file in TMPDIR that is made when it is first needed. Threads may share it. */
struct scratch {
	struct lock lock;
	int fd;
	uint64_t size;
};

#define SCRATCH_UNUSED ((struct scratch){ LOCK_FREE, -1, 0 })

void scratch_close(struct scratch *);

/* A run is its records one after another, in the order of their keys. */
void run_add_record(struct buffer *run, struct record);
/* For a payload written in place: reserves it, and gives where it goes. */
char *run_add_key(struct buffer *run, struct bytes key, size_t payload_size);
struct run run_to_scratch(struct scratch *, struct bytes records);
/* Merges runs that are in memory into one there, and frees them. */
struct run runs_to_one(struct runs *);
/* Merges them into one run in the scratch file, and frees them. */
struct run runs_to_scratch(struct scratch *, struct runs *);
void runs_free(struct runs *);

struct merger;

/* Borrows the runs. Its buffers take about this much memory. */
struct merger *merger_new(const struct scratch *, const struct runs *, size_t memory);
/* The least record, which lasts until the merger is advanced; null at the end. */
const struct record *merger_peek(const struct merger *);
void merger_advance(struct merger *);
void merger_free(struct merger *);

#endif
