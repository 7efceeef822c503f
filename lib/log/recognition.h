/* Telling which format the lines of one input have: by its W3C directives, or by a vote. */
#ifndef LOGCOL_LOG_RECOGNITION_H
#define LOGCOL_LOG_RECOGNITION_H

#include "log/catalog.h"
#include "log/match.h"
#include "log/template.h"

/* Set the first two, which are borrowed, and leave the rest zero. */
struct recognition {
	struct catalog *catalog;
	struct matcher *matcher;

	const struct format *format; /* the catalog's; null while there were only comments */
	bool fits_nothing; /* so far; then the format is only the closest */
	uint32_t nfitting; /* lines that have spoken for it */
	int64_t midnight; /* for a format that has a day */

	/* Of a W3C log. */
	bool has_fields;
	unsigned run; /* the directives since the last record */
	struct w3c_header header;
	int64_t dated, latest; /* what the clock showed at #Date, and at the last record */
};

/* If so, the format will not change. */
bool recognition_is_settled(const struct recognition *);

/*
 * Takes the next whole lines of the input, and gives the size of the first of them that have one
 * format and one day. That is 0 only if there are none, or if it may wait and they are too few for
 * a vote; then they must come again, with more.
 */
size_t recognition_take(struct recognition *, struct bytes lines, bool may_wait);
/* Takes one line, without its newline, and heeds only what W3C directives and clocks say. */
void recognition_follow(struct recognition *, struct bytes line);

#endif
