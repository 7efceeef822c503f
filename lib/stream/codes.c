#include "stream/codes.h"

#include "base/scan.h"
#include "stream/sparse.h"
#include "stream/tokens.h"

enum { TOKEN_NEW = 0, TOKEN_LATEST = 1, TOKEN_EARLIER = 2, TOKEN_FIRST_CODE = 3 };

/* Which way these go is close to random, so they are masks rather than branches. */
static inline uint32_t
pick(bool condition, uint32_t yes, uint32_t no)
{
	return no ^ ((yes ^ no) & -(uint32_t)condition);
}

static void
make_plain(const uint32_t *codes, size_t count, uint32_t *tokens)
{
	for (uint32_t i = 0, next = 0; i < count; i++) {
		const uint32_t code = codes[i];

		tokens[i] = (code + 1) & -(uint32_t)(code < next);
		next = MAX(next, code + 1);
	}
}

/* How each code differs from its first guess, so 0 where that is right. */
static void
find_misses(
    const uint32_t *codes, const struct values *parent, size_t rows, uint32_t *restrict misses)
{
	if (parent == NULL) {
		for (uint32_t row = 0, latest = 0; row < rows; latest = codes[row++])
			misses[row] = codes[row] ^ latest;
		return;
	}
	/* Codes come in order of first use, so these rows have no more than this many. */
	uint32_t *latest = memory_zeroed(MIN(parent->count, rows), sizeof(*latest));
	const uint32_t *parent_codes = parent->codes;
	size_t row = 0;

	/* A store whose place depends on a load can hold up all later loads, so they come first. */
	for (; row + 4 <= rows; row += 4) {
		uint32_t places[4];

		memcpy(places, parent_codes + row, sizeof(places));
#pragma GCC unroll 4
		for (size_t i = 0; i < 4; i++) {
			misses[row + i] = codes[row + i] ^ latest[places[i]];
			latest[places[i]] = codes[row + i];
		}
	}
	for (; row < rows; row++) {
		misses[row] = codes[row] ^ latest[parent_codes[row]];
		latest[parent_codes[row]] = codes[row];
	}
	free(latest);
}

/* Turns the misses of the marked rows into their tokens. The others change no guess. */
static void
make_guessed(const uint32_t *codes, const struct values *parent, const uint8_t *marks, size_t rows,
    uint32_t *restrict tokens)
{
	const uint32_t *parent_codes = parent != NULL ? parent->codes : NULL;
	uint32_t *guesses = memory_zeroed(parent != NULL ? parent->count : 1, sizeof(*guesses));
	uint32_t next = 1;

	for (size_t first = 0; first < rows; first += 64) {
		FOR_EACH_BIT(
		    i, load_u64(marks + first / 8) & UINT64_MAX >> (64 - MIN(rows - first, 64)))
		{
			uint32_t *guess =
			    &guesses[parent_codes != NULL ? parent_codes[first + i] : 0];
			const uint32_t code = codes[first + i], earlier = *guess;

			*guess = *tokens ^ code;
			*tokens++ = pick(code == earlier, TOKEN_EARLIER,
			    (code + TOKEN_FIRST_CODE) & -(uint32_t)(code < next));
			next = MAX(next, code + 1);
		}
	}
	free(guesses);
}

static bool
is_worth_marking(size_t nusual, size_t rows)
{
	return rows >= 64 && nusual > rows * 3 / 10;
}

/* The token that is worth leaving out, going by a sample; TOKEN_NEW if none is. */
static uint32_t
usual_token(const uint32_t *tokens, size_t rows)
{
	enum { SAMPLES = 512 };
	const size_t step = rows / SAMPLES + 1;
	uint32_t counts[LEAD_OF_TWO + 1] = { 0 }, usual = 1;

	for (size_t row = 0; row < rows; row += step)
		counts[MIN(tokens[row], LEAD_OF_TWO)]++;
	for (uint32_t token = 1; token < LEAD_OF_TWO; token++)
		usual = counts[token] > counts[usual] ? token : usual;
	return is_worth_marking(counts[usual] * step, rows) ? usual : TOKEN_NEW;
}

void
codes_encode(struct buffer *out, enum codes_encoding encoding, const struct values *values,
    const struct values *parent, uint32_t rows, struct bytes pieces[CODES_PIECES])
{
	size_t count = encoding != CODES_NONE ? rows : 0;
	uint32_t *room = memory_resize(NULL, 2 * (1 + count + SPARSE_SPARE_ITEMS), sizeof(*room));
	uint32_t *tokens = room + 1, usual = TOKEN_LATEST;
	const size_t start = out->size;
	uint8_t *marks = (uint8_t *)buffer_reserve(out, 1 + sparse_size(count)) + 1;

	if (encoding == CODES_PLAIN || encoding == CODES_NONE) {
		make_plain(values->codes, count, tokens);
		if ((usual = usual_token(tokens, count)) != TOKEN_NEW)
			count = sparse_compact(tokens, rows, usual, marks);
	} else {
		find_misses(values->codes, parent, rows, tokens);
		count = sparse_compact(tokens, rows, 0, marks);
		make_guessed(values->codes, parent, marks, rows, tokens);
		if (!is_worth_marking(rows - count, rows)) {
			tokens += rows + SPARSE_SPARE_ITEMS;
			sparse_expand(room + 1, marks, count = rows, usual, tokens);
			usual = TOKEN_NEW;
		}
	}
	if (usual != TOKEN_NEW) {
		marks[-1] = (uint8_t)usual;
		out->size += 1 + sparse_size(rows);
	}
	struct token_writer writer = tokens_begin(out, count, 2);
	pieces[CODES_MARKS] = bytes_between(out->data + start, (char *)writer.lead);
	pieces[CODES_LEADS] = (struct bytes){ (char *)writer.lead, count };
	tokens_put_all(&writer, tokens, count, values->count + TOKEN_FIRST_CODE);
	pieces[CODES_FURTHER] = bytes_between((char *)writer.lead, (char *)writer.further);
	buffer_keep(out, (char *)writer.further);
	free(room);
}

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
	struct resolving job = { tokens, 0, count, is_guessed ? TOKEN_FIRST_CODE : 1, is_guessed,
		false };

#ifdef WITH_AVX2
	if (scan_is_vectorised())
		resolve_by_eights(&job);
#endif
	resolve_singly(&job);
	return !job.bad && job.next == nvalues;
}

#define RESOLVED_LATEST ((uint32_t)(TOKEN_LATEST - TOKEN_FIRST_CODE))
#define RESOLVED_EARLIER ((uint32_t)(TOKEN_EARLIER - TOKEN_FIRST_CODE))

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

/* Rows that are not marked change no guess, so they can be passed over if they are not wanted. */
static void
follow_parent(const struct stored_codes *stored, const uint8_t *marks, uint32_t *codes)
{
	const uint32_t *parent_codes = stored->parent->codes;
	uint64_t *guesses = memory_zeroed(stored->parent->count, sizeof(*guesses));
	const size_t rows = stored->rows, nwords = stored->wanted != NULL ? (rows + 63) / 64 : 0;
	uint64_t *words = memory_zeroed(nwords, sizeof(*words));

	for (size_t row = 0; nwords == 0 && row < rows; row++)
		codes[row] = follow_guess(&guesses[parent_codes[row]], codes[row]);
	if (nwords > 0)
		memcpy(words, marks, sparse_size(rows));
	for (size_t i = 0; nwords > 0 && i < stored->nwanted; i++)
		((uint8_t *)words)[stored->wanted[i] / 8] |= (uint8_t)(1 << stored->wanted[i] % 8);
	for (size_t i = 0; i < nwords; i++) {
		for (uint64_t word = le64toh(words[i]); word != 0; word &= word - 1) {
			const size_t row = 64 * i + (size_t)__builtin_ctzll(word);

			codes[row] = follow_guess(&guesses[parent_codes[row]], codes[row]);
		}
	}
	free(words);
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
	    : NULL;
}

const int64_t *
codes_count_runs(struct arena *arena, struct bytes piece, uint32_t rows, uint32_t count)
{
	const uint8_t *marks = find_marks(piece, rows, count - 1);
	size_t start = 0;

	if (marks == NULL || sparse_has(marks, 0))
		return NULL;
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

	if (marks == NULL)
		return false;
	const uint32_t usual = marks[-1];
	uint32_t *room = memory_resize(NULL, 1 + count + SPARSE_SPARE_ITEMS, sizeof(*room));
	uint32_t *kept = room + 1;
	const bool good = tokens_read_narrow(pieces[CODES_LEADS], pieces[CODES_FURTHER], kept) &&
	    resolve(kept, count, is_guessed, nvalues) &&
	    (is_guessed ? usual == TOKEN_LATEST && !sparse_has(marks, 0)
			: is_new_in_time(usual - 1, kept, marks, rows));

	kept[-1] = 0;
	if (good && stored->encoding == CODES_RECENT) {
		follow_recent(kept, count);
		sparse_repeat(kept, marks, rows, codes);
	} else if (good) {
		sparse_expand(kept, marks, rows, is_guessed ? RESOLVED_LATEST : usual - 1, codes);
	}
	if (good && stored->encoding == CODES_PREDICTED)
		follow_parent(stored, marks, codes);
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
		follow_parent(stored, NULL, codes);
	return true;
}

bool
codes_decode(struct arena *arena, struct stored_codes *stored, struct values *values)
{
	const bool has_marks = stored->pieces[CODES_MARKS].size > 0;

	if (stored->encoding != CODES_PREDICTED || !has_marks)
		stored->wanted = NULL;
	if (stored->encoding == CODES_NONE) {
		values->codes =
		    values->count == 1 ? ARENA_ZEROS(arena, uint32_t, stored->rows) : NULL;
		return values->count == 1 || values->count == stored->rows;
	}
	uint32_t *codes = ARENA_ARRAY(arena, uint32_t, (size_t)stored->rows + SPARSE_SPARE_ITEMS);
	values->codes = codes;
	return values->count > 0 &&
	    (has_marks ? decode_marked : decode_unmarked)(stored, values->count, codes);
}

uint32_t
codes_count_misses(const struct values *values, const struct values *parent, uint32_t rows)
{
	uint32_t *misses = memory_resize(NULL, rows, sizeof(*misses)), count = 0;

	find_misses(values->codes, parent, rows, misses);
	for (size_t row = 0; row < rows; row++)
		count += misses[row] != 0;
	free(misses);
	return count;
}
