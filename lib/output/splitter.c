/* Writing a directory with a file for each column. */
#include "block/schema.h"
#include "output/output.h"
#include "output/replacement.h"
#include "stream/coldir.h"
#include "stream/dictfile.h"
#include "stream/encode.h"

struct target {
	struct outfile *file;
	uint64_t rows;
};

struct column_target {
	struct target *values;
	struct target *dictionary; /* null unless the values are written as ids */
	struct dict dict;
	uint32_t nwritten; /* of its values */
};

struct folder_sink {
	struct sink sink;
	struct replacement *replacement;
	const struct dict *as_ids;
	int level;
	struct arena copies;
	size_t ntargets;
	struct target **targets; /* the first is for what is hidden */
	struct schema schema; /* of the visible columns */
	size_t ncolumns;
	struct column_target *columns; /* as the schema */
	size_t nblocks;
	uint32_t *block_rows; /* so that a column that comes late can line up with the others */
};

/* What one block adds to one file. */
struct addition {
	struct target *target;
	const struct column *column; /* null for what is hidden */
	uint32_t rows;
	size_t end; /* in the block's output */
};

struct additions {
	size_t count;
	struct addition list[];
};

/* Takes over the name. */
static struct target *
add_target(struct folder_sink *self, char *name, struct error *error)
{
	struct outfile *file = replacement_add(self->replacement, name, error);

	if (file == nullptr)
		return nullptr;
	struct target *target = NEW(struct target);
	target->file = file;
	output_start_stream(file);
	APPEND(self->targets, self->ntargets) = target;
	return target;
}

static struct column *
missing_column(struct block *block, const struct schema_column *like)
{
	struct column *column = column_new(block, like->name, like->type);

	column->values = values_constant(&block->arena, BYTES(""), block->rows);
	return column;
}

static void
fill_earlier_rows(
    struct folder_sink *self, const struct schema_column *like, struct column_target *to)
{
	struct block *block = block_new();

	for (size_t i = 0; i < self->nblocks; i++) {
		block->rows = self->block_rows[i];
		encode_lines(
		    &block->output, block, missing_column(block, like), block->rows, self->level);
		outfile_write(to->values->file, buffer_bytes(&block->output));
		to->values->rows += block->rows;
		block_clear(block);
	}
	block_free(block);
}

/* Other files may hold ids of the dictionary that is there, and old ids never change. */
static bool
keep_old_ids(struct column_target *to, struct error *error)
{
	const char *path = to->dictionary->file->name;

	if (!path_is_file(path))
		return true;
	struct dictfile *old = dictfile_open(path, false, error);
	if (old == nullptr)
		return false;
	const struct dict *values = dictfile_values(old);
	for (uint32_t id = 0; id < values->count; id++)
		dict_intern(&to->dict, values->values[id]);
	dictfile_close(old);
	return true;
}

static bool
add_column(struct folder_sink *self, const struct schema_column *column, struct error *error)
{
	const bool as_ids = dict_find(self->as_ids, bytes_of(column->name)) != DICT_ABSENT;
	struct column_target *to = &APPEND(self->columns, self->ncolumns);

	*to = (struct column_target){ .dict.copies = &self->copies };
	to->values = add_target(
	    self, coldir_file_name(column->name, as_ids ? COLDIR_IDS : COLDIR_VALUES), error);
	if (to->values != nullptr && as_ids)
		to->dictionary =
		    add_target(self, coldir_file_name(column->name, COLDIR_DICTIONARY), error);
	if (to->values == nullptr ||
	    (as_ids && (to->dictionary == nullptr || !keep_old_ids(to, error))))
		return false;
	fill_earlier_rows(self, column, to);
	return true;
}

/* Ids go by first appearance, so they are given out here, in order. */
static enum flow
admit(void *sink, struct block *block, struct error *error)
{
	struct folder_sink *self = sink;
	const size_t known = self->ncolumns;

	for (size_t i = 0; i < block->ncolumns; i++)
		if (!block->columns[i]->hidden)
			schema_add_column(&self->schema, block->columns[i]);
	while (self->ncolumns < self->schema.count)
		if (!add_column(self, &self->schema.columns[self->ncolumns], error))
			return FLOW_FAILED;
	struct additions *additions = arena_zeroed(&block->arena, 1,
	    sizeof(*additions) + (2 * self->ncolumns + 1) * sizeof(struct addition));
	additions->list[additions->count++] =
	    (struct addition){ .target = self->targets[0], .rows = block->rows };
	for (size_t i = block->rows > 0 ? 0 : known; i < self->ncolumns; i++) {
		struct column_target *to = &self->columns[i];
		struct column *column = block_find(block, self->schema.columns[i].name);

		if (column == nullptr)
			column = missing_column(block, &self->schema.columns[i]);
		additions->list[additions->count++] =
		    (struct addition){ to->values, column, block->rows, 0 };
		if (to->dictionary == nullptr)
			continue;
		if (!block_load(block, column, error))
			return FLOW_FAILED;
		ids_from_values(&to->dict, block, column);
		const struct column *added = dictionary_column(&to->dict, to->nwritten, block);
		to->nwritten = to->dict.count;
		additions->list[additions->count++] =
		    (struct addition){ to->dictionary, added, added->values.count, 0 };
	}
	if (block->rows > 0)
		APPEND(self->block_rows, self->nblocks) = block->rows;
	block->admitted = additions;
	return FLOW_ON;
}

static enum flow
prepare(void *sink, struct block *block, struct error *error)
{
	const struct folder_sink *self = sink;
	struct additions *additions = block->admitted;
	size_t nhidden = 0;

	if (!block_load_all(block, error))
		return FLOW_FAILED;
	for (size_t i = 0; i < block->ncolumns; i++)
		if (block->columns[i]->hidden)
			block->columns[nhidden++] = block->columns[i];
	block->ncolumns = nhidden;
	for (struct addition *next = additions->list; next < additions->list + additions->count;
	    next++) {
		if (next->column == nullptr)
			encode_packed(&block->output, block, self->level);
		else
			encode_lines(&block->output, block, next->column, next->rows, self->level);
		next->end = block->output.size;
	}
	return FLOW_ON;
}

static enum flow
write_block(void *sink, struct block *block, struct error *error)
{
	const struct additions *additions = block->admitted;
	const char *output = block->output.data;

	for (size_t i = 0, start = 0; i < additions->count; start = additions->list[i++].end) {
		const struct addition *addition = &additions->list[i];

		outfile_write(
		    addition->target->file, bytes_between(output + start, output + addition->end));
		addition->target->rows += addition->rows;
	}
	return FLOW_ON;
}

static bool
commit(struct sink *sink, struct error *error)
{
	struct folder_sink *self = (struct folder_sink *)sink;
	struct buffer marker = { 0 };

	for (size_t i = 0; i < self->ntargets; i++, marker.size = 0) {
		encode_end(&marker, self->targets[i]->rows, i == 0);
		outfile_write(self->targets[i]->file, buffer_bytes(&marker));
	}
	buffer_free(&marker);
	return replacement_commit(self->replacement, error);
}

static void
free_sink(struct sink *sink)
{
	struct folder_sink *self = (struct folder_sink *)sink;

	replacement_free(self->replacement);
	for (size_t i = 0; i < self->ntargets; i++)
		free(self->targets[i]);
	for (size_t i = 0; i < self->ncolumns; i++)
		dict_free(&self->columns[i].dict);
	arena_free(&self->copies);
	schema_free(&self->schema);
	free(self->targets);
	free(self->columns);
	free(self->block_rows);
	free(self);
}

struct sink *
output_folder(const char *path, const struct dict *as_ids, int level, struct error *error)
{
	struct replacement *replacement = replacement_begin(path, error);

	if (replacement == nullptr)
		return nullptr;
	struct folder_sink *self = NEW(struct folder_sink);
	self->sink = (struct sink){ admit, prepare, write_block, commit, free_sink };
	self->replacement = replacement;
	self->as_ids = as_ids;
	self->level = level;
	if (add_target(self, memory_string(BYTES(COLDIR_HIDDEN)), error) != nullptr)
		return &self->sink;
	free_sink(&self->sink);
	return nullptr;
}
