/* The lists that -c, -k, -a and -s take: terms between commas, each perhaps "name=" first. */
#ifndef LOGCOL_QUERY_TERM_H
#define LOGCOL_QUERY_TERM_H

#include "query/expr.h"

/* A named expression. Owns both. */
struct term {
	char *name;
	struct expr *expr;
};

struct terms {
	size_t count;
	struct term *list;
};

/*
 * Takes the next item off the list: up to a comma that is outside quotes and parentheses, less
 * the blanks around it. After the last item, rest->part.data is null.
 */
struct excerpt term_next(struct excerpt *rest);
/* Takes "name=" off the front of an item. Gives the name, to be freed, or null if it has none. */
char *term_take_name(struct excerpt *item);
/* Appends the list's terms. Here alone, a bare number N means the column $N. */
[[nodiscard]] bool terms_parse(
    struct terms *, const char *list, const struct scope *, struct error *);
/* One item's expression, by the same rule. */
struct expr *term_parse_expr(struct excerpt, const struct scope *, struct error *);
void terms_free(struct terms *);

/* A misuse error: the cause, then the whole argument, then a mark under the part. Gives false. */
PRINTF_LIKE(3) bool excerpt_fail(struct excerpt, struct error *, const char *format, ...);

#endif
