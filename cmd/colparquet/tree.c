#include "tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/listing.h"
#include "footer.h"
#include "store/partition.h"
#include "tree_record.h"

#define TREE_FILE "logcol.parquet"

const char *const tree_keys[] = { "year", "month", "day", "hour" };

size_t
tree_depth(const struct tree *tree)
{
	return 2 + (size_t)tree->period;
}

static void
insist(bool succeeded, const char *path)
{
	if (!succeeded)
		fatal("%s: %s", path, strerror(errno));
}

struct shelf *
tree_shelf(struct tree *tree, int64_t partition)
{
	size_t low = 0;

	for (size_t high = tree->count; low < high;) {
		const size_t middle = (low + high) / 2;

		if (tree->shelves[middle].partition < partition)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == tree->count || tree->shelves[low].partition != partition) {
		APPEND(tree->shelves, tree->count) = (struct shelf){ 0 };
		memmove(&tree->shelves[low + 1], &tree->shelves[low],
		    (tree->count - 1 - low) * sizeof(*tree->shelves));
		tree->shelves[low] = (struct shelf){ .partition = partition };
	}
	return &tree->shelves[low];
}

int32_t
tree_first_year(const struct tree *tree)
{
	for (size_t i = 0; i < tree->count; i++)
		if (tree->path == nullptr || tree->shelves[i].has_file)
			return civil_from_seconds(tree->shelves[i].partition).year;
	return -1;
}

/* To be freed. */
static char *
file_path(const struct tree *tree, int64_t partition)
{
	char *directory = partition_directory(tree->period, partition);
	char *path = memory_printf("%s/%s/" TREE_FILE, tree->path, directory);

	free(directory);
	return path;
}

/* A file that cannot be read has none, and so is written again. */
static void
read_stamp(struct shelf *shelf, const char *path)
{
	struct footer footer = { 0 };
	struct error ignored;
	struct reader *reader = reader_open(path, &ignored);

	if (reader != nullptr && footer_read(&footer, reader, &ignored)) {
		char *rest;

		shelf->count = (uint64_t)footer.file.numbers[FILE_ROWS];
		shelf->stamp.rows = strtoull(
		    arena_string(&footer.arena, footer_value(&footer, STAMP_KEY)), &rest, 16);
		shelf->stamp.table = strtoull(rest, &rest, 16);
		shelf->stamp.skipped_seconds = strtoull(rest, nullptr, 16);
	}
	reader_close(reader);
	arena_free(&footer.arena);
}

static void
find_file(struct tree *tree, const char *found, const int32_t *keys)
{
	const struct civil start = { keys[0], keys[1], keys[2], keys[3], 0, 0 };

	if (!civil_is_valid(start))
		return;
	char *path = file_path(tree, civil_to_seconds(start));
	if (strcmp(path, found) == 0) {
		struct shelf *shelf = tree_shelf(tree, civil_to_seconds(start));

		shelf->has_file = true;
		read_stamp(shelf, path);
	}
	free(path);
}

/* Finds our files. Under the lock, a temporary one is what a killed run has left. */
static void
walk(struct tree *tree, const char *path, size_t depth, int32_t *keys, bool sweeps)
{
	const bool is_leaf = depth == tree_depth(tree);
	struct dirent **entries;
	const int count = scandir(path, &entries, nullptr, alphasort);

	insist(count >= 0, path);
	for (int i = 0; i < count; free(entries[i++])) {
		const struct bytes name = bytes_of(entries[i]->d_name);
		struct bytes value = name;
		const struct bytes key = bytes_cut(&value, '=');
		char *inner = memory_printf("%s/%s", path, name.data);

		if (is_leaf && bytes_starts(name, BYTES(".logcol-")) &&
		    bytes_ends(name, BYTES(".tmp"))) {
			insist(!sweeps || unlink(inner) == 0, inner);
		} else if (is_leaf) {
			find_file(tree, inner, keys);
		} else if (bytes_is(key, tree_keys[depth]) && path_is_directory(inner)) {
			keys[depth] = (int32_t)strtol(value.data, nullptr, 10);
			walk(tree, inner, depth + 1, keys, sweeps);
		}
		free(inner);
	}
	free(entries);
}

void
tree_open(struct tree *tree, const char *path, bool to_write)
{
	tree->path = path;
	if (to_write) {
		insist(mkdir(path, 0777) == 0 || errno == EEXIST, path);
		/* It stays open, and so locked, until the process ends. */
		const int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		insist(fd >= 0 && flock(fd, LOCK_EX) == 0, path);
	}
	tree->has_record = path_is_tree(path);
	if (tree->has_record)
		tree_record_read(tree);
	else if (path_is_store(path))
		fatal_misuse(
		    "%s: is a store, or has other partitions; a tree needs its own directory",
		    path);
	walk(tree, path, 0, (int32_t[]){ 0, 1, 1, 0 }, to_write);
}

void
tree_refuse_loss(const struct tree *tree, const struct shelf *shelf, const char *cause)
{
	if (shelf->has_file && !tree->deletes)
		fatal("%s: %s; --delete lets the tree lose rows", file_path(tree, shelf->partition),
		    cause);
}

void
tree_settle(struct tree *tree)
{
	struct buffer text = { 0 };

	table_settle(&tree->table, tree_keys, tree_depth(tree));
	for (size_t i = 0; i < tree->table.columns.count; i++) {
		buffer_printf(&text, ",%s ", tree->table.fields[i].name);
		field_format_type(&tree->table.fields[i], &text);
	}
	tree->table_hash = hash_stable(buffer_bytes(&text));
	buffer_free(&text);
	for (const struct shelf *shelf = tree->shelves; shelf < tree->shelves + tree->count;
	    shelf++)
		tree->waits |= shelf->stamp.table != 0 && shelf->stamp.table != tree->table_hash;
}

/* Both take the path of a file, and deal with its directories below the tree's. */
static void
make_directories(const struct tree *tree, char *path)
{
	for (char *slash = path + strlen(tree->path) + 1; (slash = strchr(slash, '/')) != nullptr;
	    *slash++ = '/') {
		*slash = '\0';
		insist(mkdir(path, 0777) == 0 || errno == EEXIST, path);
	}
}

static void
remove_empty_directories(const struct tree *tree, char *path)
{
	for (char *slash; (slash = strrchr(path + strlen(tree->path) + 1, '/')) != nullptr;) {
		*slash = '\0';
		if (rmdir(path) != 0)
			break;
	}
}

static void
show(struct shelf *shelf)
{
	outfile_commit(shelf->staged);
	shelf->staged = nullptr;
	shelf->has_file = true;
}

static void
end_file(struct tree *tree)
{
	struct outfile *file = tree->writer.file;

	if (file == nullptr)
		return;
	struct shelf *shelf = tree_shelf(tree, tree->writing);
	char *stamp = memory_printf("%016" PRIx64 " %016" PRIx64 " %" PRIx64, shelf->wanted_rows,
	    tree->table_hash, shelf->wanted_skipped_seconds);
	writer_finish(&tree->writer, stamp);
	free(stamp);
	/* Else a power cut could leave the stamp without the rows that it vouches for. */
	insist(fdatasync(file->fd) == 0, file->name);
	outfile_close(file);
	tree->writer.file = nullptr;
	shelf->staged = file;
	shelf->is_kept = true;
	if (!tree->waits)
		show(shelf);
}

void
tree_add_group(void *context, const struct group *group)
{
	struct tree *tree = context;

	if (tree->writer.file == nullptr || tree->writing != group->partition) {
		char *path = file_path(tree, group->partition);

		end_file(tree);
		make_directories(tree, path);
		tree->writer = (struct writer){ .file = outfile_open(path), .table = &tree->table };
		tree->writing = group->partition;
		free(path);
	}
	writer_add(&tree->writer, group);
}

void
tree_commit(struct tree *tree)
{
	sigset_t all, before;

	end_file(tree);
	/* Until the last rename the files disagree, so a signal that can wait has to. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	for (struct shelf *shelf = tree->shelves; shelf < tree->shelves + tree->count; shelf++) {
		if (shelf->staged != nullptr) {
			show(shelf);
		} else if (tree->deletes && shelf->has_file && !shelf->is_kept) {
			char *path = file_path(tree, shelf->partition);

			insist(unlink(path) == 0, path);
			remove_empty_directories(tree, path);
			shelf->has_file = false;
			free(path);
		}
	}
	pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void
tree_free(struct tree *tree)
{
	table_free(&tree->table);
	free(tree->shelves);
}
