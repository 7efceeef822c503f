#include "stream/codes.h"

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

static inline struct guess *
guess_for(struct guess *guesses, const uint32_t *parent_codes, size_t row)
{
	return &guesses[parent_codes != NULL ? parent_codes[row] : 0];
}

/* Which way these go is close to random, so they are masks rather than branches. */
static inline uint32_t
pick(bool condition, uint32_t yes, uint32_t no)
{
	return no ^ ((yes ^ no) & -(uint32_t)condition);
}

static inline void
remember(struct guess *guess, uint32_t code)
{
	guess->earlier = pick(code == guess->latest, guess->earlier, guess->latest);
	guess->latest = code;
}

static void
encode_plain(struct token_writer *shared, const uint32_t *codes, uint32_t rows)
{
	struct token_writer writer = *shared;
	uint32_t next = 0;

	for (size_t row = 0; row < rows; row++) {
		const uint32_t code = codes[row];

		token_put(&writer, pick(code == next, TOKEN_NEW, code + 1));
		next += code == next;
	}
	*shared = writer;
}

static void
encode_guessed(
    struct token_writer *shared, const uint32_t *codes, const struct values *parent, uint32_t rows)
{
	const uint32_t *parent_codes = parent != NULL ? parent->codes : NULL;
	struct guess *guesses = new_guesses(parent);
	struct token_writer writer = *shared;
	uint32_t next = 1;

	for (size_t row = 0; row < rows; row++) {
		struct guess *guess = guess_for(guesses, parent_codes, row);
		const uint32_t code = codes[row];
		uint32_t token = pick(code == next, TOKEN_NEW, code + TOKEN_FIRST_CODE);

		token = pick(code == guess->earlier, TOKEN_EARLIER, token);
		token = pick(code == guess->latest, TOKEN_LATEST, token);
		next += code == next;
		remember(guess, code);
		token_put(&writer, token);
	}
	*shared = writer;
	free(guesses);
}

void
codes_encode(struct buffer *out, enum codes_encoding encoding, const struct values *values,
    const struct values *parent, uint32_t rows)
{
	if (encoding == CODES_NONE)
		return;
	struct token_writer writer = tokens_begin(out, rows, 2);
	if (encoding == CODES_PLAIN)
		encode_plain(&writer, values->codes, rows);
	else
		encode_guessed(&writer, values->codes, parent, rows);
	buffer_keep(out, (char *)writer.further);
}

/* The decoders turn tokens into codes in place, and give how many values they met, or 0. */
static uint32_t
decode_plain(uint32_t *codes, uint32_t rows)
{
	uint32_t next = 0, bad = 0;

	for (size_t row = 0; row < rows; row++) {
		const uint32_t token = codes[row];

		bad |= next - token;
		codes[row] = pick(token == TOKEN_NEW, next, token - 1);
		next += token == TOKEN_NEW;
	}
	return bad >> 31 == 0 ? next : 0;
}

static uint32_t
decode_guessed(uint32_t *codes, const struct values *parent, uint32_t rows)
{
	const uint32_t *parent_codes = parent != NULL ? parent->codes : NULL;
	struct guess *guesses = new_guesses(parent);
	uint32_t next = 1, bad = codes[0] != TOKEN_LATEST ? UINT32_MAX : 0;

	for (size_t row = 0; row < rows; row++) {
		struct guess *guess = guess_for(guesses, parent_codes, row);
		const uint32_t token = codes[row];
		uint32_t code = pick(token == TOKEN_NEW, next, token - TOKEN_FIRST_CODE);

		code = pick(token == TOKEN_EARLIER, guess->earlier, code);
		code = pick(token == TOKEN_LATEST, guess->latest, code);
		next += token == TOKEN_NEW;
		bad |= next - 1 - code;
		remember(guess, code);
		codes[row] = code;
	}
	free(guesses);
	return bad >> 31 == 0 ? next : 0;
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
	return values->count > 0 && tokens_read_narrow(data, rows, codes) &&
	    values->count ==
	    (encoding == CODES_PLAIN ? decode_plain(codes, rows)
				     : decode_guessed(codes, parent, rows));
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
