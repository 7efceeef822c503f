#include "base/zone.h"

#include <sys/stat.h>
#include <time.h>

#include "base/instant.h"
#include "base/memory.h"
#include "base/threads.h"

bool
zone_parse_offset(struct bytes text, int32_t *offset)
{
	int32_t seconds = 0;

	*offset = 0;
	if (bytes_is(text, "Z"))
		return true;
	if (text.size < 3 || (text.data[0] != '+' && text.data[0] != '-'))
		return false;
	size_t at = 1;
	for (int32_t unit = 3600; unit > 0 && at < text.size; unit /= 60, at += 2) {
		at += at > 1 && text.data[at] == ':';
		const int32_t part = at + 2 <= text.size ? get_two_digits(text.data + at) : -1;
		if (part < 0 || part >= (unit == 3600 ? 24 : 60))
			return false;
		seconds += part * unit;
	}
	*offset = text.data[0] == '-' ? -seconds : seconds;
	return at == text.size;
}

bool
zone_find(const char *name, struct zone *zone, struct error *error)
{
	const char *database = getenv("TZDIR");
	struct stat status;

	*zone = (struct zone){ 0 };
	if (strcmp(name, "UTC") == 0 || zone_parse_offset(bytes_of(name), &zone->offset))
		return true;
	/* The C library takes an unknown name for UTC, and says nothing. */
	char *path =
	    memory_printf("%s/%s", database != nullptr ? database : "/usr/share/zoneinfo", name);
	const bool known =
	    strchr(name, '.') == nullptr && stat(path, &status) == 0 && S_ISREG(status.st_mode);
	free(path);
	*zone = (struct zone){ .name = name };
	return known ||
	    fail_misuse(error,
		"unknown time zone '%s'; give a name such as Europe/Berlin, or +05:30", name);
}

/* The C library holds one zone at a time. */
static int32_t
look_up(const char *name, int64_t instant)
{
	static struct lock lock = LOCK_FREE;
	const time_t time = instant;
	struct tm reading = { 0 };

	lock_take(&lock);
	const char *current = getenv("TZ");
	if (current == nullptr || strcmp(current, name) != 0) {
		setenv("TZ", name, 1);
		tzset();
	}
	localtime_r(&time, &reading);
	lock_release(&lock);
	return (int32_t)reading.tm_gmtoff;
}

/* Given an instant with this offset and one without, the one without that lies nearest. */
static int64_t
find_change(const char *name, int32_t offset, int64_t inside, int64_t outside)
{
	while (llabs(outside - inside) > 1) {
		const int64_t middle = inside + (outside - inside) / 2;

		*(look_up(name, middle) == offset ? &inside : &outside) = middle;
	}
	return outside;
}

int32_t
clock_offset(struct clock *clock, int64_t instant)
{
	if (clock == nullptr)
		return 0;
	const char *name = clock->zone.name;
	if (name == nullptr)
		return clock->zone.offset;
	if (instant >= clock->from && instant < clock->until)
		return clock->offset;
	/* No zone changes its offset and changes it back within two days. */
	const int64_t reach = (int64_t)2 * SECONDS_PER_DAY;
	clock->offset = look_up(name, instant);
	clock->from = instant - reach;
	clock->until = instant + reach;
	if (look_up(name, clock->from) != clock->offset)
		clock->from = find_change(name, clock->offset, instant, clock->from) + 1;
	if (look_up(name, clock->until) != clock->offset)
		clock->until = find_change(name, clock->offset, instant, clock->until);
	return clock->offset;
}

int64_t
clock_instant(struct clock *clock, int64_t reading)
{
	const int32_t before = clock_offset(clock, reading - SECONDS_PER_DAY);

	if (clock_offset(clock, reading - before) == before)
		return reading - before;
	/* The clock now remembers the span after the change. */
	return MAX(reading - clock->offset, clock->from);
}
