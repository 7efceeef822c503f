/* The formats that a run may meet, each compiled once. */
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

/* For log/recognition.c. The formats last as long as the catalog. */
struct w3c_header;

/* Null without -f. For a W3C log it has a vendor, and no patterns. */
const struct format *catalog_forced(const struct catalog *);
const struct format *catalog_builtin(struct catalog *, size_t id);
const struct format *catalog_w3c(struct catalog *, struct w3c_header);
/* The same for the same #Fields. */
uint32_t catalog_number_fields(struct catalog *, struct bytes names);

#endif
