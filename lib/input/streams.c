/* The blocks of a column stream. */
#include "base/stats.h"
#include "input/input.h"
#include "stream/stream.h"

/* What lies ahead in a pipe must be held in memory. */
enum { HANDY_PIPE_BYTES = 1 << 20, FAR_PIPE_BYTES = 64 << 20, HANDY_MILLISECONDS = 20 };

struct stream_source {
	struct source source;
	const struct request *request;
	struct stream stream, ahead;
	struct schema passed; /* of the first block of each stream so far */
	bool surveyed_one, surveyed_all, started;
};

static bool
should_look_further(const struct stream_source *self, enum survey depth)
{
	const struct reader *reader = self->ahead.reader;
	const uint64_t held = self->ahead.offset - reader->position;

	if (self->surveyed_all || !self->surveyed_one)
		return !self->surveyed_all;
	if (depth == SURVEY_FIRST || self->source.is_live)
		return false;
	if (depth == SURVEY_FAR)
		return !source_has_all(&self->source, self->request) &&
		    (reader->seekable || held < FAR_PIPE_BYTES);
	return reader->seekable ||
	    (held < HANDY_PIPE_BYTES &&
		reader_is_ready(reader, self->ahead.offset, HANDY_MILLISECONDS));
}

static bool
survey(struct source *source, enum survey depth, struct error *error)
{
	struct stream_source *self = (struct stream_source *)source;
	struct block *block = block_new();
	struct stored_block *stored = nullptr;
	enum flow flow = FLOW_ON;

	while (flow == FLOW_ON && should_look_further(self, depth)) {
		flow = stream_describe(&self->ahead, block, &stored, error);
		if (flow == FLOW_ON) {
			schema_add_block(&source->schema, block);
			source->is_live |= block->live;
			source->is_packed |= stored->columns != nullptr &&
			    (block->ncolumns != 1 ||
				block_find_hidden(block, PARTIAL_COLUMN) != nullptr);
			self->surveyed_one = true;
		}
		self->surveyed_all = flow == FLOW_END;
		block_clear(block);
	}
	block_free(block);
	/* Damage further on is met in its turn, so that the rows before it can be saved. */
	return flow != FLOW_FAILED || self->surveyed_one;
}

static bool
may_gain(const struct source *source, const char *name)
{
	return !((const struct stream_source *)source)->surveyed_all;
}

/* Streams that cat joined are held to the same rule as operands. */
static bool
check_follows(struct stream_source *self, const struct block *block, struct error *error)
{
	struct schema own = { 0 };
	char *name = memory_printf("%s: a later stream", self->stream.reader->name);

	schema_add_block(&own, block);
	const bool follows = schema_check_follows(&self->passed, &own, name, error);
	schema_add_schema(&self->passed, &own);
	schema_free(&own);
	free(name);
	return follows;
}

static enum flow
next(struct source *source, struct block *block, struct error *error)
{
	struct stream_source *self = (struct stream_source *)source;

	stats.files += !self->started;
	self->started = true;
	const enum flow flow = stream_next(&self->stream, block, self->request->hidden, error);
	if (flow != FLOW_ON)
		return flow;
	source_lend(source, block);
	return flow_if(
	    self->stream.rows_since_start > block->rows || check_follows(self, block, error));
}

static void
free_source(struct source *source)
{
	reader_close(((struct stream_source *)source)->stream.reader);
	schema_free(&((struct stream_source *)source)->passed);
	free(source);
}

struct source *
input_stream(struct reader *reader, bool inflated, const struct request *request)
{
	struct stream_source *self = NEW(struct stream_source);

	self->source = (struct source){
		.next = next, .survey = survey, .may_gain = may_gain, .free = free_source
	};
	self->request = request;
	self->stream =
	    (struct stream){ .reader = reader, .inflated = inflated, .offset = reader->position };
	self->ahead = self->stream;
	return &self->source;
}
