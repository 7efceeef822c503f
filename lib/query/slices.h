/*
 * Grouping a stretch of time at a time. Logs are nearly in order, so where a key is a bucket of
 * time, most groups are complete long before the input ends. Finishing them then keeps the tables
 * small. It takes two passes: one over the blocks' summaries, and one over their rows.
 */
#ifndef LOGCOL_QUERY_SLICES_H
#define LOGCOL_QUERY_SLICES_H

#include "query/group.h"

struct slices;

/* Borrows the plan's parts. key is the place of one that is a time bucket. */
struct slices *slices_new(struct group_plan, size_t key);
void slices_free(struct slices *);

/* For each block of the first pass, in order. False if it rules slices out. */
bool slices_foresee(struct slices *, const struct block *);
/* After the first pass. False if the input is too short, or too far out of order, to gain. */
bool slices_cut(struct slices *);

/* Takes over a grouping that has had all its rows. It may run on several threads at once. */
typedef bool slice_finisher(void *context, struct grouping *, struct error *);
/* For the second pass. By its commit, each slice has been finished. */
struct sink *slices_sink(struct slices *, slice_finisher *, void *context);

#endif
