/* Writing a column stream. */
#include "block/schema.h"
#include "output/output.h"
#include "stream/encode.h"

struct stream_sink {
	struct sink sink;
	struct outfile *file;
	int level;
	struct schema schema;
	uint64_t rows;
	bool packed; /* some block was */
};

enum layout_choice { SKIPPED, PLAIN, PACKED };

void
output_start_stream(struct outfile *file)
{
	struct buffer marker = { 0 };

	member_add_start(&marker);
	outfile_write(file, buffer_bytes(&marker));
	buffer_free(&marker);
}

static enum flow
admit(void *sink, struct block *block, struct error *error)
{
	struct stream_sink *self = sink;
	enum layout_choice *choice = ARENA_ARRAY(&block->arena, enum layout_choice, 1);
	const size_t known = self->schema.count;

	schema_add_block(&self->schema, block);
	if (self->schema.nvisible > BLOCK_MOST_COLUMNS)
		return flow_if(
		    fail(error, "the output would have more than %d columns", BLOCK_MOST_COLUMNS));
	if (block->rows == 0 && block->nasides == 0 && self->schema.count == known)
		*choice = SKIPPED;
	else if (!self->packed && self->schema.count == 1 && self->schema.nvisible == 1 &&
	    block->ncolumns == 1 && block->nasides == 0)
		*choice = PLAIN;
	else
		*choice = PACKED;
	self->packed |= *choice == PACKED;
	self->rows += block->rows;
	block->admitted = choice;
	return FLOW_ON;
}

static enum flow
prepare(void *sink, struct block *block, struct error *error)
{
	const struct stream_sink *self = sink;
	const enum layout_choice *choice = block->admitted;

	if (!block_load_all(block, error))
		return FLOW_FAILED;
	if (*choice == PLAIN)
		encode_lines(&block->output, block, block->columns[0], block->rows, self->level);
	if (*choice == PACKED)
		encode_packed(&block->output, block, self->level);
	return FLOW_ON;
}

static enum flow
write_block(void *sink, struct block *block, struct error *error)
{
	outfile_write(((struct stream_sink *)sink)->file, buffer_bytes(&block->output));
	return FLOW_ON;
}

static bool
commit(struct sink *sink, struct error *error)
{
	struct stream_sink *self = (struct stream_sink *)sink;
	struct buffer marker = { 0 };

	encode_end(&marker, self->rows, self->packed);
	outfile_write(self->file, buffer_bytes(&marker));
	buffer_free(&marker);
	outfile_commit(self->file);
	self->file = nullptr;
	return true;
}

static void
free_sink(struct sink *sink)
{
	struct stream_sink *self = (struct stream_sink *)sink;

	outfile_abandon(self->file);
	schema_free(&self->schema);
	free(self);
}

struct sink *
output_stream(struct outfile *file, int level)
{
	struct stream_sink *self = NEW(struct stream_sink);

	self->sink = (struct sink){ admit, prepare, write_block, commit, free_sink };
	self->file = file;
	self->level = level;
	return &self->sink;
}
