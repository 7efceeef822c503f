/* A sketch as one value: a letter for each register's rank, and a number for empty registers. */
#ifndef LOGCOL_QUERY_SKETCH_H
#define LOGCOL_QUERY_SKETCH_H

#include "block/block.h"

/* The columns are keys, registers and ranks, in order of those. Leaves the keys and a sketch. */
MUST_USE bool sketches_pack(struct block *, struct error *);
/* Makes a row of each register that is not empty. Gives the values of the registers and ranks. */
MUST_USE bool sketches_unpack(struct block *, struct column *sketches, struct values *registers,
    struct values *ranks, struct error *);

#endif
