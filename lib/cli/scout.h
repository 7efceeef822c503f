/* What the summaries of all blocks tell, before any row is read. */
#ifndef LOGCOL_CLI_SCOUT_H
#define LOGCOL_CLI_SCOUT_H

#include "cli/cli.h"

/* Whether the open inputs are files, and cheap to go through again. */
bool scout_may_reread(const struct cli *);
/* Null unless the question gains by them. The input must have been prepared. */
struct slices *scout_slices(struct cli *, const struct question *);
/*
 * For -s with -n: adds to the filter a bound that the first rows all meet, so that most blocks are
 * skipped. Gives a step to follow the filter.
 */
struct step scout_bound(struct cli *);

#endif
