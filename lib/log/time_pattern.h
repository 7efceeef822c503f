/*
 * Times spelled by a pattern like strftime's, in English whatever the locale. %f is the digits of
 * a fraction, which may also follow %S unasked. %o is an offset, perhaps after a space, or nothing.
 */
#ifndef LOGCOL_LOG_TIME_PATTERN_H
#define LOGCOL_LOG_TIME_PATTERN_H

#include "base/arena.h"
#include "base/instant.h"

enum { TIME_PATTERN_MOST_BYTES = 128 };

struct scanned_time {
	struct decimal
	    reading; /* as if the clock showed UTC; of 1 January 1970 if no day is given */
	bool has_offset;
	int32_t offset;
	/* The pattern that writes this very spelling. */
	size_t exact_size;
	char exact[4 * TIME_PATTERN_MOST_BYTES];
};

/* Spells out %T and the like. Null, with a misuse error, unless it gives year, month and day. */
const char *time_pattern_compile(struct arena *, struct bytes pattern, struct error *);
/* Cuts a compiled pattern for two fields. Leaves a half alone if the pattern has no such thing. */
void time_pattern_halve(struct arena *, const char *pattern, const char **date, const char **clock);
/* How much of the text's start is such a time, or 0. */
size_t time_pattern_scan(const char *pattern, struct bytes text, struct scanned_time *);
/* Takes any pattern, and a reading in range. */
struct bytes time_pattern_write(struct arena *, struct bytes pattern, struct decimal reading);
/* 1 to 12 for Jan to Dec, or 0. Reads four bytes. */
int32_t month_of_name(const char *);
/* Its first three letters are the short name. */
const char *month_name(int32_t month);

#endif
