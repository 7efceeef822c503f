#include "stream/plan.h"

#include "base/dict.h"
#include "block/numbers.h"
#include "stream/tokens.h"

enum {
	SAMPLE_CELLS = 1 << 18, /* rows times columns, on which guesses are tried */
	COUNT_FROM_ROWS = 1024,
	SORT_FROM_COUNT = 512, /* fewer values lie within deflate's reach of each other anyway */
	SORT_FROM_BYTES = 20, /* shorter values do not share enough to pay for their ranks */
};

/*
 * The columns that others may be guessed from; each of these, only from those before it. A guessed
 * column costs a query its parent's codes too, so those that most questions name are never guessed.
 */
static const struct {
	const char *name;
	bool stands_alone;
} anchors[] = { { "ip", true }, { "url", true }, { "status", true }, { "agent", false } };

static bool
is_mostly_present(const struct values *values)
{
	uint32_t missing = 0;

	for (uint32_t i = 0; i < values->count; i++)
		missing += values->numbers[i] == NUMBER_MISSING;
	return missing == 0 || (values->codes == nullptr && missing < values->count / 64);
}

static void
give_each_row_a_value(struct arena *arena, struct values *values, uint32_t rows)
{
	const struct values list = *values;

	if (list.codes == nullptr)
		return;
	values->codes = nullptr;
	*values = values_take(arena, values, list.codes, rows);
}

/* In a busy log many rows in a row have one time. Each run then becomes one value. */
static bool
give_each_run_a_value(struct arena *arena, struct values *values)
{
	const int64_t *numbers = values->numbers;
	const uint32_t rows = values->count;
	uint32_t last = 0;

	for (size_t row = 1; row < rows; row++)
		last += numbers[row] != numbers[row - 1];
	if (last >= rows / 3)
		return false;
	int64_t *runs = ARENA_ARRAY(arena, int64_t, last + 1);
	uint32_t *codes = ARENA_ARRAY(arena, uint32_t, rows);
	runs[last = codes[0] = 0] = numbers[0];
	for (size_t row = 1; row < rows; row++) {
		codes[row] = last += numbers[row] != numbers[row - 1];
		runs[last] = numbers[row];
	}
	values->numbers = runs;
	values->codes = codes;
	values->count = last + 1;
	return true;
}

static enum list_encoding
choose_text_encoding(const struct values *values, int level)
{
	const uint32_t step = values->count / 64 + 1;
	size_t sampled = 0, addresses = 0, bytes = 0;

	for (uint32_t i = 0; i < values->count; i += step, sampled++) {
		addresses += list_is_address(values->texts[i]);
		bytes += values->texts[i].size;
	}
	if (addresses > sampled / 2 && values->count >= 8)
		return LIST_ADDRESSES;
	if (list_id_kind(values) != IDS_NONE)
		return LIST_IDS;
	if (level > LEVEL_FOR_PIPES && values->codes != nullptr &&
	    values->count >= SORT_FROM_COUNT && bytes >= sampled * SORT_FROM_BYTES)
		return LIST_SORTED;
	return LIST_LINES;
}

/* If a long run of random ids has no repeats, hashing the rest would find next to none. */
static bool
has_an_id_for_each_row(const struct values *values)
{
	enum { RUN = 4096 };
	struct dict seen = { 0 };
	uint32_t ids[RUN];

	if (values->form != FORM_TEXT || values->codes != nullptr || values->count < 2 * RUN ||
	    list_id_kind(values) == IDS_NONE)
		return false;
	dict_intern_all(&seen, values->texts + values->count / 2, RUN, ids);
	const bool is_distinct = seen.count == RUN;
	dict_free(&seen);
	return is_distinct;
}

static void
plan_list(struct block *block, struct column *column, struct layout *layout, int level)
{
	struct values *values = &layout->values;
	const uint32_t rows = block->rows;

	*values = column->values;
	if (has_an_id_for_each_row(values)) {
		column->summary = values_summarize(values, column->type);
		layout->list_encoding = LIST_IDS;
		return;
	}
	if (values->form == FORM_TEXT && column->type != TYPE_TIME)
		values_make_distinct(&block->arena, values, rows);
	values_try_numbers(&block->arena, values, column->type);
	column->summary = values_summarize(values, column->type);
	if (values->form == FORM_TIME && values->count > 1 && is_mostly_present(values)) {
		give_each_row_a_value(&block->arena, values, rows);
		layout->list_encoding = LIST_DELTAS;
		if (give_each_run_a_value(&block->arena, values))
			layout->codes_encoding = CODES_RECENT;
		return;
	}
	values_make_distinct(&block->arena, values, rows);
	/* Codes pay only where values repeat; a short number is cheaper to repeat than a text. */
	if (values->count > (values->form == FORM_TEXT ? rows - rows / 32 : rows / 2) && rows > 1)
		give_each_row_a_value(&block->arena, values, rows);
	layout->list_encoding =
	    values->form == FORM_TEXT ? choose_text_encoding(values, level) : LIST_PLANES;
	layout->codes_encoding =
	    values->codes != nullptr && values->count > 1 ? CODES_PLAIN : CODES_NONE;
}

static void
plan_codes(
    const struct block *block, struct layout *layouts, size_t place, const size_t *anchor_places)
{
	struct layout *layout = &layouts[place];
	const uint32_t rows =
	    MIN(block->rows, SAMPLE_CELLS / MAX((uint32_t)block->ncolumns, 16) + 1024);
	const uint32_t changes = codes_count_misses(&layout->values, nullptr, rows);
	/* A parent must spare a quarter of the misses, and enough of them to matter. */
	const uint32_t margin = MAX(changes / 4, rows / 32);
	uint32_t fewest = changes - MIN(margin, changes);
	size_t ncandidates = COUNT_OF(anchors);

	if (layout->values.count >= LEAD_OF_TWO && changes < rows - rows / 4)
		layout->codes_encoding = CODES_RECENT;
	for (size_t i = 0; i < COUNT_OF(anchors); i++)
		if (anchor_places[i] == place)
			ncandidates = anchors[i].stands_alone ? 0 : i;
	for (size_t i = 0; i < ncandidates && fewest > 0; i++) {
		const size_t parent = anchor_places[i];

		if (parent == SIZE_MAX || layouts[parent].codes_encoding == CODES_NONE)
			continue;
		const uint32_t misses =
		    codes_count_misses(&layout->values, &layouts[parent].values, rows);
		if (misses < fewest) {
			fewest = misses;
			layout->codes_encoding = CODES_PREDICTED;
			layout->parent = (uint32_t)parent;
		}
	}
}

struct layout *
plan_block(struct block *block, int level)
{
	struct layout *layouts = ARENA_ZEROS(&block->arena, struct layout, block->ncolumns);
	size_t anchor_places[COUNT_OF(anchors)];

	memset(anchor_places, 0xff, sizeof(anchor_places));
	for (size_t i = 0; i < block->ncolumns; i++) {
		plan_list(block, block->columns[i], &layouts[i], level);
		for (size_t anchor = 0; anchor < COUNT_OF(anchors); anchor++)
			if (strcmp(block->columns[i]->name, anchors[anchor].name) == 0)
				anchor_places[anchor] = i;
	}
	for (size_t i = 0; i < block->ncolumns; i++)
		if (layouts[i].codes_encoding == CODES_PLAIN)
			plan_codes(block, layouts, i, anchor_places);
	return layouts;
}

bool
plan_wants_counts(
    const struct block *block, const struct column *column, const struct layout *layout)
{
	const struct values *values = &layout->values;

	if (column->hidden || layout->codes_encoding == CODES_NONE || !values->distinct ||
	    block->rows < COUNT_FROM_ROWS)
		return false;
	/* Counts of many long texts take room, and save little beside reading the texts. */
	return values->count < LEAD_OF_TWO || layout->list_encoding == LIST_PLANES ||
	    layout->list_encoding == LIST_ADDRESSES;
}
