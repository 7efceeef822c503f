/* Finding how each value was spelled, and from that the shapes of the lines. */
#include "base/escape.h"
#include "base/intset.h"
#include "log/interpret.h"
#include "log/shape.h"

static constexpr uint32_t NO_CODE = UINT32_MAX;

/* A shape that is its parent's, but for the spelling of one field. */
struct variant {
	uint32_t parent, layout;
	struct raw_column *column;
	struct spelling spelling;
};

/* Shapes are numbered: first one for each layout, with the usual spellings, then the variants. */
struct shapes {
	struct gather *gather;
	uint32_t nlayouts;
	size_t nvariants;
	struct variant *variants;
};

/* The spellings of one column. The first is the usual one. */
struct spellings {
	const struct reading *reading;
	struct arena *arena, *scratch; /* for arguments, and for what is only compared */
	size_t count;
	struct spelling *list;
	struct dict keys;
	uint32_t *of_value;
};

static enum part
part_written(const struct field *field)
{
	return field->part == PART_STEM || field->part == PART_QUERY ? field->part : PART_WHOLE;
}

static inline struct sample
sample_of(const struct reading *reading, uint32_t code)
{
	return (struct sample){ &reading->raw->field, reading->raw->texts[code], &reading->values,
		code, reading->is_plain[code] };
}

static bool
gives_back(const struct spellings *spellings, struct spelling spelling, uint32_t code)
{
	const struct reading *reading = spellings->reading;
	const struct sample sample = sample_of(reading, code);

	if (spelling.style->is_sure != nullptr && part_written(sample.field) == PART_WHOLE &&
	    spelling.style->is_sure(&sample, spelling.argument))
		return true;
	/* The room is used again and again, and so stays in the cache. */
	if (spellings->scratch->held > 64 * KIB)
		arena_clear(spellings->scratch);
	return bytes_equal(spelling_write(spellings->scratch, spelling, &reading->values, code),
	    reading->raw->texts[code]);
}

/* If no style fits, the text itself goes into the shape. */
static struct spelling
find_spelling(const struct spellings *spellings, uint32_t code)
{
	const struct raw_column *raw = spellings->reading->raw;
	const struct sample sample = sample_of(spellings->reading, code);

	for (enum part part = part_written(&raw->field);; part = PART_WHOLE) {
		for (const struct style *const *style = raw->field.notation->styles;
		    *style != nullptr; style++) {
			const struct spelling spelling = { *style,
				(*style)->suit != nullptr
				    ? (*style)->suit(spellings->arena, &sample)
				    : BYTES(""),
				part };

			if (gives_back(spellings, spelling, code))
				return spelling;
		}
		if (part != PART_STEM)
			return (struct spelling){ nullptr, sample.text, PART_WHOLE };
	}
}

static uint32_t
number_spelling(struct spellings *spellings, struct spelling spelling)
{
	const uintptr_t traits[] = { (uintptr_t)spelling.style, spelling.part };
	char *key = arena_reserve(spellings->scratch, sizeof(traits) + spelling.argument.size);
	const char *end = mempcpy(
	    mempcpy(key, traits, sizeof(traits)), spelling.argument.data, spelling.argument.size);
	const uint32_t id = dict_intern(&spellings->keys, bytes_between(key, end)) + 1;

	if (id == spellings->count)
		APPEND(spellings->list, spellings->count) = spelling;
	return id;
}

static bool
gives_back_earlier(const struct spellings *spellings, struct spelling spelling, uint32_t code)
{
	const struct reading *reading = spellings->reading;
	const bool spares_plain =
	    reading->raw->field.notation->is_plain_in_all && spelling.part == spellings->list->part;

	for (uint32_t earlier = 0; earlier < code; earlier++)
		if (reading->raw->texts[earlier].size > 0 && spellings->of_value[earlier] == 0 &&
		    !(reading->is_plain[earlier] && spares_plain) &&
		    !gives_back(spellings, spelling, earlier))
			return false;
	return true;
}

/*
 * A text that rules out the usual spelling replaces it, if those before agree. So a log that always
 * writes "-" for 0, or always nginx's escapes, has one shape. The empty text comes last, because it
 * mostly stands for rows that lack the field.
 */
static void
find_spellings(struct spellings *spellings)
{
	enum { MOST_TRIES = 3 };
	const struct reading *reading = spellings->reading;
	const struct field *field = &reading->raw->field;
	bool spares_plain = true, has_empty = false;
	uint32_t tries = 0, last = 0;

	APPEND(spellings->list, spellings->count) =
	    (struct spelling){ field->notation->styles[0], BYTES(""), part_written(field) };
	for (uint32_t code = 0; code < reading->values.count; code++) {
		if (reading->is_plain[code] && spares_plain)
			continue;
		has_empty |= reading->raw->texts[code].size == 0;
		if (reading->raw->texts[code].size == 0 ||
		    gives_back(spellings, spellings->list[0], code))
			continue;
		if (last > 0 && spellings->list[last].style != nullptr &&
		    gives_back(spellings, spellings->list[last], code)) {
			spellings->of_value[code] = last;
			continue;
		}
		const struct spelling spelling = find_spelling(spellings, code);
		if (spelling.style != nullptr && tries++ < MOST_TRIES &&
		    gives_back_earlier(spellings, spelling, code)) {
			spares_plain &= field->notation->is_plain_in_all &&
			    spelling.part == spellings->list->part;
			spellings->list[0] = spelling;
		} else {
			last = spellings->of_value[code] = number_spelling(spellings, spelling);
		}
	}
	for (uint32_t code = 0; has_empty && code < reading->values.count; code++)
		if (reading->raw->texts[code].size == 0 &&
		    !gives_back(spellings, spellings->list[0], code))
			spellings->of_value[code] = number_spelling(
			    spellings, (struct spelling){ nullptr, BYTES(""), PART_WHOLE });
}

static uint32_t
layout_of(const struct shapes *shapes, uint32_t shape)
{
	return shape < shapes->nlayouts || shapes->variants == nullptr
	    ? shape
	    : shapes->variants[shape - shapes->nlayouts].layout;
}

static void
add_variants(struct shapes *shapes, const struct spellings *spellings)
{
	const struct gather *gather = shapes->gather;
	struct raw_column *column = spellings->reading->raw;
	const uint32_t first = shapes->nlayouts + (uint32_t)shapes->nvariants;
	bool *has_column = memory_zeroed(shapes->nlayouts, sizeof(*has_column));
	struct intset pairs = { 0 };
	uint64_t last_pair = 0;
	uint32_t id = 0;

	for (size_t i = 0; i < column->nlayouts; i++)
		has_column[column->layouts[i]] = true;
	for (uint32_t row = 0; row < gather->block->rows; row++) {
		const uint32_t spelling =
		    spellings->of_value[values_code(&spellings->reading->values, row)];
		const uint32_t shape = gather->row_layouts[row], known = pairs.count;
		const uint64_t pair = (uint64_t)shape << 32 | spelling;

		if (spelling == 0 || !has_column[layout_of(shapes, shape)])
			continue;
		if (pair != last_pair)
			intset_intern_all(&pairs, &pair, 1, &id);
		const struct variant variant = { shape, layout_of(shapes, shape), column,
			spellings->list[spelling] };
		if (pairs.count > known)
			APPEND(shapes->variants, shapes->nvariants) = variant;
		gather->row_layouts[row] = first + id;
		last_pair = pair;
	}
	intset_free(&pairs);
	free(has_column);
}

static void
spell_column(struct shapes *shapes, const struct reading *reading, struct arena *scratch)
{
	struct arena *arena = &shapes->gather->block->arena;
	struct buffer *text = &shapes->gather->scratch;
	struct spellings spellings = { reading, arena, scratch, .keys.copies = arena,
		.of_value = memory_zeroed(reading->values.count, sizeof(uint32_t)) };

	find_spellings(&spellings);
	text->size = 0;
	shape_add_slot(text, spellings.list[0], reading->raw->field.column);
	reading->raw->usual_slot = arena_copy(arena, buffer_bytes(text));
	if (spellings.count > 1)
		add_variants(shapes, &spellings);
	free(spellings.of_value);
	free(spellings.list);
	dict_free(&spellings.keys);
}

static void
write_shape(const struct shapes *shapes, uint32_t shape, struct buffer *text)
{
	const struct line_layout *layout = &shapes->gather->layouts[layout_of(shapes, shape)];

	for (; shape >= shapes->nlayouts && shapes->variants != nullptr;
	    shape = shapes->variants[shape - shapes->nlayouts].parent) {
		const struct variant *variant = &shapes->variants[shape - shapes->nlayouts];

		variant->column->unusual = &variant->spelling;
	}
	for (size_t i = 0; i < layout->count; i++) {
		struct raw_column *column = layout->columns[i];

		if (layout->texts[i].data == nullptr)
			continue;
		shape_add_text(text, layout->texts[i]);
		if (column->unusual != nullptr)
			shape_add_slot(text, *column->unusual, column->field.column);
		else
			buffer_add(text, column->usual_slot);
		column->unusual = nullptr;
	}
	shape_add_text(text, layout->texts[layout->count]);
}

/* Only the shapes that rows have, in the order of their first use. */
static struct values
list_shapes(const struct shapes *shapes, struct arena *scratch)
{
	struct gather *gather = shapes->gather;
	struct block *block = gather->block;
	const size_t most = shapes->nlayouts + shapes->nvariants;
	struct bytes *texts = ARENA_ARRAY(&block->arena, struct bytes, MIN(most, block->rows));
	uint32_t *codes =
	    memset(memory_resize(nullptr, most, sizeof(*codes)), 0xff, most * sizeof(*codes));
	uint32_t count = 0;

	for (uint32_t row = 0; row < block->rows; row++) {
		const uint32_t shape = gather->row_layouts[row];

		if (codes[shape] == NO_CODE) {
			gather->scratch.size = 0;
			arena_clear(scratch);
			write_shape(shapes, shape, &gather->scratch);
			texts[count] = arena_copy(
			    &block->arena, escape(scratch, buffer_bytes(&gather->scratch)));
			codes[shape] = count++;
		}
		gather->row_layouts[row] = codes[shape];
	}
	free(codes);
	return (struct values){ .count = count, .texts = texts, .codes = gather->row_layouts };
}

void
spell_shapes(struct gather *gather, const struct reading *readings)
{
	struct shapes shapes = { gather, gather->layout_keys.count, 0, nullptr };
	struct arena scratch = { 0 };

	for (size_t i = 0; i < gather->ncolumns; i++)
		if (readings[i].raw->nlayouts > 0)
			spell_column(&shapes, &readings[i], &scratch);
	struct column *column = block_add_column(gather->block, SHAPE_COLUMN, TYPE_TEXT);
	column->hidden = true;
	column->values = list_shapes(&shapes, &scratch);
	arena_free(&scratch);
	free(shapes.variants);
}
