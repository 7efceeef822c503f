/*
 * Expressions: parsed once, then turned on each block into a column, or into the rows that pass.
 * A parsed expression never changes, so threads share it.
 */
#ifndef LOGCOL_QUERY_EXPR_H
#define LOGCOL_QUERY_EXPR_H

#include "block/schema.h"

/* What the command line gives to every expression. It must outlast them. */
struct scope {
	struct zone zone;
	size_t nvariables;
	const char **variables; /* each "name=value"; the last of a name wins */
};

[[nodiscard]] bool scope_find(const struct scope *, struct bytes name, struct bytes *value);

/* A part of an option's argument. Messages show the whole and mark the place. */
struct excerpt {
	const char *whole;
	struct bytes part;
};

static inline struct excerpt
excerpt_of(const char *whole)
{
	return (struct excerpt){ whole, bytes_of(whole) };
}

struct expr;

/* Each gives null with a misuse error. The text is borrowed. */
struct expr *expr_parse_value(struct excerpt, const struct scope *, struct error *);
struct expr *expr_parse_condition(struct excerpt, const struct scope *, struct error *);
/* For --since (time >= when) or --until (time < when). when may also be relative, as -2h. */
struct expr *expr_parse_time_bound(
    const char *when, bool until, const struct scope *, struct error *);
/* That a column is at least, or else at most, a number or an instant. The text is borrowed. */
struct expr *expr_bound(const char *column, const char *value, bool is_least);
/* The column of exactly this name. */
struct expr *expr_column(const char *name);
/* Takes over both. Either may be null. */
struct expr *expr_and(struct expr *, struct expr *);
void expr_free(struct expr *);

/* What its result is called unless the user says: the column, or the outermost function. */
const char *expr_name(const struct expr *);
/* True if it is nothing but a column's name. */
bool expr_is_column(const struct expr *);
/* Calls visit for each use of a column, with the place where it is named (whole may be null). */
void expr_visit_columns(const struct expr *,
    void (*visit)(void *context, const char *name, struct excerpt), void *context);

/*
 * A loaded column in the block's arena, or one of the block's own; null on error. What cannot
 * mean anything for the columns' types is a misuse error, also on a block with no rows.
 */
struct column *expr_evaluate(const struct expr *, struct block *, struct error *);
/* Keeps the rows that meet a condition, and drops the asides. */
[[nodiscard]] bool expr_filter(const struct expr *, struct block *, struct error *);
/* False only if the summaries prove that no row meets it. Loads nothing. */
bool expr_may_match(const struct expr *, const struct block *);
/* True only if they prove that every row does. */
bool expr_must_match(const struct expr *, const struct block *);
/* What they say of a value. */
enum column_type expr_type(const struct expr *, const struct block *);
struct summary expr_summarize(const struct expr *, const struct block *);

/* True if its outermost function is one of second to year, or bucket. */
bool expr_is_time_bucket(const struct expr *);
/* For such an expression: whether a minute has several buckets. */
bool expr_is_short_bucket(const struct expr *);
/* For such an expression, the first instant of the bucket after the one that holds start. */
struct decimal expr_next_bucket(const struct expr *, struct decimal start);
struct decimal expr_bucket_start(const struct expr *, struct decimal instant);
/* The instant in what expr_parse_time_bound gave. */
struct decimal expr_bound_instant(const struct expr *);

#endif
