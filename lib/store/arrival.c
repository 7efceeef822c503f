#include "store/arrival.h"

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "base/stats.h"
#include "base/tempfile.h"
#include "stream/unpack.h"

/* A log within one run of lines is read only once. */
enum { RUN_BYTES = 1000 << 10 };
/* A file with this many bytes for each line of a batch may need several commits. */
enum { LONG_FILE_BYTES = 64 };

uint64_t
arrival_stamp(const struct stat *status, const char *source)
{
	uint64_t facts[] = { trace_start(source).digest, status->st_dev, status->st_ino,
		(uint64_t)status->st_size, (uint64_t)status->st_mtim.tv_sec,
		(uint64_t)status->st_mtim.tv_nsec, (uint64_t)status->st_ctim.tv_sec,
		(uint64_t)status->st_ctim.tv_nsec };

	return S_ISREG(status->st_mode) ? digest_of(facts, COUNT_OF(facts)) : 0;
}

/* It could change again within the same tick of the clock that times files. */
static bool
is_fresh(const struct stat *status)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	const int64_t milliseconds = (now.tv_sec - status->st_ctim.tv_sec) * 1000 +
	    (now.tv_nsec - status->st_ctim.tv_nsec) / 1000000;
	return milliseconds < (status->st_ctim.tv_nsec != 0 ? 20 : 2000);
}

struct arrival *
arrival_new(const char *path)
{
	struct arrival *self = NEW(struct arrival);

	*self = (struct arrival){ .path = path, .fd = -1, .lock = LOCK_FREE };
	stats.files++;
	return self;
}

static const char *
name_of(const struct arrival *self)
{
	return strcmp(self->path, "-") == 0 ? "standard input" : self->path;
}

/* What is new in a log shows only at its end, so a pipe has to be kept. */
static int
copy_to_scratch(struct reader *pipe, struct error *error)
{
	const int fd = tempfile_scratch();
	struct bytes seen;

	while (reader_peek_some(pipe, &seen, error)) {
		if (seen.size == 0)
			return fd;
		if (!write_fully(fd, seen))
			fatal("%s: temporary file: %s", tempfile_directory(), strerror(errno));
		reader_consume_to(pipe, pipe->position + seen.size);
	}
	close(fd);
	return -1;
}

static bool
open_file(struct arrival *self, const char *source, struct error *error)
{
	struct reader *reader = reader_open(self->path, error);
	struct stat status = { 0 };

	if (reader == NULL)
		return false;
	fstat(reader->fd, &status);
	self->is_once = strcmp(self->path, "-") == 0 || !S_ISREG(status.st_mode);
	self->stamp = self->is_once || is_fresh(&status) ? 0 : arrival_stamp(&status, source);
	self->start = (off_t)reader->position;
	if (S_ISREG(status.st_mode)) {
		self->fd = reader->fd;
		reader->fd = -1;
		reader->seekable = false;
	} else {
		self->fd = copy_to_scratch(reader, error);
	}
	reader_close(reader);
	self->size = self->fd >= 0 ? (uint64_t)lseek(self->fd, 0, SEEK_END) : 0;
	return self->fd >= 0;
}

static bool
rewind_lines(struct arrival *self, struct error *error)
{
	struct line_reader *lines = &self->lines;
	const int fd = fcntl(self->fd, F_DUPFD_CLOEXEC, 3);
	enum content content;

	if (fd < 0)
		return fail(error, "%s: %s", name_of(self), strerror(errno));
	lseek(fd, self->start, SEEK_SET);
	*lines = (struct line_reader){ reader_adopt(fd, name_of(self)), .holes = true };
	if (!reader_unpack(&lines->reader, false, &content, error))
		return false;
	self->is_final |= lines->reader->codec != NULL;
	return content == CONTENT_TEXT ||
	    fail(error, "%s: is a column stream; logjoin gives its log", name_of(self));
}

static void
close_file(struct arrival *self)
{
	if (self->fd >= 0)
		close(self->fd);
	self->fd = -1;
}

static void
close_lines(struct arrival *self)
{
	reader_close(self->lines.reader);
	self->lines.reader = NULL;
}

/* Replaces the text with the next lines, and appends their prints. */
static bool
read_run(struct arrival *self, struct buffer *prints, struct error *error)
{
	struct buffer *text = &self->text;
	const char *end;
	uint64_t print;

	text->size = 0;
	if (!lines_read(&self->lines, text, RUN_BYTES, UINT32_MAX, error))
		return false;
	struct bytes rest = buffer_bytes(text);
	for (; (end = memchr(rest.data, '\n', rest.size)) != NULL;
	     rest = bytes_between(end + 1, bytes_end(rest))) {
		print = line_print(bytes_between(rest.data, end));
		buffer_add(prints, digest_key(&print));
	}
	if (!self->lines.ended || rest.size == 0)
		return true;
	const bool is_hole =
	    *rest.data == '\0' && memcmp(rest.data, rest.data + 1, rest.size - 1) == 0;
	if (is_hole || !self->is_final) {
		text->size -= rest.size;
		self->has_waiting_line = !is_hole;
		return true;
	}
	print = line_print(rest) | PRINT_UNENDED;
	buffer_add(prints, digest_key(&print));
	buffer_add_byte(text, '\n');
	return true;
}

static uint64_t
print_at(const struct buffer *prints, size_t offset)
{
	uint64_t print;

	memcpy(&print, prints->data + offset, sizeof(print));
	return print;
}

static void
resume_here(struct arrival *self, const struct entry *entry)
{
	self->progress = (struct progress){ self->surveyed, entry->first_row, entry->latest };
}

static bool
resume_if_within(struct arrival *self, const struct known *known, struct error *error)
{
	const struct entry *entry = NULL;

	if (self->progress.trace.lines < self->surveyed.lines &&
	    !known_longer(known, &self->surveyed, &entry, error))
		return false;
	if (entry != NULL)
		resume_here(self, entry);
	return true;
}

static bool
survey_run(struct arrival *self, const struct known *known, bool may_match, struct error *error)
{
	self->prints.size = 0;
	if (!read_run(self, &self->prints, error))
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
		const struct entry *end = may_match ? known_end(known, &self->surveyed) : NULL;
		if (end != NULL && end->first_row < end->lines)
			resume_here(self, end);
	}
	return true;
}

static void
shrink(struct buffer *buffer)
{
	struct buffer small = { memory_resize(NULL, buffer->size + MEMORY_SLACK, 1), 0,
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
survey(struct arrival *self, const struct known *known, uint64_t batch_lines, struct error *error)
{
	/* Nothing of a bad file may be taken, so one that is committed in parts is tried first. */
	const bool is_long = self->size / LONG_FILE_BYTES >= batch_lines;
	bool may_match = true;
	size_t nruns = 0;

	if (!rewind_lines(self, error))
		return false;
	for (; !self->lines.ended && (may_match || is_long || self->beginning.nearly < EARLY_LINES);
	     nruns++) {
		if (!survey_run(self, known, may_match, error))
			return false;
		may_match = known_may_go_on(known, &self->surveyed);
	}
	self->is_sound = self->lines.ended;
	const struct entry *same = self->is_sound ? known_end(known, &self->surveyed) : NULL;
	self->is_repeat = same != NULL;
	if (same != NULL)
		resume_here(self, same);
	if (self->is_sound && !resume_if_within(self, known, error))
		return false;
	if (self->is_sound && nruns == 1) {
		keep_text(self);
	} else {
		/* So that progress counts these bytes once. */
		close_lines(self);
		stats.bytes_passed -= (uint64_t)(lseek(self->fd, 0, SEEK_CUR) - self->start);
		buffer_free(&self->text);
		self->prints.size = 0;
		self->lines.ended = false;
	}
	return true;
}

void
arrival_survey(struct arrival *self, const struct known *known, const struct add_options *options)
{
	struct error error;

	self->surveyed = self->beginning = trace_start(options->source);
	self->progress = (struct progress){ self->surveyed, NO_ROW, -TIME_NEVER };
	self->prints_used = 0;
	self->has_waiting_line = false;
	const bool is_open = self->fd >= 0 || open_file(self, options->source, &error);
	self->is_final = options->is_final || self->is_once;
	if (!is_open || !survey(self, known, options->batch_lines, &error))
		self->failure = memory_string(bytes_of(error.text));
	self->known_lines = self->progress.trace.lines;
	close_lines(self);
	/* Others stay open, so that being rotated meanwhile does them no harm. */
	if (!self->is_once && self->size <= SMALL_LOG_BYTES)
		close_file(self);
}

void
arrival_put_off(struct arrival *self)
{
	buffer_free(&self->text);
	buffer_free(&self->prints);
	if (!self->is_once)
		close_file(self);
}

struct replay {
	struct codec codec;
	struct arrival *arrival;
	size_t served;
	struct trace trace; /* as far as the survey's */
	struct buffer prints;
};

static bool
read_again(struct replay *replay, struct error *error)
{
	struct arrival *self = replay->arrival;
	struct trace *trace = &replay->trace;
	size_t known = 0;

	replay->served = replay->prints.size = 0;
	if (self->fd < 0 && (self->fd = open(self->path, O_RDONLY | O_CLOEXEC)) < 0)
		return fail(error, "%s: %s", self->path, strerror(errno));
	if ((self->lines.reader == NULL && !rewind_lines(self, error)) ||
	    !read_run(self, &replay->prints, error))
		return false;
	for (size_t at = 0; at < replay->prints.size && trace->lines < self->surveyed.lines;
	     at += sizeof(uint64_t)) {
		trace_add(trace, print_at(&replay->prints, at));
		known += trace->lines <= self->known_lines ? sizeof(uint64_t) : 0;
	}
	lock_take(&self->lock);
	buffer_add(&self->prints, bytes_after(buffer_bytes(&replay->prints), known));
	lock_release(&self->lock);
	return (trace->lines < self->surveyed.lines && !self->lines.ended) ||
	    trace->digest == self->surveyed.digest ||
	    fail(error, "%s: changed while it was being read", name_of(self));
}

static bool
pull(struct codec *codec, char *to, size_t room, size_t *got, struct error *error)
{
	struct replay *replay = (struct replay *)codec;
	const struct arrival *self = replay->arrival;

	while (replay->served == self->text.size && !self->lines.ended)
		if (!read_again(replay, error))
			return false;
	*got = MIN(room, self->text.size - replay->served);
	memcpy(to, buffer_bytes(&self->text).data + replay->served, *got);
	replay->served += *got;
	return true;
}

static void
release(struct arrival *self)
{
	close_lines(self);
	close_file(self);
	buffer_free(&self->text);
}

static void
free_replay(struct codec *codec)
{
	struct replay *replay = (struct replay *)codec;

	release(replay->arrival);
	buffer_free(&replay->prints);
	free(replay);
}

struct reader *
arrival_read(struct arrival *self, const char *source)
{
	struct replay *replay = NEW(struct replay);

	*replay = (struct replay){
		.codec = { pull, free_replay, NULL }, .arrival = self, .trace = trace_start(source)
	};
	return reader_named(&replay->codec, name_of(self));
}

void
arrival_take_prints(struct arrival *self, uint64_t *prints, size_t count)
{
	struct buffer *queue = &self->prints;

	lock_take(&self->lock);
	memcpy(prints, buffer_bytes(queue).data + self->prints_used, count * sizeof(*prints));
	self->prints_used += count * sizeof(*prints);
	if (self->prints_used > queue->size / 2) {
		queue->size -= self->prints_used;
		memmove(queue->data, queue->data + self->prints_used, queue->size);
		self->prints_used = 0;
	}
	lock_release(&self->lock);
}

void
arrival_free(struct arrival *self)
{
	release(self);
	buffer_free(&self->prints);
	free(self->failure);
	free(self);
}

struct entry
progress_entry(const struct progress *progress)
{
	struct entry entry = { .lines = progress->trace.lines,
		.digest = progress->trace.digest,
		.first_row = progress->first_row,
		.latest = progress->latest };

	memcpy(entry.early, progress->trace.early, sizeof(entry.early));
	return entry;
}
