#include "store/upkeep.h"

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
	enum flow flow = flow_if(stream.reader != nullptr);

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

		if (!is_sure || column->hidden || schema_find(&used, column->name) != nullptr)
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
	const int64_t horizon = partition_at(manifest->period, before);
	size_t kept = 0;

	for (size_t i = 0; i < files->count; i++) {
		if (partition_of_range(manifest->period, files->list[i].range) < horizon)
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
