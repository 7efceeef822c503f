/* Lists of names, and the names in a directory. */
#ifndef LOGCOL_BASE_LISTING_H
#define LOGCOL_BASE_LISTING_H

#include "base/memory.h"

/* Starts as all zeros. Owns the names. */
struct listing {
	size_t count;
	char **names;
};

void listing_add(struct listing *, struct bytes name);
bool listing_has(const struct listing *, const char *name);
/* Appends the names that do not start with a dot, in the order of their bytes. */
[[nodiscard]] bool listing_read_directory(struct listing *, const char *path, struct error *);
void listing_free(struct listing *);

/* To be freed. */
char *path_join(const char *directory, const char *name);
/* Both follow links. */
bool path_is_directory(const char *path);
bool path_is_file(const char *path);
/* True if both exist and lead to the same file. */
bool paths_are_one(const char *a, const char *b);
/* Differs once the file has been replaced or written to. */
uint64_t path_stamp(const char *path);

#endif
