#include "store/store.h"

#include <bsd/stdlib.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/listing.h"
#include "base/tempfile.h"
#include "store/sweep.h"

#define NEXT_MANIFEST ".manifest.new"
/* There while the store may hold files that the manifest does not name. */
#define UNTIDY ".untidy"

/* How long a writer waits its turn before it says so, unless someone is watching. */
enum { QUIET_TRIES = 500, TRY_MICROSECONDS = 10000 };

static void
insist(bool succeeded, const char *path)
{
	if (!succeeded)
		fatal("%s: %s", path, strerror(errno));
}

static struct outfile *
create(const struct store *store, const char *name, int flags)
{
	char *path = path_join(store->path, name);
	struct outfile *file =
	    outfile_adopt(open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666), path);

	free(path);
	return file;
}

static void
mark_untidy(struct store *store)
{
	if (!store->is_marked)
		outfile_commit(create(store, UNTIDY, 0));
	store->is_marked = true;
}

static void
sync_within(const struct store *store, struct bytes directory)
{
	char *inside = memory_printf("%s/%.*s/.", store->path, (int)directory.size, directory.data);

	sync_parent_directory(inside);
	free(inside);
}

static void
make_directories(struct store *store, struct bytes directory)
{
	dict_intern(&store->unsynced, BYTES("."));
	for (struct bytes rest = directory; rest.size > 0;) {
		const struct bytes leading =
		    bytes_between(directory.data, bytes_end(bytes_cut(&rest, '/')));

		dict_intern(&store->unsynced, leading);
		char *path = memory_printf("%s/%.*s", store->path, (int)leading.size, leading.data);
		insist(mkdir(path, 0777) == 0 || errno == EEXIST, path);
		free(path);
	}
}

struct new_file
store_new_file(struct store *store, const char *directory, const char *ending)
{
	/* A run that was killed has used this generation too, hence the random part. */
	char *name = memory_printf("%s/%08" PRId64 "-%08x%08x%s", directory,
	    store->manifest.generation + 1, arc4random(), arc4random(), ending);
	const char *path = arena_string(&store->manifest.arena, bytes_of(name));

	free(name);
	mark_untidy(store);
	make_directories(store, (struct bytes){ path, strlen(directory) });
	struct tempfile *listed = tempfile_enlist(path_join(store->path, path));
	APPEND(store->uncommitted, store->nuncommitted) = listed;
	return (struct new_file){ create(store, path, O_EXCL), listed,
		{ .path = path, .range = RANGE_EMPTY } };
}

/* Its directory stays, since the next commit will sync it. */
void
store_abandon_file(struct store *store, struct new_file *file)
{
	size_t place = 0;

	if (file->out == nullptr)
		return;
	outfile_abandon(file->out);
	file->out = nullptr;
	while (store->uncommitted[place] != file->listed)
		place++;
	store->uncommitted[place] = store->uncommitted[--store->nuncommitted];
	tempfile_remove(file->listed);
}

void
new_file_write(struct new_file *file, struct bytes data)
{
	outfile_write(file->out, data);
	file->facts.size += data.size;
	file->facts.checksum = libdeflate_crc32(file->facts.checksum, data.data, data.size);
}

static void
close_durably(struct outfile *file)
{
	insist(fsync(file->fd) == 0, file->name);
	outfile_commit(file);
}

static void
sync_finished(void *store, size_t index)
{
	close_durably(((struct store *)store)->finished[index]);
}

static void
sync_directory(void *context, size_t index)
{
	const struct store *store = context;

	sync_within(store, store->unsynced.values[index]);
}

static void
sync_files(struct store *store)
{
	threads_for_each_wait(store->nfinished, sync_finished, store);
	store->nfinished = 0;
}

void
store_finish_file(struct store *store, struct new_file *file, struct store_files *files)
{
	if (store->nfinished == SYNCED_TOGETHER)
		sync_files(store);
	store->finished[store->nfinished++] = file->out;
	file->out = nullptr;
	APPEND(files->list, files->count) = file->facts;
}

void
store_retire(struct store *store, const struct store_file *file)
{
	mark_untidy(store);
	APPEND(store->retired.list, store->retired.count) = *file;
}

void
store_commit(struct store *store)
{
	char *from = path_join(store->path, NEXT_MANIFEST);
	char *to = path_join(store->path, STORE_MANIFEST);
	struct buffer text = { 0 };

	sync_files(store);
	threads_for_each_wait(store->unsynced.count, sync_directory, store);
	dict_free(&store->unsynced);
	store->manifest.generation++;
	manifest_format(&store->manifest, &text);
	/* Never in place: a copy made of hard links may share the file. */
	unlink(from);
	struct outfile *file = create(store, NEXT_MANIFEST, O_EXCL);
	outfile_write(file, buffer_bytes(&text));
	close_durably(file);
	while (store->nuncommitted > 0)
		tempfile_keep(store->uncommitted[--store->nuncommitted]);
	insist(rename(from, to) == 0, to);
	sync_parent_directory(to);
	for (size_t i = 0; i < store->retired.count; i++)
		sweep_file(store, store->retired.list[i].path);
	store->retired.count = 0;
	buffer_free(&text);
	free(from);
	free(to);
}

static bool
has_all(const struct store *store, const struct store_files *files, struct error *error)
{
	for (size_t i = 0; i < files->count; i++) {
		struct reader *reader = store_file_open(store->path, &files->list[i], error);

		if (reader == nullptr)
			return false;
		reader_close(reader);
	}
	return true;
}

bool
store_has_all_files(const struct store *store, struct error *error)
{
	return has_all(store, &store->manifest.data, error) &&
	    has_all(store, &store->manifest.ledger, error);
}

bool
store_sweep(struct store *store, struct error *error)
{
	/* In a torn copy, the files that the manifest lacks may be all that is left of the rows. */
	if (!store_has_all_files(store, error)) {
		error_locate(
		    error, "%s: is an unfinished copy, or needs logstore repair", store->path);
		return false;
	}
	/* A writer may have died before its rename was durable; the old state needs its files. */
	sync_within(store, BYTES("."));
	mark_untidy(store);
	store->has_leftovers = false;
	sweep_all(store);
	return true;
}

static bool
has_file(const struct store *store, const char *name)
{
	char *path = path_join(store->path, name);
	const bool has = access(path, F_OK) == 0;

	free(path);
	return has;
}

/* Nothing is put in a directory that is someone else's, not even a lock. */
static bool
find_room(struct store *store, bool may_make, struct error *error)
{
	struct listing names = { 0 };

	if (may_make && mkdir(store->path, 0777) != 0 && errno != EEXIST)
		return fail(error, "%s: %s", store->path, strerror(errno));
	if (!listing_read_directory(&names, store->path, error))
		return false;
	const bool is_empty = names.count == (size_t)listing_has(&names, "lost+found");
	listing_free(&names);
	return (may_make && is_empty) || has_file(store, STORE_MANIFEST) ||
	    fail(error, "%s: has no " STORE_MANIFEST ", so it is no store%s", store->path,
		may_make ? ", and it is not empty" : "");
}

static bool
take_turn(struct store *store, struct error *error)
{
	char *path = path_join(store->path, STORE_LOCK);

	store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	bool good = store->lock >= 0;
	for (int left = isatty(STDERR_FILENO) ? 0 : QUIET_TRIES; good &&
	    manifest_lock(store->lock, left < 0 ? F_OFD_SETLKW : F_OFD_SETLK, F_WRLCK, 0, 1) < 0;
	    left--) {
		good = errno == EAGAIN || errno == EACCES;
		if (good && left == 0)
			notice("%s: waiting for another writer", store->path);
		else if (good)
			usleep(TRY_MICROSECONDS);
	}
	good = good || fail(error, "%s: %s", path, strerror(errno));
	free(path);
	return good;
}

static bool
begin(struct store *store, enum period new_period, struct error *error)
{
	if (!find_room(store, new_period != PERIOD_COUNT, error) || !take_turn(store, error))
		return false;
	if (new_period != PERIOD_COUNT && !has_file(store, STORE_MANIFEST)) {
		store->manifest = (struct manifest){ .period = new_period, .horizon = -TIME_NEVER };
		sync_within(store, BYTES(".."));
		store_commit(store);
		return true;
	}
	return manifest_read(&store->manifest, store->path, error);
}

bool
store_tidy(struct store *store, struct error *error)
{
	return !has_file(store, UNTIDY) || store_sweep(store, error);
}

struct store *
store_open(const char *path, enum period new_period, int level, struct error *error)
{
	struct store *store = NEW(struct store);

	*store = (struct store){ .path = path, .lock = -1, .level = level };
	if (begin(store, new_period, error))
		return store;
	store_close(store);
	return nullptr;
}

void
store_close(struct store *store)
{
	char *mark = path_join(store->path, UNTIDY);

	while (store->nuncommitted > 0)
		tempfile_remove(store->uncommitted[--store->nuncommitted]);
	if (store->is_marked && !store->has_leftovers)
		unlink(mark);
	while (store->nfinished > 0)
		outfile_abandon(store->finished[--store->nfinished]);
	if (store->lock >= 0)
		close(store->lock);
	manifest_free(&store->manifest);
	dict_free(&store->unsynced);
	free(store->retired.list);
	free(store->uncommitted);
	free(mark);
	free(store);
}

struct reader *
store_file_verify(const char *store, const struct store_file *file, struct error *error)
{
	struct reader *reader = store_file_open(store, file, error);
	struct bytes seen = { 0 };
	uint32_t sum = 0;
	bool good = reader != nullptr;

	for (uint64_t offset = 0; good && offset < file->size; offset += seen.size) {
		good = reader_peek(reader, offset, 256 * KIB, &seen, error);
		sum = good ? libdeflate_crc32(sum, seen.data, seen.size) : 0;
	}
	if (good &&
	    (sum == file->checksum ||
		fail(error, "%s: is damaged: it fails the manifest's checksum", reader->name)))
		return reader;
	reader_close(reader);
	return nullptr;
}

bool
store_file_is_sound(const char *store, const struct store_file *file, struct error *error)
{
	struct reader *reader = store_file_verify(store, file, error);
	const bool is_sound = reader != nullptr;

	reader_close(reader);
	return is_sound;
}
