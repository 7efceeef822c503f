/* Telling what a directory is: one-column files side by side, or streams one after another. */
#include <unistd.h>

#include "input/input.h"
#include "stream/coldir.h"

/* Appends to ours the other files that are columns: where any ends in .gz, only those. */
static void
list_columns(const char *path, const struct listing *present, struct listing *files)
{
	const size_t nours = files->count;
	bool any_gzip = false;

	for (size_t i = 0; i < present->count; i++)
		any_gzip |= bytes_ends(bytes_of(present->names[i]), BYTES(COLDIR_VALUES));
	for (size_t i = 0; i < present->count; i++) {
		const struct bytes name = bytes_of(present->names[i]);
		const struct listing ours = { nours, files->names };
		char *whole = path_join(path, name.data);

		if ((!any_gzip || bytes_ends(name, BYTES(COLDIR_VALUES))) &&
		    !listing_has(&ours, name.data) && !path_is_directory(whole))
			listing_add(files, name);
		free(whole);
	}
}

static bool
is_packed(const char *directory, const char *file, const struct request *request)
{
	struct source *source = input_look_into(directory, file, request);
	const bool packed = source != nullptr && source->is_packed;

	source_free(source);
	return packed;
}

/* Also the directories within, and packed streams by any name. */
static struct source *
one_after_another(const char *path, const struct listing *present, const struct request *request)
{
	struct listing paths = { 0 };

	for (size_t i = 0; i < present->count; i++) {
		const char *name = present->names[i];
		char *whole = path_join(path, name);

		if (bytes_ends(bytes_of(name), BYTES(COLDIR_VALUES)) || path_is_directory(whole) ||
		    (path_is_file(whole) && is_packed(path, name, request)))
			listing_add(&paths, bytes_of(whole));
		free(whole);
	}
	struct source *source = input_sequence(paths.names, paths.count, request);
	listing_free(&paths);
	return source;
}

static bool
name_one_column(const struct source *a, const struct source *b)
{
	const struct schema_column *column = &a->schema.columns[0];

	return !a->is_text && !b->is_text && column->type != TYPE_ID &&
	    column_position(column->name) == 0 &&
	    strcmp(column->name, b->schema.columns[0].name) == 0;
}

/* Not if the first file that holds anything is packed, or it and the next are of one column. */
static bool
are_side_by_side(const char *path, const struct listing *files, const struct request *request)
{
	struct source *seen[2] = { nullptr, nullptr };

	for (size_t i = 0; i < files->count && seen[1] == nullptr; i++)
		if (!bytes_ends(bytes_of(files->names[i]), BYTES(COLDIR_DICTIONARY)))
			seen[seen[0] != nullptr] = input_look_into(path, files->names[i], request);
	const bool follow = seen[0] != nullptr &&
	    (seen[0]->is_packed || (seen[1] != nullptr && name_one_column(seen[0], seen[1])));
	source_free(seen[0]);
	source_free(seen[1]);
	return files->count > 0 && !follow;
}

struct source *
input_directory(const char *path, const struct request *request, struct error *error)
{
	const int lock = coldir_lock(path, false, error);
	struct listing files = { 0 }, present = { 0 };
	struct source *source = nullptr;

	if (lock < 0)
		return nullptr;
	const bool listed = coldir_read_whole_list(path, &files, error) &&
	    listing_read_directory(&present, path, error);
	const size_t nours = files.count;
	close(lock);
	if (listed && !(request->as_logged && nours > 0))
		list_columns(path, &present, &files);
	if (listed)
		source = nours > 0 || are_side_by_side(path, &files, request)
		    ? input_column_files(path, &files, nours, request)
		    : one_after_another(path, &present, request);
	listing_free(&files);
	listing_free(&present);
	return source;
}
