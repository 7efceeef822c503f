/* Spreads a log over its days: busy afternoons, quiet nights and weekends, a few spikes. */
#ifndef LOGGEN_RHYTHM_H
#define LOGGEN_RHYTHM_H

#include <stdint.h>

struct rhythm {
	uint64_t seed;
	int64_t start_seconds;
	uint32_t nminutes;
	uint32_t minute;
	double total_load;
	double load_before; /* of the minutes before this one */
	double load; /* of this one */
};

struct rhythm rhythm_make(uint64_t seed, int64_t start_seconds, uint32_t days);
/* When that fraction of all requests has been made. The fraction must not go back. */
int64_t rhythm_time_us(struct rhythm *, double fraction);

#endif
