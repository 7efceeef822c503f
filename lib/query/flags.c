#include "query/flags.h"

#include "base/scan.h"

/* Answers are padded with zeros to whole strides, so that loops need no tail and vectorise. */
enum { STRIDE = 32 };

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
	const struct flags flags = flags_new(arena, rows, nullptr);

	memset(flags.set, answer, rows);
	return flags;
}

bool
flags_has(const struct flags *flags, bool answer)
{
	return memchr(flags->set, answer, flags->count) != nullptr;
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

#ifdef WITH_AVX2
#include <immintrin.h>

/* A shuffle looks up a stride of rows at once, in answers that fit a vector. Gives the rows done.
 */
WITH_AVX2 static size_t
spread_by_strides(const struct flags *by_code, size_t rows, uint8_t *set)
{
	const __m256i low =
	    _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)by_code->set));
	const __m256i high =
	    _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(by_code->set + 16)));
	const __m256i unpacked = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
	size_t row = 0;

	for (; row + STRIDE <= rows; row += STRIDE) {
		const __m256i_u *eights = (const void *)(by_code->codes + row);
		const __m256i codes = _mm256_permutevar8x32_epi32(
		    _mm256_packus_epi16(_mm256_packus_epi32(eights[0], eights[1]),
			_mm256_packus_epi32(eights[2], eights[3])),
		    unpacked);

		_mm256_storeu_si256((void *)(set + row),
		    _mm256_blendv_epi8(_mm256_shuffle_epi8(low, codes),
			_mm256_shuffle_epi8(high, codes), _mm256_slli_epi16(codes, 3)));
	}
	return row;
}
#endif

void
flags_spread(struct arena *arena, struct flags *flags, uint32_t rows)
{
	const struct flags by_code = *flags;

	if (by_code.codes == nullptr)
		return;
	const struct flags by_row = flags_new(arena, rows, nullptr);
	size_t row = 0;
#ifdef WITH_AVX2
	if (by_code.count <= STRIDE && scan_is_vectorised())
		row = spread_by_strides(&by_code, rows, by_row.set);
#endif
#pragma GCC unroll 4
	for (; row < rows; row++)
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
	return (uint32_t)scan->count(
	    (struct bytes){ (const char *)flags->set, flags->count }, (char)answer, (char)answer);
}

const uint32_t *
flags_rows(struct arena *arena, const struct flags *flags, bool answer)
{
	uint32_t *rows =
	    ARENA_ARRAY(arena, uint32_t, flags_count(flags, answer) + SCAN_SPARE_POSITIONS);

	scan->positions((struct bytes){ (const char *)flags->set, flags->count }, (char)answer,
	    (char)answer, rows);
	return rows;
}

void
flags_select(struct block *block, struct flags flags)
{
	if (!flags_has(&flags, false))
		return;
	if (!flags_has(&flags, true))
		flags = flags_new(&block->arena, 0, nullptr);
	flags_spread(&block->arena, &flags, block->rows);
	block_select(block, flags_rows(&block->arena, &flags, true), flags_count(&flags, true));
}
