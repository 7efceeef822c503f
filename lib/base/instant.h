/* Instants: decimal seconds since 1970 in UTC, and their calendar and ISO 8601 spellings. */
#ifndef LOGCOL_BASE_INSTANT_H
#define LOGCOL_BASE_INSTANT_H

#include "base/decimal.h"
#include "base/zone.h"

enum { SECONDS_PER_DAY = 86400, INSTANT_MOST_DIGITS = 9, INSTANT_MOST_BYTES = 48 };

constexpr int64_t INSTANT_FIRST_SECOND = -62167219200;
constexpr int64_t INSTANT_LAST_SECOND = 253402300799;

/* A reading of a wall clock, in the years 0 to 9999. */
struct civil {
	int32_t year, month, day; /* month and day count from 1 */
	int32_t hour, minute, second;
};

/* Second 60 is allowed, and is the next minute's first. */
bool civil_is_valid(struct civil);
/* Both take the clock to show UTC. */
int64_t civil_to_seconds(struct civil);
struct civil civil_from_seconds(int64_t);

bool instant_in_range(struct decimal);
/* The whole seconds, rounded down, of an instant that is in range. */
int64_t instant_seconds(struct decimal);

/*
 * Takes a date, then perhaps "T" or a space, hours and minutes, seconds, a fraction and an
 * offset. Without an offset it is read on the given clock, or in UTC if that is null.
 */
[[nodiscard]] bool instant_parse(struct bytes, struct clock *, struct decimal *);
/* As 2026-01-11T18:30:00Z, or with the clock's offset. digits is as for decimal_format. */
char *instant_format(char *to, struct decimal, int32_t digits, struct clock *);

static inline char *
put_two_digits(char *to, int32_t value)
{
	to[0] = (char)('0' + value / 10);
	to[1] = (char)('0' + value % 10);
	return to + 2;
}

/* Negative if they are not digits, and so far below zero that a year made of it is too. */
static inline int32_t
get_two_digits(const char *from)
{
	if (!is_digit(from[0]) || !is_digit(from[1]))
		return -10000;
	return (from[0] - '0') * 10 + (from[1] - '0');
}

#endif
