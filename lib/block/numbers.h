/* Holding a column's values as numbers, where they print back exactly. */
#ifndef LOGCOL_BLOCK_NUMBERS_H
#define LOGCOL_BLOCK_NUMBERS_H

#include "block/column.h"

/*
 * Sets the list to count numbers or times, each units[i] at scales[i] and printed with that many
 * places, or NUMBER_MISSING. Falls back to text if no one scale serves. Takes over units.
 */
void values_set_numbers(
    struct arena *, struct values *, enum column_form, int64_t *units, const uint8_t *scales);
/* Turns text into numbers or times if its type allows and nothing is lost; else does nothing. */
void values_try_numbers(struct arena *, struct values *, enum column_type);

/*
 * The quick way for the commonest case: up to eight digits with no leading zero, or nothing.
 * Reads eight bytes whatever the size.
 */
static inline bool
small_integer_parse(struct bytes text, int64_t *number)
{
	const uint64_t ones = UINT64_MAX / 255;

	if (text.size - 1 >= 8) {
		*number = NUMBER_MISSING;
		return text.size == 0;
	}
	const uint64_t word = load_u64(text.data) ^ ones * '0';
	uint64_t digits = word << (64 - 8 * text.size);
	const bool valid = ((digits | (digits + ones * 0x76)) & ones * 0x80) == 0 &&
	    ((word & 0xff) | (text.size == 1)) != 0;

	/* Neighbours join pairwise: digits into hundreds, those into ten thousands, and so on. */
	digits = (digits * (10 * 256 + 1)) >> 8 & UINT64_C(0x00ff00ff00ff00ff);
	digits = (digits * (100 * 65536 + 1)) >> 16 & UINT64_C(0x0000ffff0000ffff);
	*number = (int64_t)((digits * (10000 * (UINT64_C(1) << 32) + 1)) >> 32);
	return valid;
}

struct summary values_summarize(const struct values *, enum column_type);

#endif
