/* Building, describing and freeing expressions. */
#include "query/expr_node.h"
#include "query/member.h"
#include "query/regex.h"

struct expr *
expr_new(enum expr_kind kind, struct excerpt place)
{
	struct expr *expr = NEW(struct expr);

	expr->kind = kind;
	expr->place = place;
	expr->name = "condition";
	return expr;
}

struct expr *
expr_adopt(struct expr *expr, struct expr *operand)
{
	APPEND(expr->operands, expr->noperands) = operand;
	expr->cost = MAX(expr->cost, operand->cost);
	return expr;
}

static void
adopt_by_cost(struct expr *junction, struct expr *operand)
{
	size_t at = expr_adopt(junction, operand)->noperands - 1;

	for (; at > 0 && junction->operands[at - 1]->cost > operand->cost; at--)
		junction->operands[at] = junction->operands[at - 1];
	junction->operands[at] = operand;
}

/* A long chain stays one node, so that the depth of the tree is bounded by its parentheses. */
struct expr *
expr_join(enum expr_kind kind, struct expr *first, struct expr *second)
{
	struct expr *junction =
	    first->kind == kind ? first : expr_adopt(expr_new(kind, first->place), first);

	if (second->kind != kind) {
		adopt_by_cost(junction, second);
		return junction;
	}
	for (size_t i = 0; i < second->noperands; i++)
		adopt_by_cost(junction, second->operands[i]);
	second->noperands = 0;
	expr_free(second);
	return junction;
}

struct expr *
expr_and(struct expr *first, struct expr *second)
{
	if (first == nullptr || second == nullptr)
		return first != nullptr ? first : second;
	return expr_join(EXPR_AND, first, second);
}

struct expr *
expr_column(const char *name)
{
	struct expr *expr = expr_new(EXPR_COLUMN, (struct excerpt){ 0 });

	expr->name = arena_string(&expr->arena, bytes_of(name));
	expr->place.part = bytes_of(expr->name);
	return expr;
}

void
expr_free(struct expr *expr)
{
	if (expr == nullptr)
		return;
	for (size_t i = 0; i < expr->noperands; i++)
		expr_free(expr->operands[i]);
	free(expr->operands);
	regex_free(expr->regex);
	members_free(expr->members);
	arena_free(&expr->arena);
	free(expr);
}

const char *
expr_name(const struct expr *expr)
{
	return expr->name;
}

bool
expr_is_column(const struct expr *expr)
{
	return expr->kind == EXPR_COLUMN;
}

void
expr_visit_columns(const struct expr *expr,
    void (*visit)(void *context, const char *name, struct excerpt), void *context)
{
	if (expr->kind == EXPR_COLUMN)
		visit(context, expr->name, expr->place);
	for (size_t i = 0; i < expr->noperands; i++)
		expr_visit_columns(expr->operands[i], visit, context);
}

bool
expr_is_time_bucket(const struct expr *expr)
{
	return expr->bucketing.width > 0;
}

bool
expr_is_short_bucket(const struct expr *expr)
{
	return expr->bucketing.unit == BUCKET_MILLISECONDS ||
	    (expr->bucketing.unit == BUCKET_SECONDS && expr->bucketing.width < 60);
}

struct decimal
expr_next_bucket(const struct expr *expr, struct decimal start)
{
	struct clock clock = { .zone = expr->zone };

	return (struct decimal){ bucket_next(expr->bucketing, &clock, start),
		bucketing_scale(expr->bucketing) };
}

struct decimal
expr_bucket_start(const struct expr *expr, struct decimal instant)
{
	struct clock clock = { .zone = expr->zone };

	return (struct decimal){ bucket_of(expr->bucketing, &clock, instant).start,
		bucketing_scale(expr->bucketing) };
}

struct decimal
expr_bound_instant(const struct expr *bound)
{
	return bound->operands[1]->literal.keys[DOMAIN_TIME];
}
