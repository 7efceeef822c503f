/* Grouping rows by their keys, in hash tables. Past its memory it spills to TMPDIR. */
#ifndef LOGCOL_QUERY_GROUP_H
#define LOGCOL_QUERY_GROUP_H

#include "input/source.h"
#include "output/sink.h"
#include "query/aggregate.h"

#define NO_KEY SIZE_MAX

/* Borrows all. */
struct group_plan {
	const struct terms *keys;
	struct aggregates *aggregates;
	size_t per; /* the key within which pct counts, or NO_KEY */
	bool aggregates_first; /* in the answer's columns */
	size_t memory;
};

struct grouping;

/* pct is of the rows of whole if that is not null, and otherwise of its own. */
struct grouping *grouping_new(struct group_plan, const struct grouping *whole);
void grouping_free(struct grouping *);

/*
 * Groups can be added to after they have been read, and read any number of times, in no order.
 * A partial row is a group's keys, in columns of their names, and some of its unfinished state.
 */
struct sink *grouping_rows_sink(struct grouping *);
struct sink *grouping_partials_sink(struct grouping *);
struct source *grouping_answers(struct grouping *);
struct source *grouping_partials(struct grouping *);

/* Each row's keys as one string. columns are the keys' values, in order. */
const struct bytes *group_keys_join(struct arena *, const struct values *columns, size_t nkeys,
    const uint32_t *rows, uint32_t count);

#endif
