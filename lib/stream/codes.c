#include "stream/codes.h"

#include "base/scan.h"
#include "stream/tokens.h"

enum { TOKEN_NEW = 0, TOKEN_LATEST = 1, TOKEN_EARLIER = 2, TOKEN_FIRST_CODE = 3 };

/* The last two different codes that went with one code of the parent. */
struct guess {
	uint32_t latest, earlier;
};

static struct guess *
new_guesses(const struct values *parent)
{
	return memory_zeroed(parent != NULL ? parent->count : 1, sizeof(struct guess));
}

/* Which way these go is close to random, so they are masks rather than branches. */
static inline uint32_t
pick(bool condition, uint32_t yes, uint32_t no)
{
	return no ^ ((yes ^ no) & -(uint32_t)condition);
}

/* Tokens are made a stretch at a time and then written, which keeps each loop simple. */
enum { STRETCH = 1024 };

static uint32_t
make_plain(const uint32_t *codes, size_t count, uint32_t next, uint32_t *tokens)
{
	for (size_t i = 0; i < count; i++) {
		const uint32_t code = codes[i];

		tokens[i] = (code + 1) & -(uint32_t)(code < next);
		next = MAX(next, code + 1);
	}
	return next;
}

static inline uint32_t
make_token(struct guess *guess, uint32_t code, uint32_t next)
{
	const struct guess before = *guess;
	const uint32_t plain = (code + TOKEN_FIRST_CODE) & -(uint32_t)(code < next);

	guess->earlier = pick(code == before.latest, before.earlier, before.latest);
	guess->latest = code;
	return pick(code == before.latest, TOKEN_LATEST,
	    pick(code == before.earlier, TOKEN_EARLIER, plain));
}

static uint32_t
make_guessed(const uint32_t *codes, const uint32_t *parent_codes, struct guess *guesses,
    size_t count, uint32_t next, uint32_t *tokens)
{
	struct guess recent = *guesses;

	for (size_t i = 0; i < count; i++) {
		const uint32_t code = codes[i];

		tokens[i] = parent_codes != NULL ? make_token(&guesses[parent_codes[i]], code, next)
						 : make_token(&recent, code, next);
		next = MAX(next, code + 1);
	}
	if (parent_codes == NULL)
		*guesses = recent;
	return next;
}

void
codes_encode(struct buffer *out, enum codes_encoding encoding, const struct values *values,
    const struct values *parent, uint32_t rows)
{
	if (encoding == CODES_NONE)
		return;
	struct token_writer writer = tokens_begin(out, rows, 2);
	struct guess *guesses = new_guesses(parent);
	uint32_t tokens[STRETCH], next = encoding != CODES_PLAIN;

	for (size_t done = 0; done < rows; done += STRETCH) {
		const size_t count = MIN(rows - done, STRETCH);

		next = encoding == CODES_PLAIN
		    ? make_plain(values->codes + done, count, next, tokens)
		    : make_guessed(values->codes + done,
			  parent != NULL ? parent->codes + done : NULL, guesses, count, next,
			  tokens);
		tokens_put_all(&writer, tokens, count, next + TOKEN_FIRST_CODE);
	}
	free(guesses);
	buffer_keep(out, (char *)writer.further);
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

static inline uint32_t
follow_guess(struct guess *guess, uint32_t resolved)
{
	const struct guess before = *guess;
	const bool is_latest = resolved == (uint32_t)(TOKEN_LATEST - TOKEN_FIRST_CODE);
	const uint32_t other = pick(
	    resolved == (uint32_t)(TOKEN_EARLIER - TOKEN_FIRST_CODE), before.earlier, resolved);

	*guess = (struct guess){ pick(is_latest, before.latest, other),
		pick(is_latest, before.earlier, before.latest) };
	return guess->latest;
}

static void
follow_guesses(uint32_t *codes, const struct values *parent, size_t rows)
{
	const uint32_t *parent_codes = parent != NULL ? parent->codes : NULL;
	struct guess recent = { 0, 0 };

	if (parent_codes == NULL) {
		for (size_t row = 0; row < rows; row++)
			codes[row] = follow_guess(&recent, codes[row]);
		return;
	}
	struct guess *guesses = new_guesses(parent);
	for (size_t row = 0; row < rows; row++)
		codes[row] = follow_guess(&guesses[parent_codes[row]], codes[row]);
	free(guesses);
}

bool
codes_decode(struct arena *arena, struct bytes data, enum codes_encoding encoding,
    struct values *values, const struct values *parent, uint32_t rows)
{
	if (encoding == CODES_NONE) {
		values->codes = values->count == 1 ? ARENA_ZEROS(arena, uint32_t, rows) : NULL;
		return data.size == 0 && (values->count == 1 || values->count == rows);
	}
	uint32_t *codes = ARENA_ARRAY(arena, uint32_t, rows);
	values->codes = codes;
	const bool is_guessed = encoding != CODES_PLAIN;
	struct resolving job = { codes, 0, rows, is_guessed ? TOKEN_FIRST_CODE : 1, is_guessed,
		false };

	if (values->count == 0 || !tokens_read_narrow(data, rows, codes) ||
	    (is_guessed && codes[0] != TOKEN_LATEST))
		return false;
#ifdef WITH_AVX2
	if (scan_is_vectorised())
		resolve_by_eights(&job);
#endif
	resolve_singly(&job);
	if (is_guessed)
		follow_guesses(codes, parent, rows);
	return !job.bad && job.next == values->count;
}

uint32_t
codes_count_misses(const struct values *values, const struct values *parent, uint32_t rows)
{
	const uint32_t *parent_codes = parent != NULL ? parent->codes : NULL;
	/* Codes come in order of first use, so these rows have no more than this many. */
	uint32_t *latest =
	    memory_zeroed(parent != NULL ? MIN(parent->count, rows) : 1, sizeof(*latest));
	uint32_t misses = 0;

	for (size_t row = 0; row < rows; row++) {
		uint32_t *guess = &latest[parent_codes != NULL ? parent_codes[row] : 0];

		misses += *guess != values->codes[row];
		*guess = values->codes[row];
	}
	free(latest);
	return misses;
}
