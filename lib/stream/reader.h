/* Bytes from a file, a pipe or a decompressor, with a view of what lies ahead. */
#ifndef LOGCOL_STREAM_READER_H
#define LOGCOL_STREAM_READER_H

#include "base/buffer.h"

/* Makes one reader's bytes out of another's. */
struct codec {
	/* Gives at least one byte, or none at the end. */
	bool (*pull)(struct codec *, char *to, size_t room, size_t *got, struct error *);
	void (*free)(struct codec *);
	struct reader *packed;
};

struct reader {
	char *name; /* for messages */
	int fd;
	struct codec *codec; /* if not null, it stands in for fd */
	bool seekable; /* then size is known, and nothing past it is read */
	bool ended;
	uint64_t size;
	uint64_t position; /* of the first byte not yet consumed */
	struct buffer window; /* bytes that were peeked at */
	uint64_t window_offset;
};

/* "-" is stdin. */
struct reader *reader_open(const char *path, struct error *);
/* Each takes over its first argument. */
struct reader *reader_adopt(int fd, const char *name);
struct reader *reader_over(struct codec *);
/* For a codec that has no packed reader. */
struct reader *reader_named(struct codec *, const char *name);
void reader_close(struct reader *);

/*
 * Shows the bytes at an offset not before the position: at least size of them, or all that are
 * left. They last until the next call, and MEMORY_SLACK readable bytes follow.
 */
[[nodiscard]] bool reader_peek(
    struct reader *, uint64_t offset, size_t size, struct bytes *, struct error *);
/* Shows what is handy at the position: nothing only at the end. */
[[nodiscard]] bool reader_peek_some(struct reader *, struct bytes *, struct error *);
/* Moves the position forward; in a pipe, only over bytes that were peeked at. */
void reader_consume_to(struct reader *, uint64_t offset);
/* Consumes at least one byte, or none at the end. */
[[nodiscard]] bool reader_read(struct reader *, char *to, size_t room, size_t *got, struct error *);
/* Takes back the last bytes that were read. */
void reader_unread(struct reader *, struct bytes);
/* For seekable readers, from any thread. */
[[nodiscard]] bool reader_read_at(
    const struct reader *, uint64_t offset, char *to, size_t size, struct error *);
/* False if reading at the offset would still have to wait after this long. */
bool reader_is_ready(const struct reader *, uint64_t offset, int milliseconds);

#endif
