/* The conditions ==, <, <=, > and >=. */
#ifndef LOGCOL_QUERY_COMPARE_H
#define LOGCOL_QUERY_COMPARE_H

#include "query/expr_node.h"

[[nodiscard]] bool compare_check_types(const struct expr *, const struct block *, struct error *);
/* A misuse error for a literal that cannot be compared with a subject of this type. */
bool compare_refuse(const struct expr *subject, enum column_type, struct bytes literal,
    struct excerpt, struct error *);
struct flags compare_with_literal(const struct expr *, const struct view *, struct column *);
struct flags compare_columns(
    const struct expr *, const struct view *, struct column *, struct column *);
enum verdict compare_verdict(const struct expr *, enum column_type, const struct summary *);

#endif
