#include "stream/encode.h"

#include "block/numbers.h"
#include "block/weave.h"
#include "stream/census.h"
#include "stream/extract.h"
#include "stream/plan.h"
#include "stream/tokens.h"

/*
 * Deflate gains nothing from longer members, and a reader holds one of each column for each thread.
 * Codes of ids in a dictionary can stand for far more text than a block of a log.
 */
enum { LINES_MOST_ROWS = BLOCK_ROWS / 4, LINES_MOST_BYTES = 64 << 20 };

struct packer {
	struct block *block;
	struct deflater deflater;
	struct buffer *content, *out;
	size_t most_inline_bytes;
};

static struct part
add_piece(struct packer *packer, struct bytes content, int level)
{
	const size_t start = packer->out->size;
	struct part part = { .size = (uint32_t)content.size };

	if (content.size <= packer->most_inline_bytes)
		part.inline_data = arena_copy(&packer->block->arena, content).data;
	else
		part.checksum = member_add(
		    packer->out, MEMBER_PART, BYTES(""), content, &packer->deflater, level);
	part.member_size = (uint32_t)(packer->out->size - start);
	packer->content->size = 0;
	return part;
}

static size_t
size_at_level(struct packer *packer, struct bytes content, int level)
{
	const size_t size = add_piece(packer, content, level).member_size;

	packer->out->size -= size;
	return size;
}

/*
 * Most questions read codes. Inflating takes as long for a byte that it did not shrink, and chance
 * repeats slow it and save nothing. A sample shows which kind of piece this is.
 */
static struct part
add_codes_piece(struct packer *packer, struct bytes content, int level)
{
	enum { TRIAL_BYTES = 4096 };

	if (level == LEVEL_QUICK && content.size / 2 >= TRIAL_BYTES) {
		const struct bytes sample = { content.data + content.size / 2, TRIAL_BYTES };
		const size_t with_repeats = size_at_level(packer, sample, level);

		if (with_repeats > TRIAL_BYTES - TRIAL_BYTES / 12)
			level = 0;
		else if (size_at_level(packer, sample, LEVEL_LITERALS) < with_repeats)
			level = LEVEL_LITERALS;
	}
	return add_piece(packer, content, level);
}

/* Makes a part of what is in content. */
static struct part
add_part(struct packer *packer, int level)
{
	return add_piece(packer, buffer_bytes(packer->content), level);
}

static void
add_counts(struct buffer *out, struct block *block, const struct values *values)
{
	uint64_t *counts = ARENA_ZEROS(&block->arena, uint64_t, values->count);
	struct token_writer writer = tokens_begin(out, values->count, 2);

	codes_count(&block->arena, values->codes, block->rows, values->count, counts);
	for (uint32_t code = 0; code < values->count; code++)
		token_put(&writer, counts[code]);
	buffer_keep(out, (char *)writer.further);
}

static void
add_asides(struct buffer *out, const struct block *block)
{
	uint32_t previous = 0;

	for (size_t i = 0; i < block->nasides; i++) {
		const struct aside *aside = &block->asides[i];

		wire_add_varint(out, aside->row - previous);
		buffer_add_byte(out, (int)aside->kind);
		wire_add_string(out, aside->text);
		previous = aside->row;
	}
}

/*
 * The encodings have found most of what a slower search for matches would. In a pipe, deflating
 * them at all costs both ends more than the bytes that it saves.
 */
static int
part_level(int level)
{
	return level <= LEVEL_FOR_PIPES ? 0 : level <= LEVEL_FOR_FILES ? LEVEL_QUICK : level;
}

static int
list_level(const struct layout *layout, size_t size, int level)
{
	enum { LONG_LIST_BYTES = 64 << 10 };

	if (layout->list_encoding == LIST_IDS && list_id_kind(&layout->values) == IDS_RANDOM)
		return 0;
	if (level <= LEVEL_FOR_PIPES)
		return layout->list_encoding == LIST_LINES && size >= LONG_LIST_BYTES ? level : 0;
	/* Addresses share three bytes, which is too few for the quickest level. */
	return MAX(
	    part_level(level), layout->list_encoding == LIST_ADDRESSES ? LEVEL_QUICK + 1 : 0);
}

static void
add_columns(struct packer *packer, struct layout *layouts, int level, struct buffer *body)
{
	struct block *block = packer->block;

	directory_add_rows(body, block->rows, block->live);
	wire_add_varint(body, block->ncolumns);
	for (size_t i = 0; i < block->ncolumns; i++) {
		struct layout *layout = &layouts[i];
		const struct list_codec *codec = list_codec(layout->list_encoding);
		const bool predicted = layout->codes_encoding == CODES_PREDICTED;
		struct bytes pieces[CODES_PIECES];

		codec->encode(packer->content, &block->arena, &layout->values);
		layout->list = add_part(packer, list_level(layout, packer->content->size, level));
		codes_encode(packer->content, layout->codes_encoding, &layout->values,
		    predicted ? &layouts[layout->parent].values : nullptr, block->rows, pieces);
		for (size_t piece = 0; piece < CODES_PIECES; piece++)
			layout->codes[piece] =
			    add_codes_piece(packer, pieces[piece], part_level(level));
		if (plan_wants_counts(block, block->columns[i], layout))
			add_counts(packer->content, block, &layout->values);
		layout->counts = add_part(packer, part_level(level));
		directory_add_column(body, block->columns[i]);
		directory_add_layout(body, layout);
	}
}

/* The rare rows once more, as a little block that is all in one part. */
static void
add_extract(struct packer *packer, const struct layout *layouts, int level, struct buffer *body)
{
	struct extract extract;
	const bool pays = level > LEVEL_FOR_PIPES && extract_plan(packer->block, layouts, &extract);

	wire_add_varint(body, pays ? extract.column + 1 : 0);
	if (!pays)
		return;
	struct packer inner = { extract.block, .content = block_scratch(extract.block),
		packer->content, SIZE_MAX };

	add_columns(&inner, plan_block(extract.block, LEVEL_FOR_PIPES), level, packer->content);
	for (uint32_t i = 0, next = 0; i < extract.block->rows; next = extract.rows[i++] + 1)
		wire_add_varint(packer->content, extract.rows[i] - next);
	const struct part part = add_part(packer, part_level(level));
	directory_add_range(body, &extract.usual);
	directory_add_part(body, &part);
	block_free(extract.block);
}

void
encode_packed(struct buffer *out, struct block *block, int level)
{
	struct layout *layouts = plan_block(block, level);
	struct packer packer = { block, .content = block_scratch(block), out,
		PART_MOST_INLINE_BYTES };
	struct buffer body = { 0 };
	const size_t start = out->size;

	add_columns(&packer, layouts, level, &body);
	add_asides(packer.content, block);
	const struct part asides = add_part(&packer, level);
	wire_add_varint(&body, block->nasides);
	directory_add_part(&body, &asides);
	add_extract(&packer, layouts, level, &body);

	record_add(packer.content, MEMBER_DIRECTORY, buffer_bytes(&body));
	body.size = 0;
	member_add(&body, MEMBER_DIRECTORY, BYTES(""), buffer_bytes(packer.content),
	    &packer.deflater, part_level(level));
	buffer_insert(out, start, buffer_bytes(&body));
	buffer_free(&body);
	deflater_free(&packer.deflater);
}

void
encode_lines(
    struct buffer *out, struct block *block, const struct column *column, uint32_t rows, int level)
{
	const struct bytes *texts = values_texts(&block->arena, &column->values);
	const struct strand line[] = { { BYTES(""), texts, column->values.codes },
		{ .before = BYTES("\n") } };
	struct column described = *column;
	struct deflater deflater = { 0 };
	struct buffer note = { 0 }, *lines = block_scratch(block);
	uint32_t row = 0;

	described.summary = values_summarize(&column->values, column->type);
	do {
		const uint32_t first = row;
		size_t size = 0;

		/* Growing by steps would leave holes in the heap as large as the column. */
		for (; row < rows && row - first < LINES_MOST_ROWS && size < LINES_MOST_BYTES;
		    row++)
			size += texts[values_code(&column->values, row)].size + 1;
		lines->size = 0;
		buffer_reserve(lines, size);
		weave_rows(lines, line, COUNT_OF(line), first, row);
		note.size = 0;
		directory_add_rows(&note, row - first, block->live);
		directory_add_column(&note, &described);
		census_add(&note, block, &column->values, first, row);
		member_add(
		    out, MEMBER_LINES, buffer_bytes(&note), buffer_bytes(lines), &deflater, level);
	} while (row < rows);
	buffer_free(&note);
	deflater_free(&deflater);
}

void
encode_end(struct buffer *out, uint64_t rows, bool packed)
{
	char count[VARINT_MOST_BYTES];
	const struct bytes note = bytes_between(count, varint_put(count, rows));
	struct deflater deflater = { 0 };
	struct buffer record = { 0 };

	if (packed)
		record_add(&record, MEMBER_END, note);
	member_add(out, MEMBER_END, note, buffer_bytes(&record), &deflater, 0);
	buffer_free(&record);
	deflater_free(&deflater);
}
