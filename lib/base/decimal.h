/* Exact decimal numbers of up to 38 digits. Nothing here goes through a double. */
#ifndef LOGCOL_BASE_DECIMAL_H
#define LOGCOL_BASE_DECIMAL_H

#include <stdckdint.h>

#include "base/bytes.h"
#include "base/error.h"

__extension__ typedef __int128 int128;

enum { DECIMAL_MOST_DIGITS = 38, DECIMAL_MOST_BYTES = 48 };

/* units / 10^scale */
struct decimal {
	int128 units;
	int32_t scale;
};

extern const int64_t powers_of_ten[19];

/* Takes a sign, leading zeros, a fraction and an exponent. The scale is as written. */
[[nodiscard]] bool decimal_parse(struct bytes, struct decimal *);
/* Writes at least the given digits after the point, and beyond them no trailing zeros. */
char *decimal_format(char *to, struct decimal, int32_t digits);
char *decimal_format_unsigned(char *to, uint64_t);

/* Drops trailing zeros while more than the given places are left. */
struct decimal decimal_trim(struct decimal, int32_t digits);
int decimal_compare(struct decimal, struct decimal);
/* These give false if the result does not fit. Rescaling down rounds toward minus infinity. */
[[nodiscard]] bool decimal_rescale(struct decimal *, int32_t scale);
[[nodiscard]] bool decimal_add_unaligned(struct decimal *sum, struct decimal);
[[nodiscard]] bool decimal_multiply(struct decimal *product, struct decimal);
/* Rounds half away from zero to six places, or to six significant digits if that keeps more. */
struct decimal decimal_divide(struct decimal, uint64_t divisor);

[[nodiscard]] static inline bool
decimal_add(struct decimal *sum, struct decimal term)
{
	if (sum->scale != term.scale)
		return decimal_add_unaligned(sum, term);
	return !ckd_add(&sum->units, sum->units, term.units);
}

static inline int64_t
floor_divide(int64_t dividend, int64_t divisor)
{
	return dividend / divisor - (dividend % divisor < 0);
}

#endif
