/*
 * A shape is a line with its values taken out: "${raw ip} - - [${clf:+0100 time}] ...". A slot
 * names a style, perhaps /stem or /query for that part of a URL, perhaps the style's argument,
 * and a column. "$$" is a dollar, and "$}" a brace.
 */
#ifndef LOGCOL_LOG_SHAPE_H
#define LOGCOL_LOG_SHAPE_H

#include "base/buffer.h"
#include "log/notation.h"

/* How a value is written back. With no style, the argument is the very text. */
struct spelling {
	const struct style *style;
	struct bytes argument;
	enum part part; /* whole, stem or query */
};

struct bytes spelling_write(struct arena *, struct spelling, const struct values *, uint32_t code);

void shape_add_text(struct buffer *, struct bytes text);
void shape_add_slot(struct buffer *, struct spelling, const char *column);

struct shape_piece {
	struct bytes text;
	struct spelling spelling; /* of the slot that follows the text; no style at the end */
	const char *column;
};

/* Takes the next piece off a shape that is not in text form. False if it is malformed. */
[[nodiscard]] bool shape_take_piece(
    struct bytes *shape, struct arena *, struct shape_piece *, struct error *);

#endif
