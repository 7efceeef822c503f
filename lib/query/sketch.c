#include "query/sketch.h"

#include "base/wire.h"
#include "query/holistic.h"

/* A shorter sketch is not worth a place in the sieve. */
enum { LETTERS = 26, LEAST_SIEVED_BYTES = 256 };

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
	registers->selection = nullptr;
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

void
sketch_sieve_free(struct sketch_sieve *sieve)
{
	dict_free(&sieve->groups);
	arena_free(&sieve->arena);
	free(sieve->ranks);
}

/* Null if there is no room for the row's group. */
static uint8_t *
ranks_reached(struct sketch_sieve *sieve, struct block *block, const char *state, uint32_t row)
{
	struct buffer *key = block_scratch(block);
	char scratch[VALUE_MOST_BYTES];
	size_t count = sieve->groups.count;

	wire_add_string(key, bytes_of(state));
	for (size_t i = 0; i < block->ncolumns; i++) {
		const struct values *values = &block->columns[i]->values;

		if (!block->columns[i]->hidden)
			wire_add_string(key, value_text(values, values_code(values, row), scratch));
	}
	const uint32_t id = dict_find(&sieve->groups, buffer_bytes(key));
	if (id != DICT_ABSENT)
		return sieve->ranks[id];
	if (sieve->room < REGISTERS + key->size)
		return nullptr;
	sieve->room -= REGISTERS + key->size;
	dict_intern(&sieve->groups, arena_copy(&sieve->arena, buffer_bytes(key)));
	return APPEND(sieve->ranks, count) = ARENA_ZEROS(&sieve->arena, uint8_t, REGISTERS);
}

struct unpacked {
	uint32_t count, most;
	uint32_t *rows;
	int64_t *registers, *ranks;
};

static bool
unpack(struct unpacked *out, struct bytes sketch, uint32_t row, uint8_t *reached)
{
	uint32_t next = 0, empty = 0;

	for (const char *at = sketch.data; at < bytes_end(sketch); at++) {
		if (is_digit(*at) && empty < REGISTERS) {
			empty = empty * 10 + (uint32_t)(*at - '0');
			continue;
		}
		const uint32_t place = next + empty;
		const int rank = rank_of(*at);

		if (rank == 0 || place >= REGISTERS || out->count == out->most)
			return false;
		next = place + 1;
		empty = 0;
		if (reached != nullptr && rank <= reached[place])
			continue;
		if (reached != nullptr)
			reached[place] = (uint8_t)rank;
		out->rows[out->count] = row;
		out->registers[out->count] = place;
		out->ranks[out->count++] = rank;
	}
	return true;
}

bool
sketches_unpack(struct block *block, struct column *sketches, struct sketch_sieve *sieve,
    struct values *registers, struct values *ranks, struct error *error)
{
	struct arena *arena = &block->arena;
	size_t most = 0;
	uint32_t row = 0;

	if (!block_load_all(block, error))
		return false;
	const struct bytes *texts = values_texts(arena, &sketches->values);
	const uint32_t *codes = values_codes(arena, &sketches->values, block->rows);
	for (uint32_t i = 0; i < block->rows; i++)
		most = MIN(most + texts[codes[i]].size, BLOCK_ROWS);
	struct unpacked out = { 0, (uint32_t)most, ARENA_ARRAY(arena, uint32_t, most),
		ARENA_ARRAY(arena, int64_t, most), ARENA_ARRAY(arena, int64_t, most) };

	lock_take(&sieve->lock);
	while (row < block->rows &&
	    unpack(&out, texts[codes[row]], row,
		texts[codes[row]].size >= LEAST_SIEVED_BYTES
		    ? ranks_reached(sieve, block, sketches->name, row)
		    : nullptr))
		row++;
	lock_release(&sieve->lock);
	if (row < block->rows) {
		error_format(error, 1, "the partial has a sketch that is damaged");
		block_locate_value(block, &sketches->values, codes[row], error);
		return false;
	}
	block_select(block, out.rows, out.count);
	*registers =
	    (struct values){ .form = FORM_NUMBER, .count = out.count, .numbers = out.registers };
	*ranks = (struct values){ .form = FORM_NUMBER, .count = out.count, .numbers = out.ranks };
	return true;
}
