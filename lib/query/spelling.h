/*
 * One spelling for an expression, whatever its blanks and quotes, with the values of its variables
 * and a digest of its lists. Partials hold it, so it must not change. Results are in the arena.
 */
#ifndef LOGCOL_QUERY_SPELLING_H
#define LOGCOL_QUERY_SPELLING_H

#include "query/facts.h"

/* Of text that has parsed. If keys is not null, the name of one of its keys becomes its spelling.
 */
const char *spelling_of(
    struct arena *, struct bytes text, const struct scope *, const struct facts *keys);
const char *spelling_of_column(struct arena *, const char *name);
const char *spelling_of_zone(struct arena *, struct zone);

/* The first argument of a spelling that is a call; empty for any other. */
struct bytes spelling_subject(const char *spelling);
/* The same call, of another subject. */
const char *spelling_with_subject(struct arena *, const char *call, struct bytes subject);
/* False only if no zone could change its value. */
bool spelling_may_need_zone(struct bytes spelling);

#endif
