#include "block/weave.h"

/* A call to memcpy costs more than copying a short text in two overlapping moves. */
static inline char *
copy(char *to, struct bytes text)
{
	const char *from = text.data;
	const size_t size = text.size;

	if (size > 16) {
		memcpy(to, from, size);
	} else if (size >= 8) {
		memcpy(to, from, 8);
		memcpy(to + size - 8, from + size - 8, 8);
	} else if (size >= 4) {
		memcpy(to, from, 4);
		memcpy(to + size - 4, from + size - 4, 4);
	} else if (size > 0) {
		to[0] = from[0];
		to[size / 2] = from[size / 2];
		to[size - 1] = from[size - 1];
	}
	return to + size;
}

void
weave_rows(
    struct buffer *out, const struct strand *strands, size_t nstrands, uint32_t first, uint32_t end)
{
	char *to = buffer_reserve(out, 0);
	const char *limit = out->data + out->capacity;

	for (size_t row = first; row < end; row++) {
		for (const struct strand *strand = strands; strand < strands + nstrands; strand++) {
			const struct bytes cell = strand->cells == NULL
			    ? BYTES("")
			    : strand->cells[strand->codes != NULL ? strand->codes[row] : row];

			if (strand->before.size + cell.size > (size_t)(limit - to)) {
				buffer_keep(out, to);
				to = buffer_reserve(out, strand->before.size + cell.size);
				limit = out->data + out->capacity;
			}
			to = copy(copy(to, strand->before), cell);
		}
	}
	buffer_keep(out, to);
}
