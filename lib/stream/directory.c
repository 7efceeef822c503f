#include "stream/directory.h"

enum { VERSION_AT = 8, KIND_AT = 9, BODY_SIZE_AT = 10, CHECKSUM_BYTES = 4 };
enum {
	COLUMN_FLAG_HIDDEN = 1,
	ID_OF_SHIFT = 1,
	ID_OF_MASK = 3,
	LAYOUT_FLAG_DISTINCT = 1,
	SUMMARY_RANGE = 1
};

void
record_add(struct buffer *out, enum member_kind kind, struct bytes body)
{
	const size_t start = out->size;

	buffer_add(out, RECORD_MAGIC);
	buffer_add_byte(out, STREAM_VERSION);
	buffer_add_byte(out, (int)kind);
	wire_add_u32(out, (uint32_t)body.size);
	buffer_add(out, body);
	wire_add_u32(out, checksum(bytes_after(buffer_bytes(out), start)));
}

size_t
record_size(struct bytes start)
{
	if (start.size < RECORD_HEADER_BYTES || !bytes_starts(start, RECORD_MAGIC))
		return 0;
	return RECORD_HEADER_BYTES + (size_t)load_u32(start.data + BODY_SIZE_AT) + CHECKSUM_BYTES;
}

bool
record_parse(struct bytes whole, enum member_kind *kind, struct bytes *body, struct error *error)
{
	if (whole.size == 0 || record_size(whole) != whole.size ||
	    checksum((struct bytes){ whole.data, whole.size - CHECKSUM_BYTES }) !=
		load_u32(bytes_end(whole) - CHECKSUM_BYTES))
		return fail(error, "the stream is damaged: a record fails its checksum");
	*kind = (enum member_kind)(uint8_t)whole.data[KIND_AT];
	*body = bytes_between(whole.data + RECORD_HEADER_BYTES, bytes_end(whole) - CHECKSUM_BYTES);
	return stream_check_version((uint8_t)whole.data[VERSION_AT], error);
}

void
directory_add_rows(struct buffer *out, uint32_t rows, bool live)
{
	wire_add_varint(out, rows);
	buffer_add_byte(out, live ? BLOCK_FLAG_LIVE : 0);
}

void
directory_read_rows(struct wire *wire, struct block *block)
{
	block->rows = wire_count(wire, BLOCK_ROWS);
	block->live = (wire_byte(wire) & BLOCK_FLAG_LIVE) != 0;
}

static bool
is_valid_name(struct bytes name)
{
	return name.size > 0 && name.size <= COLUMN_NAME_MOST_BYTES && !bytes_has(name, '\n');
}

static void
add_decimal(struct buffer *out, struct decimal number)
{
	char text[DECIMAL_MOST_BYTES];

	wire_add_string(out, bytes_between(text, decimal_format(text, number, 0)));
}

void
directory_add_range(struct buffer *out, const struct summary *summary)
{
	struct buffer range = { 0 };

	buffer_add_byte(&range, (int)summary->form);
	buffer_add_byte(&range, summary->has_missing);
	add_decimal(&range, summary->least);
	add_decimal(&range, summary->greatest);
	wire_add_string(out, buffer_bytes(&range));
	buffer_free(&range);
}

void
directory_add_column(struct buffer *out, const struct column *column)
{
	const struct summary *summary = &column->summary;

	if (!is_valid_name(bytes_of(column->name)))
		fatal("a stream cannot name a column '%.200s'; rename it with -c", column->name);
	wire_add_string(out, bytes_of(column->name));
	buffer_add_byte(out, (int)column->type);
	buffer_add_byte(
	    out, (column->hidden ? COLUMN_FLAG_HIDDEN : 0) | (int)column->id_of << ID_OF_SHIFT);
	wire_add_varint(out, summary->form != FORM_TEXT);
	if (summary->form == FORM_TEXT)
		return;
	wire_add_varint(out, SUMMARY_RANGE);
	directory_add_range(out, summary);
}

static bool uses_summaries;

[[gnu::constructor]] static void
read_environment(void)
{
	uses_summaries = getenv("LOGCOL_NO_SKIP") == nullptr;
}

bool
directory_uses_summaries(void)
{
	return uses_summaries;
}

bool
directory_read_range(struct bytes data, struct summary *summary)
{
	struct wire wire = { .rest = data };

	summary->form = (enum column_form)wire_count(&wire, FORM_COUNT - 1);
	summary->has_missing = wire_byte(&wire) != 0;
	return decimal_parse(wire_string(&wire), &summary->least) &&
	    decimal_parse(wire_string(&wire), &summary->greatest) && !wire.bad &&
	    (summary->form != FORM_TIME ||
		(instant_in_range(summary->least) && instant_in_range(summary->greatest)));
}

struct column *
directory_read_column(struct wire *wire, struct block *block)
{
	const struct bytes name = wire_string(wire);
	const uint32_t type = wire_count(wire, TYPE_COUNT - 1);
	struct column *column =
	    block_add_column(block, arena_string(&block->arena, name), (enum column_type)type);

	wire->bad |= !is_valid_name(name);
	const uint8_t flags = wire_byte(wire);
	column->hidden = (flags & COLUMN_FLAG_HIDDEN) != 0;
	column->id_of = (enum column_type)(flags >> ID_OF_SHIFT & ID_OF_MASK);
	for (uint64_t left = wire_varint(wire); left > 0 && !wire->bad; left--) {
		const uint64_t kind = wire_varint(wire);
		const struct bytes data = wire_string(wire);

		wire->bad |= kind == SUMMARY_RANGE && !directory_read_range(data, &column->summary);
	}
	/* So that answers can be compared with those that no summary had a part in. */
	if (!directory_uses_summaries())
		column->summary = (struct summary){ 0 };
	return column;
}

void
directory_add_part(struct buffer *out, const struct part *part)
{
	wire_add_varint(out, part->size);
	wire_add_varint(out, part->member_size);
	if (part->member_size == 0)
		buffer_add(out, (struct bytes){ part->inline_data, part->size });
	else
		wire_add_u32(out, part->checksum);
}

void
directory_read_part(struct wire *wire, struct part *part)
{
	part->size = wire_count(wire, MEMBER_MOST_CONTENT);
	part->member_size = wire_count(wire, UINT32_MAX);
	if (part->member_size == 0)
		part->inline_data = wire_take(wire, part->size).data;
	else
		part->checksum = wire_u32(wire);
}

void
directory_add_layout(struct buffer *out, const struct layout *layout)
{
	const struct values *values = &layout->values;

	buffer_add_byte(out, (int)values->form);
	buffer_add_byte(out, values->distinct ? LAYOUT_FLAG_DISTINCT : 0);
	buffer_add_byte(out, values->scale);
	buffer_add_byte(out, values->digits);
	wire_add_varint(out, values->count);
	buffer_add_byte(out, (int)layout->list_encoding);
	buffer_add_byte(out, (int)layout->codes_encoding);
	wire_add_varint(out, layout->parent);
	directory_add_part(out, &layout->list);
	for (size_t i = 0; i < CODES_PIECES; i++)
		directory_add_part(out, &layout->codes[i]);
	directory_add_part(out, &layout->counts);
}

void
directory_read_layout(struct wire *wire, struct layout *layout, uint32_t rows)
{
	struct values *values = &layout->values;

	values->form = (enum column_form)wire_count(wire, FORM_COUNT - 1);
	values->distinct = (wire_byte(wire) & LAYOUT_FLAG_DISTINCT) != 0;
	values->scale = (uint8_t)wire_count(
	    wire, values->form == FORM_TIME ? INSTANT_MOST_DIGITS : COUNT_OF(powers_of_ten) - 1);
	values->digits = (uint8_t)wire_count(wire, values->scale);
	values->count = wire_count(wire, rows);
	layout->list_encoding = (enum list_encoding)wire_byte(wire);
	layout->codes_encoding = (enum codes_encoding)wire_byte(wire);
	layout->parent = wire_count(wire, UINT32_MAX);
	directory_read_part(wire, &layout->list);
	for (size_t i = 0; i < CODES_PIECES; i++)
		directory_read_part(wire, &layout->codes[i]);
	directory_read_part(wire, &layout->counts);
}
