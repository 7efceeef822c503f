#include "base/scan.h"

#include <stdlib.h>

#define INLINED [[gnu::always_inline]] static inline

/* One bit for each of 64 bytes. All that differs between instruction sets is this. */
typedef uint64_t matcher(const char *data, char a, char b);

INLINED uint64_t
match_at(matcher *match, struct bytes text, size_t at, char a, char b)
{
	const uint64_t bits = match(text.data + at, a, b);

	return text.size - at >= 64 ? bits : bits & ((UINT64_C(1) << (text.size - at)) - 1);
}

INLINED size_t
count_with(matcher *match, struct bytes text, char a, char b)
{
	size_t count = 0;

	for (size_t at = 0; at < text.size; at += 64)
		count += (size_t)__builtin_popcountll(match_at(match, text, at, a, b));
	return count;
}

/* Writing a fixed number, needed or not, spares a branch that mispredicts. */
INLINED uint64_t
put_positions(uint32_t *to, size_t count, size_t at, uint64_t bits)
{
#pragma GCC unroll 8
	for (size_t i = 0; i < count; i++, bits &= bits - 1)
		to[i] = (uint32_t)at + (uint32_t)(bits != 0 ? __builtin_ctzll(bits) : 64);
	return bits;
}

INLINED size_t
positions_with(matcher *match, struct bytes text, char a, char b, uint32_t *offsets)
{
	size_t count = 0;

	for (size_t at = 0; at < text.size; at += 64) {
		uint64_t bits = match_at(match, text, at, a, b);
		uint32_t *to = offsets + count;

		count += (size_t)__builtin_popcountll(bits);
		bits = put_positions(to, 4, at, bits);
		for (to += 4; bits != 0; to += 12)
			bits = put_positions(to + 6, 6, at, put_positions(to, 6, at, bits));
	}
	return count;
}

INLINED void
mark_with(matcher *match, struct bytes text, char a, char b, uint8_t *bits)
{
	for (size_t at = 0; at < text.size; at += 64) {
		const uint64_t word = htole64(match_at(match, text, at, a, b));

		memcpy(bits + at / 8, &word, sizeof(word));
	}
}

INLINED uint64_t
mark_log_with(matcher *match, struct bytes page, struct log_marks marks)
{
	uint64_t has_newline = 0;

	for (size_t word = 0; 64 * word < page.size; word++) {
		const uint64_t words[] = { htole64(match_at(match, page, 64 * word, '\n', '\n')),
			htole64(match_at(match, page, 64 * word, ' ', '\t')),
			htole64(match_at(match, page, 64 * word, '"', '\\')) };

		memcpy(marks.newlines + 8 * word, &words[0], 8);
		memcpy(marks.spaces + 8 * word, &words[1], 8);
		memcpy(marks.quotes + 8 * word, &words[2], 8);
		has_newline |= (uint64_t)(words[0] != 0) << word;
	}
	return has_newline;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): attributes take none. */
#define DEFINE_KERNELS(set, attributes)                                                            \
	attributes static size_t count_##set(struct bytes text, char a, char b)                    \
	{                                                                                          \
		return count_with(match_##set, text, a, b);                                        \
	}                                                                                          \
	attributes static size_t positions_##set(struct bytes text, char a, char b, uint32_t *to)  \
	{                                                                                          \
		return positions_with(match_##set, text, a, b, to);                                \
	}                                                                                          \
	attributes static void mark_##set(struct bytes text, char a, char b, uint8_t *bits)        \
	{                                                                                          \
		mark_with(match_##set, text, a, b, bits);                                          \
	}                                                                                          \
	attributes static uint64_t mark_log_##set(struct bytes page, const struct log_marks *to)   \
	{                                                                                          \
		return mark_log_with(match_##set, page, *to);                                      \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

INLINED uint64_t
match_portable(const char *data, char a, char b)
{
	const uint64_t ones = UINT64_MAX / 255, low_bits = ones * 0x7f;
	uint64_t bits = 0;

	for (size_t at = 0; at < 64; at += 8) {
		const uint64_t word = load_u64(data + at);
		const uint64_t x = word ^ ones * (uint8_t)a, y = word ^ ones * (uint8_t)b;
		const uint64_t differs =
		    (((x & low_bits) + low_bits) | x) & (((y & low_bits) + low_bits) | y);

		/* The product gathers the top bit of each byte in the top byte. */
		bits |= ((~differs & ~low_bits) * UINT64_C(0x0002040810204081)) >> 56 << at;
	}
	return bits;
}

DEFINE_KERNELS(portable, )

const struct scan_kernels scan_portable = { "portable", count_portable, positions_portable,
	mark_portable, mark_log_portable };
const struct scan_kernels *scan = &scan_portable;

#ifdef __x86_64__
#include <immintrin.h>
#include <sys/platform/x86.h>

WITH_AVX2 INLINED uint64_t
match_avx2(const char *data, char a, char b)
{
	uint64_t bits = 0;

	for (size_t at = 0; at < 64; at += 32) {
		const __m256i bytes = _mm256_loadu_si256((const void *)(data + at));
		const __m256i equal = _mm256_or_si256(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(a)),
		    _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(b)));

		bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(equal) << at;
	}
	return bits;
}

DEFINE_KERNELS(avx2, WITH_AVX2)

[[gnu::constructor]] static void
choose_kernels(void)
{
	static const struct scan_kernels avx2 = { "avx2", count_avx2, positions_avx2, mark_avx2,
		mark_log_avx2 };

	if (CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(BMI1) &&
	    getenv("LOGCOL_NO_VECTOR") == nullptr)
		scan = &avx2;
}
#endif
