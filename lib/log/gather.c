#include "log/gather.h"

#include "base/wire.h"
#include "log/interpret.h"

void
gather_begin(struct gather *gather, struct block *block, const struct field *fields, size_t nfields,
    uint32_t most_rows)
{
	*gather = (struct gather){
		.block = block,
		.most_rows = most_rows,
		.nfields = nfields,
		.columns = ARENA_ZEROS(&block->arena, struct raw_column *, nfields),
		.fields = fields,
		.layouts.copies = &block->arena,
		.row_layouts = ARENA_ARRAY(&block->arena, uint32_t, most_rows),
		.signatures.copies = &block->arena,
	};
}

static void
clear_batch(struct raw_column *column)
{
	for (size_t i = 0; i < GATHER_BATCH; i++)
		column->batch[i] = BYTES("");
}

static void
need_column(struct gather *gather, size_t field)
{
	struct arena *arena = &gather->block->arena;
	const uint32_t earlier = gather->block->rows / GATHER_BATCH * GATHER_BATCH;

	if (gather->columns[field] != NULL)
		return;
	struct raw_column *column = gather->columns[field] =
	    ARENA_ZEROS(arena, struct raw_column, 1);
	column->field = gather->fields[field];
	column->texts.copies = arena;
	column->codes = ARENA_ARRAY(arena, uint32_t, gather->most_rows);
	memset(column->codes, 0, earlier * sizeof(*column->codes));
	if (earlier > 0)
		dict_intern(&column->texts, BYTES(""));
	clear_batch(column);
}

static uint32_t
intern_layout(struct gather *gather, struct bytes line, const struct span *spans, size_t nspans)
{
	const char *at = line.data;

	gather->scratch.size = 0;
	for (size_t i = 0; i < nspans; i++) {
		wire_add_string(&gather->scratch, bytes_between(at, spans[i].text.data));
		wire_add_varint(&gather->scratch, spans[i].field);
		at = bytes_end(spans[i].text);
		need_column(gather, spans[i].field);
	}
	wire_add_string(&gather->scratch, bytes_between(at, bytes_end(line)));
	return dict_intern(&gather->layouts, buffer_bytes(&gather->scratch));
}

static uint32_t
find_layout(struct gather *gather, struct bytes line, const struct span *spans, size_t nspans,
    uint64_t signature)
{
	size_t known = gather->signatures.count;

	gather->last_signature = signature;
	if (signature == 0)
		return intern_layout(gather, line, spans, nspans);
	const uint32_t id = dict_intern(
	    &gather->signatures, (struct bytes){ (const char *)&signature, sizeof(signature) });
	if (id == known)
		APPEND(gather->signature_layouts, known) =
		    intern_layout(gather, line, spans, nspans);
	return gather->signature_layouts[id];
}

static void
look_up_batch(struct gather *gather, uint32_t count)
{
	for (size_t field = 0; field < gather->nfields; field++) {
		struct raw_column *column = gather->columns[field];

		if (column == NULL)
			continue;
		dict_intern_all(&column->texts, column->batch, count,
		    column->codes + gather->block->rows - count);
		clear_batch(column);
	}
}

void
gather_row(struct gather *gather, struct bytes line, const struct span *spans, size_t nspans,
    uint64_t signature)
{
	const uint32_t row = gather->block->rows;
	struct raw_column *const *columns = gather->columns;

	gather->row_layouts[row] = signature != 0 && signature == gather->last_signature
	    ? gather->row_layouts[row - 1]
	    : find_layout(gather, line, spans, nspans, signature);
	for (size_t i = 0; i < nspans; i++)
		columns[spans[i].field]->batch[row % GATHER_BATCH] = spans[i].text;
	if (++gather->block->rows % GATHER_BATCH == 0)
		look_up_batch(gather, GATHER_BATCH);
}

/* A request that is no request line has no method, yet its log has that column. */
static bool
is_implied(const struct gather *gather, size_t field)
{
	const char *name = gather->fields[field].column;

	if (gather->block->rows == 0)
		return gather->fields[field].is_usual;
	return gather->fields[field].is_usual &&
	    (strcmp(name, "method") == 0 || strcmp(name, "protocol") == 0);
}

void
gather_finish(struct gather *gather)
{
	for (size_t field = 0; field < gather->nfields; field++)
		if (is_implied(gather, field))
			need_column(gather, field);
	look_up_batch(gather, gather->block->rows % GATHER_BATCH);
	interpret_fields(gather);
	for (size_t field = 0; field < gather->nfields; field++)
		if (gather->columns[field] != NULL)
			dict_free(&gather->columns[field]->texts);
	dict_free(&gather->layouts);
	dict_free(&gather->signatures);
	free(gather->signature_layouts);
	buffer_free(&gather->scratch);
}
