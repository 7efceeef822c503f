/* Time zones, from the system's database. */
#ifndef LOGCOL_BASE_ZONE_H
#define LOGCOL_BASE_ZONE_H

#include "base/bytes.h"
#include "base/error.h"

/* Starts as all zeros, which is UTC. */
struct zone {
	const char *name; /* in the database; if null, the offset is fixed */
	int32_t offset; /* seconds east of UTC */
};

/* One thread's view of a zone: it remembers a span of equal offset. Set only the zone. */
struct clock {
	struct zone zone;
	int64_t from, until;
	int32_t offset;
};

/* Takes a name such as Europe/Berlin, which it borrows, or an offset such as +05:30. */
[[nodiscard]] bool zone_find(const char *name, struct zone *, struct error *);
/* Z, +05, +0530, +05:30 or +05:30:00. */
[[nodiscard]] bool zone_parse_offset(struct bytes, int32_t *offset);

static inline bool
zone_is_utc(struct zone zone)
{
	return zone.name == nullptr && zone.offset == 0;
}

/* A null clock shows UTC. */
int32_t clock_offset(struct clock *, int64_t instant);
/* The first instant at which the clock shows this reading or, where it is skipped, a later one. */
int64_t clock_instant(struct clock *, int64_t reading);

#endif
