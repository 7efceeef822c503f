#include "stream/sparse.h"

#include "base/scan.h"

static constexpr uint64_t ONES = UINT64_MAX / 255;

/* Byte i is bit i of the marks. */
static inline uint64_t
spread(uint8_t marks)
{
	return ((marks * ONES & UINT64_C(0x8040201008040201)) + ONES * 0x7f) >> 7 & ONES;
}

size_t
sparse_count(const uint8_t *marks, size_t rows)
{
	size_t count = 0, i = 0;

	for (; i + 8 <= sparse_size(rows); i += 8)
		count += (size_t)__builtin_popcountll(load_u64(marks + i));
	for (; i < sparse_size(rows); i++)
		count += spread(marks[i]) * ONES >> 56;
	return count;
}

static size_t
compact_singly(uint32_t *items, size_t rows, uint32_t usual, uint8_t *marks)
{
	size_t count = 0;

	for (size_t row = 0; row < rows; row++) {
		const uint32_t item = items[count] = items[row];

		marks[row / 8] =
		    (uint8_t)((row % 8 > 0 ? marks[row / 8] : 0) | (item != usual) << row % 8);
		count += item != usual;
	}
	return count;
}

static void
deal_singly(
    const uint32_t *kept, const uint8_t *marks, size_t rows, const uint32_t *usual, uint32_t *items)
{
	kept--;
	for (size_t row = 0; row < rows; row++) {
		kept += sparse_has(marks, row);
		items[row] = usual == nullptr || sparse_has(marks, row) ? *kept : *usual;
	}
}

#ifdef WITH_AVX2
#include <immintrin.h>

WITH_AVX2 static inline __m256i
widen(uint64_t bytes)
{
	return _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)bytes));
}

WITH_AVX2 static size_t
compact_by_eights(uint32_t *items, size_t rows, uint32_t usual, uint8_t *marks)
{
	const __m256i usuals = _mm256_set1_epi32((int)usual);
	uint64_t places[256]; /* of the set bits, a byte each */
	size_t count = 0;

	places[0] = 0;
	for (unsigned bits = 1; bits < 256; bits++)
		places[bits] = places[bits & (bits - 1)] << 8 | (unsigned)__builtin_ctz(bits);
	_mm256_storeu_si256((void *)(items + rows), usuals);
	for (size_t row = 0; row < rows; row += 8) {
		const __m256i eight = _mm256_loadu_si256((const void *)(items + row));
		const uint8_t bits = marks[row / 8] = (uint8_t)~_mm256_movemask_ps(
		    _mm256_castsi256_ps(_mm256_cmpeq_epi32(eight, usuals)));

		_mm256_storeu_si256((void *)(items + count),
		    _mm256_permutevar8x32_epi32(eight, widen(places[bits])));
		count += (size_t)__builtin_popcount(bits);
	}
	return count;
}

WITH_AVX2 static void
deal_by_eights(
    const uint32_t *kept, const uint8_t *marks, size_t rows, const uint32_t *usual, uint32_t *items)
{
	const __m256i usuals = _mm256_set1_epi32(usual != nullptr ? (int)*usual : 0);

	for (size_t row = 0; row < rows; row += 8) {
		const uint64_t bits = spread(marks[row / 8]), first = bits & 1;
		/* The product holds in each byte the number of marks up to it. */
		__m256i eight = _mm256_permutevar8x32_epi32(
		    _mm256_loadu_si256((const void *)(kept - 1 + first)),
		    widen((bits - first) * ONES));

		if (usual != nullptr)
			eight = _mm256_blendv_epi8(
			    eight, usuals, _mm256_cmpeq_epi32(widen(bits), _mm256_setzero_si256()));
		_mm256_storeu_si256((void *)(items + row), eight);
		kept += bits * ONES >> 56;
	}
}
#define BEST(kernel) (scan_is_vectorised() ? kernel##_by_eights : kernel##_singly)
#else
#define BEST(kernel) kernel##_singly
#endif

size_t
sparse_compact(uint32_t *items, size_t rows, uint32_t usual, uint8_t *marks)
{
	return BEST(compact)(items, rows, usual, marks);
}

void
sparse_expand(
    const uint32_t *kept, const uint8_t *marks, size_t rows, uint32_t usual, uint32_t *items)
{
	BEST(deal)(kept, marks, rows, &usual, items);
}

void
sparse_repeat(const uint32_t *kept, const uint8_t *marks, size_t rows, uint32_t *items)
{
	BEST(deal)(kept, marks, rows, nullptr, items);
}
