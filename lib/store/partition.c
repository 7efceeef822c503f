#include "store/partition.h"

enum { SECONDS_PER_HOUR = 3600, MOST_DAYS_PER_MONTH = 31 };

int64_t
partition_at(enum period period, int64_t seconds)
{
	const int64_t unit = period == PERIOD_HOUR ? SECONDS_PER_HOUR : SECONDS_PER_DAY;
	const int64_t start = floor_divide(seconds, unit) * unit;

	return period == PERIOD_MONTH ? start - (civil_from_seconds(start).day - 1) * unit : start;
}

int64_t
partition_of_range(enum period period, struct time_range range)
{
	return range_is_dated(range) ? partition_at(period, range.least) : TIME_NEVER;
}

int64_t
partition_end(enum period period, int64_t partition)
{
	static const int64_t longest[PERIOD_COUNT] = {
		(int64_t)MOST_DAYS_PER_MONTH * SECONDS_PER_DAY, SECONDS_PER_DAY, SECONDS_PER_HOUR
	};

	return partition_at(period, partition + longest[period]);
}

char *
partition_directory(enum period period, int64_t partition)
{
	struct buffer name = { 0 };

	if (partition == TIME_NEVER)
		return memory_string(BYTES(STORE_UNDATED));
	const struct civil start = civil_from_seconds(partition);
	buffer_printf(&name, "year=%04d/month=%02d", start.year, start.month);
	if (period >= PERIOD_DAY)
		buffer_printf(&name, "/day=%02d", start.day);
	if (period == PERIOD_HOUR)
		buffer_printf(&name, "/hour=%02d", start.hour);
	return name.data;
}
