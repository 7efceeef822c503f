#include "store/piece.h"

#include "block/rebuild.h"
#include "stream/encode.h"

enum { DIVIDE_FROM_ROWS = 4096, SERVER_ERRORS = 500 };

/* For each row 1 if it is a server error, and 0 if not; null if there are none, or many. */
static const uint32_t *
find_errors(struct block *block)
{
	const struct column *status = block_find(block, "status");

	if (status == NULL || status->type != TYPE_NUMBER || block->rows < DIVIDE_FROM_ROWS)
		return NULL;
	const struct values *values = &status->values;
	uint8_t *is_error = ARENA_ARRAY(&block->arena, uint8_t, values->count);
	uint32_t *shares = ARENA_ARRAY(&block->arena, uint32_t, block->rows), count = 0;
	struct decimal number;

	for (uint32_t code = 0; code < values->count; code++)
		is_error[code] = value_number(values, code, &number) && number.scale == 0 &&
		    number.units >= SERVER_ERRORS;
	for (uint32_t row = 0; row < block->rows; row++)
		count += shares[row] = is_error[values_code(values, row)];
	return count > 0 && count < block->rows / 2 ? shares : NULL;
}

void
piece_encode(struct buffer *out, struct block *block, int level)
{
	const uint32_t *row_shares = find_errors(block);

	if (row_shares == NULL) {
		encode_packed(out, block, level);
		return;
	}
	uint32_t *aside_shares = ARENA_ZEROS(&block->arena, uint32_t, block->nasides);
	struct block *part = block_new();

	/* Filler is the start of its row's line. */
	for (size_t i = 0; i < block->nasides; i++)
		if (block->asides[i].kind == ASIDE_FILLER && block->asides[i].row < block->rows)
			aside_shares[i] = row_shares[block->asides[i].row];
	const struct share *shares = block_deal(block, row_shares, aside_shares, 2);
	for (size_t i = 0; i < 2; i++) {
		block_take(part, block, &shares[i]);
		encode_packed(out, part, level);
		block_clear(part);
	}
	block_free(part);
}
