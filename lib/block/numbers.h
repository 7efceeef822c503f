/* Holding a column's values as numbers, where they print back exactly. */
#ifndef LOGCOL_BLOCK_NUMBERS_H
#define LOGCOL_BLOCK_NUMBERS_H

#include "block/column.h"

#define DECIMAL_MISSING ((struct decimal){ 0, -1 })

/* A value for each row, printed at its own scale. Any may be DECIMAL_MISSING. */
struct values values_of_decimals(
    struct arena *, const struct decimal *, uint32_t count, enum column_form);
/* Turns text into numbers or times if its type allows and nothing is lost; else does nothing. */
void values_try_numbers(struct arena *, struct values *, enum column_type);

/* True if the text, which parsed as this number, is just what decimal_format gives back. */
bool number_is_plain(struct bytes, struct decimal);
/* Takes only a whole number that prints back exactly. */
[[nodiscard]] bool integer_parse(struct bytes, int64_t *);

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
/* Takes a value into the range, which may be empty so far. */
void summary_widen(struct summary *, enum column_form, struct decimal);

#endif
