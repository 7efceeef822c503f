/* What the process has read so far, for --stats and the progress line. */
#ifndef LOGCOL_BASE_STATS_H
#define LOGCOL_BASE_STATS_H

#include <stdatomic.h>
#include <stdint.h>

struct stats {
	_Atomic uint64_t files, blocks_read, blocks_skipped, bytes_read, rows;
	_Atomic uint64_t blocks_counted; /* of those read, answered from their counts of values */
	_Atomic uint64_t lines, rejected, comments; /* of logs; comments include blank lines */
	/* The sum of those of the sources that were read to the end. */
	_Atomic uint64_t stamps;
	/* Of the inputs: read or passed over. */
	_Atomic uint64_t bytes_passed;
	/* What bytes_passed will have beyond their sizes: rereading adds, shortcuts subtract. */
	_Atomic int64_t bytes_beyond;
	/* What bytes_read will come to, where the work has planned its reads; otherwise 0. */
	_Atomic uint64_t bytes_to_read;
};

extern struct stats stats;

/* On a clock that only moves forward. */
int64_t milliseconds_now(void);

#endif
