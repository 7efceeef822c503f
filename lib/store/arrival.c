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

uint64_t
arrival_stamp(const struct stat *status, const char *source)
{
	uint64_t facts[] = { trace_start(source).digest, status->st_dev, status->st_ino,
		(uint64_t)status->st_size, (uint64_t)status->st_mtim.tv_sec,
		(uint64_t)status->st_mtim.tv_nsec, (uint64_t)status->st_ctim.tv_sec,
		(uint64_t)status->st_ctim.tv_nsec };
	uint64_t file[] = { status->st_dev, status->st_ino };

	if (!S_ISREG(status->st_mode))
		return 0;
	return (digest_of(facts, COUNT_OF(facts)) & ~STAMP_FILE_BITS) |
	    (digest_of(file, COUNT_OF(file)) & STAMP_FILE_BITS);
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

const char *
arrival_name(const struct arrival *self)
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

bool
arrival_open(struct arrival *self, const char *source, struct error *error)
{
	struct reader *reader = reader_open(self->path, error);
	struct stat status = { 0 };

	if (reader == nullptr)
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

bool
arrival_rewind(struct arrival *self, struct error *error)
{
	struct line_reader *lines = &self->lines;
	const int fd = fcntl(self->fd, F_DUPFD_CLOEXEC, 3);
	enum content content;

	if (fd < 0)
		return fail(error, "%s: %s", arrival_name(self), strerror(errno));
	lseek(fd, self->start, SEEK_SET);
	*lines = (struct line_reader){ reader_adopt(fd, arrival_name(self)), .holes = true };
	if (!reader_unpack(&lines->reader, false, &content, error))
		return false;
	self->is_final |= lines->reader->codec != nullptr;
	return content == CONTENT_TEXT ||
	    fail(error, "%s: is a column stream; logjoin gives its log", arrival_name(self));
}

void
arrival_close_file(struct arrival *self)
{
	if (self->fd >= 0)
		close(self->fd);
	self->fd = -1;
}

void
arrival_close_lines(struct arrival *self)
{
	reader_close(self->lines.reader);
	self->lines.reader = nullptr;
}

bool
arrival_read_run(struct arrival *self, struct buffer *prints, struct error *error)
{
	struct buffer *text = &self->text;
	const char *end;
	uint64_t print;

	/* Pages that stay untouched cost nothing, and growing would copy them. */
	text->size = 0;
	buffer_reserve(text, RUN_BYTES);
	if (!lines_read(&self->lines, text, RUN_BYTES, UINT32_MAX, error))
		return false;
	struct bytes rest = buffer_bytes(text);
	for (; (end = memchr(rest.data, '\n', rest.size)) != nullptr;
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

void
arrival_put_off(struct arrival *self)
{
	buffer_free(&self->text);
	buffer_free(&self->prints);
	if (!self->is_once)
		arrival_close_file(self);
}

void
arrival_free(struct arrival *self)
{
	arrival_close_file(self);
	buffer_free(&self->text);
	buffer_free(&self->prints);
	free(self->stops.list);
	free(self->failure);
	free(self);
}

struct entry
progress_entry(const struct progress *progress)
{
	struct entry entry = { .lines = progress->trace.lines,
		.digest = progress->trace.digest,
		.first_row = progress->first_row,
		.latest = progress->latest,
		.surplus = progress->surplus };

	memcpy(entry.early, progress->trace.early, sizeof(entry.early));
	return entry;
}

void
arrival_end_entry(const struct arrival *self, struct entry *entry)
{
	entry->end = END_OF_LOG;
	entry->resumes = self->progress.resumes;
	entry->stamp = self->has_waiting_line ? 0 : self->stamp;
}

void
arrival_report_waiting(const struct arrival *self)
{
	if (self->has_waiting_line)
		notice("%s: the last line has no newline yet, so it waits; --final takes it",
		    self->path);
}
