#include "store/upkeep.h"

#include <inttypes.h>
#include <time.h>

#include "block/numbers.h"
#include "input/input.h"
#include "query/drain.h"
#include "store/ledger.h"
#include "store/merge.h"
#include "store/partition.h"
#include "stream/stream.h"

bool
store_compact(struct store *store, size_t *ndamaged, struct error *error)
{
	if (!store_sweep(store, error) || !merge_all(store, ndamaged, error))
		return false;
	if (store->retired.count > 0)
		store_commit(store);
	return true;
}

static bool
add_columns_of(struct schema *schema, const struct store *store, const struct store_file *file)
{
	struct error ignored;
	struct stream stream = { .reader = store_file_open(store->path, file, &ignored) };
	struct block *block = block_new();
	struct stored_block *stored;
	enum flow flow = flow_if(stream.reader != NULL);

	while (flow == FLOW_ON &&
	    (flow = stream_describe(&stream, block, &stored, &ignored)) == FLOW_ON) {
		schema_add_block(schema, block);
		block_clear(block);
	}
	block_free(block);
	reader_close(stream.reader);
	return flow == FLOW_END;
}

/* As a rule the first file has them all. One that cannot be read may have any. */
static void
drop_unused_columns(struct store *store)
{
	struct manifest *manifest = &store->manifest;
	struct schema used = { 0 }, kept = { 0 };
	bool is_sure = true;

	for (size_t i = 0; i < manifest->data.count && used.nvisible < manifest->schema.nvisible;
	     i++)
		is_sure &= add_columns_of(&used, store, &manifest->data.list[i]);
	for (size_t i = 0; i < manifest->schema.count; i++) {
		const struct schema_column *column = &manifest->schema.columns[i];

		if (!is_sure || column->hidden || schema_find(&used, column->name) != NULL)
			schema_add(&kept, *column);
	}
	schema_free(&used);
	schema_free(&manifest->schema);
	manifest->schema = kept;
}

bool
store_expire(struct store *store, int64_t before, struct error *error)
{
	struct manifest *manifest = &store->manifest;
	struct store_files *files = &manifest->data;
	const int64_t limit = partition_at(manifest->period, before);
	/* A date in the future must not shut out the logs that are yet to be written. */
	const int64_t horizon = MIN(limit, partition_at(manifest->period, time(NULL)));
	size_t kept = 0;

	for (size_t i = 0; i < files->count; i++) {
		if (partition_of_range(manifest->period, files->list[i].range) < limit)
			store_retire(store, &files->list[i]);
		else
			files->list[kept++] = files->list[i];
	}
	const bool changes = kept < files->count || horizon > manifest->horizon;
	files->count = kept;
	if (store->retired.count > 0)
		drop_unused_columns(store);
	manifest->horizon = MAX(manifest->horizon, horizon);
	/* The disk may be full, so room is made before the ledger is written anew. */
	if (changes)
		store_commit(store);
	if (!ledger_expire(store, error))
		return false;
	if (store->retired.count > 0)
		store_commit(store);
	return true;
}

struct audit {
	struct sink sink;
	const struct manifest *manifest;
	const struct store_file *file;
	_Atomic uint64_t rows;
};

static bool
has_times_within(const struct block *block, struct time_range range)
{
	const struct column *time = block_find(block, "time");

	if (!range_is_dated(range) || block->rows == 0)
		return true;
	if (time == NULL)
		return false;
	const struct summary found = values_summarize(&time->values, time->type);
	return found.form == FORM_TIME && !found.has_missing &&
	    instant_seconds(found.least) >= range.least &&
	    instant_seconds(found.greatest) <= range.greatest;
}

static enum flow
audit_block(void *sink, struct block *block, struct error *error)
{
	struct audit *audit = sink;
	bool agrees = true;

	if (!block_load_all(block, error))
		return FLOW_FAILED;
	audit->rows += block->rows;
	for (size_t i = 0; i < block->ncolumns; i++)
		agrees &= block->columns[i]->hidden ||
		    schema_find(&audit->manifest->schema, block->columns[i]->name) != NULL;
	return flow_if((agrees && has_times_within(block, audit->file->range)) ||
	    fail(error, "%s: has other columns or times than the manifest says",
		block->origin.file));
}

static bool
lies_in_its_partition(enum period period, const struct store_file *file)
{
	const int64_t partition = partition_of_range(period, file->range);
	char *directory = partition_directory(period, partition);
	const bool lies = bytes_starts(bytes_of(file->path), bytes_of(directory)) &&
	    (partition == TIME_NEVER || partition_at(period, file->range.greatest) == partition);

	free(directory);
	return lies;
}

static bool
check_data(const struct snapshot *snapshot, const struct store_file *file, struct error *error)
{
	struct audit audit = { { .prepare = audit_block }, snapshot->manifest, file, 0 };
	struct reader *reader = store_file_verify(snapshot->path, file, error);

	if (reader == NULL)
		return false;
	struct source *source = input_stream(reader, false, snapshot->request);
	const bool good = drain(source, &audit.sink, error) &&
	    ((audit.rows == file->rows &&
		 lies_in_its_partition(snapshot->manifest->period, file)) ||
		fail(error, "%s: has other rows than the manifest says", reader->name));
	source_free(source);
	return good;
}

static bool
check_ledger(const struct snapshot *snapshot, const struct store_file *file, struct error *error)
{
	struct reader *reader = store_file_verify(snapshot->path, file, error);
	struct entries entries = { 0 };
	const bool good = reader != NULL && ledger_read(snapshot->path, file, &entries, error);

	reader_close(reader);
	free(entries.list);
	return good;
}

bool
store_check(const char *path, size_t *ndamaged, struct error *error)
{
	const struct request everything = { .all_columns = true, .hidden = true };
	struct snapshot *snapshot = snapshot_open(path, &everything, error);

	if (snapshot == NULL)
		return false;
	const struct store_files *data = &snapshot->manifest->data,
				 *ledger = &snapshot->manifest->ledger;
	for (size_t i = 0; i < data->count + ledger->count; i++) {
		if (i < data->count ? check_data(snapshot, &data->list[i], error)
				    : check_ledger(snapshot, &ledger->list[i - data->count], error))
			continue;
		notice("%s", error->text);
		++*ndamaged;
	}
	source_free(&snapshot->source);
	return true;
}
