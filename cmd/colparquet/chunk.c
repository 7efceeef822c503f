#include "chunk.h"

#include "block/rebuild.h"
#include "format.h"
#include "pages.h"

void
encoder_free(struct encoder *encoder)
{
	arena_free(&encoder->arena);
	buffer_free(&encoder->body);
	ZSTD_freeCCtx(encoder->zstd);
}

/* The values with these codes, as a plain list. */
static struct values
pick(struct arena *arena, struct values values, const uint32_t *codes, uint32_t count)
{
	values.codes = nullptr;
	return values_take(arena, &values, codes, count);
}

/* The first code of a missing value, or the number of values. */
static uint32_t
find_missing(const struct values *values)
{
	uint32_t code = 0;

	while (code < values->count && !value_is_missing(values, code))
		code++;
	return code;
}

/* Leaves only the other distinct values, and the codes of their rows. Counts those. */
static uint32_t
drop_value(struct arena *arena, struct values *values, uint32_t dropped, uint32_t rows)
{
	const uint32_t *old_codes = values->codes;
	uint32_t *codes = ARENA_ARRAY(arena, uint32_t, rows), count = 0;
	uint32_t *kept = ARENA_ARRAY(arena, uint32_t, values->count);

	for (uint32_t row = 0; row < rows; row++) {
		const uint32_t code = old_codes[row];

		codes[count] = code - (code > dropped);
		count += code != dropped;
	}
	for (uint32_t i = 0; i < values->count; i++)
		kept[i] = i + (i >= dropped);
	*values = pick(arena, *values, kept, values->count - 1);
	values->codes = codes;
	return count;
}

/* Ids and fine times come a value to a row, and a sample spares hashing them all. */
static bool
looks_unique(struct arena *arena, const struct values *values, uint32_t rows)
{
	enum { SAMPLE_ROWS = 4096 };
	struct values sample = *values;

	if (values->codes != nullptr || rows < SAMPLE_ROWS)
		return false;
	sample.count = SAMPLE_ROWS;
	values_make_distinct(arena, &sample, SAMPLE_ROWS);
	return sample.count > SAMPLE_ROWS - SAMPLE_ROWS / 128 && find_missing(values) == rows;
}

/* Starts the data page, and with a dictionary ends it. Gives the list, with nothing missing. */
static struct values
encode_rows(struct encoder *encoder, struct chunk *chunk, struct values values, uint32_t rows)
{
	struct arena *arena = &encoder->arena;

	if (looks_unique(arena, &values, rows)) {
		pages_add_levels(encoder, nullptr, 0, rows, 0);
		return values;
	}
	values_make_distinct(arena, &values, rows);
	const uint32_t missing = find_missing(&values), *codes = values.codes;
	const uint32_t present =
	    missing < values.count ? drop_value(arena, &values, missing, rows) : rows;
	chunk->nulls = rows - present;
	pages_add_levels(encoder, codes, missing, rows, chunk->nulls);
	/* Where hardly a value comes twice, indexes would only add to the list. */
	if (values.count > present - present / 4) {
		const struct values plain = pick(arena, values, values.codes, present);

		/* The few that do may be long. */
		if (values.form != FORM_TEXT ||
		    pages_size_of_strings(plain.texts, present) / 2 <=
			pages_size_of_strings(values.texts, values.count))
			return plain;
	}
	pages_add_indexes(encoder, values.codes, present, values.count);
	chunk->indexes = pages_seal(encoder, PAGE_DATA, ENCODING_DICTIONARY, rows);
	return values;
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
chunk_save_rows(struct buffer *out, const struct values *values, uint32_t rows)
{
	save_list(out, values);
	for (uint32_t row = 0; values->codes != nullptr && row < rows; row++)
		wire_add_varint(out, values->codes[row]);
}

struct values
chunk_load_rows(struct arena *arena, struct bytes saved, uint32_t rows)
{
	struct wire wire = { .rest = saved };
	struct values values = load_list(arena, &wire);
	uint32_t *codes = wire.rest.size > 0 ? ARENA_ARRAY(arena, uint32_t, rows) : nullptr;

	for (uint32_t row = 0; codes != nullptr && row < rows; row++)
		codes[row] = wire_count(&wire, values.count - 1);
	values.codes = codes;
	return values;
}

void
chunk_draft(struct encoder *encoder, struct buffer *draft, struct values values, uint32_t rows,
    bool is_string)
{
	struct chunk chunk = {
		.indexes.stored = BYTES(""), .least = BYTES(""), .greatest = BYTES("")
	};

	if (values_are_missing(&values))
		return;
	const struct values list = encode_rows(encoder, &chunk, values, rows);
	wire_add_varint(draft, chunk.nulls);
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
		pages_add_levels(encoder, nullptr, 0, rows, rows);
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
