/* Knowing a log by its content: a running digest of its lines. logcol-store(5) defines it. */
#ifndef LOGCOL_STORE_TRACE_H
#define LOGCOL_STORE_TRACE_H

#include "base/bytes.h"

enum { EARLY_LINES = 4, MARK_BYTES = 4 }; /* a mark is the lowest bytes of a line's digest */
/* The lowest bits of a line's print. */
enum { PRINT_COMMENT = 1, PRINT_UNENDED = 2 };

/* Stands for all the lines so far. */
struct trace {
	uint64_t lines, digest;
	uint64_t marks; /* the last eight bytes of the lines' marks, the latest highest */
	/* The digests from the first line that is no comment, since headers are all alike. */
	uint64_t early[EARLY_LINES];
	uint32_t nearly;
};

/* The source may be empty. */
struct trace trace_start(const char *source);
/* The line is without its newline. */
uint64_t line_print(struct bytes line);
void trace_add(struct trace *, uint64_t print);

/* A hash of some numbers that is the same on every machine. Leaves them little-endian. */
uint64_t digest_of(uint64_t *numbers, size_t count);

static inline struct bytes
digest_key(const uint64_t *digest)
{
	return (struct bytes){ (const char *)digest, sizeof(*digest) };
}

#endif
