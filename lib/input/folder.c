/* A directory: one-column files side by side, or packed streams one after another. */
#include <unistd.h>

#include "input/input.h"
#include "stream/coldir.h"

struct column_file {
	char *name, *path;
	char *dictionary_path; /* null if it holds the values themselves */
	bool is_ours;
};

struct folder {
	struct source source;
	const struct request *request;
	struct request of_files;
	char *path, *hidden_path;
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

/* Null for a file with no columns, and for one that cannot be read, which is reported if wanted. */
static struct source *
look_into(const char *directory, const char *file, const struct request *request)
{
	char *path = path_join(directory, file);
	struct error ignored;
	struct source *source = input_open(path, request, &ignored);

	free(path);
	if (source != NULL && source_survey(source, SURVEY_FIRST, &ignored) &&
	    source->schema.count > 0)
		return source;
	source_free(source);
	return NULL;
}

static char *
name_column(const struct folder *self, const char *file, struct bytes stem)
{
	struct source *source =
	    strstr(file, COLDIR_CUT) != NULL ? look_into(self->path, file, self->request) : NULL;
	char *name = source != NULL && !source->is_text
	    ? memory_string(bytes_of(source->schema.columns[0].name))
	    : coldir_column_name(stem);

	source_free(source);
	return name;
}

static void
add_column_file(struct folder *self, const char *file, bool is_ours)
{
	struct column_file column = { .path = path_join(self->path, file), .is_ours = is_ours };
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
	column.name = name_column(self, file, stem);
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

static bool
read_our_list(const char *path, struct listing *ours, struct error *error)
{
	bool replacing;

	return coldir_read_list(path, ours, &replacing, error) &&
	    (!replacing ||
		fail(error, "%s: a run was stopped while it replaced these columns; run it again",
		    path));
}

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

/* The first file, which is ours if any is, says how many rows there are unless another can. */
static bool
is_needed(const struct folder *self, size_t index)
{
	if (request_wants(self->request, self->files[index].name))
		return true;
	for (size_t i = 1; index == 0 && i < self->count; i++)
		if (self->files[i].is_ours == self->files[0].is_ours &&
		    request_wants(self->request, self->files[i].name))
			return false;
	return index == 0;
}

/* Under the lock, so that they are all of one run. */
static bool
open_files(struct folder *self, struct error *error)
{
	const int lock = coldir_lock(self->path, false, error);
	struct listing ours = { 0 };
	bool good = lock >= 0 && read_our_list(self->path, &ours, error);

	self->paste = paste_new();
	self->of_files.hidden = self->request->hidden;
	for (size_t i = 0; good && i < self->count; i++) {
		const struct column_file *file = &self->files[i];

		if (is_needed(self, i))
			good = add_part(self,
			    (struct paste_part){ .label = file->path, .name = file->name },
			    file->dictionary_path, error);
	}
	if (good && self->request->hidden && access(self->hidden_path, F_OK) == 0)
		good =
		    add_part(self, (struct paste_part){ .label = self->hidden_path }, NULL, error);
	listing_free(&ours);
	if (lock >= 0)
		close(lock);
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
	dict_free(&self->of_files.names);
	free(self->files);
	free(self->path);
	free(self->hidden_path);
	free(self);
}

static struct source *
side_by_side(
    const char *path, const struct listing *files, size_t nours, const struct request *request)
{
	struct folder *self = NEW(struct folder);

	self->source = (struct source){ .next = next, .free = free_source };
	self->request = request;
	self->of_files = (struct request){ .large_blocks = true, .unsplit = true };
	dict_intern(&self->of_files.names, BYTES(WHOLE_LINE_COLUMN));
	self->path = memory_string(bytes_of(path));
	self->hidden_path = path_join(path, COLDIR_HIDDEN);
	for (size_t i = 0; i < files->count; i++)
		if (files->names[i][0] != '.' &&
		    !bytes_ends(bytes_of(files->names[i]), BYTES(COLDIR_DICTIONARY)))
			add_column_file(self, files->names[i], i < nours);
	return &self->source;
}

static bool
is_packed(const char *directory, const char *file, const struct request *request)
{
	struct source *source = look_into(directory, file, request);
	const bool packed = source != NULL && source->is_packed;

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
	struct source *seen[2] = { NULL, NULL };

	for (size_t i = 0; i < files->count && seen[1] == NULL; i++)
		if (!bytes_ends(bytes_of(files->names[i]), BYTES(COLDIR_DICTIONARY)))
			seen[seen[0] != NULL] = look_into(path, files->names[i], request);
	const bool follow = seen[0] != NULL &&
	    (seen[0]->is_packed || (seen[1] != NULL && name_one_column(seen[0], seen[1])));
	source_free(seen[0]);
	source_free(seen[1]);
	return files->count > 0 && !follow;
}

struct source *
input_directory(const char *path, const struct request *request, struct error *error)
{
	const int lock = coldir_lock(path, false, error);
	struct listing files = { 0 }, present = { 0 };
	struct source *source = NULL;

	if (lock < 0)
		return NULL;
	const bool listed =
	    read_our_list(path, &files, error) && listing_read_directory(&present, path, error);
	const size_t nours = files.count;
	close(lock);
	if (listed && !(request->as_logged && nours > 0))
		list_columns(path, &present, &files);
	if (listed)
		source = nours > 0 || are_side_by_side(path, &files, request)
		    ? side_by_side(path, &files, nours, request)
		    : one_after_another(path, &present, request);
	listing_free(&files);
	listing_free(&present);
	return source;
}
