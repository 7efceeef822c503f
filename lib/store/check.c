#include "store/check.h"

#include "block/numbers.h"
#include "block/verify.h"
#include "input/input.h"
#include "query/drain.h"
#include "store/ledger.h"
#include "store/partition.h"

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
	if (time == nullptr)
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

	if (!block_verify(block, error))
		return FLOW_FAILED;
	audit->rows += block->rows;
	for (size_t i = 0; i < block->ncolumns; i++)
		agrees &= block->columns[i]->hidden ||
		    schema_find(&audit->manifest->schema, block->columns[i]->name) != nullptr;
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

	if (reader == nullptr)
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
	struct entries entries = { 0 };
	const bool good = store_file_is_sound(snapshot->path, file, error) &&
	    ledger_read(snapshot->path, file, &entries, error);

	free(entries.list);
	return good;
}

bool
store_check(const char *path, size_t *ndamaged, struct error *error)
{
	const struct request everything = { .all_columns = true, .hidden = true };
	struct snapshot *snapshot = snapshot_open(path, &everything, error);

	if (snapshot == nullptr)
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
