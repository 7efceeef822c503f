#include "stream/lines.h"

#include <inttypes.h>

#include "base/escape.h"
#include "base/scan.h"
#include "base/stats.h"

/* Small enough to be scanned while it is still in the cache. */
enum { READ_BYTES = 256 << 10 };

/* The lines gathered so far are the buffer's bytes up to end; part of another follows. */
struct run {
	struct buffer *buffer;
	size_t end;
	size_t most_bytes;
	uint32_t count, most_lines;
};

static bool
is_full(const struct run *run)
{
	return run->count > 0 && (run->count >= run->most_lines || run->end >= run->most_bytes);
}

static void
take_lines(struct run *run, struct bytes fresh)
{
	const char *data = run->buffer->data;
	const size_t count = scan->count(fresh, '\n', '\n');

	if (count == 0)
		return;
	if (run->count + count < run->most_lines && run->buffer->size < run->most_bytes) {
		run->count += (uint32_t)count;
		run->end = (size_t)((const char *)memrchr(fresh.data, '\n', fresh.size) + 1 - data);
		return;
	}
	for (size_t i = 0; i < count && !is_full(run); i++) {
		bytes_cut(&fresh, '\n');
		run->count++;
		run->end = (size_t)(fresh.data - data);
	}
}

/* The line that was unfinished before the fresh bytes came, as far as it now goes. */
static struct bytes
open_line(const struct run *run, struct bytes fresh)
{
	struct bytes line =
	    bytes_between(run->buffer->data + run->end, bytes_end(bytes_cut(&fresh, '\n')));

	line.size -= bytes_ends(line, BYTES("\r"));
	return line;
}

static bool
refuse_returns(const struct line_reader *lines, struct error *error)
{
	return fail(error,
	    "%s: its lines end in a carriage return alone; convert them with tr '\\r' '\\n'",
	    lines->reader->name);
}

static bool
take_long_line(
    const struct line_reader *lines, struct run *run, struct bytes line, struct error *error)
{
	size_t hole = 0;

	while (lines->holes && hole < LINE_MOST_BYTES && line.data[hole] == '\0')
		hole++;
	run->end += hole;
	if (hole > 0)
		return true;
	if (lines->lines + run->count == 0 && bytes_has(line, '\r'))
		return refuse_returns(lines, error);
	return fail(error, "%s: line %" PRIu64 ": is longer than 16 MiB", lines->reader->name,
	    lines->lines + run->count + 1);
}

static bool
take_last_line(struct line_reader *lines, struct run *run, struct bytes line, struct error *error)
{
	lines->ended = true;
	if (lines->lines + run->count == 0 && bytes_has(line, '\r'))
		return refuse_returns(lines, error);
	run->count += run->end < run->buffer->size;
	run->end = run->buffer->size;
	return true;
}

static bool
has_waited_enough(const struct reader *reader, int64_t *deadline)
{
	const int64_t now = milliseconds_now();

	if (*deadline == 0)
		*deadline = now + LIVE_MILLISECONDS;
	return now >= *deadline ||
	    !reader_is_ready(reader, reader->position, (int)(*deadline - now));
}

bool
lines_read(struct line_reader *lines, struct buffer *buffer, size_t most_bytes, uint32_t most_lines,
    struct error *error)
{
	struct run run = { buffer, buffer->size, most_bytes, 0, most_lines };
	const size_t longest = (size_t)LINE_MOST_BYTES * (lines->escaped ? ESCAPE_GROWTH : 1);
	int64_t deadline = 0;
	bool succeeded = true;

	lines->paused = false;
	while (!is_full(&run) && !lines->paused) {
		/* Growing once spares copies; pages that stay untouched cost nothing. */
		if (buffer->size >= READ_BYTES && buffer->size < most_bytes)
			buffer_reserve(buffer, most_bytes - buffer->size + (size_t)2 * READ_BYTES);
		char *to = buffer_reserve(buffer, READ_BYTES);
		struct bytes fresh = { to, 0 };

		if (!reader_read(lines->reader, to, READ_BYTES, &fresh.size, error))
			return false;
		buffer->size += fresh.size;
		const struct bytes line = open_line(&run, fresh);
		if (line.size > longest || fresh.size == 0) {
			succeeded = fresh.size > 0 ? take_long_line(lines, &run, line, error)
						   : take_last_line(lines, &run, line, error);
			break;
		}
		take_lines(&run, fresh);
		lines->paused =
		    lines->live && run.count > 0 && has_waited_enough(lines->reader, &deadline);
	}
	reader_unread(lines->reader, bytes_after(buffer_bytes(buffer), run.end));
	buffer->size = run.end;
	lines->lines += run.count;
	return succeeded;
}
