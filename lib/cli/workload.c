#include "cli/workload.h"

#include <sys/stat.h>
#include <unistd.h>

#include "input/snapshot.h"
#include "stream/coldir.h"

struct workload {
	const struct request *request;
	const struct schema *schema;
	uint64_t bytes;
};

static bool add_path(struct workload *, const char *path);

static bool
add_store(struct workload *self, const char *path)
{
	struct error ignored;
	struct snapshot *snapshot = snapshot_open(path, self->request, &ignored);

	if (snapshot == nullptr)
		return false;
	for (const struct store_file *file; (file = snapshot_next_file(snapshot)) != nullptr;)
		self->bytes += file->size;
	source_free(&snapshot->source);
	return true;
}

static bool
is_unwanted_column(const struct workload *self, struct bytes file)
{
	char *name = coldir_column_name(bytes_cut(&file, '.'));
	const bool is_unwanted = self->schema != nullptr &&
	    schema_find(self->schema, name) != nullptr && !request_wants(self->request, name);

	free(name);
	return is_unwanted;
}

static bool
add_directory(struct workload *self, const char *path)
{
	struct listing names = { 0 };
	struct error ignored;
	struct stat status;
	bool is_known = listing_read_directory(&names, path, &ignored);

	if (self->request->hidden)
		listing_add(&names, BYTES(COLDIR_HIDDEN));
	for (size_t i = 0; is_known && i < names.count; i++) {
		char *below = path_join(path, names.names[i]);

		/* A link to a directory could lead in a circle. */
		if (!is_unwanted_column(self, bytes_of(names.names[i])) &&
		    (path_is_file(below) ||
			(lstat(below, &status) == 0 && S_ISDIR(status.st_mode))))
			is_known = add_path(self, below);
		free(below);
	}
	listing_free(&names);
	return is_known;
}

static bool
add_path(struct workload *self, const char *path)
{
	struct stat status;

	if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
		return false;
	if (S_ISDIR(status.st_mode))
		return path_is_store(path) ? add_store(self, path) : add_directory(self, path);
	self->bytes += (uint64_t)status.st_size;
	return S_ISREG(status.st_mode);
}

uint64_t
workload_bytes(
    char *const *paths, size_t count, const struct request *request, const struct schema *schema)
{
	struct workload workload = { request, schema, 0 };

	for (size_t i = 0; i < count; i++)
		if (!add_path(&workload, paths[i]))
			return 0;
	return workload.bytes;
}
