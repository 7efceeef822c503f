/* What the process has read so far, for --stats and the progress line. */
#ifndef LOGCOL_BASE_STATS_H
#define LOGCOL_BASE_STATS_H

#include <stdatomic.h>
#include <stdint.h>

struct stats {
	_Atomic uint64_t files, blocks_read, blocks_skipped, bytes_read, rows;
	/* Of the inputs: bytes read or passed over, and the total if known. */
	_Atomic uint64_t bytes_passed, bytes_expected;
};

extern struct stats stats;

/* On a clock that only moves forward. */
int64_t milliseconds_now(void);

#endif
