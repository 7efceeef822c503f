#include "block/rebuild.h"

#include "block/schema.h"

struct share *
block_deal(
    struct block *block, const uint32_t *row_shares, const uint32_t *aside_shares, uint32_t nshares)
{
	struct share *shares = ARENA_ZEROS(&block->arena, struct share, nshares);
	uint32_t row = 0;

	for (uint32_t i = 0; i < block->rows; i++)
		shares[row_shares[i]].nrows++;
	for (size_t i = 0; i < block->nasides; i++)
		shares[aside_shares[i]].nasides++;
	for (struct share *share = shares; share < shares + nshares; share++)
		*share = (struct share){ .rows = ARENA_ARRAY(&block->arena, uint32_t, share->nrows),
			.asides = ARENA_ARRAY(&block->arena, struct aside, share->nasides) };
	for (size_t i = 0; i <= block->nasides; i++) {
		const uint32_t end = i < block->nasides ? block->asides[i].row : block->rows;

		for (; row < end; row++)
			shares[row_shares[row]].rows[shares[row_shares[row]].nrows++] = row;
		if (i < block->nasides) {
			struct share *share = &shares[aside_shares[i]];

			share->asides[share->nasides] = block->asides[i];
			share->asides[share->nasides++].row = share->nrows;
		}
	}
	return shares;
}

/* Renumbering costs as much as the list is long, too much for each of many small shares. */
static struct values
take_values(struct arena *arena, const struct values *values, const struct share *share)
{
	if (values->codes == nullptr || share->nrows >= values->count / 16)
		return values_take(arena, values, share->rows, share->nrows);
	uint32_t *codes = ARENA_ARRAY(arena, uint32_t, share->nrows);
	struct values list = *values;

	for (uint32_t i = 0; i < share->nrows; i++)
		codes[i] = values->codes[share->rows[i]];
	list.codes = nullptr;
	return values_take(arena, &list, codes, share->nrows);
}

void
block_take(struct block *into, const struct block *from, const struct share *share)
{
	into->rows = share->nrows;
	into->asides = share->asides;
	into->nasides = share->nasides;
	for (size_t i = 0; i < from->ncolumns && share->nrows > 0; i++) {
		const struct column *old = from->columns[i];
		struct column *column = block_add_column(into, old->name, old->type);

		column->hidden = old->hidden;
		column->values = share->nrows == from->rows
		    ? old->values
		    : take_values(&into->arena, &old->values, share);
	}
}

/* Gives each column's place in the schema, or null if the part does not go with those before. */
static const size_t *
admit_part(struct block *into, struct schema *schema, const struct block *part)
{
	const bool is_first = schema->count == 0;
	const uint64_t rows = (uint64_t)into->rows + part->rows;
	size_t *places = ARENA_ARRAY(&into->arena, size_t, part->ncolumns);

	for (size_t i = 0; i < part->ncolumns; i++) {
		places[i] = schema_add_column(schema, part->columns[i]);
		if (places[i] < into->ncolumns &&
		    into->columns[places[i]]->type != part->columns[i]->type)
			return nullptr;
	}
	if (!is_first &&
	    (rows > BLOCK_ROWS || rows * schema->count > BLOCK_CELLS ||
		schema->nvisible > BLOCK_MOST_COLUMNS))
		return nullptr;
	for (size_t i = 0; i < part->ncolumns; i++)
		if (places[i] == into->ncolumns)
			block_add_column(into, part->columns[i]->name, part->columns[i]->type)
			    ->hidden = part->columns[i]->hidden;
	into->rows = (uint32_t)rows;
	return places;
}

bool
values_are_missing(const struct values *values)
{
	for (uint32_t code = 0; values != nullptr && code < values->count; code++)
		if (!value_is_missing(values, code))
			return false;
	return true;
}

/* Numbers stay numbers if all the lists spell them alike. The count is the most there can be. */
static struct values
common_form(const struct values *const *lists, size_t count)
{
	struct values common = { 0 };
	bool is_first = true;

	for (size_t i = 0; i < count; i++) {
		const struct values *list = lists[i];

		common.count += values_are_missing(list) ? 1 : list->count;
		if (values_are_missing(list))
			continue;
		if (is_first)
			common = (struct values){ .form = list->form,
				.scale = list->scale,
				.digits = list->digits,
				.count = common.count };
		else if (list->form != common.form || list->scale != common.scale ||
		    list->digits != common.digits)
			common = (struct values){ .count = common.count };
		is_first = false;
	}
	return common;
}

static struct values
join_lists(
    struct block *into, const struct block *parts, const struct values *const *lists, size_t count)
{
	struct arena *arena = &into->arena;
	struct values joined = common_form(lists, count);
	const bool is_text = joined.form == FORM_TEXT;
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, is_text ? joined.count : 0);
	int64_t *numbers = ARENA_ARRAY(arena, int64_t, is_text ? 0 : joined.count);
	uint32_t *codes = ARENA_ARRAY(arena, uint32_t, into->rows), used = 0;

	joined.codes = codes;
	for (size_t i = 0; i < count; codes += parts[i++].rows) {
		const struct values *list = values_are_missing(lists[i]) ? nullptr : lists[i];

		if (parts[i].rows == 0)
			continue;
		for (uint32_t row = 0; row < parts[i].rows; row++)
			codes[row] = used + (list != nullptr ? values_code(list, row) : 0);
		if (list == nullptr && is_text)
			texts[used] = BYTES("");
		else if (list == nullptr)
			numbers[used] = NUMBER_MISSING;
		else if (is_text)
			memcpy(
			    texts + used, values_texts(arena, list), list->count * sizeof(*texts));
		else
			memcpy(numbers + used, list->numbers, list->count * sizeof(*numbers));
		used += list != nullptr ? list->count : 1;
	}
	joined.count = used;
	joined.texts = texts;
	joined.numbers = numbers;
	return joined;
}

static void
join_asides(struct block *into, const struct block *parts, size_t count)
{
	size_t total = 0;
	uint32_t before = 0;

	for (size_t i = 0; i < count; i++)
		total += parts[i].nasides;
	struct aside *next = ARENA_ARRAY(&into->arena, struct aside, total);
	into->asides = next;
	into->nasides = total;
	for (size_t i = 0; i < count; before += parts[i++].rows) {
		for (size_t k = 0; k < parts[i].nasides; k++, next++) {
			*next = parts[i].asides[k];
			next->row += before;
		}
	}
}

size_t
block_concatenate(struct block *into, const struct block *parts, size_t most)
{
	const size_t **places = ARENA_ARRAY(&into->arena, const size_t *, most);
	struct schema schema = { 0 };
	size_t count = 0;

	while (
	    count < most && (places[count] = admit_part(into, &schema, &parts[count])) != nullptr)
		count++;
	schema_free(&schema);
	const struct values **lists =
	    ARENA_ZEROS(&into->arena, const struct values *, count * into->ncolumns);
	for (size_t i = 0; i < count; i++)
		for (size_t k = 0; k < parts[i].ncolumns; k++)
			lists[places[i][k] * count + i] = &parts[i].columns[k]->values;
	for (size_t k = 0; k < into->ncolumns; k++)
		into->columns[k]->values = join_lists(into, parts, lists + k * count, count);
	join_asides(into, parts, count);
	return count;
}
