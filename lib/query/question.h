/* A whole question about groups: which, what of them, which to print, and in what order. */
#ifndef LOGCOL_QUERY_QUESTION_H
#define LOGCOL_QUERY_QUESTION_H

#include "query/order.h"
#include "query/slices.h"

/* Borrows all. having and order name the answer's columns. */
struct question {
	struct group_plan groups;
	const struct expr *having; /* may be null */
	size_t norder;
	const struct order_key *order; /* ties, and all if there is none, go by key */
	uint64_t limit;

	/* For --fill: the key that is a time bucket, or NO_KEY; and bounds to reach, if given. */
	size_t filled;
	struct decimal since, until;
};

/* Null unless it may have many groups, and each bucket of time can be answered by itself. */
struct slices *question_slices(const struct question *);
/* Reads all of the input, and gives the answer; null on error. Frees any slices, which are cut. */
struct source *question_answer(
    const struct question *, struct source *input, struct slices *, struct error *);
/* The same for a grouping of the question's plan that has had its rows. Frees the grouping. */
struct source *question_conclude(const struct question *, struct grouping *, struct error *);

/* Adds the groups that the input lacks: each time bucket, with each set of the other keys. */
[[nodiscard]] bool question_fill(const struct question *, struct grouping *, struct error *);

#endif
