/* A log format is a description, which log/match.c runs. */
#ifndef LOGCOL_LOG_FORMAT_H
#define LOGCOL_LOG_FORMAT_H

#include "log/notation.h"

/* What becomes one column. */
struct field {
	const char *column;
	const struct notation *notation;
	bool is_usual; /* a log with no rows has this column too */
};

/* How far an item reaches. */
enum extent {
	EXTENT_END, /* of the pattern */
	EXTENT_WORD, /* up to a space */
	EXTENT_LIST, /* words joined by ", " or " : " */
	EXTENT_USER, /* up to " [", with spaces only where that cannot hide a prefix */
	EXTENT_COMMON_TIME,
	EXTENT_QUOTED, /* up to a quote that no backslash escapes */
	EXTENT_REQUEST, /* quoted; three fields, for method, URL and protocol */
	EXTENT_HOST, /* a word; two fields, for host and port */
	EXTENT_SYSLOG, /* a syslog header, up to the colon after its tag */
};

/* Fixed text, a field, and perhaps one more fixed byte. */
struct item {
	struct bytes before;
	enum extent extent;
	uint16_t field; /* the first, if there are several */
	char closer;
	bool is_optional; /* if its fixed text is not there, the pattern ends before it */
};

/* What follows the pattern's end on a line becomes columns extra1, extra2 and so on. */
enum { MOST_EXTRA_FIELDS = 32, MOST_FORMAT_FIELDS = 96 };
#define EXTRA_PREFIX "extra"

struct format {
	const char *name;
	size_t nfields;
	const struct field *fields; /* in the order of the columns */
	size_t npatterns;
	const struct item *const *patterns; /* the first that fits a line is taken */
};

/* Apache's common and combined, perhaps behind a virtual host or a syslog header. */
extern const struct format format_combined;

/* Null, with a misuse error, if there is none of that name. */
const struct format *format_find(const char *name, struct error *);

#endif
