/* Decimal digits, eight at a time. Eight bytes must be readable from the start of each text. */
#ifndef LOGCOL_LOG_DIGITS_H
#define LOGCOL_LOG_DIGITS_H

#include "base/scan.h"

#define EACH_BYTE(value) (UINT64_MAX / 255 * (uint8_t)(value))

/* The top bit of each byte that is no digit. */
static inline uint64_t
other_than_digits(uint64_t word)
{
	const uint64_t values = word ^ EACH_BYTE('0');

	return (((values & EACH_BYTE(0x7f)) + EACH_BYTE(0x80 - 10)) | values) & EACH_BYTE(0x80);
}

/* The same for a text of at most eight bytes. */
static inline uint64_t
short_text_others(struct bytes text)
{
	return other_than_digits(load_u64(text.data)) & low_bytes_mask(text.size);
}

/* The top bit of each byte that is this one. */
static inline uint64_t
bytes_that_are(uint64_t word, char byte)
{
	const uint64_t differences = word ^ EACH_BYTE(byte);

	return ~(((differences & EACH_BYTE(0x7f)) + EACH_BYTE(0x7f)) | differences) &
	    EACH_BYTE(0x80);
}

/* Of one to eight digits at the low end of a word. Each step joins neighbouring groups. */
static inline uint32_t
digits_value(uint64_t word, size_t count)
{
	word = (word & EACH_BYTE(0x0f)) << 8 * (8 - count);
	word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
	word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
	return (uint32_t)(word * 10000 + (word >> 32));
}

#endif
