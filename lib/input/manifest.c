#include "input/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/listing.h"
#include "block/numbers.h"
#include "stream/member.h"
#include "stream/reader.h"

#define TITLE "logcol store "
#define END_FORMAT "end %010" PRIu32 "\n"

enum { STORE_VERSION = 1, END_BYTES = 15 };

const char *const period_names[PERIOD_COUNT] = { "month", "day", "hour" };

enum period
period_named(struct bytes name)
{
	enum period period = PERIOD_MONTH;

	while (period < PERIOD_COUNT && !bytes_is(name, period_names[period]))
		period++;
	return period;
}

bool
path_is_store(const char *path)
{
	struct listing names = { 0 };
	struct error ignored;
	bool found = false;

	const size_t count = listing_read_directory(&names, path, &ignored) ? names.count : 0;
	for (size_t i = 0; i < count && !found; i++) {
		const struct bytes name = bytes_of(names.names[i]);
		char *whole = path_join(path, name.data);

		found = bytes_starts(name, BYTES(STORE_MANIFEST)) ||
		    ((bytes_starts(name, BYTES("year=")) || bytes_is(name, STORE_LEDGER) ||
			 bytes_is(name, STORE_UNDATED)) &&
			path_is_directory(whole));
		free(whole);
	}
	listing_free(&names);
	return found;
}

struct line {
	struct bytes rest;
	bool bad;
};

static int64_t
take_number(struct line *line, int64_t least, int64_t most)
{
	int64_t number = 0;

	line->bad |=
	    !integer_parse(bytes_cut(&line->rest, ' '), &number) || number < least || number > most;
	return line->bad ? least : number;
}

static bool
is_instant(int64_t seconds)
{
	return instant_in_range((struct decimal){ seconds, 0 });
}

static void
parse_file(struct manifest *manifest, struct line *line, struct store_files *files)
{
	const struct bytes path = bytes_cut(&line->rest, ' ');
	struct store_file file = { .path = arena_string(&manifest->arena, path),
		.range = RANGE_EMPTY };

	file.size = (uint64_t)take_number(line, 0, INT64_MAX);
	file.checksum = (uint32_t)take_number(line, 0, UINT32_MAX);
	file.rows = (uint64_t)take_number(line, 0, INT64_MAX);
	if (line->rest.size > 0) {
		file.range.least = take_number(line, -TIME_NEVER, TIME_NEVER);
		file.range.greatest = take_number(line, file.range.least, TIME_NEVER);
	}
	/* These files get removed, so none may lie elsewhere. */
	line->bad |= strstr(file.path, "..") != nullptr || !bytes_has(path, '/') ||
	    (range_is_dated(file.range) &&
		!(is_instant(file.range.least) && is_instant(file.range.greatest)));
	APPEND(files->list, files->count) = file;
}

static bool
parse_line(struct manifest *manifest, struct line line)
{
	const struct bytes word = bytes_cut(&line.rest, ' ');

	if (bytes_is(word, "data")) {
		parse_file(manifest, &line, &manifest->data);
	} else if (bytes_is(word, "ledger")) {
		parse_file(manifest, &line, &manifest->ledger);
	} else if (bytes_is(word, "column") || bytes_is(word, "hidden")) {
		const enum column_type type =
		    (enum column_type)take_number(&line, 0, TYPE_COUNT - 1);

		schema_add(&manifest->schema,
		    (struct schema_column){ arena_string(&manifest->arena, line.rest), type,
			bytes_is(word, "hidden") });
	} else if (bytes_is(word, "generation")) {
		manifest->generation = take_number(&line, 1, INT64_MAX / 2);
	} else if (bytes_is(word, "horizon")) {
		manifest->horizon = take_number(&line, -TIME_NEVER, TIME_NEVER);
	} else if (bytes_is(word, "by")) {
		manifest->period = period_named(line.rest);
		line.bad = manifest->period == PERIOD_COUNT;
	} else {
		line.bad = true;
	}
	return !line.bad;
}

static bool
parse(struct manifest *manifest, struct bytes text, struct error *error)
{
	const size_t size = text.size - MIN(text.size, END_BYTES);
	char *end = memory_printf(END_FORMAT, checksum((struct bytes){ text.data, size }));
	const bool is_whole = bytes_is(bytes_after(text, size), end);

	free(end);
	text.size = size;
	const struct bytes title = bytes_cut(&text, '\n');
	if (!is_whole || !bytes_starts(title, BYTES(TITLE)))
		return fail(error, "is damaged: it fails its checksum");
	struct line version = { .rest = bytes_after(title, strlen(TITLE)) };
	if (take_number(&version, 0, INT64_MAX) != STORE_VERSION)
		return fail(error, "is of a %.*s, and this logcol reads version %d; upgrade it",
		    BYTES_SHOWN(title), STORE_VERSION);
	for (size_t number = 2; text.size > 0; number++)
		if (!parse_line(manifest, (struct line){ .rest = bytes_cut(&text, '\n') }))
			return fail(error, "line %zu: is malformed", number);
	return manifest->generation > 0 || fail(error, "names no generation");
}

bool
manifest_read(struct manifest *manifest, const char *store, struct error *error)
{
	char *path = path_join(store, STORE_MANIFEST);
	struct reader *reader = reader_open(path, error);
	struct bytes text;

	if (reader == nullptr && errno == ENOENT && path_is_directory(store))
		error_format(error, 1, "%s: has no " STORE_MANIFEST ", so it is no store, or %s",
		    store, "an unfinished copy of one");
	bool good = reader != nullptr && reader_peek(reader, 0, reader->size, &text, error);
	if (good && !parse(manifest, text, error)) {
		error_locate(error, "%s", path);
		good = false;
	}
	reader_close(reader);
	free(path);
	return good;
}

int
manifest_lock(int fd, int command, short type, int64_t first, int64_t count)
{
	struct flock lock = {
		.l_type = type, .l_whence = SEEK_SET, .l_start = first, .l_len = count
	};

	return fcntl(fd, command, &lock) == 0 ? lock.l_type : -1;
}

/* Where locks are not to be had, a file that goes too soon is an error, never a wrong answer. */
bool
manifest_read_and_hold(struct manifest *manifest, const char *store, struct error *error)
{
	char *path = path_join(store, STORE_LOCK);
	const int lock = open(path, O_RDONLY | O_CLOEXEC);

	free(path);
	/* Which generation it is shows only afterwards, so at first all are held. */
	manifest_lock(lock, F_OFD_SETLK, F_RDLCK, 1, 0);
	if (!manifest_read(manifest, store, error)) {
		if (lock >= 0)
			close(lock);
		return false;
	}
	manifest_lock(lock, F_OFD_SETLK, F_UNLCK, 0, manifest->generation);
	manifest_lock(lock, F_OFD_SETLK, F_UNLCK, manifest->generation + 1, 0);
	return true;
}

static void
format_files(struct buffer *text, const char *word, const struct store_files *files)
{
	for (size_t i = 0; i < files->count; i++) {
		const struct store_file *file = &files->list[i];

		buffer_printf(text, "%s %s %" PRIu64 " %" PRIu32 " %" PRIu64, word, file->path,
		    file->size, file->checksum, file->rows);
		if (file->range.least <= file->range.greatest)
			buffer_printf(
			    text, " %" PRId64 " %" PRId64, file->range.least, file->range.greatest);
		buffer_add_byte(text, '\n');
	}
}

void
manifest_format(const struct manifest *manifest, struct buffer *text)
{
	buffer_printf(text, TITLE "%d\nby %s\ngeneration %" PRId64 "\nhorizon %" PRId64 "\n",
	    STORE_VERSION, period_names[manifest->period], manifest->generation, manifest->horizon);
	for (size_t i = 0; i < manifest->schema.count; i++) {
		const struct schema_column *column = &manifest->schema.columns[i];

		buffer_printf(text, "%s %d %s\n", column->hidden ? "hidden" : "column",
		    (int)column->type, column->name);
	}
	format_files(text, "data", &manifest->data);
	format_files(text, "ledger", &manifest->ledger);
	buffer_printf(text, END_FORMAT, checksum(buffer_bytes(text)));
}

void
manifest_free(struct manifest *manifest)
{
	schema_free(&manifest->schema);
	free(manifest->data.list);
	free(manifest->ledger.list);
	arena_free(&manifest->arena);
	*manifest = (struct manifest){ 0 };
}
