#include "query/sketch.h"

#include "query/holistic.h"

enum { LETTERS = 26 };

static uint32_t
number_at(const struct column *column, uint32_t row)
{
	struct decimal number;

	return value_number(&column->values, values_code(&column->values, row), &number)
	    ? (uint32_t)number.units
	    : 0;
}

bool
sketches_pack(struct block *block, struct error *error)
{
	struct arena *arena = &block->arena;
	struct batch groups = batch_of(block);

	if (!block_load_all(block, error))
		return false;
	const struct column *ranks = block->columns[--block->ncolumns];
	struct column *registers = block->columns[block->ncolumns - 1];
	registers->type = TYPE_TEXT;
	if (block->rows == 0)
		return true;
	for (size_t key = 0; key + 1 < block->ncolumns; key++) {
		values_make_distinct(arena, &block->columns[key]->values, block->rows);
		groups = batch_refine(groups, &block->columns[key]->values);
	}
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, groups.count);
	for (uint32_t group = 0, row = 0; group < groups.count; group++) {
		char *to = arena_reserve(arena, REGISTERS + DECIMAL_MOST_BYTES);

		for (uint32_t next = 0; row < block->rows && batch_group(&groups, row) == group;
		     row++) {
			const uint32_t place = number_at(registers, row),
				       rank = number_at(ranks, row) - 1;

			if (place > next)
				to = decimal_format_unsigned(to, place - next);
			*to++ = (char)(rank < LETTERS ? 'A' + rank : 'a' + rank - LETTERS);
			next = place + 1;
		}
		texts[group] = arena_keep(arena, to);
	}
	block_select(block, batch_first_rows(&groups), groups.count);
	registers->selection = NULL;
	registers->values = (struct values){ .count = groups.count, .texts = texts };
	return true;
}

/* 0 if it stands for none. */
static int
rank_of(char letter)
{
	if (letter >= 'A' && letter <= 'Z')
		return letter - 'A' + 1;
	return letter >= 'a' && letter < 'a' + HIGHEST_RANK - LETTERS ? letter - 'a' + 1 + LETTERS
								      : 0;
}

bool
sketches_unpack(struct block *block, struct column *sketches, struct values *registers,
    struct values *ranks, struct error *error)
{
	struct arena *arena = &block->arena;
	size_t most = 0;
	uint32_t count = 0;

	if (!block_load(block, sketches, error))
		return false;
	const struct bytes *texts = values_texts(arena, &sketches->values);
	for (uint32_t row = 0; row < block->rows; row++)
		most = MIN(most + texts[values_code(&sketches->values, row)].size, BLOCK_ROWS);
	uint32_t *rows = ARENA_ARRAY(arena, uint32_t, most);
	int64_t *places = ARENA_ARRAY(arena, int64_t, most),
		*numbers = ARENA_ARRAY(arena, int64_t, most);
	for (uint32_t row = 0; row < block->rows; row++) {
		const uint32_t code = values_code(&sketches->values, row);
		const struct bytes text = texts[code];
		uint32_t next = 0, empty = 0;

		for (const char *at = text.data; at < bytes_end(text); at++) {
			if (is_digit(*at) && empty < REGISTERS) {
				empty = empty * 10 + (uint32_t)(*at - '0');
				continue;
			}
			if (rank_of(*at) == 0 || next + empty >= REGISTERS || count == most) {
				error_format(error, 1, "the partial has a sketch that is damaged");
				block_locate_value(block, &sketches->values, code, error);
				return false;
			}
			rows[count] = row;
			places[count] = next + empty;
			numbers[count++] = rank_of(*at);
			next += empty + 1;
			empty = 0;
		}
	}
	block_select(block, rows, count);
	*registers = (struct values){ .form = FORM_NUMBER, .count = count, .numbers = places };
	*ranks = (struct values){ .form = FORM_NUMBER, .count = count, .numbers = numbers };
	return true;
}
