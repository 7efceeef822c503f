#include "store/survey.h"

#include <unistd.h>

#include "base/stats.h"

/* Few lines take less, in a plain file or a compressed one. */
enum { LINE_BYTES = 64, PACKED_LINE_BYTES = 8 };

static void
resume_here(struct arrival *self, const struct entry *entry)
{
	self->progress = (struct progress){ self->surveyed, entry->first_row, entry->latest,
		MIN(entry->surplus, (int64_t)self->surveyed.lines), 0 };
}

static void
resume_at_end(struct arrival *self, const struct entry *entry)
{
	resume_here(self, entry);
	self->progress.resumes = entry->end != END_OF_LOG ? entry->end : 0;
}

static bool
resume_if_within(struct arrival *self, const struct known *known, struct error *error)
{
	const struct entry *entry = nullptr;

	if (self->progress.trace.lines < self->surveyed.lines &&
	    !known_longer(known, &self->surveyed, &entry, error))
		return false;
	if (entry != nullptr)
		resume_here(self, entry);
	return true;
}

static bool
survey_run(struct arrival *self, const struct known *known, const struct dict *family,
    bool may_match, struct error *error)
{
	self->prints.size = 0;
	if (!arrival_read_run(self, &self->prints, error))
		return false;
	for (size_t at = 0; at < self->prints.size; at += sizeof(uint64_t)) {
		const uint64_t print = print_at(&self->prints, at);
		const bool is_unended = (print & PRINT_UNENDED) != 0;

		/* It may be half a line, and the lines before it no less a beginning for that. */
		if (is_unended && !resume_if_within(self, known, error))
			return false;
		trace_add(&self->surveyed, print);
		if (self->beginning.nearly < (is_unended ? 1 : EARLY_LINES))
			self->beginning = self->surveyed;
		if (family != nullptr && (!is_unended || self->body.nearly == 0))
			self->body = self->surveyed;
		if (family != nullptr &&
		    dict_find(family, digest_key(&self->surveyed.digest)) != DICT_ABSENT)
			APPEND(self->stops.list, self->stops.count) = self->surveyed.digest;
		const struct entry *end = may_match ? known_end(known, &self->surveyed) : nullptr;
		if (end != nullptr && end->first_row < end->lines)
			resume_at_end(self, end);
	}
	return true;
}

static void
shrink(struct buffer *buffer)
{
	struct buffer small = { memory_resize(nullptr, buffer->size + MEMORY_SLACK, 1), 0,
		buffer->size };

	buffer_add(&small, buffer_bytes(buffer));
	buffer_free(buffer);
	*buffer = small;
}

static void
keep_text(struct arrival *self)
{
	self->prints_used = self->progress.trace.lines * sizeof(uint64_t);
	shrink(&self->text);
	shrink(&self->prints);
}

static bool
survey(struct arrival *self, const struct known *known, const struct dict *family,
    uint64_t batch_lines, struct error *error)
{
	bool may_match = true;
	size_t nruns = 0;

	if (!arrival_rewind(self, error))
		return false;
	/* Nothing of a bad file may be taken, so one that is committed in parts is tried first. */
	const uint64_t line_bytes =
	    self->lines.reader->codec != nullptr ? PACKED_LINE_BYTES : LINE_BYTES;
	const bool reads_all = family != nullptr || self->size / line_bytes >= batch_lines;
	for (;
	    !self->lines.ended && (may_match || reads_all || self->beginning.nearly < EARLY_LINES);
	    nruns++) {
		if (!survey_run(self, known, family, may_match, error))
			return false;
		may_match = known_may_go_on(known, &self->surveyed);
	}
	self->is_surveyed_whole = self->lines.ended;
	const struct entry *same =
	    self->is_surveyed_whole ? known_end(known, &self->surveyed) : nullptr;
	self->is_repeat = same != nullptr && same->end == END_OF_LOG;
	if (same != nullptr)
		resume_at_end(self, same);
	if (self->is_surveyed_whole && !resume_if_within(self, known, error))
		return false;
	if (self->is_surveyed_whole && nruns == 1 && family == nullptr) {
		keep_text(self);
	} else {
		arrival_close_lines(self);
		stats.bytes_beyond += lseek(self->fd, 0, SEEK_CUR) - self->start;
		buffer_free(&self->text);
		self->prints.size = 0;
		self->lines.ended = false;
	}
	return true;
}

void
survey_log(struct arrival *self, const struct known *known, const struct dict *family,
    const struct add_options *options)
{
	struct error error;

	if (self->failure != nullptr)
		return;
	self->surveyed = self->beginning = self->body = trace_start(options->source);
	self->progress = (struct progress){ self->surveyed, NO_ROW, -TIME_NEVER, 0, 0 };
	self->prints_used = self->stops.count = 0;
	self->has_waiting_line = false;
	const bool is_open = self->fd >= 0 || arrival_open(self, options->source, &error);
	self->is_final = options->is_final || self->is_once;
	if (!is_open || !survey(self, known, family, options->batch_lines, &error))
		self->failure = memory_string(bytes_of(error.text));
	self->known_lines = self->progress.trace.lines;
	self->known_surplus = MAX(self->progress.surplus, 0);
	arrival_close_lines(self);
	/* A file that is closed here is opened again by name, and refused if it is then another. */
	if (family != nullptr)
		arrival_put_off(self);
	else if (!self->is_once && self->size <= SMALL_LOG_BYTES)
		arrival_close_file(self);
}
