#include "query/batch.h"

#include "base/intset.h"

struct batch
batch_of(struct block *block)
{
	struct column *weights = block_find_hidden(block, WEIGHT_COLUMN);
	struct error cannot_fail;
	const bool weighted =
	    block->is_condensed && weights != nullptr && block_load(block, weights, &cannot_fail);

	return (struct batch){ block, 1, nullptr, weighted ? weights->values.numbers : nullptr };
}

static uint32_t
refine_by_table(const struct batch *batch, const struct values *values, uint32_t *groups)
{
	uint32_t *slots =
	    ARENA_ZEROS(&batch->block->arena, uint32_t, (size_t)batch->count * values->count);
	const uint32_t *old = batch->groups, *codes = values->codes, width = values->count;
	uint32_t count = 0;

	for (size_t row = 0, rows = batch->block->rows; row < rows; row++) {
		uint32_t *slot = &slots[old[row] * width + codes[row]];

		count += *slot == 0;
		*slot = *slot == 0 ? count : *slot;
		groups[row] = *slot - 1;
	}
	return count;
}

static uint32_t
refine_by_hash(const struct batch *batch, const struct values *values, uint32_t *groups)
{
	enum { CHUNK = 1024 };
	struct intset set = { 0 };
	uint64_t pairs[CHUNK];

	intset_reserve(&set, MAX(batch->count, values->count));
	for (size_t done = 0, rows = batch->block->rows; done < rows; done += CHUNK) {
		const size_t size = MIN(rows - done, CHUNK);

		for (size_t i = 0; i < size; i++)
			pairs[i] =
			    (uint64_t)batch->groups[done + i] << 32 | values->codes[done + i];
		intset_intern_all(&set, pairs, size, groups + done);
	}
	const uint32_t count = set.count;
	intset_free(&set);
	return count;
}

struct batch
batch_refine(struct batch batch, const struct values *values)
{
	const uint32_t rows = batch.block->rows;

	if (values->count == 1 || batch.count == rows)
		return batch;
	if (batch.count == 1 || values->count == rows)
		return (struct batch){ batch.block, values->count, values->codes, batch.weights };
	uint32_t *groups = ARENA_ARRAY(&batch.block->arena, uint32_t, rows);
	const bool few = (uint64_t)batch.count * values->count <= (uint64_t)4 * rows;
	return (struct batch){ batch.block,
		(few ? refine_by_table : refine_by_hash)(&batch, values, groups), groups,
		batch.weights };
}

const uint32_t *
batch_first_rows(const struct batch *batch)
{
	uint32_t *firsts = ARENA_ARRAY(&batch->block->arena, uint32_t, batch->count);

	for (uint32_t row = 0, found = 0; found < batch->count; row++) {
		firsts[found] = row;
		found += batch_group(batch, row) == found;
	}
	return firsts;
}

void
batch_count_rows(const struct batch *batch, uint64_t *counts)
{
	struct block *block = batch->block;

	if (batch->weights != nullptr)
		for (size_t row = 0; row < block->rows; row++)
			counts[batch_group(batch, row)] += (uint64_t)batch->weights[row];
	else if (batch->groups != nullptr)
		codes_count(&block->arena, batch->groups, block->rows, batch->count, counts);
	else
		counts[0] += block->rows;
}
