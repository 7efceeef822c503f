/* A table of the page's data, as JSON, from whose end rows can be dropped. */
#ifndef LOGCOL_LOGREPORT_SECTION_H
#define LOGCOL_LOGREPORT_SECTION_H

#include "input/source.h"

/* Starts as all zeros, but for the name. */
struct section {
	const char *name;
	struct buffer columns; /* JSON strings, with commas between */
	struct buffer rows; /* JSON arrays, likewise */
	size_t count;
	size_t *ends; /* of each row */
	bool has_more; /* there are rows that it does not hold */
};

/* Each takes up to most rows of an answer, and frees it. Times are on the zone's clock. */
typedef bool section_reader(
    struct section *, struct source *answer, uint64_t most, struct zone, struct error *);

[[nodiscard]] section_reader section_read;
/*
 * For an answer of day, page and hits that is ordered by the first two. A day becomes one row:
 * its time, and a list in which each page's hits follow its distance from the page before.
 */
[[nodiscard]] section_reader section_read_days;

/* Makes it one column, called "text", of values in text form. */
void section_fill(struct section *, const struct bytes *texts, size_t count);
/* Keeps at most the first so many rows. */
void section_cut(struct section *, size_t count);
/* Appends "name":{"columns":[...],"rows":[...],"more":false}. */
void section_write(const struct section *, struct buffer *json);
void section_free(struct section *);

#endif
