/*
 * What a grouping computes. Each aggregate is finished from accumulators, which have a fixed size,
 * or from a tally, which holds a weight for each distinct value of a group. Aggregates share these.
 */
#ifndef LOGCOL_QUERY_AGGREGATE_H
#define LOGCOL_QUERY_AGGREGATE_H

#include "query/accumulator.h"
#include "query/term.h"

enum tally_kind {
	TALLY_SET, /* of any values; no weights */
	TALLY_COUNTS, /* of numbers or times, each with its rows; finished in ascending order */
	TALLY_SKETCH, /* of HyperLogLog registers, each with its highest rank */
};

/* An accumulator, or if kind is null a tally. */
struct collector {
	const struct accumulator_kind *kind;
	enum tally_kind tally;
	const struct expr *expr; /* null to count rows */
	char *text; /* of the expression */
	struct measure measure;
};

/* What an aggregate keeps for a group while that group's tally passes by. Starts as zeros. */
struct fold {
	struct decimal value;
	uint64_t weight;
};

/* What one aggregate is finished from, for some groups. */
struct finishing {
	struct arena *arena;
	uint32_t count;
	const void *states; /* of its main collector, if that is an accumulator */
	const struct fold *folds; /* if it is a tally */
	const uint64_t *counts; /* of its counter */
	const uint64_t *totals; /* for pct: the rows that each group is a share of */
};

struct aggregate {
	char *name;
	char *text; /* as it was asked for, less any name */
	const struct aggregate_kind *kind;
	size_t main, counter; /* places among the collectors; SIZE_MAX for no counter */
	struct decimal percent;
};

struct aggregate_kind {
	const char *name;
	enum { ARGUMENT_NONE, ARGUMENT_OPTIONAL, ARGUMENT_NEEDED } argument;
	const struct accumulator_kind *accumulator;
	enum tally_kind tally;
	bool needs_counter, needs_totals;
	/* For a tally: takes one distinct value of a group that has this many values in all. */
	void (*fold)(const struct aggregate *, struct fold *, struct decimal value, uint64_t weight,
	    uint64_t count);
	/* Null if the accumulator's saved form is the answer. */
	struct values (*finish)(const struct measure *, const struct finishing *);
};

/* Starts as all zeros. */
struct aggregates {
	size_t count, ncollectors;
	struct aggregate *list;
	struct collector *collectors;
	size_t nexprs;
	struct expr **exprs; /* those that it owns */
};

/* A list such as "count,errors=mean:(status >= 500),p99:duration", which is borrowed. */
[[nodiscard]] bool aggregates_parse(
    struct aggregates *, const char *list, const struct scope *, struct error *);
/* Sums of a list of terms, as -c takes it, each named after its term. */
[[nodiscard]] bool aggregates_parse_sums(
    struct aggregates *, const char *list, const struct scope *, struct error *);
/* The sum of the column with exactly this name. */
void aggregates_add_sum(struct aggregates *, const char *column);
/* One that is only to be merged, by its text: the expression is never parsed or evaluated. */
[[nodiscard]] bool aggregates_add_saved(
    struct aggregates *, const char *name, const char *text, struct error *);
/* Has the rows counted, whether or not an aggregate needs that. */
void aggregates_count_rows(struct aggregates *);
/* Adds one of another set, whose expression it borrows. */
void aggregates_borrow(
    struct aggregates *, const struct aggregates *other, const struct aggregate *);
void aggregates_free(struct aggregates *);

#endif
