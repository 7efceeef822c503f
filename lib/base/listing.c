#include "base/listing.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/hash.h"

void
listing_add(struct listing *listing, struct bytes name)
{
	APPEND(listing->names, listing->count) = memory_string(name);
}

bool
listing_has(const struct listing *listing, const char *name)
{
	for (size_t i = 0; i < listing->count; i++)
		if (strcmp(listing->names[i], name) == 0)
			return true;
	return false;
}

bool
listing_read_directory(struct listing *listing, const char *path, struct error *error)
{
	struct dirent **entries;
	/* No program sets LC_COLLATE, so this is the order of the bytes. */
	const int count = scandir(path, &entries, nullptr, alphasort);

	if (count < 0)
		return fail(error, "%s: %s", path, strerror(errno));
	for (int i = 0; i < count; i++) {
		if (entries[i]->d_name[0] != '.')
			listing_add(listing, bytes_of(entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
	return true;
}

void
listing_free(struct listing *listing)
{
	for (size_t i = 0; i < listing->count; i++)
		free(listing->names[i]);
	free(listing->names);
	*listing = (struct listing){ 0 };
}

char *
path_join(const char *directory, const char *name)
{
	return memory_printf(
	    "%s%s%s", directory, bytes_ends(bytes_of(directory), BYTES("/")) ? "" : "/", name);
}

bool
path_is_directory(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool
path_is_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool
paths_are_one(const char *a, const char *b)
{
	struct stat one, other;

	return stat(a, &one) == 0 && stat(b, &other) == 0 && one.st_dev == other.st_dev &&
	    one.st_ino == other.st_ino;
}

uint64_t
path_stamp(const char *path)
{
	struct stat status = { 0 };

	stat(path, &status);
	const uint64_t facts[] = { status.st_dev, status.st_ino, (uint64_t)status.st_size,
		(uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec };
	return hash_bytes((struct bytes){ (const char *)facts, sizeof(facts) });
}
