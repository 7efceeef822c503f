#include "stream/tokens.h"

#include "base/scan.h"

/* As three bytes, the first highest; and how many follow that. */
static inline uint32_t
spell_token(uint32_t token, uint32_t *more)
{
	/* Sizes mix too freely for branches. */
	static const uint32_t biases[] = { 0, (LEAD_OF_TWO << 8) - LEAD_OF_TWO,
		(LEAD_OF_THREE << 16) - LEAST_OF_THREE };

	*more = (uint32_t)(token >= LEAD_OF_TWO) + (token >= LEAST_OF_THREE);
	return (token + biases[*more]) << (16 - 8 * *more);
}

void
tokens_put_all(struct token_writer *writer, const uint32_t *tokens, size_t count, uint32_t limit)
{
	uint8_t *restrict lead = writer->lead, *restrict further = writer->further;
	size_t i = 0;

	/* Compilers vectorise a loop of fixed size. */
	for (; i + 16 <= count && limit <= LEAD_OF_TWO; i += 16) {
		uint8_t narrow[16];

		for (size_t j = 0; j < 16; j++)
			narrow[j] = (uint8_t)tokens[i + j];
		memcpy(lead + i, narrow, sizeof(narrow));
	}
	for (; i + 4 <= count; i += 4) {
		uint32_t more[4], bytes[4];

		/* A store whose place depends on loads can hold up all later loads. */
#pragma GCC unroll 4
		for (size_t j = 0; j < 4; j++)
			bytes[j] = spell_token(tokens[i + j], &more[j]);
#pragma GCC unroll 4
		for (size_t j = 0; j < 4; j++) {
			const uint16_t rest = htobe16((uint16_t)bytes[j]);

			lead[i + j] = (uint8_t)(bytes[j] >> 16);
			memcpy(further, &rest, sizeof(rest));
			further += more[j];
		}
	}
	*writer = (struct token_writer){ lead + i, further };
	for (; i < count; i++)
		token_put(writer, tokens[i]);
}

/* What a first byte says, as a table: token lengths mix too freely for branches. */
static struct lead {
	uint32_t least;
	uint8_t size, shift;
} lead_table[256];

[[gnu::constructor, gnu::cold]] static void
fill_lead_table(void)
{
	for (uint32_t byte = 0; byte < 256; byte++) {
		if (byte < LEAD_OF_TWO)
			lead_table[byte] = (struct lead){ byte, 0, 16 };
		else if (byte < LEAD_OF_THREE)
			lead_table[byte] =
			    (struct lead){ LEAD_OF_TWO + ((byte - LEAD_OF_TWO) << 8), 1, 8 };
		else
			lead_table[byte] =
			    (struct lead){ LEAST_OF_THREE + ((byte - LEAD_OF_THREE) << 16), 2, 0 };
	}
}

/* How far reading has come. Exactly one of narrow and wide is null. */
struct reading {
	struct bytes leads, further;
	size_t done, at;
	uint32_t *narrow;
	uint64_t *wide;
};

static void
read_singly(struct reading *reading, size_t until)
{
	const struct bytes data = reading->further;
	const uint8_t *firsts = (const uint8_t *)reading->leads.data;
	const uint8_t *bytes = (const uint8_t *)data.data;
	size_t i = reading->done, at = reading->at;

	for (; i < until && at <= data.size; i++) {
		const struct lead lead = lead_table[firsts[i]];
		uint64_t token =
		    lead.least + ((uint32_t)(bytes[at] << 8 | bytes[at + 1]) >> lead.shift);

		if (firsts[i] != LEAD_OF_VARINT) {
			at += lead.size;
		} else {
			struct wire wire = { bytes_after(data, at), reading->wide == nullptr };

			token = wire_varint(&wire);
			at = wire.bad ? SIZE_MAX : data.size - wire.rest.size;
		}
		if (reading->wide != nullptr)
			reading->wide[i] = token;
		else
			reading->narrow[i] = (uint32_t)token;
	}
	reading->done = i;
	reading->at = at;
}

#ifdef WITH_AVX2
#include <immintrin.h>

/* Eight at a time, until one is a varint: a shuffle deals out the further bytes. */
WITH_AVX2 static void
read_by_eights(struct reading *shared)
{
	const struct reading reading = *shared;
	size_t i = reading.done, at = reading.at;

	for (; i + 8 <= reading.leads.size && at <= reading.further.size; i += 8) {
		const __m128i firsts = _mm_loadl_epi64((const void *)(reading.leads.data + i));
		const __m128i ordered = _mm_xor_si128(firsts, _mm_set1_epi8(INT8_MIN));
		const __m128i two =
		    _mm_cmpgt_epi8(ordered, _mm_set1_epi8(LEAD_OF_TWO - 1 + INT8_MIN));
		const __m128i three =
		    _mm_cmpgt_epi8(ordered, _mm_set1_epi8(LEAD_OF_THREE - 1 + INT8_MIN));

		if (_mm_movemask_epi8(_mm_cmpeq_epi8(ordered, _mm_set1_epi8(INT8_MAX))) != 0)
			break;
		/* The product holds in each byte the sum of the sizes up to it. */
		const uint64_t ends =
		    (uint64_t)_mm_cvtsi128_si64(_mm_abs_epi8(_mm_add_epi8(two, three))) *
		    (UINT64_MAX / 255);
		const __m128i last =
		    _mm_sub_epi8(_mm_cvtsi64_si128((int64_t)ends), _mm_set1_epi8(1));
		const __m128i further = _mm_loadu_si128((const void *)(reading.further.data + at));
		const __m128i low = _mm_blendv_epi8(firsts, _mm_shuffle_epi8(further, last), two);
		const __m128i middle =
		    _mm_blendv_epi8(_mm_subs_epu8(firsts, _mm_set1_epi8((char)LEAD_OF_TWO)),
			_mm_shuffle_epi8(further, _mm_sub_epi8(last, _mm_set1_epi8(1))), three);
		const __m128i high = _mm_subs_epu8(firsts, _mm_set1_epi8((char)LEAD_OF_THREE));
		const __m128i least =
		    _mm_unpacklo_epi8(_mm_and_si128(two, _mm_set1_epi8((char)LEAD_OF_TWO)),
			_mm_and_si128(three, _mm_set1_epi8(LEAD_OF_THREE - LEAD_OF_TWO)));
		const __m256i tokens = _mm256_add_epi32(
		    _mm256_add_epi32(_mm256_cvtepu16_epi32(_mm_unpacklo_epi8(low, middle)),
			_mm256_cvtepu16_epi32(least)),
		    _mm256_slli_epi32(_mm256_cvtepu8_epi32(high), 16));

		at += ends >> 56;
		if (reading.wide == nullptr) {
			_mm256_storeu_si256((void *)(reading.narrow + i), tokens);
			continue;
		}
		_mm256_storeu_si256((void *)(reading.wide + i),
		    _mm256_cvtepu32_epi64(_mm256_castsi256_si128(tokens)));
		_mm256_storeu_si256((void *)(reading.wide + i + 4),
		    _mm256_cvtepu32_epi64(_mm256_extracti128_si256(tokens, 1)));
	}
	shared->done = i;
	shared->at = at;
}
#endif

static bool
read_tokens(struct reading reading)
{
	while (reading.done < reading.leads.size && reading.at <= reading.further.size) {
#ifdef WITH_AVX2
		if (scan_is_vectorised())
			read_by_eights(&reading);
#endif
		read_singly(&reading, MIN(reading.done + 8, reading.leads.size));
	}
	return reading.at == reading.further.size;
}

bool
tokens_read_narrow(struct bytes leads, struct bytes further, uint32_t *tokens)
{
	return read_tokens((struct reading){ leads, further, 0, 0, tokens, nullptr });
}

[[gnu::nonnull]] bool
tokens_read_wide(struct bytes data, uint32_t count, uint64_t *tokens)
{
	return count <= data.size &&
	    read_tokens((struct reading){
		{ data.data, count }, bytes_after(data, count), 0, 0, nullptr, tokens });
}
