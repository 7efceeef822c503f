/* A partition is known by its first second. That of whatever has no time is TIME_NEVER. */
#ifndef LOGCOL_STORE_PARTITION_H
#define LOGCOL_STORE_PARTITION_H

#include "input/manifest.h"

int64_t partition_at(enum period, int64_t seconds);
int64_t partition_of_range(enum period, struct time_range);
/* The first second after a dated one. */
int64_t partition_end(enum period, int64_t partition);
/* As year=2026/month=01/day=05. To be freed. */
char *partition_directory(enum period, int64_t partition);

#endif
