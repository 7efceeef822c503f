/* Cutting logs into claims, and counting their lines. */
#include <inttypes.h>

#include "base/scan.h"
#include "base/stats.h"
#include "log/parse.h"
#include "log/recognition.h"
#include "stream/lines.h"
#include "stream/member.h"

/* An input starts only in a block with this much room, so that its format shows at once. */
enum { ROOM_LINES = 256, ROOM_BYTES = 1 << 20 };
enum { SMALL_BLOCK_BYTES = LARGE_BLOCK_BYTES / 2, SAMPLE_BYTES = 128 << 10 };
enum { SHORT_BLOCKS = 4 }; /* which together have the lines of one */

struct log_source {
	struct source source;
	struct log_options options;
	struct log_feed feed;

	/* For claims. */
	struct log_input input;
	char *file;
	struct line_reader lines; /* its reader is null between inputs */
	struct recognition known;
	struct matcher matcher; /* for that */
	bool is_exhausted;
	uint64_t nblocks;
	size_t block_bytes; /* the limit of the claim at hand; 0 until its text has been seen */
	const struct format *_Atomic only_format; /* null unless no other can come */

	/* For the step that counts. */
	struct line_counts counts; /* of the input at hand */
	char *first_rejected;
};

static void
free_claim(void *held)
{
	struct claim *claim = held;

	arena_free(&claim->arena);
	free(claim->passages);
	free(claim);
}

static enum flow
open_next(struct log_source *self, struct error *error)
{
	self->input = (struct log_input){ 0 };
	const enum flow flow = self->feed.next(self->feed.context, &self->input, error);

	self->is_exhausted = flow != FLOW_ON;
	if (self->is_exhausted)
		return flow;
	free(self->file);
	self->file = memory_string(bytes_of(self->input.file));
	self->lines = (struct line_reader){ self->input.reader, self->options.live, .holes = true };
	self->known =
	    (struct recognition){ .catalog = self->options.catalog, .matcher = &self->matcher };
	return FLOW_ON;
}

static void
skip_lines(struct passage *passage, const char *input, uint64_t skipped_lines)
{
	struct bytes rest = { input + passage->start, passage->size };

	for (; passage->lines_before < skipped_lines && rest.size > 0; passage->lines_before++) {
		if (passage->nlines == 0) {
			rest = bytes_after(rest, rest.size);
			break;
		}
		bytes_cut(&rest, '\n');
		passage->nlines--;
	}
	passage->start += passage->size - rest.size;
	passage->size = rest.size;
}

/*
 * Counts the lines that it adds. Gives false if the last are too few for a vote, and were put back
 * for the next block: where a block ends must not decide a format.
 */
static bool
add_passages(struct log_source *self, struct block *block, struct claim *claim, struct passage all,
    uint32_t *nlines)
{
	bool may_wait = !all.is_last && !self->options.live;

	do {
		struct bytes text = { buffer_bytes(&block->input).data + all.start, all.size };
		struct passage passage = all;

		passage.size = recognition_take(&self->known, text, may_wait);
		if (passage.size == 0 && all.size > 0 && all.start == 0) {
			/* The next block would hold no more. */
			may_wait = false;
			continue;
		}
		if (passage.size == 0 && all.size > 0) {
			reader_unread(self->lines.reader, text);
			self->lines.lines = all.lines_before;
			block->input.size = all.start;
			return false;
		}
		text.size = passage.size;
		if (passage.size < all.size) {
			passage.nlines = (uint32_t)scan->count(text, '\n', '\n');
			passage.is_last = false;
		}
		passage.format = self->known.format;
		passage.midnight = self->known.midnight;
		passage.fits_nothing = self->known.fits_nothing;
		all.start += passage.size;
		all.size -= passage.size;
		all.lines_before += passage.nlines;
		all.nlines -= passage.nlines;
		skip_lines(&passage, buffer_bytes(&block->input).data, self->input.skipped_lines);
		*nlines += passage.nlines;
		if (passage.size > 0 || passage.is_last)
			APPEND(claim->passages, claim->npassages) = passage;
	} while (all.size > 0);
	return true;
}

static uint32_t
most_lines(const struct log_source *self)
{
	const bool is_short = self->options.starts_short && self->nblocks < SHORT_BLOCKS;

	return MIN(self->options.block_lines, (uint32_t)BLOCK_ROWS / (is_short ? SHORT_BLOCKS : 1));
}

/* A W3C log is searched for directives, which is quick while its text is still in the cache. */
static size_t
bytes_after_reading(const struct log_source *self, const struct block *block)
{
	const size_t soon = block->input.size + ROOM_BYTES;

	return self->block_bytes == 0 ? soon
	    : self->known.has_fields  ? MIN(soon, self->block_bytes)
				      : self->block_bytes;
}

/* Gives false if the claim must end, as when the input failed, which its last passage then says. */
static bool
read_passages(struct log_source *self, struct block *block, struct claim *claim, uint32_t *nlines)
{
	struct line_reader *lines = &self->lines;
	const size_t earlier = claim->npassages;
	struct passage all = { .file = arena_string(&claim->arena, bytes_of(self->file)),
		.name = arena_string(&claim->arena, bytes_of(lines->reader->name)),
		.cookie = self->input.cookie,
		.lines_before = lines->lines,
		.start = block->input.size };
	struct error error;

	if (lines_read(lines, &block->input, bytes_after_reading(self, block),
		most_lines(self) - *nlines, &error)) {
		all.size = block->input.size - all.start;
		all.nlines = (uint32_t)(lines->lines - all.lines_before);
	} else {
		all.failure = arena_string(&claim->arena, bytes_of(error.text));
	}
	all.is_last = lines->ended || all.failure != nullptr;
	const bool took_all = add_passages(self, block, claim, all, nlines);
	if (self->input.is_only && recognition_is_settled(&self->known))
		self->only_format = self->known.format;
	if (claim->npassages == earlier || all.failure != nullptr)
		block->input.size = all.start;
	if (all.is_last) {
		reader_close(lines->reader);
		lines->reader = nullptr;
	}
	return all.failure == nullptr && (took_all || claim->npassages == 0);
}

static bool
has_room(const struct log_source *self, const struct block *block, const struct claim *claim,
    uint32_t nlines)
{
	const bool is_between = self->lines.reader == nullptr;

	if (claim->npassages == 0)
		return true;
	return !self->options.live && claim->npassages < BLOCK_ROWS &&
	    block->input.size + (is_between ? ROOM_BYTES : 0) <
	    (self->block_bytes > 0 ? self->block_bytes : LARGE_BLOCK_BYTES) &&
	    nlines + (is_between ? ROOM_LINES : 0) < most_lines(self);
}

/* Where values seldom repeat, a block takes twice the memory and gains nothing from its size. */
static size_t
size_for_text(const struct buffer *text)
{
	struct deflater deflater = { 0 };
	struct buffer deflated = { 0 };

	member_add(&deflated, MEMBER_PART, BYTES(""),
	    bytes_after(buffer_bytes(text), text->size - SAMPLE_BYTES), &deflater, 1);
	const bool repeats = deflated.size < SAMPLE_BYTES / 4;
	deflater_free(&deflater);
	buffer_free(&deflated);
	return repeats ? LARGE_BLOCK_BYTES : SMALL_BLOCK_BYTES;
}

/* Small files share a block. */
static enum flow
next(struct source *source, struct block *block, struct error *error)
{
	struct log_source *self = (struct log_source *)source;
	struct claim *claim = NEW(struct claim);
	uint32_t nlines = 0;

	block_hold(block, free_claim, claim);
	self->block_bytes = 0;
	while (!self->is_exhausted && has_room(self, block, claim, nlines)) {
		if (self->lines.reader == nullptr && open_next(self, error) == FLOW_FAILED)
			return FLOW_FAILED;
		if (self->is_exhausted || !read_passages(self, block, claim, &nlines))
			break;
		if (self->block_bytes == 0 && block->input.size >= ROOM_BYTES) {
			self->block_bytes = size_for_text(&block->input);
			buffer_reserve(&block->input,
			    self->block_bytes - MIN(block->input.size, self->block_bytes) +
				ROOM_BYTES);
		}
	}
	/* Even a run with no log has columns. */
	if (claim->npassages == 0 && self->nblocks > 0)
		return FLOW_END;
	claim->is_first = self->nblocks++ == 0;
	claim->catalog = self->options.catalog;
	block->live = self->options.live;
	block->fill = parse_claim;
	block->unfilled = claim;
	return FLOW_ON;
}

const struct log_part *
log_parts(const struct block *block, size_t *count)
{
	const struct claim *claim = block->fill == parse_claim ? block->unfilled : nullptr;

	*count = claim != nullptr ? claim->nparts : 0;
	return claim != nullptr ? claim->parts : nullptr;
}

static enum flow
count_lines(void *context, struct block *block, struct error *error)
{
	struct log_source *self = context;
	struct line_counts *counts = &self->counts;
	size_t count;
	struct log_part *parts = (struct log_part *)log_parts(block, &count);

	for (size_t i = 0; i < count; i++) {
		const struct line_counts more = parts[i].counts;

		stats.lines += more.lines;
		stats.rejected += more.rejected;
		stats.comments += more.comments;
		if (counts->rejected == 0 && more.rejected > 0) {
			free(self->first_rejected);
			self->first_rejected = memory_string(bytes_of(more.first_rejected));
		}
		line_counts_add(counts, more);
		parts[i].counts = *counts;
		if (counts->rejected > 0)
			parts[i].counts.first_rejected =
			    arena_string(&block->arena, bytes_of(self->first_rejected));
		if (parts[i].is_last)
			*counts = (struct line_counts){ 0 };
	}
	return FLOW_ON;
}

bool
log_judge(const struct log_options *options, const struct line_counts *counts, struct error *error)
{
	if (options->keep_going || counts->rejected == 0)
		return true;
	if (options->strict)
		return fail(error, "--strict allows no rejected line: %s", counts->first_rejected);
	return counts->rejected <= counts->rows ||
	    fail(error,
		"%" PRIu64 " of %" PRIu64 " lines rejected; the first: %s\n"
		"to look at them: logsplit --keep-going LOG | logjoin --rejected",
		counts->rejected, counts->lines, counts->first_rejected);
}

static bool
may_gain(const struct source *source, const char *name)
{
	const struct format *format = ((const struct log_source *)source)->only_format;

	return format == nullptr || format_may_give(format, name);
}

static void
free_source(struct source *source)
{
	struct log_source *self = (struct log_source *)source;

	reader_close(self->lines.reader);
	if (self->feed.free != nullptr)
		self->feed.free(self->feed.context);
	matcher_free(&self->matcher);
	free(self->file);
	free(self->first_rejected);
	free(self);
}

struct source *
log_source_fed(struct log_feed feed, struct log_options options)
{
	struct log_source *self = NEW(struct log_source);

	self->source = (struct source){
		.next = next, .may_gain = may_gain, .free = free_source, .is_live = options.live
	};
	self->options = options;
	self->feed = feed;
	source_add_step(
	    &self->source, (struct step){ .run = count_lines, .context = self, .in_order = true });
	return &self->source;
}
