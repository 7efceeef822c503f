/* Turning an expression on a block into a column, or into the rows that pass. */
#include "base/escape.h"
#include "query/compare.h"
#include "query/function.h"
#include "query/member.h"
#include "query/regex.h"

/* Picking out the undecided rows pays if they are fewer than one in this many. */
enum { FEW_ROWS = 4 };

static bool test(const struct expr *, const struct view *, struct flags *);

static struct column *
fetch_column(const struct expr *expr, const struct view *view)
{
	struct column *whole = block_column(view->block, expr->name, view->error);

	if (whole == nullptr || view->picked == nullptr)
		return whole;
	struct column *part = column_new(view->block, whole->name, whole->type);
	part->values = values_take(view->arena, &whole->values, view->picked, view->rows);
	return part;
}

static struct bytes
literal_text(const struct literal *literal, enum column_type type, struct arena *arena)
{
	const enum domain domain = domain_of_type(type);
	const struct decimal key = literal->keys[domain];

	if (domain == DOMAIN_BYTES)
		return arena_copy(arena, escape(arena, literal->raw));
	char *to = arena_reserve(arena, VALUE_MOST_BYTES);
	return arena_keep(arena,
	    domain == DOMAIN_TIME ? instant_format(to, key, key.scale, nullptr)
				  : decimal_format(to, key, 0));
}

static bool
condition_values(const struct expr *expr, const struct view *view, struct values *values)
{
	struct flags flags;

	if (!test(expr, view, &flags))
		return false;
	flags_spread(view->arena, &flags, view->rows);
	int64_t *numbers = ARENA_ARRAY(view->arena, int64_t, 2);
	uint32_t *codes = ARENA_ARRAY(view->arena, uint32_t, view->rows);
	const uint8_t first = flags.set[0];

	numbers[0] = first;
	numbers[1] = !first;
	for (size_t row = 0; row < flags.count; row++)
		codes[row] = flags.set[row] ^ first;
	*values = (struct values){ .form = FORM_NUMBER,
		.distinct = true,
		.count = (uint32_t)flags_has(&flags, true) + flags_has(&flags, false),
		.numbers = numbers,
		.codes = codes };
	return true;
}

static struct column *
evaluate(const struct expr *expr, const struct view *view)
{
	if (expr->kind == EXPR_COLUMN)
		return fetch_column(expr, view);
	struct column *result = column_new(view->block, expr->name, expr_type(expr, view->block));
	if (expr->kind == EXPR_LITERAL) {
		result->values = values_constant(view->arena,
		    literal_text(&expr->literal, result->type, view->arena), view->rows);
		return result;
	}
	if (expr->kind != EXPR_CALL)
		return condition_values(expr, view, &result->values) ? result : nullptr;
	struct column *subject = evaluate(expr->operands[0], view);
	return subject != nullptr && expr->function->apply(expr, view, subject, &result->values)
	    ? result
	    : nullptr;
}

/* Replaces the answers that are still open by the operand's. */
static bool
test_open_rows(const struct expr *operand, const struct view *view, bool open, struct flags *flags)
{
	struct view narrow = *view;
	struct flags answers;

	flags_spread(view->arena, flags, view->rows);
	const uint32_t *rows = flags_rows(view->arena, flags, open);
	narrow.rows = flags_count(flags, open);
	narrow.picked = rows;
	if (view->picked != nullptr) {
		uint32_t *picked = ARENA_ARRAY(view->arena, uint32_t, narrow.rows);

		for (uint32_t i = 0; i < narrow.rows; i++)
			picked[i] = view->picked[rows[i]];
		narrow.picked = picked;
	}
	if (!test(operand, &narrow, &answers))
		return false;
	flags_spread(view->arena, &answers, narrow.rows);
	for (uint32_t i = 0; i < narrow.rows; i++)
		flags->set[rows[i]] = answers.set[i];
	return true;
}

static bool
has_few_rows(const struct view *view, struct flags *flags, bool answer)
{
	flags_spread(view->arena, flags, view->rows);
	return flags_count(flags, answer) < view->rows / FEW_ROWS;
}

static bool
add_operand(const struct expr *operand, const struct view *view, bool either, struct flags *flags)
{
	const bool open = !either;
	struct flags answers;

	if (operand->cost > COST_PLAIN && has_few_rows(view, flags, open))
		return test_open_rows(operand, view, open, flags);
	if (test(operand, view, &answers)) {
		flags_combine(view->arena, flags, answers, either, view->rows);
		return true;
	}
	/* A bad value is an error only in a row that was still open, however many of them are. */
	if (!*view->has_bad_value || !flags_has(flags, either))
		return false;
	*view->has_bad_value = false;
	return test_open_rows(operand, view, open, flags);
}

static bool
test_junction(const struct expr *junction, const struct view *view, struct flags *flags)
{
	const bool either = junction->kind == EXPR_OR;
	const enum verdict idle = either ? VERDICT_NO_ROW : VERDICT_EVERY_ROW;
	bool started = false;

	for (size_t i = 0; i < junction->noperands && (!started || flags_has(flags, !either));
	    i++) {
		const struct expr *operand = junction->operands[i];

		if (expr_verdict(operand, view->block) == idle)
			continue;
		if (started ? !add_operand(operand, view, either, flags)
			    : !test(operand, view, flags))
			return false;
		started = true;
	}
	return true;
}

static bool
test_subject(const struct expr *expr, const struct view *view, struct flags *flags)
{
	struct column *subject = evaluate(expr->operands[0], view), *other;

	if (subject == nullptr)
		return false;
	if (expr->kind == EXPR_MATCH)
		return regex_test(expr->regex, view, subject, flags);
	if (expr->kind == EXPR_MEMBER)
		*flags = members_test(expr, view, subject);
	else if (expr->operands[1]->kind == EXPR_LITERAL)
		*flags = compare_with_literal(expr, view, subject);
	else if ((other = evaluate(expr->operands[1], view)) != nullptr)
		*flags = compare_columns(expr, view, subject, other);
	else
		return false;
	return true;
}

static bool
test(const struct expr *expr, const struct view *view, struct flags *flags)
{
	const enum verdict verdict = expr_verdict(expr, view->block);

	if (verdict != VERDICT_UNKNOWN) {
		*flags = flags_constant(view->arena, verdict == VERDICT_EVERY_ROW, view->rows);
		return true;
	}
	if (expr->kind == EXPR_AND || expr->kind == EXPR_OR)
		return test_junction(expr, view, flags);
	if (expr->kind != EXPR_NOT)
		return test_subject(expr, view, flags);
	if (!test(expr->operands[0], view, flags))
		return false;
	flags_invert(flags);
	return true;
}

static struct view
view_all(struct block *block, struct error *error)
{
	return (struct view){ .block = block,
		.arena = &block->arena,
		.rows = block->rows,
		.error = error,
		.has_bad_value = ARENA_ZEROS(&block->arena, bool, 1) };
}

struct column *
expr_evaluate(const struct expr *expr, struct block *block, struct error *error)
{
	const struct view view = view_all(block, error);

	return expr_check_types(expr, block, error) ? evaluate(expr, &view) : nullptr;
}

bool
expr_filter(const struct expr *expr, struct block *block, struct error *error)
{
	const struct view view = view_all(block, error);
	struct flags flags = { 0 };

	if (!expr_check_types(expr, block, error) || !test(expr, &view, &flags))
		return false;
	block->nasides = 0;
	flags_select(block, flags);
	return true;
}
