/* How many bytes a run will pass through, as far as the names of its inputs tell. */
#ifndef LOGCOL_CLI_WORKLOAD_H
#define LOGCOL_CLI_WORKLOAD_H

#include "input/source.h"

/* The schema is that of the inputs, or null if they are logs. 0 if it is unknown, as for a pipe. */
uint64_t workload_bytes(
    char *const *paths, size_t count, const struct request *, const struct schema *);

#endif
