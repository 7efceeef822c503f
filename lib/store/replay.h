/* Giving a surveyed log to the parser, and the prints of those very lines to the ledger. */
#ifndef LOGCOL_STORE_REPLAY_H
#define LOGCOL_STORE_REPLAY_H

#include "store/arrival.h"

/* All its lines, from the first, each with a newline. Close the reader before the arrival goes. */
struct reader *replay_open(struct arrival *, const char *source);
/* Moves the prints of the next new lines, which must have been read, to an array. */
void replay_take_prints(struct arrival *, uint64_t *prints, size_t count);

#endif
