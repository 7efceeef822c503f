/* A column's codes as tokens: plain, or as guesses from the row before or from another column. */
#ifndef LOGCOL_STREAM_CODES_H
#define LOGCOL_STREAM_CODES_H

#include "base/buffer.h"
#include "block/column.h"

/* Streams hold these numbers. */
enum codes_encoding {
	CODES_NONE = 0, /* each row has a value of its own, or all have the same */
	CODES_PLAIN = 1,
	CODES_RECENT = 2, /* guessed from the rows before */
	CODES_PREDICTED = 3, /* guessed from the earlier rows that share the parent's code */
	CODES_ENCODING_COUNT,
};

/* Of the values, only count and codes are used. parent is null but for CODES_PREDICTED. */
void codes_encode(struct buffer *, enum codes_encoding, const struct values *,
    const struct values *parent, uint32_t rows);
/* Sets the codes, given the count. False if the bytes are damaged. */
MUST_USE bool codes_decode(struct arena *, struct bytes, enum codes_encoding, struct values *,
    const struct values *parent, uint32_t rows);
/* In how many of the first rows the first guess fails. Without a parent, it is the row before. */
uint32_t codes_count_misses(const struct values *, const struct values *parent, uint32_t rows);

#endif
