/* Users' regular expressions. Threads share a regex, and each searches with its own matcher. */
#ifndef LOGCOL_QUERY_REGEX_H
#define LOGCOL_QUERY_REGEX_H

#include "query/expr_node.h"

/* Of a literal's text. Gives null with a misuse error. */
struct regex *regex_compile(const struct expr *pattern, bool ignore_case, struct error *);
void regex_free(struct regex *);

/* Whether each value matches. A missing one never does. */
[[nodiscard]] bool regex_test(
    const struct regex *, const struct view *, struct column *, struct flags *);
/* What the first group that took part matched; the whole match if the pattern has no group. */
[[nodiscard]] bool regex_extract(
    const struct regex *, const struct view *, struct column *, struct values *);

#endif
