#include "store/trace.h"

#include "base/escape.h"
#include "base/hash.h"

struct trace
trace_start(const char *source)
{
	return (struct trace){ .digest = hash_stable(bytes_of(source)) };
}

uint64_t
line_print(struct bytes line)
{
	/* How a hole is cut up, and whether a line end had arrived, make no other line. */
	while (line.size > 0 && *line.data == '\0')
		line = bytes_after(line, 1);
	line.size -= bytes_ends(line, BYTES("\r"));
	if (bytes_starts(line, BYTE_ORDER_MARK))
		line = bytes_after(line, BYTE_ORDER_MARK.size);
	return hash_stable(line) << 2 | (line.size == 0 || *line.data == '#' ? PRINT_COMMENT : 0);
}

uint64_t
digest_of(uint64_t *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		numbers[i] = htole64(numbers[i]);
	return hash_stable((struct bytes){ (const char *)numbers, count * sizeof(*numbers) });
}

void
trace_add(struct trace *trace, uint64_t print)
{
	trace->lines++;
	trace->digest = digest_of((uint64_t[]){ trace->digest, print >> 2 }, 2);
	trace->marks = trace->marks >> 8 * MARK_BYTES | trace->digest << (64 - 8 * MARK_BYTES);
	if (trace->nearly < EARLY_LINES && (trace->nearly > 0 || (print & PRINT_COMMENT) == 0))
		trace->early[trace->nearly++] = trace->digest;
}
