/*
 * Finding delimiters, 64 bytes at a time. Each kernel has a portable and an AVX2 form, chosen at
 * start-up. All may read MEMORY_SLACK bytes past the text.
 */
#ifndef LOGCOL_BASE_SCAN_H
#define LOGCOL_BASE_SCAN_H

#include "base/bytes.h"

/* positions may write this many entries more than it returns. */
enum { SCAN_SPARE_POSITIONS = 16 };

/* What mark_log takes at a time: a bit for each of its words makes one word. */
enum { SCAN_PAGE = 64 * 64 };

/* Where it puts the marks of each kind. */
struct log_marks {
	uint8_t *newlines, *spaces /* and tabs */, *quotes /* and backslashes */;
};

struct scan_kernels {
	const char *name;
	/* How many bytes are a or b. */
	size_t (*count)(struct bytes, char a, char b);
	/* Writes the offset of each, and returns how many. */
	size_t (*positions)(struct bytes, char a, char b, uint32_t *offsets);
	/* Sets bit i % 8 of byte i / 8 for each. Writes whole 8-byte words, clear past the text. */
	void (*mark)(struct bytes, char a, char b, uint8_t *bits);
	/* Marks three kinds in one pass. Gives which words of the newlines are not 0. */
	uint64_t (*mark_log)(struct bytes page, const struct log_marks *);
};

extern const struct scan_kernels scan_portable;
/* The best that the CPU runs; the portable ones if LOGCOL_NO_VECTOR is set. */
extern const struct scan_kernels *scan;

#ifdef __x86_64__
#define WITH_AVX2 [[gnu::target("avx2,bmi,popcnt")]]
#endif

/* Kernels elsewhere follow the same choice. */
static inline bool
scan_is_vectorised(void)
{
	return scan != &scan_portable;
}

/* From the lowest. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares i. */
#define FOR_EACH_BIT(i, set)                                                                       \
	for (uint64_t i, left = (set); left != 0 && ((i) = (uint64_t)__builtin_ctzll(left), true); \
	    left &= left - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For at most eight. */
static inline uint64_t
low_bytes_mask(size_t count)
{
	return (UINT64_C(1) << 4 * count << 4 * count) - 1;
}

/* The first marked offset from start on, or some offset not below end. Reads 8 bytes ahead. */
static inline size_t
scan_next_mark(const uint8_t *bits, size_t start, size_t end)
{
	for (; start < end; start = (start & ~(size_t)7) + 64) {
		const uint64_t word = load_u64(bits + start / 8) >> start % 8;

		if (word != 0)
			return start + (size_t)__builtin_ctzll(word);
	}
	return start;
}

#endif
