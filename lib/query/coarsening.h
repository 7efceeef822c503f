/* The keys and conditions of a merge, which are expressions over the keys of its partials. */
#ifndef LOGCOL_QUERY_COARSENING_H
#define LOGCOL_QUERY_COARSENING_H

#include "block/step.h"
#include "query/facts.h"

struct coarsening;

/* Borrows all. held is the zone of the partials, and the scope has that of the merge. */
struct coarsening *coarsening_new(const struct facts *, struct zone held, const struct scope *);
void coarsening_free(struct coarsening *);
/* Fails if the zones differ, and what the partials hold may depend on theirs. */
[[nodiscard]] bool coarsening_check_zone(const struct coarsening *, struct error *);
/* The partials' keys. */
const struct schema *coarsening_names(const struct coarsening *);

/* Appends an item of -k to the keys. Gives how one pass would spell it, or null on error. */
const char *coarsening_add_key(struct coarsening *, struct excerpt, struct terms *, struct error *);
/* Fails if the expression puts the partials' buckets into others that cannot hold them. */
[[nodiscard]] bool coarsening_check(struct coarsening *, const struct expr *, struct error *);
/* The condition for --since or --until. Null on error. */
struct expr *coarsening_bound(struct coarsening *, struct decimal, bool is_until, struct error *);

/* Fails on a bucket that a zone's offset puts across the edge of another. */
struct step coarsening_check_step(struct coarsening *);
/* Puts these keys in the place of the partials'. */
struct step coarsening_key_step(const struct terms *);

#endif
