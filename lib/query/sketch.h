/* A sketch as one value: a letter for each register's rank, and a number for empty registers. */
#ifndef LOGCOL_QUERY_SKETCH_H
#define LOGCOL_QUERY_SKETCH_H

#include "base/dict.h"
#include "block/block.h"

/* The columns are keys, registers and ranks, in order of those. Leaves the keys and a sketch. */
[[nodiscard]] bool sketches_pack(struct block *, struct error *);

/*
 * The ranks that some groups have reached. Sketches of one group are much alike, so after the
 * first few hardly any register needs a row. Threads may share it.
 */
struct sketch_sieve {
	struct lock lock;
	size_t room; /* bytes left for more groups */
	struct dict groups;
	uint8_t **ranks; /* by group, and then by register */
	struct arena arena;
};

void sketch_sieve_free(struct sketch_sieve *);

/*
 * Makes a row of each register that may raise its group's rank, and gives the values of those
 * registers and ranks. The visible columns are the keys.
 */
[[nodiscard]] bool sketches_unpack(struct block *, struct column *sketches, struct sketch_sieve *,
    struct values *registers, struct values *ranks, struct error *);

#endif
