#include "store/merge.h"

#include <inttypes.h>

#include "base/listing.h"
#include "base/sort.h"
#include "base/stats.h"
#include "block/verify.h"
#include "store/datafile.h"
#include "store/partition.h"
#include "stream/stream.h"

/*
 * A file or a block is merged with newer ones unless it is several times their size. So there are
 * few sizes, one of each, and no byte is written more than a few times. Tiny ones always are.
 */
enum { FILE_RATIO = 4, TINY_FILE_BYTES = 1 << 20, BLOCK_RATIO = 2, TINY_BLOCK_ROWS = 4096 };

struct plan {
	struct store *store;
	struct pieces pieces;
	struct listing paths; /* which the pieces borrow */
	struct store_files kept;
	size_t next_file, ndamaged;
};

size_t
merge_count_newest(const struct store_file *files, size_t count, uint64_t size)
{
	size_t left = count;

	while (left > 0 && files[left - 1].size < DATA_FILE_FULL_BYTES &&
	    files[left - 1].size <= MAX(FILE_RATIO * size, TINY_FILE_BYTES))
		size += files[--left].size;
	return count - left;
}

static int64_t
partition_of_file(const struct store *store, const struct store_file *file)
{
	return partition_of_range(store->manifest.period, file->range);
}

static struct time_range
range_of_block(const struct block *block, const struct store_file *file)
{
	const struct column *time = block_find(block, "time");

	if (!range_is_dated(file->range) || time == nullptr || time->summary.form != FORM_TIME)
		return file->range;
	return (struct time_range){ instant_seconds(time->summary.least),
		instant_seconds(time->summary.greatest) };
}

/* With is_suspect it leaves out the blocks that do not decode. Closes the reader. */
static bool
list_blocks(struct plan *plan, struct reader *reader, const struct store_file *file,
    bool is_suspect, struct error *error)
{
	struct stream stream = { .reader = reader, .unfinished = true };
	struct stored_block *stored;
	struct buffer start = { 0 };
	enum flow flow;

	if (reader == nullptr)
		return false;
	struct block *block = block_new();
	listing_add(&plan->paths, bytes_of(reader->name));
	member_add_start(&start);
	for (uint64_t offset = stream.offset = start.size;
	    (flow = stream_describe(&stream, block, &stored, error)) == FLOW_ON;
	    offset = stream.offset) {
		if (!is_suspect ||
		    (decode_asides(stored, block, error) && block_verify(block, error)))
			APPEND(plan->pieces.list, plan->pieces.count) =
			    (struct piece){ partition_of_file(plan->store, file),
				    range_of_block(block, file),
				    plan->paths.names[plan->paths.count - 1], offset,
				    stream.offset - offset, block->rows,
				    block->rows < FULL_BLOCK_ROWS ? PIECE_SMALL : PIECE_COPIED };
		block_clear(block);
	}
	buffer_free(&start);
	block_free(block);
	reader_close(reader);
	return flow == FLOW_END;
}

static void
pass_file(struct plan *plan, bool to_merge)
{
	const struct store_file *file = &plan->store->manifest.data.list[plan->next_file++];
	const size_t before = plan->pieces.count;
	struct error error;

	if (to_merge &&
	    list_blocks(
		plan, store_file_verify(plan->store->path, file, &error), file, false, &error)) {
		store_retire(plan->store, file);
		return;
	}
	if (to_merge)
		notice("%s", error.text);
	plan->ndamaged += to_merge;
	plan->pieces.count = before;
	APPEND(plan->kept.list, plan->kept.count) = *file;
}

/* Of the files that are yet to be passed, how many lie in partitions up to this one. */
static size_t
count_files_through(const struct plan *plan, int64_t partition)
{
	const struct store_files *files = &plan->store->manifest.data;
	size_t end = plan->next_file;

	while (end < files->count && partition_of_file(plan->store, &files->list[end]) <= partition)
		end++;
	return end - plan->next_file;
}

static void
keep_files_through(struct plan *plan, int64_t partition)
{
	for (size_t left = count_files_through(plan, partition); left > 0; left--)
		pass_file(plan, false);
}

/* For sorting by partition. */
static struct sort_entry
key_of(int64_t partition, size_t index)
{
	return (struct sort_entry){ (uint64_t)(partition + TIME_NEVER), (uint32_t)index };
}

static bool
carry_out(struct plan *plan, int scratch, size_t *ndamaged, struct error *error)
{
	struct store_files *files = &plan->store->manifest.data;

	keep_files_through(plan, TIME_NEVER);
	free(files->list);
	*files = plan->kept;
	const bool good = datafile_write(plan->store, &plan->pieces, scratch, error);
	struct sort_entry *order = memory_zeroed(2 * files->count + 1, sizeof(*order));
	for (size_t i = 0; i < files->count; i++)
		order[i] = key_of(partition_of_file(plan->store, &files->list[i]), i);
	sort_entries(order, order + files->count, files->count);
	struct store_files sorted = { 0 };
	for (size_t i = 0; i < files->count; i++)
		APPEND(sorted.list, sorted.count) = files->list[order[i].index];
	free(files->list);
	*files = sorted;
	*ndamaged += plan->ndamaged;
	free(order);
	free(plan->pieces.list);
	listing_free(&plan->paths);
	return good;
}

/* Takes in the files, and the last blocks of those, that are small beside what is new. */
static void
make_way(struct plan *plan, int64_t partition, uint64_t size, uint64_t rows)
{
	keep_files_through(plan, partition - 1);
	const size_t count = count_files_through(plan, partition), first = plan->pieces.count;
	const size_t nmerged = count == 0
	    ? 0
	    : merge_count_newest(&plan->store->manifest.data.list[plan->next_file], count, size);
	bool is_small = true;

	for (size_t left = count; left > 0; left--)
		pass_file(plan, left <= nmerged);
	for (size_t i = plan->pieces.count; i-- > first;) {
		struct piece *piece = &plan->pieces.list[i];

		is_small &= piece->kind != PIECE_COPIED &&
		    piece->rows <= MAX(BLOCK_RATIO * rows, TINY_BLOCK_ROWS);
		piece->kind = is_small ? PIECE_SMALL : PIECE_COPIED;
		rows += piece->rows;
	}
}

bool
merge_in(struct store *store, const struct pieces *pieces, int scratch, size_t *ndamaged,
    struct error *error)
{
	struct sort_entry *order = memory_zeroed(2 * pieces->count + 1, sizeof(*order));
	struct plan plan = { .store = store };

	for (size_t i = 0; i < pieces->count; i++)
		order[i] = key_of(pieces->list[i].partition, i);
	sort_entries(order, order + pieces->count, pieces->count);
	for (size_t first = 0, end = 0; first < pieces->count;) {
		uint64_t size = 0, rows = 0;

		for (; end < pieces->count && order[end].key == order[first].key; end++) {
			size += pieces->list[order[end].index].size;
			rows += pieces->list[order[end].index].rows;
		}
		make_way(&plan, pieces->list[order[first].index].partition, size, rows);
		while (first < end)
			APPEND(plan.pieces.list, plan.pieces.count) =
			    pieces->list[order[first++].index];
	}
	free(order);
	return carry_out(&plan, scratch, ndamaged, error);
}

bool
merge_all(struct store *store, size_t *ndamaged, struct error *error)
{
	struct plan plan = { .store = store };

	while (plan.next_file < store->manifest.data.count) {
		const struct store_file *files = &store->manifest.data.list[plan.next_file];
		const size_t count = count_files_through(&plan, partition_of_file(store, files));
		size_t nsmall = 0;

		for (size_t i = 0; i < count; i++)
			nsmall += files[i].size < DATA_FILE_FULL_BYTES;
		for (size_t i = 0; i < count; i++)
			pass_file(&plan, nsmall > 1 && files[i].size < DATA_FILE_FULL_BYTES);
	}
	uint64_t to_read = stats.bytes_read;
	for (size_t i = 0; i < plan.pieces.count; i++)
		to_read += plan.pieces.list[i].size;
	stats.bytes_to_read = to_read;
	return carry_out(&plan, -1, ndamaged, error);
}

static void
salvage_file(struct plan *plan)
{
	const struct store_file *file = &plan->store->manifest.data.list[plan->next_file++];
	char *path = path_join(plan->store->path, file->path);
	const size_t first = plan->pieces.count;
	struct error ignored;
	uint64_t rows = 0;

	list_blocks(plan, reader_open(path, &ignored), file, true, &ignored);
	for (size_t i = first; i < plan->pieces.count; i++)
		rows += plan->pieces.list[i].rows;
	notice("%s: was damaged or absent; %" PRIu64 " of its %" PRIu64 " rows are kept", path,
	    rows, file->rows);
	store_retire(plan->store, file);
	free(path);
}

bool
merge_damaged(struct store *store, struct error *error)
{
	struct plan plan = { .store = store };
	size_t ndamaged = 0;

	while (plan.next_file < store->manifest.data.count) {
		if (store_file_is_sound(
			store->path, &store->manifest.data.list[plan.next_file], error))
			pass_file(&plan, false);
		else
			salvage_file(&plan);
	}
	return carry_out(&plan, -1, &ndamaged, error);
}
