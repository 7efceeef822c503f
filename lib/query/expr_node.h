/* The inside of an expression, for the files that parse and evaluate it. */
#ifndef LOGCOL_QUERY_EXPR_NODE_H
#define LOGCOL_QUERY_EXPR_NODE_H

#include "query/bucket.h"
#include "query/flags.h"
#include "query/literal.h"
#include "query/term.h"

enum expr_kind {
	EXPR_COLUMN,
	EXPR_LITERAL,
	EXPR_CALL, /* the first operand is the subject, and the others are literals */
	/* The rest are conditions. */
	EXPR_COMPARE, /* if one operand is a literal, it is the second */
	EXPR_MATCH,
	EXPR_MEMBER,
	EXPR_NOT, /* also spells != and !~, which is why a missing value satisfies them */
	EXPR_AND, /* both have any number of operands, in order of cost */
	EXPR_OR,
};

/* A relation is a set of these. */
enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4 };

enum cost {
	COST_PLAIN,
	COST_COMPUTED,
	COST_MAY_FAIL, /* on some value; these keep their order, so one can guard the next */
};

struct expr {
	enum expr_kind kind;
	enum cost cost; /* of it or of its dearest operand */
	struct excerpt place;
	const char *name;
	struct zone zone;
	size_t noperands;
	struct expr **operands;

	/* Each kind sets what it needs. */
	struct literal literal;
	unsigned relation;
	struct regex *regex;
	struct members *members;
	const struct function *function;
	uint32_t integers[2]; /* what a function has made of its arguments */
	struct bucketing bucketing;

	struct arena arena;
};

struct expr *expr_new(enum expr_kind, struct excerpt place);
/* Takes over the operand, and returns the expression. */
struct expr *expr_adopt(struct expr *, struct expr *operand);
/* EXPR_AND or EXPR_OR of two conditions, which it takes over. */
struct expr *expr_join(enum expr_kind, struct expr *, struct expr *);

static inline bool
expr_is_condition(const struct expr *expr)
{
	return expr->kind >= EXPR_COMPARE;
}

/* Loads nothing. */
[[nodiscard]] bool expr_check_types(const struct expr *, const struct block *, struct error *);

/* What summaries say of a condition. A block with no rows may get any answer. */
enum verdict { VERDICT_NO_ROW, VERDICT_UNKNOWN, VERDICT_EVERY_ROW };

enum verdict expr_verdict(const struct expr *, const struct block *);

/* The rows of a block that an operand is evaluated on. */
struct view {
	struct block *block;
	struct arena *arena; /* the block's */
	uint32_t rows;
	const uint32_t *picked; /* null if it has them all */
	struct error *error;
	bool *has_bad_value; /* the error is view_fail's, so other rows may not give it */
};

/* An error that names a value, with its file and line, and then says this of it. Gives false. */
PRINTF_LIKE(4)
bool view_fail(const struct view *, const struct values *, uint32_t code, const char *format, ...);
/* For work that costs more than hashing: afterwards no value is there twice. */
const struct values *view_distinct(const struct view *, struct column *);

/* For reading times. A column of times has them in UTC unless they say otherwise. */
static inline struct clock
expr_reading_clock(const struct expr *expr, enum column_type type)
{
	return (struct clock){ .zone = type == TYPE_TIME ? (struct zone){ 0 } : expr->zone };
}

#endif
