/* Partials: a grouping's partial rows as a stream, between facts that describe them. */
#ifndef LOGCOL_QUERY_PARTIAL_H
#define LOGCOL_QUERY_PARTIAL_H

#include "query/facts.h"
#include "query/group.h"
#include "query/receipts.h"

/*
 * The facts are the question, and a state for each collector. The same groups give the same
 * bytes. Commits the sink.
 */
[[nodiscard]] bool partial_write(struct grouping *, const struct group_plan *, const struct facts *,
    const struct receipts *, struct sink *, struct error *);

/* Partials of one question, one after another. A source of partial rows; free it as one. */
struct partials;

/* Borrows all, and adds to the receipts. Null on error. */
struct partials *partials_open(
    char *const *paths, size_t count, const struct request *, struct receipts *, struct error *);
/* Those of the first. */
const struct facts *partials_facts(const struct partials *);
/* states has the fact of each collector's state. Fails if the partials lack one. */
[[nodiscard]] bool partials_choose(
    struct partials *, struct aggregates *, const struct facts *states, struct error *);
struct source *partials_source(struct partials *);
/* Must follow every step that needs only keys: it readies the states for a grouping. */
struct step partials_last_step(struct partials *, size_t memory);

#endif
