#include "log/interpret.h"

#include "base/escape.h"
#include "base/intset.h"
#include "base/wire.h"
#include "block/numbers.h"
#include "log/shape.h"

/* A shape that is its parent's, but for the spelling of one field. */
struct variant {
	uint32_t parent;
	uint32_t field;
	struct spelling spelling;
};

/* Shapes are numbered: first one for each layout, with the usual spellings, then the variants. */
struct shapes {
	struct gather *gather;
	struct spelling *usual; /* by field */
	size_t nvariants;
	struct variant *variants;
};

/* The spellings of one column. The first is the usual one, which plain values take. */
struct spellings {
	size_t count;
	struct spelling *list;
	struct dict keys;
	uint32_t *of_value;
};

/* Two fields can read as one value, as \" and \x22 do; that is rare, so look only at the odd ones.
 */
static bool
are_still_distinct(const struct raw_column *raw, const struct bytes *texts, const bool *is_plain)
{
	struct dict odd = { 0 };
	bool distinct = true;

	for (uint32_t code = 0; code < raw->texts.count && distinct; code++) {
		if (is_plain[code])
			continue;
		const uint32_t twin = dict_find(&raw->texts, texts[code]), known = odd.count;
		distinct = dict_intern(&odd, texts[code]) == known &&
		    (twin == DICT_ABSENT || !is_plain[twin]);
	}
	dict_free(&odd);
	return distinct;
}

static struct values
read_values(struct arena *arena, const struct raw_column *raw, bool *is_plain)
{
	const struct notation *notation = raw->field.notation;
	const uint32_t count = raw->texts.count;
	struct values values = { .count = count };

	if (notation->read_number != NULL) {
		struct decimal *numbers = memory_resize(NULL, count, sizeof(*numbers));

		for (uint32_t code = 0; code < count; code++)
			numbers[code] = notation->read_number(raw->texts.values[code]);
		values = values_of_decimals(
		    arena, numbers, count, notation->type == TYPE_TIME ? FORM_TIME : FORM_NUMBER);
		free(numbers);
	} else {
		struct bytes *texts = ARENA_ARRAY(arena, struct bytes, count);

		for (uint32_t code = 0; code < count; code++)
			texts[code] =
			    notation->read_text(arena, raw->texts.values[code], &is_plain[code]);
		values.texts = texts;
		values.distinct = are_still_distinct(raw, texts, is_plain);
		values_try_numbers(arena, &values, notation->type);
	}
	values.codes = raw->codes;
	return values;
}

static bool
gives_back(struct arena *scratch, struct spelling spelling, const struct values *values,
    uint32_t code, struct bytes field)
{
	return bytes_equal(spelling.style->write(scratch, values, code, spelling.argument), field);
}

/* If no style fits, the field itself goes into the shape. */
static struct spelling
find_spelling(struct arena *scratch, const struct notation *notation, const struct values *values,
    uint32_t code, struct bytes field)
{
	struct spelling spelling = {
		.argument = notation->argument != NULL ? notation->argument(field) : BYTES("")
	};

	for (size_t i = 0; (spelling.style = notation->styles[i]) != NULL; i++)
		if (gives_back(scratch, spelling, values, code, field))
			return spelling;
	return (struct spelling){ NULL, field };
}

static uint32_t
number_spelling(struct spellings *spellings, struct arena *scratch, struct spelling spelling)
{
	const char *style = spelling.style != NULL ? spelling.style->name : "";
	char *key = arena_reserve(scratch, strlen(style) + 1 + spelling.argument.size);
	const char *end =
	    mempcpy(stpcpy(key, style) + 1, spelling.argument.data, spelling.argument.size);
	const uint32_t id = dict_intern(&spellings->keys, arena_keep(scratch, end)) + 1;

	if (id == spellings->count)
		APPEND(spellings->list, spellings->count) = spelling;
	return id;
}

/*
 * The first field that rules out the usual style replaces it, if the fields before agree. So a log
 * that always writes "-" for 0, or always nginx's escapes, has one shape.
 */
static bool
can_become_usual(struct arena *scratch, const struct raw_column *raw, const struct values *values,
    const bool *is_plain, uint32_t code, struct spelling spelling)
{
	for (uint32_t earlier = 0; earlier < code; earlier++)
		if (!is_plain[earlier] &&
		    !gives_back(scratch, spelling, values, earlier, raw->texts.values[earlier]))
			return false;
	return true;
}

static void
find_spellings(struct spellings *spellings, struct arena *scratch, const struct raw_column *raw,
    const struct values *values, const bool *is_plain)
{
	const struct notation *notation = raw->field.notation;
	bool is_settled = false;

	APPEND(spellings->list, spellings->count) =
	    (struct spelling){ notation->styles[0], BYTES("") };
	for (uint32_t code = 0; code < values->count; code++) {
		const struct bytes field = raw->texts.values[code];

		if (is_plain[code] || gives_back(scratch, spellings->list[0], values, code, field))
			continue;
		const struct spelling spelling =
		    find_spelling(scratch, notation, values, code, field);
		if (spelling.style != NULL && !is_settled &&
		    can_become_usual(scratch, raw, values, is_plain, code, spelling))
			spellings->list[0] = spelling;
		else
			spellings->of_value[code] = number_spelling(spellings, scratch, spelling);
		is_settled |= spelling.style != NULL;
	}
}

static void
add_variants(struct shapes *shapes, uint32_t field, const struct spellings *spellings)
{
	const struct gather *gather = shapes->gather;
	const uint32_t *codes = gather->columns[field]->codes;
	const uint32_t first = gather->layouts.count + (uint32_t)shapes->nvariants;
	struct intset pairs = { 0 };
	uint64_t last_pair = 0;
	uint32_t id = 0;

	for (uint32_t row = 0; row < gather->block->rows; row++) {
		const uint32_t spelling = spellings->of_value[codes[row]], known = pairs.count;
		const uint64_t pair = (uint64_t)gather->row_layouts[row] << 32 | spelling;

		if (spelling == 0)
			continue;
		if (pair != last_pair)
			intset_intern_all(&pairs, &pair, 1, &id);
		if (pairs.count > known)
			APPEND(shapes->variants, shapes->nvariants) =
			    (struct variant){ gather->row_layouts[row], field,
				    spellings->list[spelling] };
		gather->row_layouts[row] = first + id;
		last_pair = pair;
	}
	intset_free(&pairs);
}

static void
add_column(struct shapes *shapes, uint32_t field, struct arena *scratch)
{
	struct block *block = shapes->gather->block;
	const struct raw_column *raw = shapes->gather->columns[field];
	struct column *column =
	    block_add_column(block, raw->field.column, raw->field.notation->type);
	bool *is_plain = ARENA_ZEROS(scratch, bool, raw->texts.count);
	struct spellings spellings = { .of_value =
					   ARENA_ZEROS(scratch, uint32_t, raw->texts.count) };

	column->values = read_values(&block->arena, raw, is_plain);
	find_spellings(&spellings, scratch, raw, &column->values, is_plain);
	shapes->usual[field] = spellings.list[0];
	if (spellings.count > 1)
		add_variants(shapes, field, &spellings);
	free(spellings.list);
	dict_free(&spellings.keys);
}

static void
write_shape(
    const struct shapes *shapes, uint32_t shape, struct spelling *spellings, struct buffer *text)
{
	const struct gather *gather = shapes->gather;

	memcpy(spellings, shapes->usual, gather->nfields * sizeof(*spellings));
	while (shape >= gather->layouts.count && shapes->variants != NULL) {
		const struct variant *variant = &shapes->variants[shape - gather->layouts.count];

		spellings[variant->field] = variant->spelling;
		shape = variant->parent;
	}
	struct wire layout = { .rest = gather->layouts.values[shape] };
	for (shape_add_text(text, wire_string(&layout)); layout.rest.size > 0;
	     shape_add_text(text, wire_string(&layout))) {
		const uint64_t field = wire_varint(&layout);

		shape_add_slot(text, spellings[field], gather->fields[field].column);
	}
}

static void
add_shapes(const struct shapes *shapes, struct arena *scratch)
{
	struct gather *gather = shapes->gather;
	struct block *block = gather->block;
	const uint32_t count = gather->layouts.count + (uint32_t)shapes->nvariants;
	struct spelling *spellings = ARENA_ARRAY(scratch, struct spelling, gather->nfields);
	struct bytes *texts = ARENA_ARRAY(&block->arena, struct bytes, count);
	struct column *column = block_add_column(block, SHAPE_COLUMN, TYPE_TEXT);

	for (uint32_t shape = 0; shape < count; shape++) {
		gather->scratch.size = 0;
		write_shape(shapes, shape, spellings, &gather->scratch);
		texts[shape] =
		    arena_copy(&block->arena, escape(scratch, buffer_bytes(&gather->scratch)));
	}
	column->hidden = true;
	column->values =
	    (struct values){ .count = count, .texts = texts, .codes = gather->row_layouts };
	/* Variants may have left a shape unused, or out of the order of first use. */
	if (shapes->nvariants > 0)
		column->selection = block_row_range(block, 0, block->rows);
}

void
interpret_fields(struct gather *gather)
{
	struct shapes shapes = { gather,
		ARENA_ZEROS(&gather->block->arena, struct spelling, gather->nfields), 0, NULL };
	struct arena scratch = { 0 };

	for (uint32_t field = 0; field < gather->nfields; field++) {
		if (gather->columns[field] != NULL)
			add_column(&shapes, field, &scratch);
		arena_clear(&scratch);
	}
	add_shapes(&shapes, &scratch);
	arena_free(&scratch);
	free(shapes.variants);
}
