/*
 * How logs spell values. A notation reads a field into a value; a style writes a value back. The
 * parser tries the notation's styles until one gives the field again, and logjoin calls that same
 * style, so the round trip holds by construction.
 */
#ifndef LOGCOL_LOG_NOTATION_H
#define LOGCOL_LOG_NOTATION_H

#include "block/column.h"

/* Shapes hold the names, so a style never changes once it is released. */
struct style {
	const char *name;
	struct bytes (*write)(
	    struct arena *, const struct values *, uint32_t code, struct bytes argument);
};

struct notation {
	enum column_type type;
	const char *expected; /* for the reason of a rejection */
	/* Null if anything will do. Only what it accepts, or the empty field, is ever read. */
	bool (*accepts)(struct bytes field);

	/* One of these two. read_text says whether every style would give the field back. */
	struct bytes (*read_text)(struct arena *, struct bytes field, bool *is_plain);
	struct decimal (*read_number)(struct bytes field); /* DECIMAL_MISSING for none */

	/* May be null. What a style needs besides the value, such as a zone's offset. */
	struct bytes (*argument)(struct bytes field);
	const struct style *styles[5]; /* the likeliest first; null ends them */
};

/* Backslash escapes as Apache and nginx write them, and "-" for nothing. */
extern const struct notation notation_text, notation_user, notation_unknown;
/* Digits, or "-": for a status that is nothing, and for a size it is 0. */
extern const struct notation notation_status, notation_size;
/* 05/Mar/2024:10:00:00 +0000 */
extern const struct notation notation_common_time;

extern const struct style style_raw, style_bare, style_apache, style_nginx, style_size,
    style_common_time;

/* Null if there is none of that name. */
const struct style *style_find(struct bytes name);

enum { COMMON_TIME_BYTES = 26 };

#endif
