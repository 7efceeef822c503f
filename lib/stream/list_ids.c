/*
 * Lists of random ids of one length, such as hex or base64. Deflate finds nothing in them, and
 * slowly; here each place takes only the bits that the bytes seen there need.
 */
#include "base/scan.h"
#include "base/wire.h"
#include "stream/lists.h"

enum {
	GROUP = 8, /* values whose bits for one place make whole bytes */
	LANE = 16,
	STRETCH = 2 * LANE, /* values that are taken at a time */
	AHEAD = 2 * STRETCH, /* by which fetching runs ahead */
	WIDEST = 255,
	SAMPLES = 64,
	/* Decimal digits, as in times and counters, have fewer. */
	RANDOM_SYMBOLS = 12,
	RANDOM_PLACES = 12,
	FEWEST_IDS = 256,
	SYMBOL_SAMPLES = 1024,
	UNSEEN = 0x80,
};

struct place {
	uint8_t table[256]; /* from byte to index, or when decoding the reverse */
	unsigned bits;
	char *plane;
};

static unsigned
bits_for(size_t nsymbols)
{
	return nsymbols > 1 ? 64 - (unsigned)__builtin_clzll(nsymbols - 1) : 0;
}

static size_t
count_groups(const struct values *values)
{
	return ((size_t)values->count + GROUP - 1) / GROUP;
}

/* The first of the sampled values that has the size of nearly all; otherwise empty. */
static struct bytes
usual_id(const struct values *values)
{
	const size_t step = values->count / SAMPLES;

	for (size_t i = 0; i <= SAMPLES / 16; i++) {
		const struct bytes text = values->texts[i * step];
		size_t same = 0;

		for (size_t j = 0; j < SAMPLES; j++)
			same += values->texts[j * step].size == text.size;
		if (same >= SAMPLES - SAMPLES / 16 && text.size <= WIDEST)
			return text;
	}
	return BYTES("");
}

enum id_kind
list_id_kind(const struct values *values)
{
	const size_t width = values->count >= FEWEST_IDS ? usual_id(values).size : 0;
	const size_t step = values->count / SAMPLES;
	size_t nrandom = 0, nsteady = 0;

	for (size_t place = 0; place < width; place++) {
		bool seen[256] = { 0 };
		size_t nsymbols = 0, nrepeats = 0;

		for (size_t i = 0; i < SAMPLES; i++) {
			const struct bytes *pair = &values->texts[i * step];

			if (pair[0].size != width || pair[1].size != width)
				continue;
			nsymbols += !seen[(uint8_t)pair->data[place]];
			seen[(uint8_t)pair->data[place]] = true;
			nrepeats += pair[0].data[place] == pair[1].data[place];
		}
		nrandom += nsymbols >= RANDOM_SYMBOLS && nrepeats < SAMPLES / 4;
		nsteady += nsymbols > 1 && nrepeats > SAMPLES / 2;
	}
	return nrandom < RANDOM_PLACES ? IDS_NONE : nsteady > 0 ? IDS_WITH_ORDER : IDS_RANDOM;
}

static void
add_others(struct buffer *out, const struct values *values, size_t width)
{
	uint32_t count = 0, next = 0;

	for (uint32_t i = 0; i < values->count; i++)
		count += values->texts[i].size != width;
	wire_add_varint(out, count);
	for (uint32_t i = 0; i < values->count; i++) {
		if (values->texts[i].size == width)
			continue;
		wire_add_varint(out, i - next);
		wire_add_string(out, values->texts[i]);
		next = i + 1;
	}
}

static void
add_symbols(struct buffer *out, struct place *place)
{
	char symbols[256];
	size_t count = 0;

	for (size_t byte = 0; byte < 256; byte++) {
		if (place->table[byte] == UNSEEN)
			continue;
		place->table[byte] = (uint8_t)count;
		symbols[count++] = (char)byte;
	}
	place->bits = bits_for(count);
	wire_add_string(out, (struct bytes){ symbols, count });
}

/* Of eight bytes, the low bits of each. Each step joins neighbouring groups. */
static inline uint64_t
squeeze(uint64_t word, unsigned bits)
{
	const uint64_t bytes = UINT64_C(0x00ff00ff00ff00ff), pairs = UINT64_C(0x0000ffff0000ffff);

	word = (word & bytes) | (word >> 8 & bytes) << bits;
	word = (word & pairs) | (word >> 16 & pairs) << 2 * bits;
	return (uint32_t)word | word >> 32 << 4 * bits;
}

/* These fill in the bits of a stretch of ids, and give false if some byte may have been unseen. */
typedef bool plane_filler(
    const uint8_t *const *ids, size_t width, const struct place *, size_t first_group);

static bool
fill_singly(const uint8_t *const *ids, size_t width, const struct place *places, size_t first_group)
{
	uint64_t all = 0;

	for (size_t at = 0; at < width; at++) {
		const uint8_t *table = places[at].table;
		const unsigned bits = places[at].bits;
		char *to = places[at].plane + first_group * bits;

		for (size_t first = 0; first < STRETCH; first += GROUP, to += bits) {
			uint64_t word = 0;

#pragma GCC unroll 8
			for (size_t i = 0; i < GROUP; i++)
				word |= (uint64_t)table[ids[first + i][at]] << 8 * i;
			all |= word;
			word = htole64(squeeze(word, bits));
			memcpy(to, &word, sizeof(word));
		}
	}
	return (all & UINT64_MAX / 255 * UNSEEN) == 0;
}

#ifdef WITH_AVX2
#include <immintrin.h>

/* From sixteen bytes of each id to each id's byte for sixteen places. Four shuffles transpose. */
WITH_AVX2 static inline void
load_places(const uint8_t *const *ids, size_t at, __m256i *places)
{
	__m256i mixed[LANE];

	for (size_t i = 0; i < LANE; i++)
		places[i] = _mm256_loadu2_m128i(
		    (const void *)(ids[LANE + i] + at), (const void *)(ids[i] + at));
	for (size_t round = 0; round < 4; round++) {
		const __m256i *from = round % 2 == 0 ? places : mixed;
		__m256i *to = round % 2 == 0 ? mixed : places;

#pragma GCC unroll 8
		for (size_t i = 0; i < LANE / 2; i++) {
			to[2 * i] = _mm256_unpacklo_epi8(from[i], from[i + LANE / 2]);
			to[2 * i + 1] = _mm256_unpackhi_epi8(from[i], from[i + LANE / 2]);
		}
	}
}

/* Only bytes from 0x20 to 0x7f are found. A shuffle gives 0 where an index has its top bit set. */
WITH_AVX2 static inline __m256i
look_up(const uint8_t *table, __m256i bytes)
{
	const __m256i unseen = _mm256_set1_epi8(INT8_MIN);
	__m256i found = unseen;

#pragma GCC unroll 6
	for (int first = 0x20; first < 0x80; first += LANE)
		found = _mm256_xor_si256(found,
		    _mm256_shuffle_epi8(_mm256_xor_si256(unseen,
					    _mm256_broadcastsi128_si256(
						_mm_loadu_si128((const void *)(table + first)))),
			_mm256_adds_epu8(_mm256_xor_si256(bytes, _mm256_set1_epi8((char)first)),
			    _mm256_set1_epi8(0x70))));
	return found;
}

WITH_AVX2 static bool
fill_by_lanes(
    const uint8_t *const *ids, size_t width, const struct place *places, size_t first_group)
{
	__m256i all = _mm256_setzero_si256(), bytes[LANE];

	for (size_t at = 0, loaded = 0; at < width; at++) {
		if (at % LANE == 0)
			load_places(ids, loaded = MIN(at, width - LANE), bytes);
		const int bits = (int)places[at].bits;
		const __m256i indexes = look_up(places[at].table, bytes[at - loaded]);
		const __m256i fours = _mm256_madd_epi16(
		    _mm256_maddubs_epi16(_mm256_set1_epi16((short)(1 | 0x100 << bits)), indexes),
		    _mm256_set1_epi32((int)(1 | 0x10000U << 2 * bits)));
		char *to = places[at].plane + first_group * (size_t)bits;
		uint64_t words[STRETCH / GROUP];

		_mm256_storeu_si256((void *)words,
		    _mm256_or_si256(_mm256_blend_epi32(fours, _mm256_setzero_si256(), 0xaa),
			_mm256_sll_epi64(
			    _mm256_srli_epi64(fours, 32), _mm_cvtsi32_si128(4 * bits))));
#pragma GCC unroll 4
		for (size_t i = 0; i < COUNT_OF(words); i++, to += bits)
			memcpy(to, &words[i], sizeof(*words));
		all = _mm256_or_si256(all, indexes);
	}
	return _mm256_movemask_epi8(all) == 0;
}
#endif

/* With a sample's tables it may give up, and give false. */
static bool
fill_planes(
    const struct values *values, struct bytes usual, const struct place *places, bool is_sample)
{
	plane_filler *fill = fill_singly;

#ifdef WITH_AVX2
	if (is_sample && usual.size >= LANE && scan_is_vectorised())
		fill = fill_by_lanes;
#endif
	for (size_t first = 0; first < values->count; first += STRETCH) {
		const uint8_t *ids[STRETCH];

		for (size_t i = 0, code = first; i < STRETCH; i++, code++)
			ids[i] = (const uint8_t *)(code < values->count &&
				    values->texts[code].size == usual.size
				? values->texts[code].data
				: usual.data);
		for (size_t code = first + AHEAD;
		    code < MIN(first + AHEAD + STRETCH, values->count); code++)
			__builtin_prefetch(values->texts[code].data);
		if (!fill(ids, usual.size, places, first / GROUP) && is_sample)
			return false;
	}
	return true;
}

/* The bytes of each place are taken from a sample, and only if that lacks one from all values. */
static void
encode_ids(struct buffer *out, struct arena *arena, const struct values *values)
{
	const struct bytes usual = values->count > 0 ? usual_id(values) : BYTES("");
	const size_t width = usual.size, ngroups = count_groups(values), start = out->size;
	struct place *places = ARENA_ARRAY(arena, struct place, width);

	for (size_t step = values->count / SYMBOL_SAMPLES + 1;; step = 1) {
		for (size_t at = 0; at < width; at++) {
			memset(places[at].table, UNSEEN, sizeof(places[at].table));
			places[at].table[(uint8_t)usual.data[at]] = 0;
		}
		for (size_t i = 0; i + 1 < values->count + step; i += step) {
			const struct bytes text = values->texts[MIN(i, values->count - 1)];

			for (size_t at = 0; text.size == width && at < width; at++)
				places[at].table[(uint8_t)text.data[at]] = 0;
		}
		out->size = start;
		wire_add_varint(out, width);
		for (size_t at = 0; at < width; at++) {
			add_symbols(out, &places[at]);
			places[at].plane =
			    arena_alloc(arena, ngroups * places[at].bits + STRETCH, 1);
		}
		if (fill_planes(values, usual, places, step > 1))
			break;
	}
	for (size_t at = 0; at < width; at++)
		buffer_add(out, (struct bytes){ places[at].plane, ngroups * places[at].bits });
	add_others(out, values, width);
}

static bool
take_places(struct wire *wire, struct place *places, size_t width, size_t ngroups)
{
	for (size_t at = 0; at < width; at++) {
		const struct bytes symbols = wire_string(wire);

		if (symbols.size == 0 || symbols.size > 256 || bytes_has(symbols, '\n'))
			return false;
		memcpy(memset(places[at].table, *symbols.data, 256), symbols.data, symbols.size);
		places[at].bits = bits_for(symbols.size);
	}
	for (size_t at = 0; at < width; at++)
		places[at].plane = (char *)wire_take(wire, ngroups * places[at].bits).data;
	return !wire->bad;
}

static bool
decode_ids(struct arena *arena, struct bytes data, struct values *values)
{
	struct wire wire = { .rest = data };
	const size_t width = (size_t)wire_varint(&wire), ngroups = count_groups(values);
	struct place *places = ARENA_ARRAY(arena, struct place, MIN(width, WIDEST));

	if (width > WIDEST || !take_places(&wire, places, width, ngroups))
		return false;
	char *ids = arena_alloc(arena, ngroups * GROUP, width);
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, values->count);
	for (size_t group = 0; group < ngroups; group++) {
		for (size_t at = 0; at < width; at++) {
			const unsigned bits = places[at].bits;
			uint64_t word = load_u64(places[at].plane + group * bits);

#pragma GCC unroll 8
			for (size_t i = 0; i < GROUP; i++, word >>= bits)
				ids[(group * GROUP + i) * width + at] =
				    (char)places[at].table[word & ((1U << bits) - 1)];
		}
	}
	for (size_t i = 0; i < values->count; i++)
		texts[i] = (struct bytes){ ids + i * width, width };
	for (uint64_t nothers = wire_varint(&wire), next = 0; nothers > 0; nothers--) {
		const uint64_t gap = wire_varint(&wire);
		const struct bytes other = wire_string(&wire);

		if (gap >= values->count - next || bytes_has(other, '\n'))
			return false;
		texts[next += gap] = other;
		next++;
	}
	values->texts = texts;
	return !wire.bad && wire.rest.size == 0;
}

const struct list_codec list_ids = {
	.holds_text = true, .borrows = true, .encode = encode_ids, .decode = decode_ids
};
