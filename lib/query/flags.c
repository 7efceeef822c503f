#include "query/flags.h"

/* Answers are padded with zeros to whole strides, so that loops need no tail and vectorise. */
enum { STRIDE = 32 };

#define ONES (UINT64_MAX / 255)

struct flags
flags_new(struct arena *arena, uint32_t count, const uint32_t *codes)
{
	uint8_t *set = ARENA_ARRAY(arena, uint8_t, (size_t)count + STRIDE);

	memset(set + count, 0, STRIDE);
	return (struct flags){ count, set, codes };
}

struct flags
flags_constant(struct arena *arena, bool answer, uint32_t rows)
{
	const struct flags flags = flags_new(arena, rows, NULL);

	memset(flags.set, answer, rows);
	return flags;
}

bool
flags_has(const struct flags *flags, bool answer)
{
	return memchr(flags->set, answer, flags->count) != NULL;
}

void
flags_invert(struct flags *flags)
{
	uint8_t *end = flags->set + flags->count;

	for (uint8_t *set = flags->set; set < end; set += STRIDE)
		for (size_t i = 0; i < STRIDE; i++)
			set[i] ^= 1;
	memset(end, 0, STRIDE);
}

void
flags_spread(struct arena *arena, struct flags *flags, uint32_t rows)
{
	const struct flags by_code = *flags;

	if (by_code.codes == NULL)
		return;
	const struct flags by_row = flags_new(arena, rows, NULL);
#pragma GCC unroll 4
	for (size_t row = 0; row < rows; row++)
		by_row.set[row] = by_code.set[by_code.codes[row]];
	*flags = by_row;
}

static void
combine_stride(uint8_t *restrict set, const uint8_t *restrict other, uint8_t either)
{
	for (size_t i = 0; i < STRIDE; i++)
		set[i] = (set[i] & other[i]) | ((set[i] | other[i]) & either);
}

void
flags_combine(
    struct arena *arena, struct flags *flags, struct flags other, bool either, uint32_t rows)
{
	if (flags->codes != other.codes) {
		flags_spread(arena, flags, rows);
		flags_spread(arena, &other, rows);
	}
	for (size_t at = 0; at < other.count; at += STRIDE)
		combine_stride(flags->set + at, other.set + at, either);
}

uint32_t
flags_count(const struct flags *flags, bool answer)
{
	uint32_t count = 0;

	/* The product's top byte is the sum of the eight. */
	for (size_t at = 0; at < flags->count; at += 8)
		count += (uint32_t)(load_u64(flags->set + at) * ONES >> 56);
	return answer ? count : flags->count - count;
}

const uint32_t *
flags_rows(struct arena *arena, const struct flags *flags, bool answer)
{
	/* The padding may add rows past the last, which no one reads. */
	uint32_t *rows = ARENA_ARRAY(arena, uint32_t, flags_count(flags, answer) + 8), *next = rows;

	for (uint32_t at = 0, end = flags->count; at < end; at += 8) {
		const uint64_t word = load_u64(flags->set + at) ^ (answer ? 0 : ONES);

		if (word == 0)
			continue;
#pragma GCC unroll 8
		for (uint32_t i = 0; i < 8; i++) {
			*next = at + i;
			next += word >> 8 * i & 1;
		}
	}
	return rows;
}
