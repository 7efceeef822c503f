#include "block/verify.h"

#include "base/dict.h"

static bool
verify_counts(struct block *block, struct column *column, struct error *error)
{
	struct column counted = *column;
	const int64_t *stored;

	if (column->decode == nullptr || column->decode_counts == nullptr ||
	    column->selection != nullptr)
		return true;
	if (!column->decode_counts(block, &counted, &stored, error) ||
	    !block_load(block, column, error))
		return false;
	const struct values *values = &column->values;
	const struct bytes *texts = values_texts(&block->arena, values);
	const struct bytes *listed = values_texts(&block->arena, &counted.values);
	uint32_t *ids = ARENA_ARRAY(&block->arena, uint32_t, values->count);
	int64_t *balances =
	    ARENA_ZEROS(&block->arena, int64_t, (size_t)values->count + counted.values.count);
	struct dict distinct = { 0 };
	bool is_even = true;

	dict_intern_all(&distinct, texts, values->count, ids);
	for (uint32_t row = 0; row < block->rows; row++)
		balances[ids[values_code(values, row)]]++;
	for (uint32_t code = 0; code < counted.values.count; code++)
		balances[dict_intern(&distinct, listed[code])] -= stored[code];
	for (uint32_t id = 0; id < distinct.count; id++)
		is_even &= balances[id] == 0;
	dict_free(&distinct);
	if (is_even)
		return true;
	error_format(error, 1, "the stream is damaged: column '%s' has wrong counts", column->name);
	block_locate_value(block, values, 0, error);
	return false;
}

static bool
is_within(const struct summary *range, const struct values *values, uint32_t code)
{
	struct decimal number;

	if (value_is_missing(values, code))
		return range->has_missing;
	return value_number(values, code, &number) && decimal_compare(number, range->least) >= 0 &&
	    decimal_compare(number, range->greatest) <= 0;
}

static bool
are_same(const struct values *a, uint32_t a_row, const struct values *b, uint32_t b_row)
{
	char a_text[VALUE_MOST_BYTES], b_text[VALUE_MOST_BYTES];

	return bytes_equal(value_text(a, values_code(a, a_row), a_text),
	    value_text(b, values_code(b, b_row), b_text));
}

/* The copy of the block has only the rare rows. */
static bool
verify_rare_rows(const struct block *block, const struct block *rare, const struct column *key,
    struct error *error)
{
	for (uint32_t row = 0, next = 0; row < block->rows; row++) {
		const bool is_rare = next < rare->rows && rare->selection[next] == row;
		bool good =
		    is_rare || is_within(key->usual, &key->values, values_code(&key->values, row));

		for (size_t i = 0; is_rare && i < block->ncolumns; i++)
			good &= are_same(
			    &block->columns[i]->values, row, &rare->columns[i]->values, next);
		next += is_rare;
		if (!good) {
			error_format(
			    error, 1, "the stream is damaged: a block differs from its extract");
			block_locate_value(block, &(struct values){ 0 }, row, error);
			return false;
		}
	}
	return true;
}

bool
block_verify(struct block *block, struct error *error)
{
	struct block *rare = block_copy(block);
	const struct column *key = nullptr;
	bool good = true;

	for (size_t i = 0; good && key == nullptr && i < block->ncolumns; i++) {
		if (block->columns[i]->keep_rare_rows != nullptr) {
			good = rare->columns[i]->keep_rare_rows(rare, rare->columns[i], error);
			key = rare->selection != block->selection ? block->columns[i] : nullptr;
		}
	}
	for (size_t i = 0; good && i < block->ncolumns; i++)
		good = verify_counts(block, block->columns[i], error);
	good = good && block_load_all(block, error) &&
	    (key == nullptr ||
		(block_load_all(rare, error) && verify_rare_rows(block, rare, key, error)));
	block_free(rare);
	return good;
}
