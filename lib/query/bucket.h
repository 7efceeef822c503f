/* Cutting time into spans that follow a wall clock. A later instant never has an earlier bucket. */
#ifndef LOGCOL_QUERY_BUCKET_H
#define LOGCOL_QUERY_BUCKET_H

#include "base/instant.h"

enum bucket_unit {
	BUCKET_MILLISECONDS, /* a width that divides a second */
	BUCKET_SECONDS, /* less than a day; where the clock repeats itself, so do the buckets */
	BUCKET_DAYS, /* counted from a Monday */
	BUCKET_MONTHS,
};

struct bucketing {
	enum bucket_unit unit;
	int32_t width;
};

/* In units of bucketing_scale. Every instant from start up to until is in the bucket. */
struct bucket {
	int64_t start, until;
};

static inline uint8_t
bucketing_scale(struct bucketing bucketing)
{
	return bucketing.unit == BUCKET_MILLISECONDS ? 3 : 0;
}

/* False if no unit can count that many seconds. */
[[nodiscard]] bool bucketing_of_width(struct decimal seconds, struct bucketing *);
/* Whether every fine bucket lies within one coarse bucket, as long as the clock is never reset. */
bool bucketing_nests(struct bucketing fine, struct bucketing coarse);
struct bucket bucket_of(struct bucketing, struct clock *, struct decimal instant);
/* The start of the bucket after the instant's. */
int64_t bucket_next(struct bucketing, struct clock *, struct decimal instant);

#endif
