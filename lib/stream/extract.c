#include "stream/extract.h"

#include "block/numbers.h"

/* Out of context a row takes some four times the room. A small block is soon read anyway. */
enum { FIRST_ERROR = 500, RARITY = 64, FEWEST_ROWS = 8192 };

static bool
has_errors(const struct column *column, const struct values *values)
{
	return strcmp(column->name, "status") == 0 && values->form == FORM_NUMBER &&
	    values->scale == 0 && values->codes != nullptr && column->summary.form == FORM_NUMBER &&
	    column->summary.least.units < FIRST_ERROR &&
	    column->summary.greatest.units >= FIRST_ERROR;
}

static struct summary
summarize_usual(struct arena *arena, const struct values *statuses)
{
	int64_t *numbers = ARENA_ARRAY(arena, int64_t, statuses->count);
	struct values usual = { .form = FORM_NUMBER, .numbers = numbers };

	for (uint32_t code = 0; code < statuses->count; code++)
		if (statuses->numbers[code] < FIRST_ERROR)
			numbers[usual.count++] = statuses->numbers[code];
	return values_summarize(&usual, TYPE_NUMBER);
}

bool
extract_plan(const struct block *block, const struct layout *layouts, struct extract *extract)
{
	const uint32_t most = block->rows / RARITY;
	uint32_t count = 0;
	size_t key = 0;

	while (key < block->ncolumns && !has_errors(block->columns[key], &layouts[key].values))
		key++;
	if (key == block->ncolumns || block->ncolumns == 1 || block->rows < FEWEST_ROWS)
		return false;
	const struct values statuses = layouts[key].values;
	struct block *rare = block_copy(block);
	uint32_t *rows = ARENA_ARRAY(&rare->arena, uint32_t, most + 1);
	for (uint32_t row = 0, end = block->rows; row < end && count <= most; row++)
		if (statuses.numbers[statuses.codes[row]] >= FIRST_ERROR)
			rows[count++] = row;
	if (count > most) {
		block_free(rare);
		return false;
	}
	rare->rows = count;
	for (size_t i = 0; i < block->ncolumns; i++)
		rare->columns[i]->values =
		    values_take(&rare->arena, &layouts[i].values, rows, count);
	*extract = (struct extract){ key, summarize_usual(&rare->arena, &statuses), rare, rows };
	return true;
}
