/* Keeping a tree up with a store, with no more work than its changes call for. */
#include <bsd/stdlib.h>
#include <ctype.h>
#include <inttypes.h>

#include "base/hash.h"
#include "base/listing.h"
#include "base/stats.h"
#include "export.h"
#include "input/snapshot.h"
#include "query/drain.h"
#include "spool.h"
#include "store/partition.h"
#include "tree_record.h"

/* Spooled at a time: enough for all threads, and little to lose to a kill. */
enum { BATCH_ROWS = 32 * BLOCK_ROWS };

struct mirror {
	struct cli *cli;
	struct tree *tree;
	const struct manifest *manifest;
	struct dict files; /* their whole paths, in the order of the manifest */
	int64_t *partitions; /* likewise: the tree's */
	struct arena arena;
};

static uint64_t
mix(uint64_t hash, struct bytes text)
{
	const uint64_t words[] = { htole64(hash), htole64(hash_stable(text)) };

	return hash_stable((struct bytes){ (const char *)words, sizeof(words) });
}

/* A list in a file, or a span before now, can mean something else tomorrow. */
static bool
may_change_meaning(const char *expression)
{
	for (const char *at = expression; *at != '\0'; at++)
		if (*at == '@' ||
		    (*at == '-' && is_digit(at[1]) &&
			(at == expression || !isalnum((uint8_t)at[-1])) &&
			isalpha((uint8_t)at[1 + strspn(at + 1, "0123456789.")])))
			return true;
	return false;
}

static uint64_t
hash_selection(const struct cli *cli, bool *is_volatile)
{
	const uint64_t selecting = TAKES(COLUMNS) | TAKES(WHERE) | TAKES(VARIABLE) | TAKES(ZONE);
	uint64_t hash = 1;

	for (size_t i = 0; i < cli->line.noptions; i++) {
		const struct given_option given = cli->line.options[i];

		if ((selecting >> given.id & 1) == 0)
			continue;
		hash = mix(mix(hash, bytes_of(option_name(given.id))), bytes_of(given.value));
		*is_volatile |= may_change_meaning(given.value);
	}
	return hash;
}

/* A bound counts only where it cuts a file, so that one which moves spares the other files. */
static uint64_t
mix_bound(uint64_t hash, struct decimal bound, bool is_until, struct time_range range)
{
	char text[DECIMAL_MOST_BYTES];

	if (bound.scale < 0)
		return hash;
	const int64_t second = instant_seconds(bound);
	if (!range_is_dated(range) || (second >= range.least && second <= range.greatest))
		return mix(mix(hash, is_until ? BYTES("<") : BYTES(">")),
		    bytes_between(text, decimal_format(text, bound, 0)));
	return (second < range.least) == is_until ? mix(hash, BYTES("none")) : hash;
}

static void
plan(struct mirror *self, uint64_t seed)
{
	const struct store_files *files = &self->manifest->data;
	struct tree *tree = self->tree;

	self->partitions = ARENA_ARRAY(&self->arena, int64_t, files->count);
	for (size_t i = 0; i < files->count; i++) {
		const struct store_file *file = &files->list[i];
		char *path = path_join(self->cli->inputs[0], file->path);
		char *facts = memory_printf("%s %" PRIu32, file->path, file->checksum);

		dict_intern(&self->files, bytes_of(path));
		self->partitions[i] = range_is_dated(file->range)
		    ? partition_of_range(tree->period, file->range)
		    : UNDATED_PARTITION;
		if (file->rows > 0) {
			uint64_t *hash = &tree_shelf(tree, self->partitions[i])->wanted_rows;

			*hash = mix(*hash + seed, bytes_of(facts));
			*hash = mix_bound(*hash, self->cli->since, false, file->range);
			*hash = mix_bound(*hash, self->cli->until, true, file->range);
		}
		free(facts);
		free(path);
	}
	for (struct shelf *shelf = tree->shelves; shelf < tree->shelves + tree->count; shelf++) {
		shelf->is_kept = shelf->wanted_rows != 0 && shelf->stamp.rows == shelf->wanted_rows;
		if (self->cli->since.scale >= 0)
			shelf->wanted_skipped_seconds =
			    (uint64_t)MAX(0, instant_seconds(self->cli->since) - shelf->partition);
	}
}

/* Why the run would cost this file rows, or null. One that has expired whole is left alone. */
static const char *
cause_of_loss(const struct mirror *self, const struct shelf *shelf)
{
	const bool has_expired = shelf->partition < self->manifest->horizon &&
	    (shelf->partition != UNDATED_PARTITION || shelf->wanted_rows == 0);

	if (shelf->is_kept)
		return nullptr;
	if (has_expired && shelf->wanted_rows != 0)
		return "some of its rows have expired, so the store cannot write it again";
	if (has_expired)
		return shelf->count == 0 || shelf->stamp.table == self->tree->table_hash
		    ? nullptr
		    : "the columns have changed, and its rows have expired; move it out of the "
		      "tree";
	if (shelf->wanted_rows == 0)
		return "the store has nothing for this partition, and a tree follows one store";
	if (shelf->wanted_skipped_seconds > shelf->stamp.skipped_seconds)
		return "--since would cut it, and is not needed: only what has changed is read";
	return shelf->wanted_count < shelf->count ? "it has more rows than this run chooses"
						  : nullptr;
}

/* Runs the files of these shelves, but for those that are kept, through a spool. */
static void
drain_shelves(struct mirror *self, size_t first, size_t end, bool only_learns)
{
	struct cli *cli = self->cli;
	struct tree *tree = self->tree;
	struct manifest chosen = *self->manifest;
	struct spool spool = { .table = &tree->table,
		.zone = cli->scope.zone,
		.only_learns = only_learns,
		.files = &self->files,
		.file_partitions = self->partitions };
	struct error error;

	chosen.data = (struct store_files){ 0 };
	for (size_t i = 0; i < self->manifest->data.count; i++) {
		if (self->manifest->data.list[i].rows == 0)
			continue;
		const struct shelf *shelf = tree_shelf(tree, self->partitions[i]);
		if (!shelf->is_kept && shelf >= tree->shelves + first &&
		    shelf < tree->shelves + end)
			APPEND(chosen.data.list, chosen.data.count) = self->manifest->data.list[i];
	}
	struct snapshot *snapshot = snapshot_open(cli->inputs[0], &cli->request, &error);
	cli_insist(snapshot != nullptr, &error);
	snapshot->manifest = &chosen;
	cli->input = &snapshot->source;
	cli_prepare_input(cli);
	source_add_step(cli->input, cli_choose_columns(cli));
	cli_insist(drain(cli->input, spool_start(&spool), &error), &error);
	for (size_t i = 0; only_learns && i < spool.count; i++)
		tree_shelf(tree, spool.groups[i].partition)->wanted_count += spool.groups[i].rows;
	if (!only_learns)
		spool_unload(&spool, tree_add_group, tree);
	spool.sink.free(&spool.sink);
	source_free(cli->input);
	free(chosen.data.list);
}

/* A file is read twice or not at all, where progress would count on once. */
static void
correct_workload(const struct mirror *self)
{
	const struct store_files *files = &self->manifest->data;

	for (size_t i = 0; self->tree->path != nullptr && i < files->count; i++)
		if (files->list[i].rows > 0)
			stats.bytes_beyond += (int64_t)files->list[i].size *
			    (tree_shelf(self->tree, self->partitions[i])->is_kept ? -1 : 1);
}

static void
write_shelves(struct mirror *self)
{
	const struct store_files *files = &self->manifest->data;
	struct tree *tree = self->tree;
	uint64_t *rows = ARENA_ZEROS(&self->arena, uint64_t, tree->count), batch = 0;

	for (size_t i = 0; i < tree->count; i++)
		tree->shelves[i].is_kept &= tree->shelves[i].stamp.table == tree->table_hash;
	for (size_t i = 0; i < files->count; i++)
		if (files->list[i].rows > 0)
			rows[tree_shelf(tree, self->partitions[i]) - tree->shelves] +=
			    files->list[i].rows;
	for (size_t first = 0, end = 1; end <= tree->count; end++) {
		batch += tree->shelves[end - 1].is_kept ? 0 : rows[end - 1];
		if (batch >= BATCH_ROWS || (batch > 0 && end == tree->count)) {
			drain_shelves(self, first, end, false);
			first = end;
			batch = 0;
		}
	}
}

void
export_store_to_tree(struct cli *cli, struct tree *tree)
{
	struct mirror self = { .cli = cli, .tree = tree, .files.copies = &self.arena };
	struct error error;
	struct snapshot *snapshot = snapshot_open(cli->inputs[0], &cli->request, &error);
	bool is_volatile = false;
	const uint64_t selection = hash_selection(cli, &is_volatile);

	cli_insist(snapshot != nullptr, &error);
	self.manifest = snapshot->manifest;
	if (!tree->has_record && cli_option(cli, OPTION_BY) == nullptr)
		tree->period = self.manifest->period;
	if (tree->period > self.manifest->period)
		fatal_misuse("%s: is partitioned by %s, so its tree cannot be by %s",
		    cli->inputs[0], period_names[self.manifest->period],
		    period_names[tree->period]);
	export_request_columns(cli);
	/* A new release writes the files again, but keeps the table, which expired ones have. */
	plan(&self, mix(selection, BYTES(LOGCOL_VERSION)) + (is_volatile ? arc4random() : 0));
	/* The record speaks for the files that are kept only if it was made for these options. */
	if (tree->selection != selection) {
		table_free(&tree->table);
		for (size_t i = 0; i < tree->count; i++)
			tree->shelves[i].is_kept = false;
	}
	tree->selection = selection;
	correct_workload(&self);
	drain_shelves(&self, 0, tree->count, true);
	tree_settle(tree);
	for (size_t i = 0; i < tree->count; i++) {
		const char *cause = cause_of_loss(&self, &tree->shelves[i]);

		if (cause != nullptr)
			tree_refuse_loss(tree, &tree->shelves[i], cause);
	}
	if (tree->path != nullptr) {
		/* The second pass meets them all again. */
		stats.files = stats.rows = stats.blocks_read = stats.blocks_skipped = 0;
		tree_record_write(tree);
		write_shelves(&self);
		tree_commit(tree);
	}
	source_free(&snapshot->source);
	dict_free(&self.files);
	arena_free(&self.arena);
	cli_print_stats(cli);
}
