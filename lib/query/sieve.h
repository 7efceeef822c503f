/*
 * For the few most frequent values of a key that has very many. Rows of values that are rare in
 * their block are not grouped, but only counted by hash. Those counts bound what was left out, and
 * so either prove the answer, or tell which values a second pass must group.
 */
#ifndef LOGCOL_QUERY_SIEVE_H
#define LOGCOL_QUERY_SIEVE_H

#include "query/question.h"

struct sieve;

/* Null unless the question is of that kind. It is borrowed. */
struct sieve *sieve_new(const struct question *);
void sieve_free(struct sieve *);
/* For either pass, after the filter. */
struct step sieve_step(struct sieve *);
/* After the first pass: whether its groups have all of the answer. If not, readies the second. */
[[nodiscard]] bool sieve_judge(struct sieve *, struct grouping *, bool *is_enough, struct error *);

#endif
