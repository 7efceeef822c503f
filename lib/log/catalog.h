/* The formats that a run may meet, each compiled once, and telling which one some lines have. */
#ifndef LOGCOL_LOG_CATALOG_H
#define LOGCOL_LOG_CATALOG_H

#include "base/buffer.h"
#include "base/dict.h"
#include "base/zone.h"

/* Everything is borrowed. All zeros will do. */
struct format_options {
	const char *format; /* as for -f; null to recognise each input's */
	const char *time_format;
	struct zone zone; /* of times that are logged without one */
	/* May be null. JSON keys named here are columns even if they get a common name too. */
	const struct dict *wanted;
};

struct catalog;

/* Null, with a misuse error, if the format or the time format makes no sense. */
struct catalog *catalog_new(struct format_options, struct error *);
void catalog_free(struct catalog *);
/* A line for each format that has a name. To be freed. */
char *catalog_list(void);

/* The format whose columns a run with no rows has. */
const struct format *catalog_usual(const struct catalog *);

/* What is known of one input's format. Starts as all zeros. */
struct recognition {
	const struct format *format; /* the catalog's; null while there were only comments */
	bool fits_nothing; /* so far; then the format is only the closest */
	uint32_t nfitting; /* lines that have spoken for it */

	/* What the directives of a W3C log have said. */
	struct bytes fields; /* the catalog's; null before the first */
	bool has_software, is_iis, has_day;
	int64_t midnight;
};

/* If so, the format will not change. */
bool recognition_is_settled(const struct recognition *);

/*
 * Takes the next whole lines of an input, and gives the size of the first of them that have one
 * format. That is not 0 unless there are none.
 */
size_t catalog_recognize(struct catalog *, struct recognition *, struct bytes lines);

#endif
