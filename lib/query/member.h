/* The list after "in". A value is a member if it equals an item, or lies in a network. */
#ifndef LOGCOL_QUERY_MEMBER_H
#define LOGCOL_QUERY_MEMBER_H

#include "query/expr_node.h"

struct members *members_new(void);
void members_free(struct members *);
/* Copies what it needs. The place is for messages. */
[[nodiscard]] bool members_add(
    struct members *, const struct literal *, struct excerpt, struct error *);
/* An item for each line of a plain or gzip file. */
[[nodiscard]] bool members_add_file(
    struct members *, const char *path, struct clock *, struct excerpt, struct error *);
/* Appends the text of such a file. */
[[nodiscard]] bool members_read_file(const char *path, struct buffer *, struct error *);
/* After the last item and before any test. */
void members_finish(struct members *);

[[nodiscard]] bool members_check_type(const struct expr *, enum column_type, struct error *);
struct flags members_test(const struct expr *, const struct view *, struct column *);
enum verdict members_verdict(const struct expr *, enum column_type, const struct summary *);

#endif
