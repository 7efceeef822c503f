#include "stream/fields.h"

#include "base/scan.h"
#include "block/numbers.h"

struct fields
fields_split(struct arena *arena, struct bytes text, char separator, size_t count)
{
	uint32_t *ends = ARENA_ARRAY(arena, uint32_t, 1 + count + SCAN_SPARE_POSITIONS);

	*ends++ = UINT32_MAX;
	return (struct fields){ text.data, ends, scan->positions(text, '\n', separator, ends) };
}

bool
fields_split_lines(struct arena *arena, struct bytes text, size_t count, struct fields *fields)
{
	if (scan->count(text, '\n', '\n') != count ||
	    (text.size > 0 && !bytes_ends(text, BYTES("\n"))))
		return false;
	*fields = fields_split(arena, text, '\n', count);
	return true;
}

static inline struct bytes
picked(const struct fields *fields, const uint32_t *picks, uint32_t index)
{
	if (picks == nullptr)
		return field_at(fields, index);
	return picks[index] != FIELD_ABSENT ? field_at(fields, picks[index]) : BYTES("");
}

#ifdef WITH_AVX2
#include <immintrin.h>

/* As small_integer_parse, from the given field until one of four is anything else or is empty. */
WITH_AVX2 static uint32_t
parse_by_fours(const struct fields *fields, uint32_t first, uint32_t count, int64_t *numbers)
{
	const char *text = fields->text;
	const uint32_t *befores = fields->ends - 1;
	const __m256i zero = _mm256_setzero_si256(), eight = _mm256_set1_epi64x(8);
	size_t i = first;

	for (; i + 4 <= count; i += 4) {
		const __m128i gaps = _mm_sub_epi32(_mm_loadu_si128((const void *)(befores + i + 1)),
		    _mm_loadu_si128((const void *)(befores + i)));
		const __m256i unused =
		    _mm256_sub_epi64(_mm256_set1_epi64x(9), _mm256_cvtepu32_epi64(gaps));
		const __m256i words = _mm256_xor_si256(_mm256_set1_epi8('0'),
		    _mm256_set_epi64x((int64_t)load_u64(text + (uint32_t)(befores[i + 3] + 1)),
			(int64_t)load_u64(text + (uint32_t)(befores[i + 2] + 1)),
			(int64_t)load_u64(text + (uint32_t)(befores[i + 1] + 1)),
			(int64_t)load_u64(text + (uint32_t)(befores[i] + 1))));
		const __m256i digits = _mm256_sllv_epi64(words, _mm256_slli_epi64(unused, 3));
		const __m256i leading_zero =
		    _mm256_andnot_si256(_mm256_cmpeq_epi64(unused, _mm256_set1_epi64x(7)),
			_mm256_cmpeq_epi64(_mm256_slli_epi64(words, 56), zero));
		const __m256i odd = _mm256_or_si256(
		    _mm256_or_si256(leading_zero, _mm256_subs_epu8(digits, _mm256_set1_epi8(9))),
		    _mm256_and_si256(unused, eight));

		if (!_mm256_testz_si256(odd, odd) ||
		    _mm256_movemask_pd(_mm256_castsi256_pd(unused)) != 0)
			break;
		const __m256i fours =
		    _mm256_madd_epi16(_mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10)),
			_mm256_set1_epi32(1 << 16 | 100));
		_mm256_storeu_si256((void *)(numbers + i),
		    _mm256_add_epi64(_mm256_mul_epu32(fours, _mm256_set1_epi64x(10000)),
			_mm256_srli_epi64(fours, 32)));
	}
	return (uint32_t)i;
}
#endif

static bool
parse_integers(const struct fields *fields, const uint32_t *picks, uint32_t count, int64_t *numbers)
{
	for (uint32_t i = 0; i < count;) {
#ifdef WITH_AVX2
		if (picks == nullptr && scan_is_vectorised())
			i = parse_by_fours(fields, i, count, numbers);
#endif
		for (const uint32_t end = MIN(i + 8, count); i < end; i++) {
			const struct bytes text = picked(fields, picks, i);

			if (!small_integer_parse(text, &numbers[i]) &&
			    !integer_parse(text, &numbers[i]))
				return false;
		}
	}
	return true;
}

struct values
fields_to_values(struct arena *arena, const struct fields *fields, const uint32_t *picks,
    uint32_t count, enum column_type type)
{
	int64_t first;

	if (type != TYPE_TEXT && type != TYPE_TIME && count > 0 &&
	    parse_integers(fields, picks, 1, &first)) {
		int64_t *numbers = ARENA_ARRAY(arena, int64_t, count);

		if (parse_integers(fields, picks, count, numbers))
			return (struct values){
				.form = FORM_NUMBER, .count = count, .numbers = numbers
			};
	}
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, count);
	for (uint32_t i = 0; i < count; i++)
		texts[i] = picked(fields, picks, i);
	struct values values = { .count = count, .texts = texts };
	if (type == TYPE_TIME)
		values_try_numbers(arena, &values, type);
	return values;
}
