/* Reading logs, and judging how many of their lines were rejected. */
#include <inttypes.h>

#include "base/stats.h"
#include "log/logs.h"
#include "log/parse.h"
#include "stream/lines.h"
#include "stream/unpack.h"

struct log_source {
	struct source source;
	struct log_options options;
	char *const *paths;
	size_t count, current;
	struct line_reader lines; /* its reader is null between files */
	bool any_block;
	struct line_counts counts;
};

struct claim {
	const struct format *format;
	size_t count;
	struct passage *passages;
	struct line_counts counts;
};

static void
free_claim(void *held)
{
	free(((struct claim *)held)->passages);
	free(held);
}

static enum flow
fill(struct block *block, struct error *error)
{
	struct claim *claim = block->unfilled;

	parse_passages(block, claim->format, claim->passages, claim->count, &claim->counts);
	return FLOW_ON;
}

static bool
open_next(struct log_source *self, struct error *error)
{
	struct line_reader *lines = &self->lines;
	enum content content;

	*lines = (struct line_reader){ reader_open(self->paths[self->current], error),
		self->options.live, .holes = true };
	stats.files++;
	return lines->reader != NULL && reader_unpack(&lines->reader, false, &content, error) &&
	    (content == CONTENT_TEXT ||
		fail(error,
		    "%s: is a column stream already; colcat prints it, and logjoin gives the log",
		    lines->reader->name));
}

static bool
read_passage(struct log_source *self, struct block *block, struct claim *claim, uint32_t *nlines,
    struct error *error)
{
	struct line_reader *lines = &self->lines;
	const char *path = self->paths[self->current];
	const bool is_stdin = strcmp(path, "-") == 0;

	if (lines->reader == NULL && !open_next(self, error))
		return false;
	struct passage passage = { is_stdin ? "" : path, is_stdin ? "standard input" : path,
		lines->lines, .start = block->input.size };
	if (!lines_read(lines, &block->input, LARGE_BLOCK_BYTES,
		self->options.block_lines - *nlines, error))
		return false;
	passage.size = block->input.size - passage.start;
	passage.nlines = (uint32_t)(lines->lines - passage.lines_before);
	*nlines += passage.nlines;
	if (passage.size > 0)
		APPEND(claim->passages, claim->count) = passage;
	if (lines->ended) {
		reader_close(lines->reader);
		lines->reader = NULL;
		self->current++;
	}
	return true;
}

/* Small files share a block. */
static enum flow
next(struct source *source, struct block *block, struct error *error)
{
	struct log_source *self = (struct log_source *)source;
	struct claim *claim = NEW(struct claim);
	uint32_t nlines = 0;

	block_hold(block, free_claim, claim);
	while (self->current < self->count && block->input.size < LARGE_BLOCK_BYTES &&
	    nlines < self->options.block_lines && !(self->options.live && nlines > 0))
		if (!read_passage(self, block, claim, &nlines, error))
			return FLOW_FAILED;
	/* Even an empty log has columns. */
	if (claim->count == 0 && self->any_block)
		return FLOW_END;
	self->any_block = true;
	claim->format = self->options.format;
	block->live = self->options.live;
	block->fill = fill;
	block->unfilled = claim;
	return FLOW_ON;
}

static enum flow
count_lines(void *context, struct block *block, struct error *error)
{
	struct log_source *self = context;
	const struct line_counts *more = &((const struct claim *)block->unfilled)->counts;
	struct line_counts *counts = &self->counts;

	if (counts->rejected == 0 && more->rejected > 0) {
		counts->first_rejected = more->first_rejected;
		if (self->options.strict && !self->options.keep_going)
			return flow_if(fail(error, "%s; --strict allows no rejected line",
			    more->first_rejected.text));
		/* A live run may never come to its report. */
		if (self->options.live)
			notice("rejected: %s", more->first_rejected.text);
	}
	stats.lines = counts->lines += more->lines;
	stats.rejected = counts->rejected += more->rejected;
	stats.comments = counts->comments += more->comments;
	counts->rows += more->rows;
	return FLOW_ON;
}

static bool
judge(void *context, struct error *error)
{
	const struct log_source *self = context;
	const struct line_counts *counts = &self->counts;

	if (counts->rejected > counts->rows && !self->options.keep_going)
		return fail(error,
		    "%" PRIu64 " of %" PRIu64
		    " lines rejected, so this is no %s log; the first: %s\n"
		    "to look at them: logsplit --keep-going LOG | logjoin --rejected",
		    counts->rejected, counts->lines, self->options.format->name,
		    counts->first_rejected.text);
	if (counts->rejected > 0)
		notice("%" PRIu64 " of %" PRIu64 " lines rejected; the first: %s", counts->rejected,
		    counts->lines, counts->first_rejected.text);
	return true;
}

static bool
may_gain(const struct source *source, const char *name)
{
	const struct format *format = ((const struct log_source *)source)->options.format;

	for (size_t i = 0; i < format->nfields; i++)
		if (strcmp(name, format->fields[i].column) == 0)
			return true;
	return bytes_starts(bytes_of(name), BYTES(EXTRA_PREFIX));
}

static void
free_source(struct source *source)
{
	reader_close(((struct log_source *)source)->lines.reader);
	free(source);
}

struct source *
log_source(char *const *paths, size_t count, struct log_options options)
{
	struct log_source *self = NEW(struct log_source);

	self->source = (struct source){
		.next = next, .may_gain = may_gain, .free = free_source, .is_live = options.live
	};
	self->options = options;
	self->paths = paths;
	self->count = count;
	source_add_step(&self->source,
	    (struct step){
		.run = count_lines, .context = self, .in_order = true, .finish = judge });
	return &self->source;
}
