#include "store/sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/listing.h"

enum { RANDOM_DIGITS = 16 };

/* The first generation to have the file, or 0 if the name is not one of ours. */
static int64_t
generation_of(const char *path)
{
	const char *name = strrchr(path, '/') + 1;
	char *end;
	const int64_t generation = strtoll(name, &end, 10);

	if (!is_digit(*name) || *end++ != '-' || strspn(end, "0123456789abcdef") != RANDOM_DIGITS)
		return 0;
	end += RANDOM_DIGITS;
	return strcmp(end, DATA_ENDING) == 0 || strcmp(end, LEDGER_ENDING) == 0 ? generation : 0;
}

static bool
may_be_read(const struct store *store, int64_t first)
{
	const int64_t older = store->manifest.generation - first;

	return older > 0 &&
	    manifest_lock(store->lock, F_OFD_GETLK, F_WRLCK, first, older) != F_UNLCK;
}

static void
set_aside(const struct store *store, const char *whole)
{
	char *directory = path_join(store->path, STORE_SET_ASIDE);
	char *to = path_join(directory, strrchr(whole, '/') + 1);

	if (access(whole, F_OK) == 0 &&
	    ((mkdir(directory, 0777) != 0 && errno != EEXIST) || rename(whole, to) != 0))
		fatal("%s: %s", to, strerror(errno));
	free(directory);
	free(to);
}

void
sweep_file(struct store *store, const char *path)
{
	char *whole = path_join(store->path, path);
	char *inside = whole + strlen(whole) - strlen(path);

	if (store->sets_aside)
		set_aside(store, whole);
	else if (may_be_read(store, MAX(generation_of(path), 1)) ||
	    (unlink(whole) != 0 && errno != ENOENT))
		store->has_leftovers = true;
	for (char *slash; (slash = strrchr(inside, '/')) != nullptr;) {
		*slash = '\0';
		if (rmdir(whole) != 0)
			break;
	}
	free(whole);
}

static bool
is_our_directory(const char *name)
{
	static const char *const starts[] = { "year=", "month=", "day=", "hour=" };

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (bytes_starts(bytes_of(name), bytes_of(starts[i])))
			return true;
	return strcmp(name, STORE_LEDGER) == 0 || strcmp(name, STORE_UNDATED) == 0;
}

/* The directory is empty for the top, and otherwise ends in a slash. */
static void
sweep_directory(struct store *store, const struct dict *named, const char *directory)
{
	char *whole = path_join(store->path, directory);
	struct listing names = { 0 };
	struct error ignored;

	const size_t count = listing_read_directory(&names, whole, &ignored) ? names.count : 0;
	for (size_t i = 0; i < count; i++) {
		const bool goes_on = is_our_directory(names.names[i]);
		char *path = memory_printf("%s%s%s", directory, names.names[i], goes_on ? "/" : "");

		if (goes_on)
			sweep_directory(store, named, path);
		else if (*directory != '\0' && generation_of(path) > 0 &&
		    dict_find(named, bytes_of(path)) == DICT_ABSENT)
			sweep_file(store, path);
		free(path);
	}
	if (*directory != '\0')
		rmdir(whole);
	listing_free(&names);
	free(whole);
}

void
sweep_all(struct store *store)
{
	const struct manifest *manifest = &store->manifest;
	struct dict named = { 0 };

	for (size_t i = 0; i < manifest->data.count; i++)
		dict_intern(&named, bytes_of(manifest->data.list[i].path));
	for (size_t i = 0; i < manifest->ledger.count; i++)
		dict_intern(&named, bytes_of(manifest->ledger.list[i].path));
	sweep_directory(store, &named, "");
	dict_free(&named);
}
