/* Tokens becoming codes. */
#include "base/scan.h"
#include "stream/codes_token.h"
#include "stream/sparse.h"
#include "stream/tokens.h"

/*
 * The first half of decoding, in place: a new value's token becomes its code, and any other goes
 * down by first_code, which leaves the guesses below zero. next is the code of the next new value.
 */
struct resolving {
	uint32_t *tokens;
	size_t row, rows;
	uint32_t first_code, next;
	bool bad; /* some code came before its value was new */
};

static void
resolve_singly(struct resolving *job)
{
	for (size_t row = job->row; row < job->rows; row++) {
		const uint32_t token = job->tokens[row];

		job->bad |= token >= job->next + job->first_code;
		job->tokens[row] = pick(token == TOKEN_NEW, job->next, token - job->first_code);
		job->next += token == TOKEN_NEW;
	}
}

#ifdef WITH_AVX2
#include <immintrin.h>

WITH_AVX2 static void
resolve_by_eights(struct resolving *job)
{
	const __m256i first_code = _mm256_set1_epi32((int)job->first_code),
		      last = _mm256_set1_epi32(7);
	__m256i next = _mm256_set1_epi32((int)job->next), good = _mm256_set1_epi32(-1);
	uint32_t *at = job->tokens;

	for (const uint32_t *end = at + job->rows / 8 * 8; at < end; at += 8) {
		const __m256i tokens = _mm256_loadu_si256((const void *)at);
		const __m256i is_new = _mm256_cmpeq_epi32(tokens, _mm256_setzero_si256());
		/* Minus the number of new values up to each: within each half, then across them. */
		__m256i news = _mm256_add_epi32(is_new, _mm256_slli_si256(is_new, 4));

		news = _mm256_add_epi32(news, _mm256_slli_si256(news, 8));
		news = _mm256_add_epi32(
		    news, _mm256_shuffle_epi32(_mm256_permute2x128_si256(news, news, 0x08), 0xff));
		const __m256i after = _mm256_sub_epi32(next, news);
		const __m256i codes = _mm256_blendv_epi8(
		    _mm256_sub_epi32(tokens, first_code), _mm256_add_epi32(after, is_new), is_new);
		good = _mm256_and_si256(good, _mm256_cmpgt_epi32(after, codes));
		_mm256_storeu_si256((void *)at, codes);
		next = _mm256_sub_epi32(next, _mm256_permutevar8x32_epi32(news, last));
	}
	job->row = job->rows / 8 * 8;
	job->next = (uint32_t)_mm256_cvtsi256_si32(next);
	job->bad = _mm256_movemask_epi8(good) != -1;
}
#endif

static bool
resolve(uint32_t *tokens, size_t count, bool is_guessed, uint32_t nvalues)
{
	struct resolving job = { nullptr, 0, count, is_guessed ? TOKEN_FIRST_CODE : 1, is_guessed,
		false };

	job.tokens = tokens;
#ifdef WITH_AVX2
	if (scan_is_vectorised())
		resolve_by_eights(&job);
#endif
	resolve_singly(&job);
	return !job.bad && job.next == nvalues;
}

static constexpr uint32_t RESOLVED_LATEST = (uint32_t)(TOKEN_LATEST - TOKEN_FIRST_CODE);
static constexpr uint32_t RESOLVED_EARLIER = (uint32_t)(TOKEN_EARLIER - TOKEN_FIRST_CODE);

/*
 * Here a guess is one word, with the latest code in its low half. Each kind of token then rotates
 * and masks it, which needs no branch and is a short wait for the next row.
 */
static inline uint32_t
follow_guess(uint64_t *guess, uint32_t resolved)
{
	static const struct {
		uint64_t kept;
		uint32_t taken, turn;
	} kinds[] = { { UINT64_MAX, 0, 0 }, { UINT64_MAX, 0, 32 },
		{ (uint64_t)UINT32_MAX << 32, UINT32_MAX, 32 } };
	const uint32_t kind = MIN(resolved - RESOLVED_LATEST, 2), turn = kinds[kind].turn;

	*guess = ((*guess << turn | *guess >> (-turn & 63)) & kinds[kind].kept) |
	    (resolved & kinds[kind].taken);
	return (uint32_t)*guess;
}

static void
follow_recent(uint32_t *codes, size_t count)
{
	uint64_t recent = 0;

	for (size_t i = 0; i < count; i++)
		codes[i] = follow_guess(&recent, codes[i]);
}

/*
 * Where every code is a change, the earlier one is that of two places back, so odd and even places
 * do not wait for each other. False if one is no change. A 0 must follow them.
 */
static bool
follow_changes(uint32_t *codes, size_t count)
{
	uint32_t two_back[2] = { 0, 0 }, is_repeat[2] = { 0, 0 };

	for (size_t i = 0; i < count; i += 2) {
		for (size_t lane = 0; lane < 2; lane++) {
			const uint32_t resolved = codes[i + lane];

			is_repeat[lane] |= resolved == RESOLVED_LATEST ? UINT32_MAX : 0;
			codes[i + lane] = two_back[lane] =
			    resolved == RESOLVED_EARLIER ? two_back[lane] : resolved;
		}
	}
	return (is_repeat[0] | is_repeat[1]) == 0;
}

static void
follow_parent(const struct stored_codes *stored, uint32_t *codes)
{
	const uint32_t *parent_codes = stored->parent->codes;
	uint64_t *guesses = memory_zeroed(stored->parent->count, sizeof(*guesses));

	for (size_t row = 0, rows = stored->rows; row < rows; row++)
		codes[row] = follow_guess(&guesses[parent_codes[row]], codes[row]);
	free(guesses);
}

/* Rows that are not marked change no guess, so they can be passed over if they are not wanted. */
static void
follow_parent_where_wanted(
    const struct stored_codes *stored, const uint8_t *marks, const uint32_t *kept, uint32_t *codes)
{
	const uint32_t *parent_codes = stored->parent->codes;
	const size_t size = sparse_size(stored->rows), nwords = (size + 7) / 8;
	uint64_t *guesses = memory_zeroed(stored->parent->count, sizeof(*guesses));
	uint8_t *visited = memcpy(memory_zeroed(nwords, sizeof(uint64_t)), marks, size);

	for (size_t i = 0; i < stored->nwanted; i++)
		visited[stored->wanted[i] / 8] |= (uint8_t)(1 << stored->wanted[i] % 8);
	for (size_t word = 0; word < nwords; word++) {
		const uint64_t marked = load_u64(marks + 8 * word);

		FOR_EACH_BIT(i, load_u64(visited + 8 * word))
		{
			const bool is_marked = (marked >> i & 1) != 0;

			codes[64 * word + i] = follow_guess(&guesses[parent_codes[64 * word + i]],
			    pick(is_marked, *kept, RESOLVED_LATEST));
			kept += is_marked;
		}
	}
	free(visited);
	free(guesses);
}

/* As for every other code, some row must have made it new before the rest leave it unsaid. */
static bool
is_new_in_time(uint32_t code, const uint32_t *kept, const uint8_t *marks, size_t rows)
{
	for (size_t row = 0; row < rows && sparse_has(marks, row); row++)
		if (kept[row] == code)
			return true;
	return false;
}

/* The bits of that many marked rows, after the usual token; null if they are not. */
static const uint8_t *
find_marks(struct bytes piece, size_t rows, size_t count)
{
	const uint8_t *marks = (const uint8_t *)piece.data + 1;

	return piece.size == 1 + sparse_size(rows) && sparse_count(marks, rows) == count &&
		marks[(rows - 1) / 8] >> (rows - 1) % 8 <= 1
	    ? marks
	    : nullptr;
}

const int64_t *
codes_count_runs(struct arena *arena, struct bytes piece, uint32_t rows, uint32_t count)
{
	const uint8_t *marks = find_marks(piece, rows, count - 1);
	size_t start = 0;

	if (marks == nullptr || sparse_has(marks, 0))
		return nullptr;
	int64_t *lengths = ARENA_ARRAY(arena, int64_t, count);
	for (size_t run = 0; run + 1 < count; run++) {
		const size_t end = scan_next_mark(marks, start + 1, rows);

		lengths[run] = (int64_t)(end - start);
		start = end;
	}
	lengths[count - 1] = (int64_t)(rows - start);
	return lengths;
}

static bool
decode_marked(const struct stored_codes *stored, uint32_t nvalues, uint32_t *codes)
{
	const struct bytes *pieces = stored->pieces;
	const size_t rows = stored->rows, count = pieces[CODES_LEADS].size;
	const bool is_guessed = stored->encoding != CODES_PLAIN;
	const uint8_t *marks = find_marks(pieces[CODES_MARKS], rows, count);

	if (marks == nullptr)
		return false;
	const uint32_t usual = marks[-1];
	uint32_t *room = memory_resize(nullptr, 1 + count + SPARSE_SPARE_ITEMS, sizeof(*room));
	uint32_t *kept = room + 1;
	bool good = tokens_read_narrow(pieces[CODES_LEADS], pieces[CODES_FURTHER], kept) &&
	    resolve(kept, count, is_guessed, nvalues) &&
	    (is_guessed ? usual == TOKEN_LATEST && !sparse_has(marks, 0)
			: is_new_in_time(usual - 1, kept, marks, rows));

	kept[-1] = kept[count] = 0;
	if (good && stored->encoding == CODES_RECENT) {
		good = follow_changes(kept, count);
		sparse_repeat(kept, marks, rows, codes);
	} else if (good && stored->wanted != nullptr) {
		follow_parent_where_wanted(stored, marks, kept, codes);
	} else if (good) {
		sparse_expand(kept, marks, rows, is_guessed ? RESOLVED_LATEST : usual - 1, codes);
		if (is_guessed)
			follow_parent(stored, codes);
	}
	free(room);
	return good;
}

static bool
decode_unmarked(const struct stored_codes *stored, uint32_t nvalues, uint32_t *codes)
{
	const struct bytes *pieces = stored->pieces;
	const bool is_guessed = stored->encoding != CODES_PLAIN;

	if (pieces[CODES_LEADS].size != stored->rows ||
	    !tokens_read_narrow(pieces[CODES_LEADS], pieces[CODES_FURTHER], codes) ||
	    (is_guessed && codes[0] != TOKEN_LATEST) ||
	    !resolve(codes, stored->rows, is_guessed, nvalues))
		return false;
	if (stored->encoding == CODES_RECENT)
		follow_recent(codes, stored->rows);
	else if (is_guessed)
		follow_parent(stored, codes);
	return true;
}

bool
codes_decode(struct arena *arena, struct stored_codes *stored, struct values *values)
{
	const bool has_marks = stored->pieces[CODES_MARKS].size > 0;

	if (stored->encoding != CODES_PREDICTED || !has_marks)
		stored->wanted = nullptr;
	if (stored->encoding == CODES_NONE) {
		values->codes =
		    values->count == 1 ? ARENA_ZEROS(arena, uint32_t, stored->rows) : nullptr;
		return values->count == 1 || values->count == stored->rows;
	}
	uint32_t *codes = ARENA_ARRAY(arena, uint32_t, (size_t)stored->rows + SPARSE_SPARE_ITEMS);
	values->codes = codes;
	return values->count > 0 &&
	    (has_marks ? decode_marked : decode_unmarked)(stored, values->count, codes);
}
