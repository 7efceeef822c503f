#include "rhythm.h"

#include <math.h>

#include "random.h"

#define MINUTES_PER_DAY 1440
#define FULL_TURN 6.283185307179586

static double
load_at(const struct rhythm *rhythm, uint32_t minute)
{
	int64_t epoch_minute = rhythm->start_seconds / 60 + minute;
	int64_t weekday = (epoch_minute / MINUTES_PER_DAY + 3) % 7; /* 0 is Monday */
	double days_past_peak = (double)(epoch_minute % MINUTES_PER_DAY) / MINUTES_PER_DAY - 0.625;
	double load = (1 + 0.65 * cos(FULL_TURN * days_past_peak)) * (weekday < 5 ? 1 : 0.7);
	struct random noise = random_keyed(rhythm->seed, (uint64_t)epoch_minute);

	if (random_chance(&noise, 0.002))
		load *= 4;
	return random_around(&noise, load, 0.2);
}

struct rhythm
rhythm_make(uint64_t seed, int64_t start_seconds, uint32_t days)
{
	struct rhythm rhythm = {
		.seed = seed,
		.start_seconds = start_seconds,
		.nminutes = days * MINUTES_PER_DAY,
	};

	for (uint32_t minute = 0; minute < rhythm.nminutes; minute++)
		rhythm.total_load += load_at(&rhythm, minute);
	rhythm.load = load_at(&rhythm, 0);
	return rhythm;
}

int64_t
rhythm_time_us(struct rhythm *rhythm, double fraction)
{
	double load = fraction * rhythm->total_load;

	while (
	    rhythm->load_before + rhythm->load <= load && rhythm->minute + 1 < rhythm->nminutes) {
		rhythm->load_before += rhythm->load;
		rhythm->load = load_at(rhythm, ++rhythm->minute);
	}

	double minutes = rhythm->minute + (load - rhythm->load_before) / rhythm->load;

	return rhythm->start_seconds * 1000000 + (int64_t)(minutes * 60e6);
}
