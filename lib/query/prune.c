/* What a block's types and summaries say of an expression, with no column loaded. */
#include "query/compare.h"
#include "query/function.h"
#include "query/member.h"

static enum column_type
literal_type(const struct literal *literal)
{
	if (literal->origin == LITERAL_GIVEN)
		return TYPE_FOREIGN;
	if (literal->origin == LITERAL_BARE && literal->spelled == DOMAIN_NUMBER)
		return TYPE_NUMBER;
	return literal->origin == LITERAL_BARE && literal->spelled == DOMAIN_TIME ? TYPE_TIME
										  : TYPE_TEXT;
}

enum column_type
expr_type(const struct expr *expr, const struct block *block)
{
	if (expr->kind == EXPR_COLUMN) {
		const struct column *column = block_find(block, expr->name);

		return column != nullptr ? column->type : TYPE_FOREIGN;
	}
	if (expr->kind == EXPR_LITERAL)
		return literal_type(&expr->literal);
	return expr->kind == EXPR_CALL ? expr->function->result : TYPE_NUMBER;
}

bool
expr_check_types(const struct expr *expr, const struct block *block, struct error *error)
{
	for (size_t i = 0; i < expr->noperands; i++)
		if (!expr_check_types(expr->operands[i], block, error))
			return false;
	switch (expr->kind) {
	case EXPR_CALL:
		return function_check_type(expr, expr_type(expr->operands[0], block), error);
	case EXPR_COMPARE:
		return compare_check_types(expr, block, error);
	case EXPR_MEMBER:
		return members_check_type(expr, expr_type(expr->operands[0], block), error);
	default:
		return true;
	}
}

struct summary
expr_summarize(const struct expr *expr, const struct block *block)
{
	const struct summary unknown = { 0 };

	if (expr->kind == EXPR_COLUMN) {
		const struct column *column = block_find(block, expr->name);

		return column != nullptr ? column->summary : unknown;
	}
	if (expr->kind != EXPR_CALL)
		return unknown;
	return function_summarize(expr, expr_summarize(expr->operands[0], block));
}

static enum verdict
test_verdict(const struct expr *test, const struct block *block)
{
	const struct summary summary = expr_summarize(test->operands[0], block);
	const enum column_type type = expr_type(test->operands[0], block);

	if (summary.form == FORM_TEXT)
		return VERDICT_UNKNOWN;
	if (test->kind == EXPR_MEMBER)
		return members_verdict(test, type, &summary);
	return test->operands[1]->kind == EXPR_LITERAL ? compare_verdict(test, type, &summary)
						       : VERDICT_UNKNOWN;
}

static enum verdict
junction_verdict(const struct expr *junction, const struct block *block)
{
	enum verdict verdict = expr_verdict(junction->operands[0], block);

	for (size_t i = 1; i < junction->noperands; i++) {
		const enum verdict next = expr_verdict(junction->operands[i], block);

		verdict = junction->kind == EXPR_AND ? MIN(verdict, next) : MAX(verdict, next);
	}
	return verdict;
}

enum verdict
expr_verdict(const struct expr *expr, const struct block *block)
{
	switch (expr->kind) {
	case EXPR_COMPARE:
	case EXPR_MEMBER:
		return test_verdict(expr, block);
	case EXPR_NOT:
		return VERDICT_EVERY_ROW - expr_verdict(expr->operands[0], block);
	case EXPR_AND:
	case EXPR_OR:
		return junction_verdict(expr, block);
	default:
		return VERDICT_UNKNOWN;
	}
}

bool
expr_may_match(const struct expr *expr, const struct block *block)
{
	struct error ignored;

	/* A block that shows the expression to be wrong is kept, so that the error is seen. */
	return !expr_check_types(expr, block, &ignored) ||
	    expr_verdict(expr, block) != VERDICT_NO_ROW;
}

bool
expr_must_match(const struct expr *expr, const struct block *block)
{
	return expr_verdict(expr, block) == VERDICT_EVERY_ROW;
}
