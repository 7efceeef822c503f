/* A directory: one-column files side by side, or packed streams one after another. */
#include <unistd.h>

#include "input/input.h"
#include "stream/coldir.h"

struct column_file {
	char *name, *path;
	char *dictionary_path; /* null if it holds the values themselves */
};

struct folder {
	struct source source;
	const struct request *request;
	struct request of_files;
	char *path, *hidden_path;
	int lock; /* held until the files are open, so that they are all of one run */
	size_t count;
	struct column_file *files;
	struct source *paste;
	uint64_t rows;
};

static bool
take_ending(struct bytes *name, const char *ending)
{
	const bool has = name->size > strlen(ending) && bytes_ends(*name, bytes_of(ending));

	name->size -= has ? strlen(ending) : 0;
	return has;
}

static void
add_column_file(struct folder *self, const char *file)
{
	struct column_file column = { .path = path_join(self->path, file) };
	struct bytes stem = bytes_of(file), path = bytes_of(column.path);

	if (take_ending(&path, COLDIR_IDS))
		column.dictionary_path =
		    memory_printf("%.*s" COLDIR_DICTIONARY, (int)path.size, path.data);
	if (column.dictionary_path != NULL && access(column.dictionary_path, F_OK) == 0) {
		take_ending(&stem, COLDIR_IDS);
	} else {
		free(column.dictionary_path);
		column.dictionary_path = NULL;
		if (!take_ending(&stem, ".log" COLDIR_VALUES))
			take_ending(&stem, COLDIR_VALUES);
	}
	column.name = coldir_column_name(stem);
	/* Of NAME.gz and NAME.id.gz, which say the same, the first serves. */
	if (schema_add(&self->source.schema, (struct schema_column){ .name = column.name }) ==
	    self->count) {
		APPEND(self->files, self->count) = column;
		return;
	}
	free(column.name);
	free(column.path);
	free(column.dictionary_path);
}

/* Ours come first, in their own order. Where any file ends in .gz, no other is a column. */
static bool
list_files(const char *path, const struct request *request, struct listing *files, size_t *nours,
    struct error *error)
{
	struct listing present = { 0 };
	bool replacing, any_gzip = false;
	const bool good = coldir_read_list(path, files, &replacing, error) &&
	    listing_read_directory(&present, path, error) &&
	    (!replacing ||
		fail(error, "%s: a run was stopped while it replaced these columns; run it again",
		    path));

	*nours = files->count;
	for (size_t i = 0; i < present.count; i++)
		any_gzip |= bytes_ends(bytes_of(present.names[i]), BYTES(COLDIR_VALUES));
	for (size_t i = 0; i < present.count && !(request->as_logged && *nours > 0); i++) {
		const struct bytes name = bytes_of(present.names[i]);
		const struct listing ours = { *nours, files->names };
		char *whole = path_join(path, name.data);

		if ((!any_gzip || bytes_ends(name, BYTES(COLDIR_VALUES))) &&
		    !listing_has(&ours, name.data) && !path_is_directory(whole))
			listing_add(files, name);
		free(whole);
	}
	listing_free(&present);
	return good;
}

static bool
add_part(
    struct folder *self, struct paste_part part, const char *dictionary_path, struct error *error)
{
	part.source = input_open(part.label, &self->of_files, error);
	if (part.source == NULL)
		return false;
	if (dictionary_path != NULL)
		part.dictionary = dictfile_open(dictionary_path, false, error);
	paste_add(self->paste, part);
	return dictionary_path == NULL || part.dictionary != NULL;
}

static bool
open_files(struct folder *self, struct error *error)
{
	bool good = true, any = false;

	self->paste = paste_new();
	self->of_files.hidden = self->request->hidden;
	for (size_t i = 0; good && i < self->count; i++) {
		const struct column_file *file = &self->files[i];
		const struct paste_part part = { .label = file->path, .name = file->name };

		/* With no column wanted, one must still say how many rows there are. */
		if (request_wants(self->request, file->name) || (!any && i + 1 == self->count)) {
			good = add_part(self, part, file->dictionary_path, error);
			any = true;
		}
	}
	if (good && self->request->hidden && access(self->hidden_path, F_OK) == 0)
		good =
		    add_part(self, (struct paste_part){ .label = self->hidden_path }, NULL, error);
	close(self->lock);
	self->lock = -1;
	return good;
}

static enum flow
next(struct source *source, struct block *block, struct error *error)
{
	struct folder *self = (struct folder *)source;

	if (self->paste == NULL && !open_files(self, error))
		return FLOW_FAILED;
	source_lend(source, block);
	const enum flow flow = self->paste->next(self->paste, block, error);
	block->origin = (struct origin){ self->path, "row", self->rows };
	self->rows += block->rows;
	return flow;
}

static void
free_source(struct source *source)
{
	struct folder *self = (struct folder *)source;

	source_free(self->paste);
	for (size_t i = 0; i < self->count; i++) {
		free(self->files[i].name);
		free(self->files[i].path);
		free(self->files[i].dictionary_path);
	}
	if (self->lock >= 0)
		close(self->lock);
	dict_free(&self->of_files.names);
	free(self->files);
	free(self->path);
	free(self->hidden_path);
	free(self);
}

static struct source *
side_by_side(const char *path, const struct listing *files, int lock, const struct request *request)
{
	struct folder *self = NEW(struct folder);

	self->source = (struct source){ .next = next, .free = free_source };
	self->request = request;
	self->of_files = (struct request){ .large_blocks = true, .unsplit = true };
	dict_intern(&self->of_files.names, BYTES(WHOLE_LINE_COLUMN));
	self->path = memory_string(bytes_of(path));
	self->hidden_path = path_join(path, COLDIR_HIDDEN);
	self->lock = lock;
	for (size_t i = 0; i < files->count; i++)
		if (files->names[i][0] != '.' &&
		    !bytes_ends(bytes_of(files->names[i]), BYTES(COLDIR_DICTIONARY)))
			add_column_file(self, files->names[i]);
	return &self->source;
}

static struct source *
one_after_another(const char *path, const struct listing *files, const struct request *request)
{
	struct listing paths = { 0 };

	for (size_t i = 0; i < files->count; i++)
		APPEND(paths.names, paths.count) = path_join(path, files->names[i]);
	struct source *source = input_sequence(paths.names, paths.count, request);
	listing_free(&paths);
	return source;
}

/* The first file with any column decides. One that cannot be read is reported if it is wanted. */
static bool
is_packed(const char *directory, const struct listing *files, const struct request *request)
{
	bool decided = false, packed = false;

	for (size_t i = 0; i < files->count && !decided; i++) {
		char *path = path_join(directory, files->names[i]);
		struct error ignored;
		struct source *source = input_open(path, request, &ignored);

		decided = source != NULL && source_survey(source, SURVEY_FIRST, &ignored) &&
		    source->schema.count > 0;
		packed = decided && source->is_packed;
		source_free(source);
		free(path);
	}
	return packed;
}

struct source *
input_directory(const char *path, const struct request *request, struct error *error)
{
	const int lock = coldir_lock(path, false, error);
	struct listing files = { 0 };
	struct source *source = NULL;
	size_t nours;

	if (lock < 0)
		return NULL;
	const bool listed = list_files(path, request, &files, &nours, error);
	if (listed && files.count > 0 && (nours > 0 || !is_packed(path, &files, request))) {
		source = side_by_side(path, &files, lock, request);
	} else {
		close(lock);
		source = listed ? one_after_another(path, &files, request) : NULL;
	}
	listing_free(&files);
	return source;
}
