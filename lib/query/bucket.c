#include "query/bucket.h"

enum { FIRST_MONDAY = 4 * SECONDS_PER_DAY, MOST_DAYS = 10000 };

bool
bucketing_of_width(struct decimal seconds, struct bucketing *bucketing)
{
	const int64_t day = (int64_t)SECONDS_PER_DAY * 1000;
	struct decimal rounded = seconds;

	if (!decimal_rescale(&rounded, 3) || decimal_compare(rounded, seconds) != 0 ||
	    rounded.units <= 0 || rounded.units > (int128)MOST_DAYS * day)
		return false;
	const int64_t width = (int64_t)rounded.units;
	if (width < 1000) {
		*bucketing = (struct bucketing){ BUCKET_MILLISECONDS, (int32_t)width };
		return 1000 % width == 0;
	}
	if (width < day) {
		*bucketing = (struct bucketing){ BUCKET_SECONDS, (int32_t)(width / 1000) };
		return width % 1000 == 0;
	}
	*bucketing = (struct bucketing){ BUCKET_DAYS, (int32_t)(width / day) };
	return width % day == 0;
}

bool
bucketing_nests(struct bucketing fine, struct bucketing coarse)
{
	if (fine.unit >= coarse.unit)
		return fine.unit == coarse.unit && coarse.width % fine.width == 0;
	if (fine.unit != BUCKET_SECONDS)
		return fine.unit == BUCKET_MILLISECONDS || fine.width == 1;
	const int64_t days = coarse.unit == BUCKET_DAYS ? coarse.width : 1;
	return days * SECONDS_PER_DAY % fine.width == 0 && FIRST_MONDAY % fine.width == 0;
}

static struct bucket
multiple_of(int64_t width, int64_t origin, int64_t inside)
{
	const int64_t start = floor_divide(inside - origin, width) * width + origin;

	return (struct bucket){ start, start + width };
}

static int64_t
month_start(int32_t months)
{
	return civil_to_seconds(
	    (struct civil){ .year = months / 12, .month = months % 12 + 1, .day = 1 });
}

/* In readings of the clock. */
static struct bucket
calendar_span(struct bucketing bucketing, int64_t reading)
{
	if (bucketing.unit == BUCKET_DAYS)
		return multiple_of(
		    (int64_t)bucketing.width * SECONDS_PER_DAY, FIRST_MONDAY, reading);
	const struct civil date = civil_from_seconds(reading);
	const int32_t months = MAX(date.year * 12 + date.month - 1, 0);
	const int32_t first = months - months % bucketing.width;
	return (struct bucket){ month_start(first), month_start(first + bucketing.width) };
}

static struct bucket
calendar_bucket(struct bucketing bucketing, struct clock *clock, int64_t instant)
{
	int64_t reading = instant + clock_offset(clock, instant);

	/* A clock that is set back over midnight does not bring yesterday back. */
	for (;;) {
		const struct bucket span = calendar_span(bucketing, reading);
		const int64_t until = clock_instant(clock, span.until);

		if (instant < until)
			return (struct bucket){ clock_instant(clock, span.start), until };
		reading = span.until;
	}
}

static struct bucket
clock_bucket(int64_t width, struct clock *clock, int64_t instant)
{
	const int32_t offset = clock_offset(clock, instant);
	const struct bucket even = multiple_of(width, -offset, instant);

	if (clock->zone.name == nullptr ||
	    (even.start >= clock->from && even.until <= clock->until))
		return even;
	/* Looked up afresh, the span ends within a day of the instant only at a change. */
	*clock = (struct clock){ .zone = clock->zone };
	clock_offset(clock, instant);
	const struct bucket cut = { MAX(even.start, clock->from), MIN(even.until, clock->until) };
	if (cut.start == even.start)
		return cut;
	/* The change began a new bucket, unless the clock was in this one already. */
	struct clock earlier = *clock;
	const int64_t last = cut.start - 1, last_reading = last + clock_offset(&earlier, last);
	if (multiple_of(width, 0, last_reading).start != even.start + offset)
		return cut;
	return (struct bucket){ clock_bucket(width, &earlier, last).start, cut.until };
}

struct bucket
bucket_of(struct bucketing bucketing, struct clock *clock, struct decimal instant)
{
	if (bucketing.unit == BUCKET_MILLISECONDS)
		return multiple_of(
		    bucketing.width, 0, decimal_rescale(&instant, 3) ? (int64_t)instant.units : 0);
	const int64_t seconds = instant_seconds(instant);
	struct bucket bucket = bucketing.unit == BUCKET_SECONDS
	    ? clock_bucket(bucketing.width, clock, seconds)
	    : calendar_bucket(bucketing, clock, seconds);
	if (bucket.start < 0)
		bucket.start = MAX(bucket.start, month_start(0));
	return bucket;
}

int64_t
bucket_next(struct bucketing bucketing, struct clock *clock, struct decimal instant)
{
	struct bucket bucket = bucket_of(bucketing, clock, instant);

	for (const int64_t start = bucket.start; bucket.start == start;)
		bucket = bucket_of(
		    bucketing, clock, (struct decimal){ bucket.until, bucketing_scale(bucketing) });
	return bucket.start;
}
