/* Codes becoming tokens. */
#include "base/scan.h"
#include "stream/codes_token.h"
#include "stream/sparse.h"
#include "stream/tokens.h"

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
	if (parent == nullptr) {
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
	const uint32_t *parent_codes = parent != nullptr ? parent->codes : nullptr;
	uint32_t *guesses = memory_zeroed(parent != nullptr ? parent->count : 1, sizeof(*guesses));
	uint32_t next = 1;

	for (size_t first = 0; first < rows; first += 64) {
		FOR_EACH_BIT(
		    i, load_u64(marks + first / 8) & UINT64_MAX >> (64 - MIN(rows - first, 64)))
		{
			uint32_t *guess =
			    &guesses[parent_codes != nullptr ? parent_codes[first + i] : 0];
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
	return rows >= 64 && nusual > rows / 5;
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
	uint32_t *room =
	    memory_resize(nullptr, 2 * (1 + count + SPARSE_SPARE_ITEMS), sizeof(*room));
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

uint32_t
codes_count_misses(const struct values *values, const struct values *parent, uint32_t rows)
{
	uint32_t *misses = memory_resize(nullptr, rows, sizeof(*misses)), count = 0;

	find_misses(values->codes, parent, rows, misses);
	for (size_t row = 0; row < rows; row++)
		count += misses[row] != 0;
	free(misses);
	return count;
}
