/* The one-column files of a directory, side by side. Only those that are wanted get opened. */
#include <unistd.h>

#include "input/input.h"
#include "stream/coldir.h"

struct column_file {
	char *name, *path;
	char *dictionary_path; /* null if it holds the values themselves */
	bool is_ours;
};

struct column_files {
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

static char *
name_column(const struct column_files *self, const char *file, struct bytes stem)
{
	struct source *source = strstr(file, COLDIR_CUT) != nullptr
	    ? input_look_into(self->path, file, self->request)
	    : nullptr;
	char *name = source != nullptr && !source->is_text
	    ? memory_string(bytes_of(source->schema.columns[0].name))
	    : coldir_column_name(stem);

	source_free(source);
	return name;
}

static void
add_column_file(struct column_files *self, const char *file, bool is_ours)
{
	struct column_file column = { .path = path_join(self->path, file), .is_ours = is_ours };
	struct bytes stem = bytes_of(file), path = bytes_of(column.path);

	if (take_ending(&path, COLDIR_IDS))
		column.dictionary_path =
		    memory_printf("%.*s" COLDIR_DICTIONARY, (int)path.size, path.data);
	if (column.dictionary_path != nullptr && access(column.dictionary_path, F_OK) == 0) {
		take_ending(&stem, COLDIR_IDS);
	} else {
		free(column.dictionary_path);
		column.dictionary_path = nullptr;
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
add_part(struct column_files *self, struct paste_part part, const char *dictionary_path,
    struct error *error)
{
	part.source = input_open(part.label, &self->of_files, error);
	if (part.source == nullptr)
		return false;
	if (dictionary_path != nullptr)
		part.dictionary = dictfile_open(dictionary_path, false, error);
	paste_add(self->paste, part);
	return dictionary_path == nullptr || part.dictionary != nullptr;
}

/* The first file, which is ours if any is, says how many rows there are unless another can. */
static bool
is_needed(const struct column_files *self, size_t index)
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
open_files(struct column_files *self, struct error *error)
{
	const int lock = coldir_lock(self->path, false, error);
	struct listing ours = { 0 };
	bool good = lock >= 0 && coldir_read_whole_list(self->path, &ours, error);

	self->paste = paste_new();
	self->of_files.hidden = self->request->hidden;
	for (size_t i = 0; good && i < self->count; i++) {
		const struct column_file *file = &self->files[i];

		/* Needed or not, since a second pass may need more of them. */
		self->source.stamp += path_stamp(file->path);
		if (is_needed(self, i))
			good = add_part(self,
			    (struct paste_part){ .label = file->path, .name = file->name },
			    file->dictionary_path, error);
	}
	if (good && self->request->hidden && access(self->hidden_path, F_OK) == 0)
		good = add_part(
		    self, (struct paste_part){ .label = self->hidden_path }, nullptr, error);
	listing_free(&ours);
	if (lock >= 0)
		close(lock);
	return good;
}

static enum flow
next(struct source *source, struct block *block, struct error *error)
{
	struct column_files *self = (struct column_files *)source;

	if (self->paste == nullptr && !open_files(self, error))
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
	struct column_files *self = (struct column_files *)source;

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

struct source *
input_column_files(
    const char *path, const struct listing *files, size_t nours, const struct request *request)
{
	struct column_files *self = NEW(struct column_files);

	self->source = (struct source){ .next = next, .free = free_source };
	if (nours == 0)
		self->source.advice =
		    "each file of the directory was taken for a column; if they are "
		    "raw logs, give them to logsplit or logstore first";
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
