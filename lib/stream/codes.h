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

/* The pieces of a column's codes. They differ in kind, so each deflates best by itself. */
enum codes_piece { CODES_MARKS, CODES_LEADS, CODES_FURTHER, CODES_PIECES };

/*
 * Of the values, only count and codes are used. parent is null but for CODES_PREDICTED.
 * The pieces lie in the buffer.
 */
void codes_encode(struct buffer *, enum codes_encoding, const struct values *,
    const struct values *parent, uint32_t rows, struct bytes pieces[CODES_PIECES]);

struct stored_codes {
	enum codes_encoding encoding;
	uint32_t rows;
	struct bytes pieces[CODES_PIECES];
	const struct values *parent;
	/* May be null. The codes of other rows may be left unset; if none is, it is cleared. */
	const uint32_t *wanted;
	uint32_t nwanted;
};

/* Sets the codes, given the count. False if the bytes are damaged. */
[[nodiscard]] bool codes_decode(struct arena *, struct stored_codes *, struct values *);
/*
 * The lengths of count runs, each but the first of which starts at a mark of the piece.
 * Null if it is damaged.
 */
const int64_t *codes_count_runs(struct arena *, struct bytes piece, uint32_t rows, uint32_t count);
/* In how many of the first rows the first guess fails. Without a parent, it is the row before. */
uint32_t codes_count_misses(const struct values *, const struct values *parent, uint32_t rows);

#endif
