#include "log/gather.h"

#include "base/wire.h"
#include "log/interpret.h"

enum {
	TRIAL_ROWS = 32 * GATHER_BATCH, /* after which a field may be no more hashed */
	/* In all columns. Each costs some eighty bytes on its way to a stream. */
	MOST_TEXTS = 1 << 20,
	MOST_LAYOUT_BYTES = 8 << 20, /* which also bounds what a matcher keeps for them */
};

static void *
array_by_row(struct gather *gather, size_t size)
{
	return arena_alloc(
	    gather->room < gather->most_rows ? &gather->early : &gather->block->arena,
	    MIN(gather->room, gather->most_rows), size);
}

void
gather_begin(struct gather *gather, struct block *block, uint32_t most_rows)
{
	*gather = (struct gather){
		.block = block,
		.most_rows = most_rows,
		.room = most_rows > 4 * TRIAL_ROWS ? most_rows / 3 / GATHER_BATCH * GATHER_BATCH
						   : most_rows,
		.fields.copies = &block->arena,
		.layout_keys.copies = &block->arena,
		.signatures.copies = &block->arena,
	};
	gather->row_layouts = array_by_row(gather, sizeof(uint32_t));
}

static const char nothing[LEXICON_SLACK];

/* A direct column is cleared row by row instead. */
static void
clear_batch(struct raw_column *column, size_t first)
{
	for (size_t i = first; i < GATHER_BATCH && !column->is_direct; i++)
		column->batch[i] = (struct bytes){ nothing, 0 };
}

/* Fields of different formats or layouts are one if they say the same. */
static struct bytes
key_of(char *room, const struct field *field)
{
	const uintptr_t traits[] = { (uintptr_t)field->notation, (uintptr_t)field->time,
		field->type, field->part };

	return bytes_between(room,
	    mempcpy(mempcpy(room, traits, sizeof(traits)), field->column, strlen(field->column)));
}

enum { KEY_BYTES = 4 * sizeof(uintptr_t) + (size_t)2 * COLUMN_NAME_MOST_BYTES };

static struct raw_column *
need_column(struct gather *gather, const struct field *field)
{
	struct arena *arena = &gather->block->arena;
	const uint32_t earlier = gather->block->rows / GATHER_BATCH * GATHER_BATCH;
	char room[KEY_BYTES];
	const uint32_t id = dict_intern(&gather->fields, key_of(room, field));

	if (id < gather->ncolumns)
		return gather->columns[id];
	struct raw_column *column = ARENA_ZEROS(arena, struct raw_column, 1);
	APPEND(gather->columns, gather->ncolumns) = column;
	gather->most_rows = (uint32_t)MIN(
	    gather->most_rows, MAX(BLOCK_CELLS / gather->ncolumns, gather->block->rows + 1));
	column->field = *field;
	column->field.column = arena_string(arena, bytes_of(field->column));
	dict_intern(&gather->names, bytes_of(column->field.column));
	column->distinct.copies = arena;
	column->codes = array_by_row(gather, sizeof(uint32_t));
	memset(column->codes, 0, earlier * sizeof(*column->codes));
	clear_batch(column, 0);
	if (earlier > 0)
		lexicon_intern(&column->distinct, column->batch, 1, column->codes);
	return column;
}

void
gather_expect(struct gather *gather, const struct field *field)
{
	need_column(gather, field);
}

static bool
is_within_limits(const struct gather *gather, size_t nfields, size_t nnames)
{
	/* One column is for the file. */
	return nnames < BLOCK_MOST_COLUMNS && nfields * (gather->block->rows + 1) <= BLOCK_CELLS;
}

static bool
has_room(const struct gather *gather, const struct span *spans, size_t nspans)
{
	size_t nfields = gather->ncolumns, nnames = gather->names.count;
	char room[KEY_BYTES];

	if (gather->layout_bytes >= MOST_LAYOUT_BYTES)
		return false;
	/* Far from the limits, it does not matter which fields are new. */
	if (is_within_limits(gather, nfields + nspans, nnames + nspans))
		return true;
	for (size_t i = 0; i < nspans; i++) {
		nfields += dict_find(&gather->fields, key_of(room, spans[i].field)) == DICT_ABSENT;
		nnames +=
		    dict_find(&gather->names, bytes_of(spans[i].field->column)) == DICT_ABSENT;
	}
	return is_within_limits(gather, nfields, nnames);
}

/* Its place does not tell a copy: an empty one starts where the field before it ends. */
static bool
is_piece_from(const struct span *span, const char *at)
{
	return !span->field->is_copy && span->text.data >= at;
}

static void
add_layout(struct gather *gather, struct bytes line, const struct span *spans, size_t nspans)
{
	struct arena *arena = &gather->block->arena;
	const struct line_layout layout = { nspans, ARENA_ARRAY(arena, struct raw_column *, nspans),
		ARENA_ZEROS(arena, struct bytes, nspans + 1) };
	size_t id = gather->layout_keys.count;
	const char *at = line.data;

	for (size_t i = 0; i < nspans; i++) {
		struct raw_column *column = layout.columns[i] = need_column(gather, spans[i].field);

		if (!is_piece_from(&spans[i], at))
			continue;
		layout.texts[i] = arena_copy(arena, bytes_between(at, spans[i].text.data));
		at = bytes_end(spans[i].text);
		APPEND(column->layouts, column->nlayouts) = (uint32_t)id;
	}
	/* The new layout may lack columns that no layout has lacked before. */
	for (size_t i = 0; i < gather->ncolumns; i++)
		if (gather->columns[i]->nlayouts == id)
			clear_batch(gather->columns[i], gather->block->rows % GATHER_BATCH);
	layout.texts[nspans] = arena_copy(arena, bytes_between(at, bytes_end(line)));
	APPEND(gather->layouts, id) = layout;
	dict_intern(&gather->layout_keys, buffer_bytes(&gather->scratch));
	gather->layout_bytes += gather->scratch.size + nspans * sizeof(struct span);
}

/* These give DICT_ABSENT if there is no room. */
static uint32_t
intern_layout(struct gather *gather, struct bytes line, const struct span *spans, size_t nspans)
{
	const char *at = line.data;

	gather->scratch.size = 0;
	for (size_t i = 0; i < nspans; i++) {
		const bool is_piece = is_piece_from(&spans[i], at);

		wire_add_varint(&gather->scratch, (uintptr_t)spans[i].field + is_piece);
		wire_add_string(
		    &gather->scratch, is_piece ? bytes_between(at, spans[i].text.data) : BYTES(""));
		at = is_piece ? bytes_end(spans[i].text) : at;
	}
	buffer_add_byte(&gather->scratch, 0);
	buffer_add(&gather->scratch, bytes_between(at, bytes_end(line)));
	const uint32_t id = dict_find(&gather->layout_keys, buffer_bytes(&gather->scratch));
	if (id != DICT_ABSENT || !has_room(gather, spans, nspans))
		return id;
	add_layout(gather, line, spans, nspans);
	return gather->layout_keys.count - 1;
}

static uint32_t
find_layout(struct gather *gather, struct bytes line, const struct span *spans, size_t nspans,
    struct signature signature)
{
	const uint64_t words[] = { (uintptr_t)signature.pattern, signature.choices };
	const struct bytes key = { (const char *)words, sizeof(words) };
	const uint32_t known = dict_find(&gather->signatures, key);
	const uint32_t layout = known != DICT_ABSENT ? gather->signature_layouts[known]
						     : intern_layout(gather, line, spans, nspans);
	size_t count = gather->signatures.count;

	if (known == DICT_ABSENT && layout != DICT_ABSENT && signature.choices != 0) {
		dict_intern(&gather->signatures, key);
		APPEND(gather->signature_layouts, count) = layout;
	}
	gather->last = layout != DICT_ABSENT ? signature : (struct signature){ 0 };
	return layout;
}

/* Times repeat only in runs, and ids not at all. */
static void
stop_hashing(struct gather *gather, struct raw_column *column)
{
	const struct bytes *texts = lexicon_texts(&column->distinct);

	column->listed = array_by_row(gather, sizeof(struct bytes));
	column->count = gather->block->rows;
	for (uint32_t row = 0; row < column->count; row++) {
		column->listed[row] = texts[column->codes[row]];
		column->codes[row] = row;
	}
}

/* Copies lie close together, and are made while the lines are still in the cache. */
static void
list_batch(struct arena *arena, struct raw_column *column, uint32_t count, uint32_t *codes)
{
	enum { PIECE = 32 };
	const struct bytes *batch = column->batch;
	const bool has_runs = column->field.type == TYPE_TIME;
	struct bytes *listed = column->listed + column->count;
	bool is_fresh[GATHER_BATCH];
	uint32_t nfresh = 0;
	size_t size = 0;

	for (uint32_t i = 0; i < count; i++) {
		is_fresh[i] = !has_runs || i == 0 || !bytes_equal_inline(batch[i], batch[i - 1]);
		size += batch[i].size;
	}
	for (uint32_t i = 0; i < count; i++) {
		nfresh += is_fresh[i];
		listed[nfresh - 1] = batch[i];
		codes[i] = column->count + nfresh - 1;
	}
	char *to = arena_reserve(arena, size);
	for (uint32_t i = 0; i < nfresh; i++) {
		const struct bytes text = listed[i];

		listed[i].data = to;
		for (size_t done = 0; done < text.size; done += PIECE)
			memcpy(to + done, text.data + done, PIECE);
		to += text.size;
	}
	arena_keep(arena, to);
	column->count += nfresh;
}

/* This waits until enough lines have been read for the arrays to take their place in memory. */
static void
make_room_for_all(struct gather *gather)
{
	const size_t size = gather->block->rows * sizeof(uint32_t);

	gather->room = gather->most_rows;
	gather->row_layouts =
	    memcpy(array_by_row(gather, sizeof(uint32_t)), gather->row_layouts, size);
	for (size_t i = 0; i < gather->ncolumns; i++) {
		struct raw_column *column = gather->columns[i];

		column->codes = memcpy(array_by_row(gather, sizeof(uint32_t)), column->codes, size);
		if (column->listed != nullptr)
			column->listed = memcpy(array_by_row(gather, sizeof(struct bytes)),
			    column->listed, column->count * sizeof(struct bytes));
	}
	arena_free(&gather->early);
}

static void
look_up_batch(struct gather *gather, uint32_t count)
{
	const uint32_t rows = gather->block->rows;
	size_t ntexts = 0;

	for (size_t i = 0; i < gather->ncolumns; i++) {
		struct raw_column *column = gather->columns[i];
		uint32_t *codes = column->codes + rows - count;

		if (column->listed != nullptr) {
			list_batch(&gather->block->arena, column, count, codes);
		} else {
			lexicon_intern(&column->distinct, column->batch, count, codes);
			column->count = column->distinct.count;
		}
		if (rows == TRIAL_ROWS && column->listed == nullptr &&
		    column->count >
			(column->field.type == TYPE_TIME ? rows / 16 : rows - rows / 64))
			stop_hashing(gather, column);
		/* Where every layout has the column, each row overwrites its place. */
		if (column->nlayouts < gather->layout_keys.count)
			clear_batch(column, 0);
		ntexts += column->count;
	}
	if (ntexts > MOST_TEXTS)
		gather->most_rows = rows;
	if (gather->early.held > 0 && (rows == gather->room || count < GATHER_BATCH))
		make_room_for_all(gather);
}

bool
gather_row(struct gather *gather, struct bytes line, const struct span *spans, size_t nspans,
    struct signature signature)
{
	const uint32_t row = gather->block->rows;

	if (row == gather->most_rows)
		return false;
	const uint32_t layout = signature.choices != 0 &&
		signature.choices == gather->last.choices &&
		signature.pattern == gather->last.pattern
	    ? gather->row_layouts[row - 1]
	    : find_layout(gather, line, spans, nspans, signature);
	if (layout == DICT_ABSENT)
		return false;
	struct raw_column *const *columns = gather->layouts[layout].columns;
	gather->row_layouts[row] = layout;
	for (size_t i = 0; layout != gather->direct_layout && i < gather->ndirect; i++)
		gather->direct[i][row % GATHER_BATCH] = (struct bytes){ nothing, 0 };
	for (size_t i = 0; i < nspans; i++)
		columns[i]->batch[row % GATHER_BATCH] = spans[i].text;
	if (++gather->block->rows % GATHER_BATCH == 0)
		look_up_batch(gather, GATHER_BATCH);
	return true;
}

void
gather_direct_latest(struct gather *gather)
{
	const uint32_t rows = gather->block->rows;
	const struct line_layout *layout = &gather->layouts[gather->row_layouts[rows - 1]];

	for (size_t i = 0; i < gather->ncolumns; i++) {
		gather->columns[i]->is_direct = false;
		clear_batch(gather->columns[i], rows % GATHER_BATCH);
	}
	gather->direct_layout = gather->row_layouts[rows - 1];
	gather->ndirect = layout->count;
	gather->direct = memory_resize(gather->direct, layout->count + 1, sizeof(*gather->direct));
	for (size_t i = 0; i < layout->count; i++) {
		layout->columns[i]->is_direct = true;
		gather->direct[i] = layout->columns[i]->batch;
	}
	gather->direct[layout->count] = gather->spare_batch;
}

uint32_t
gather_direct_rows(struct gather *gather, uint32_t place, uint32_t count)
{
	const uint32_t row = gather->block->rows;

	count = MIN(count, gather->most_rows - row);
	/* Lines that were no rows have left a gap. */
	for (size_t i = 0; place != row % GATHER_BATCH && i < gather->ndirect; i++)
		memmove(gather->direct[i] + row % GATHER_BATCH, gather->direct[i] + place,
		    count * sizeof(struct bytes));
	for (uint32_t i = 0; i < count; i++)
		gather->row_layouts[row + i] = gather->direct_layout;
	gather->last = (struct signature){ 0 };
	gather->block->rows += count;
	if (count > 0 && gather->block->rows % GATHER_BATCH == 0)
		look_up_batch(gather, GATHER_BATCH);
	return count;
}

void
gather_finish(struct gather *gather)
{
	look_up_batch(gather, gather->block->rows % GATHER_BATCH);
	for (size_t i = 0; i < gather->ncolumns; i++) {
		struct raw_column *column = gather->columns[i];

		column->is_distinct = column->listed == nullptr;
		column->texts =
		    column->is_distinct ? lexicon_texts(&column->distinct) : column->listed;
		if (!column->is_distinct && column->count == gather->block->rows)
			column->codes = nullptr;
	}
	interpret_fields(gather);
	for (size_t i = 0; i < gather->ncolumns; i++) {
		lexicon_free(&gather->columns[i]->distinct);
		free(gather->columns[i]->layouts);
	}
	free(gather->direct);
	free(gather->columns);
	free(gather->layouts);
	free(gather->signature_layouts);
	dict_free(&gather->fields);
	dict_free(&gather->names);
	dict_free(&gather->layout_keys);
	dict_free(&gather->signatures);
	buffer_free(&gather->scratch);
}
