#include "log/interpret.h"

#include "block/numbers.h"
#include "log/vocabulary.h"

/* Two texts can read as one value, as \" and \x22 do; that is rare, so look only at the odd ones.
 */
static bool
are_still_distinct(const struct raw_column *raw, const struct bytes *texts, const bool *is_plain)
{
	struct dict odd = { 0 };
	bool distinct = raw->is_distinct;

	for (uint32_t code = 0; code < raw->count && distinct; code++) {
		if (is_plain[code])
			continue;
		const uint32_t known = odd.count;
		uint32_t twin;
		distinct = dict_intern(&odd, texts[code]) == known &&
		    (!lexicon_find(&raw->distinct, texts[code], &twin) || !is_plain[twin]);
	}
	dict_free(&odd);
	return distinct;
}

static struct reading
read_column(struct arena *arena, struct raw_column *raw)
{
	const struct field *field = &raw->field;
	const uint32_t count = raw->count;
	bool *is_plain = ARENA_ARRAY(arena, bool, count);
	struct values values = { .count = count };

	if (field->notation->read_number != nullptr) {
		struct decimal *numbers = ARENA_ARRAY(arena, struct decimal, count);

		for (uint32_t code = 0; code < count; code++)
			numbers[code] =
			    field->notation->read_number(field, raw->texts[code], &is_plain[code]);
		values = values_of_decimals(
		    arena, numbers, count, field->type == TYPE_TIME ? FORM_TIME : FORM_NUMBER);
	} else {
		struct bytes *texts = ARENA_ARRAY(arena, struct bytes, count);

		for (uint32_t code = 0; code < count; code++)
			texts[code] =
			    field->notation->read_text(arena, raw->texts[code], &is_plain[code]);
		values.texts = texts;
		values.distinct = are_still_distinct(raw, texts, is_plain);
		/* A URL is parted at its first question mark, so such a stem would be cut short. */
		for (uint32_t code = 0; field->part == PART_STEM && code < count; code++)
			is_plain[code] &= !bytes_has(texts[code], '?');
		values_try_numbers(arena, &values, field->type);
	}
	values.codes = raw->codes;
	return (struct reading){ raw, values, is_plain };
}

/* Naming gives a layout both halves or neither, and one dialect. */
static bool
are_halves(const struct field *first, const struct field *second)
{
	return ((first->part == PART_STEM && second->part == PART_QUERY) ||
		   (first->part == PART_DATE && second->part == PART_CLOCK)) &&
	    first->notation == second->notation && first->time == second->time;
}

/* Adds to the column of that name, if there is one. */
static void
add_values(struct block *block, struct dict *names, const char *name, enum column_type type,
    const struct values *values)
{
	const uint32_t id = dict_intern(names, bytes_of(name));

	if (id == block->ncolumns) {
		block_add_column(block, name, type)->values = *values;
		return;
	}
	struct column *column = block->columns[id];
	column->values = combine_either(block, &column->values, values);
	column->type = column->type == type                     ? type
	    : column->type == TYPE_FOREIGN && type == TYPE_TEXT ? type
	    : column->type == TYPE_TEXT && type == TYPE_FOREIGN ? TYPE_TEXT
								: TYPE_FOREIGN;
	values_try_numbers(&block->arena, &column->values, column->type);
}

/* The common columns come first, in one order for all formats. */
static void
order_columns(struct block *block)
{
	size_t *places = ARENA_ARRAY(&block->arena, size_t, block->ncolumns);

	for (size_t i = 0; i < block->ncolumns; i++) {
		struct column *column = block->columns[i];
		const size_t place = vocabulary_column_place(column->name);
		size_t at = i;

		for (; at > 0 && places[at - 1] > place; at--) {
			block->columns[at] = block->columns[at - 1];
			places[at] = places[at - 1];
		}
		block->columns[at] = column;
		places[at] = place;
	}
}

void
interpret_fields(struct gather *gather)
{
	struct block *block = gather->block;
	const size_t count = gather->ncolumns;
	struct reading *readings = ARENA_ARRAY(&block->arena, struct reading, count);
	struct dict names = { 0 };
	struct values durations;

	for (size_t i = 0; i < count; i++)
		readings[i] = read_column(&block->arena, gather->columns[i]);
	for (size_t i = 0; i < count; i++) {
		const struct field *field = &readings[i].raw->field;

		for (size_t j = 0; field->part != PART_WHOLE && j < count; j++)
			if (are_halves(field, &readings[j].raw->field))
				combine_halves(block, &readings[i], &readings[j]);
		if (field->part != PART_QUERY && field->part != PART_CLOCK)
			add_values(block, &names, field->column, field->type, &readings[i].values);
	}
	for (int of_stages = 0; of_stages < 2; of_stages++)
		if (combine_duration(block, readings, count, of_stages, &durations))
			add_values(block, &names, "duration", TYPE_NUMBER, &durations);
	dict_free(&names);
	order_columns(block);
	spell_shapes(gather, readings);
}
