#include "chunk.h"

#include "format.h"
#include "pages.h"

void
encoder_free(struct encoder *encoder)
{
	arena_free(&encoder->arena);
	buffer_free(&encoder->body);
	buffer_free(&encoder->page);
	ZSTD_freeCCtx(encoder->zstd);
}

/* The values with these codes, as a plain list. */
static struct values
pick(struct arena *arena, struct values values, const uint32_t *codes, uint32_t count)
{
	values.codes = NULL;
	return values_take(arena, &values, codes, count);
}

/* Leaves only the values that are not missing, and the codes of their rows. Counts those. */
static uint32_t
drop_missing(struct arena *arena, struct values *values, uint32_t rows)
{
	uint32_t missing = 0, count = 0;

	while (missing < values->count && !value_is_missing(values, missing))
		missing++;
	if (missing == values->count)
		return rows;
	uint32_t *codes = ARENA_ARRAY(arena, uint32_t, rows);
	uint32_t *kept = ARENA_ARRAY(arena, uint32_t, values->count);
	for (uint32_t row = 0; row < rows; row++) {
		const uint32_t code = values->codes[row];

		codes[count] = code - (code > missing);
		count += code != missing;
	}
	for (uint32_t i = 0; i < values->count; i++)
		kept[i] = i + (i >= missing);
	*values = pick(arena, *values, kept, values->count - 1);
	values->codes = codes;
	return count;
}

/* The body has the levels if the list is the data page. */
static void
seal_list(struct encoder *encoder, struct chunk *chunk, const struct values *list, uint32_t rows,
    const struct field *field)
{
	const bool is_dictionary = chunk->indexes.stored.size > 0;

	pages_add_values(encoder, list, field, chunk);
	chunk->list = pages_seal(encoder, is_dictionary ? PAGE_DICTIONARY : PAGE_DATA,
	    ENCODING_PLAIN, is_dictionary ? list->count : rows);
}

static void
save_page(struct buffer *draft, struct page page)
{
	wire_add_string(draft, page.stored);
	wire_add_varint(draft, page.raw_size);
}

static struct page
load_page(struct wire *draft)
{
	const struct bytes stored = wire_string(draft);

	return (struct page){ stored, wire_varint(draft) };
}

static void
save_list(struct buffer *draft, const struct values *list)
{
	uint64_t previous = 0;

	buffer_add_byte(draft, (int)list->form);
	buffer_add_byte(draft, list->scale);
	buffer_add_byte(draft, list->digits);
	wire_add_varint(draft, list->count);
	for (uint32_t i = 0; list->form == FORM_TEXT && i < list->count; i++)
		wire_add_string(draft, list->texts[i]);
	for (uint32_t i = 0; list->form != FORM_TEXT && i < list->count; i++) {
		wire_add_varint(draft, zigzag((int64_t)((uint64_t)list->numbers[i] - previous)));
		previous = (uint64_t)list->numbers[i];
	}
}

static struct values
load_list(struct arena *arena, struct wire *draft)
{
	struct values list = { .form = (enum column_form)wire_byte(draft) };
	uint64_t previous = 0;

	list.scale = wire_byte(draft);
	list.digits = wire_byte(draft);
	list.count = wire_count(draft, BLOCK_ROWS);
	if (list.form == FORM_TEXT) {
		struct bytes *texts = ARENA_ARRAY(arena, struct bytes, list.count);

		for (uint32_t i = 0; i < list.count; i++)
			texts[i] = wire_string(draft);
		list.texts = texts;
	} else {
		int64_t *numbers = ARENA_ARRAY(arena, int64_t, list.count);

		for (uint32_t i = 0; i < list.count; i++)
			numbers[i] = (int64_t)(previous += (uint64_t)unzigzag(wire_varint(draft)));
		list.numbers = numbers;
	}
	return list;
}

void
chunk_draft(struct encoder *encoder, struct buffer *draft, struct values values, uint32_t rows,
    bool is_string)
{
	struct chunk chunk = {
		.indexes.stored = BYTES(""), .least = BYTES(""), .greatest = BYTES("")
	};

	values_make_distinct(&encoder->arena, &values, rows);
	struct values list = values;
	const uint32_t present = drop_missing(&encoder->arena, &list, rows);
	if (present == 0)
		return;
	pages_add_levels(encoder, &values, rows, rows - present);
	/* Where hardly a value comes twice, indexes would only add to the list. */
	if (list.count > present - present / 4) {
		list = pick(&encoder->arena, list, list.codes, present);
	} else {
		pages_add_indexes(encoder, list.codes, present, list.count);
		chunk.indexes = pages_seal(encoder, PAGE_DATA, ENCODING_DICTIONARY, rows);
	}
	wire_add_varint(draft, rows - present);
	save_page(draft, chunk.indexes);
	buffer_add_byte(draft, is_string);
	if (!is_string) {
		wire_add_string(draft, buffer_bytes(&encoder->body));
		encoder->body.size = 0;
		save_list(draft, &list);
		return;
	}
	seal_list(encoder, &chunk, &list, rows, &(struct field){ .type = FIELD_STRING });
	save_page(draft, chunk.list);
	buffer_add_byte(draft, chunk.has_bounds);
	buffer_add_byte(draft, chunk.bounds_are_exact);
	wire_add_string(draft, chunk.least);
	wire_add_string(draft, chunk.greatest);
}

struct chunk
chunk_finish(struct encoder *encoder, struct bytes saved, uint32_t rows, const struct field *field)
{
	struct wire draft = { .rest = saved };
	struct chunk chunk = { .nulls = saved.size > 0 ? wire_count(&draft, rows) : rows };
	struct values list = { 0 };

	chunk.indexes = load_page(&draft);
	if (saved.size == 0) {
		pages_add_levels(encoder, &list, rows, rows);
	} else if (wire_byte(&draft) == 0) {
		buffer_add(&encoder->body, wire_string(&draft));
		list = load_list(&encoder->arena, &draft);
	} else {
		chunk.list = load_page(&draft);
		chunk.has_bounds = wire_byte(&draft) != 0;
		chunk.bounds_are_exact = wire_byte(&draft) != 0;
		chunk.least = wire_string(&draft);
		chunk.greatest = wire_string(&draft);
		return chunk;
	}
	seal_list(encoder, &chunk, &list, rows, field);
	return chunk;
}
