/*
 * The key values of an answer's groups, as a filter. With it, dear aggregates are computed in a
 * second pass for just the groups that a cheap first pass chose.
 */
#ifndef LOGCOL_QUERY_SHORTLIST_H
#define LOGCOL_QUERY_SHORTLIST_H

#include "input/source.h"
#include "query/term.h"

/*
 * Drains the answer, and gives a step that keeps every row of its groups. It keeps whole groups
 * only, but with several keys more of them than the answer had. Borrows the keys.
 */
[[nodiscard]] bool shortlist_step(
    struct source *answer, const struct terms *keys, struct step *, struct error *);

#endif
