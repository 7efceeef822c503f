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

/* Here cache misses overlap. In the copying, each would wait behind a branch on the cell's size. */
static size_t
measure_and_fetch(const struct strand *strands, size_t nstrands, size_t first, size_t end)
{
	size_t size = 0;

	for (const struct strand *strand = strands; strand < strands + nstrands; strand++) {
		size += strand->before.size * (end - first);
		for (size_t row = first; strand->cells != nullptr && row < end; row++) {
			const struct bytes cell = strand_cell(strand, row);

			__builtin_prefetch(cell.data);
			size += cell.size;
		}
	}
	return size;
}

void
weave_rows(
    struct buffer *out, const struct strand *strands, size_t nstrands, uint32_t first, uint32_t end)
{
	enum { STRETCH = 64 };

	for (size_t row = first; row < end;) {
		const size_t stop = MIN(row + STRETCH, end);
		char *to = buffer_reserve(out, measure_and_fetch(strands, nstrands, row, stop));

		for (; row < stop; row++)
			for (const struct strand *strand = strands; strand < strands + nstrands;
			    strand++)
				to = copy(copy(to, strand->before), strand_cell(strand, row));
		buffer_keep(out, to);
	}
}
