#include "stream/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/stats.h"
#include "base/threads.h"

/* Small for files, where a query may want little of what follows a header. */
enum { FILE_PEEK_BYTES = 1024, READ_BYTES = 128 << 10, PIPE_BYTES = 1 << 20 };

static struct reader *
reader_new(int fd, const char *name)
{
	struct reader *reader = NEW(struct reader);

	reader->name = memory_string(bytes_of(name));
	reader->fd = fd;
	return reader;
}

struct reader *
reader_adopt(int fd, const char *name)
{
	struct reader *reader = reader_new(fd, name);
	struct stat status = { 0 };
	const off_t start = lseek(fd, 0, SEEK_CUR);

	/* Files in /proc claim to be empty. */
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
	    start >= 0) {
		reader->seekable = true;
		reader->size = (uint64_t)status.st_size;
		reader->position = (uint64_t)start;
	} else if (S_ISFIFO(status.st_mode)) {
		fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
	}
	return reader;
}

struct reader *
reader_open(const char *path, struct error *error)
{
	const bool is_stdin = strcmp(path, "-") == 0;
	const char *name = is_stdin ? "standard input" : path;
	const int fd =
	    is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0) {
		error_format(error, 1, "%s: %s", name, strerror(errno));
		return nullptr;
	}
	return reader_adopt(fd, name);
}

struct reader *
reader_named(struct codec *codec, const char *name)
{
	struct reader *reader = reader_new(-1, name);

	reader->codec = codec;
	return reader;
}

struct reader *
reader_over(struct codec *codec)
{
	return reader_named(codec, codec->packed->name);
}

void
reader_close(struct reader *reader)
{
	for (struct reader *packed; reader != nullptr; reader = packed) {
		packed = reader->codec != nullptr ? reader->codec->packed : nullptr;
		if (reader->codec != nullptr)
			reader->codec->free(reader->codec);
		/* Whoever shares the file, as a shell shares stdin, goes on from here. */
		if (reader->seekable)
			lseek(reader->fd, (off_t)reader->position, SEEK_SET);
		if (reader->fd >= 0)
			close(reader->fd);
		buffer_free(&reader->window);
		free(reader->name);
		free(reader);
	}
}

bool
reader_read_at(
    const struct reader *reader, uint64_t offset, char *to, size_t size, struct error *error)
{
	for (size_t done = 0; done < size;) {
		const ssize_t got =
		    pread(reader->fd, to + done, size - done, (off_t)(offset + done));

		if (got <= 0)
			return fail(error, "%s: %s", reader->name,
			    got < 0 ? strerror(errno) : "was cut short while it was being read");
		done += (size_t)got;
	}
	stats.bytes_read += size;
	return true;
}

static size_t
window_ahead(const struct reader *reader)
{
	return (size_t)(reader->window_offset + reader->window.size - reader->position);
}

static bool
poll_input(int fd, int milliseconds)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, milliseconds) != 0;
}

bool
reader_is_ready(const struct reader *reader, uint64_t offset, int milliseconds)
{
	for (;; reader = reader->codec->packed, offset = reader->position) {
		if (reader->seekable || reader->ended ||
		    offset < reader->window_offset + reader->window.size)
			return true;
		if (reader->codec == nullptr)
			return poll_input(reader->fd, milliseconds);
	}
}

static bool
pull_pipe(const struct reader *reader, char *to, size_t room, size_t *got, struct error *error)
{
	for (;;) {
		/* A quiet pipe must not keep a program that has finished from exiting. */
		while (!poll_input(reader->fd, 50))
			if (pipeline_is_ending())
				return fail(error, "%s: no longer wanted", reader->name);
		const ssize_t result = read(reader->fd, to, room);
		if (result >= 0) {
			*got = (size_t)result;
			stats.bytes_read += *got;
			return true;
		}
		if (errno != EINTR && errno != EAGAIN)
			return fail(error, "%s: %s", reader->name, strerror(errno));
	}
}

static bool
pull(struct reader *reader, char *to, size_t room, size_t *got, struct error *error)
{
	*got = 0;
	if (reader->ended)
		return true;
	if (reader->codec != nullptr ? !reader->codec->pull(reader->codec, to, room, got, error)
				     : !pull_pipe(reader, to, room, got, error))
		return false;
	reader->ended = *got == 0;
	return true;
}

static bool
fill_from_file(struct reader *reader, uint64_t offset, size_t size, struct error *error)
{
	const uint64_t left = offset < reader->size ? reader->size - offset : 0;
	struct buffer *window = &reader->window;

	if (offset >= reader->window_offset &&
	    offset + MIN(size, left) <= reader->window_offset + window->size)
		return true;
	size = MIN(MAX(size, FILE_PEEK_BYTES), left);
	window->size = 0;
	reader->window_offset = offset;
	if (!reader_read_at(reader, offset, buffer_reserve(window, size), size, error))
		return false;
	window->size = size;
	return true;
}

static bool
fill_from_pipe(struct reader *reader, uint64_t until, struct error *error)
{
	struct buffer *window = &reader->window;
	const size_t ahead = window_ahead(reader);
	size_t got;

	/* Moving what is left only when more than that was consumed keeps this linear. */
	if (window->size > 2 * ahead) {
		memmove(window->data, window->data + window->size - ahead, ahead);
		window->size = ahead;
		reader->window_offset = reader->position;
	}
	while (reader->window_offset + window->size < until && !reader->ended) {
		if (!pull(reader, buffer_reserve(window, READ_BYTES), READ_BYTES, &got, error))
			return false;
		window->size += got;
	}
	return true;
}

bool
reader_peek(
    struct reader *reader, uint64_t offset, size_t size, struct bytes *seen, struct error *error)
{
	if (reader->seekable ? !fill_from_file(reader, offset, size, error)
			     : !fill_from_pipe(reader, offset + size, error))
		return false;
	*seen = bytes_after(buffer_bytes(&reader->window),
	    MIN(offset - reader->window_offset, reader->window.size));
	return true;
}

bool
reader_peek_some(struct reader *reader, struct bytes *seen, struct error *error)
{
	const bool spent = reader->position >= reader->window_offset + reader->window.size;

	return reader_peek(
	    reader, reader->position, reader->seekable && spent ? READ_BYTES : 1, seen, error);
}

void
reader_consume_to(struct reader *reader, uint64_t offset)
{
	if (reader->codec == nullptr)
		stats.bytes_passed += offset - reader->position;
	reader->position = offset;
}

bool
reader_read(struct reader *reader, char *to, size_t room, size_t *got, struct error *error)
{
	struct buffer *window = &reader->window;

	if (reader->seekable) {
		*got = MIN(room, reader->size - MIN(reader->position, reader->size));
		if (!reader_read_at(reader, reader->position, to, *got, error))
			return false;
	} else if (window_ahead(reader) > 0) {
		*got = MIN(room, window_ahead(reader));
		memcpy(to, window->data + window->size - window_ahead(reader), *got);
	} else {
		if (!pull(reader, to, room, got, error))
			return false;
		window->size = 0;
		reader->window_offset = reader->position + *got;
	}
	reader_consume_to(reader, reader->position + *got);
	return true;
}

void
reader_unread(struct reader *reader, struct bytes tail)
{
	reader_consume_to(reader, reader->position - tail.size);
	if (reader->seekable || reader->position >= reader->window_offset)
		return;
	/* The window holds the rest of the tail, if any, and what follows it. */
	buffer_insert(&reader->window, 0,
	    (struct bytes){ tail.data, (size_t)(reader->window_offset - reader->position) });
	reader->window_offset = reader->position;
}
