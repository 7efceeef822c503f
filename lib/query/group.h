/* Grouping rows by their keys, in hash tables. Past its memory it spills to TMPDIR. */
#ifndef LOGCOL_QUERY_GROUP_H
#define LOGCOL_QUERY_GROUP_H

#include "input/source.h"
#include "output/sink.h"
#include "query/aggregate.h"

constexpr size_t NO_KEY = SIZE_MAX;

/* Borrows all. */
struct group_plan {
	const struct terms *keys;
	struct aggregates *aggregates;
	size_t per; /* the key within which pct counts, or NO_KEY */
	bool aggregates_first; /* in the answer's columns */
	size_t memory;
	bool with_other; /* groups will be struck out, and the rest gathered */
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

/*
 * Only some of the partial rows and their columns. GROUPS_PART is one row for each group, with its
 * accumulators; 1 + a tally's place among the collectors is one row for each value of a group.
 */
constexpr size_t GROUPS_PART = 0;
constexpr size_t ALL_PARTS = SIZE_MAX;
struct source *grouping_part(struct grouping *, size_t part);
/* The hidden column of a partial row that holds a collector's state, or a tally's weight. */
const char *partial_column_name(struct arena *, size_t collector, bool is_weight);

/* Strikes out the groups that a block of answers names: they give no more partial rows. */
[[nodiscard]] bool grouping_strike(struct grouping *, struct block *answers, struct error *);

#endif
