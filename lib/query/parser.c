/* The rules for conditions, and the ways in. */
#include "query/parser.h"

#include "query/function.h"
#include "query/member.h"
#include "query/regex.h"

enum { DEEPEST = 64 };

static const struct sign {
	const char *text;
	unsigned relation; /* none for a regular expression */
	bool negated, ignores_case;
} signs[] = {
	{ "==", ORDER_EQUAL, false, false },
	{ "!=", ORDER_EQUAL, true, false },
	{ "<", ORDER_LESS, false, false },
	{ "<=", ORDER_LESS | ORDER_EQUAL, false, false },
	{ ">", ORDER_GREATER, false, false },
	{ ">=", ORDER_GREATER | ORDER_EQUAL, false, false },
	{ "~", 0, false, false },
	{ "!~", 0, true, false },
	{ "~*", 0, false, true },
	{ "!~*", 0, true, true },
};

/* The name follows the at sign as a word, a string or a variable. */
static bool
parse_file(struct parser *parser, struct members *members)
{
	const char *start = parser->token.text.data;

	parser->rest = bytes_between(start + 1, bytes_end(parser->rest));
	advance(parser);
	struct expr *name = parser_literal(parser);
	const bool good = name != nullptr &&
	    members_add_file(members, arena_string(&name->arena, name->literal.written),
		&parser->clock, since(parser, start), parser->error);
	expr_free(name);
	return good;
}

static bool
parse_item(struct parser *parser, struct members *members, bool is_alone)
{
	if (parser->token.kind == TOKEN_WORD && parser->token.text.data[0] == '@')
		return parse_file(parser, members);
	struct expr *item = parser_literal(parser);
	bool good =
	    item != nullptr && members_add(members, &item->literal, item->place, parser->error);
	if (good && is_alone && item->literal.origin == LITERAL_BARE &&
	    item->literal.address.kind == ADDRESS_NONE)
		good = excerpt_fail(item->place, parser->error,
		    "expected a list in parentheses, a network or @file");
	expr_free(item);
	return good;
}

static struct expr *
parse_membership(struct parser *parser, struct expr *subject)
{
	struct expr *test = expr_adopt(new_node(parser, EXPR_MEMBER, subject->place), subject);
	const bool is_list = take(parser, TOKEN_OPEN);

	test->members = members_new();
	do {
		if (!parse_item(parser, test->members, !is_list))
			return keep_if(false, test);
	} while (is_list && take(parser, TOKEN_COMMA));
	members_finish(test->members);
	return keep_if(
	    !is_list || take(parser, TOKEN_CLOSE) || expected(parser, "',' or ')'"), test);
}

static struct expr *
parse_match(struct parser *parser, struct expr *subject, const struct sign *sign)
{
	struct expr *test = expr_adopt(new_node(parser, EXPR_MATCH, subject->place), subject);

	if (parser->token.kind != TOKEN_STRING && !is_variable(parser->token))
		return keep_if(expected(parser, "a regular expression in quotes"), test);
	struct expr *pattern = parser_literal(parser);
	if (pattern != nullptr)
		test->regex = regex_compile(pattern, sign->ignores_case, parser->error);
	expr_free(pattern);
	test->cost = COST_MAY_FAIL;
	return keep_if(test->regex != nullptr, test);
}

/* A network can equal only another, and subnet() writes each in one way. */
static bool
check_network(struct expr *test, struct error *error)
{
	const struct expr *subject = test->operands[0];
	struct expr *other = test->operands[1];
	struct literal *literal = &other->literal;

	if (other->kind != EXPR_LITERAL || literal->address.kind != ADDRESS_NETWORK)
		return true;
	if (subject->kind != EXPR_CALL || subject->function->map != map_subnet)
		return literal->origin != LITERAL_BARE ||
		    excerpt_fail(other->place, error, "this is a network; test it with 'in'");
	literal->raw = arena_keep(&other->arena,
	    address_format_network(
		arena_reserve(&other->arena, ADDRESS_MOST_BYTES), literal->address));
	return true;
}

static struct expr *
parse_comparison(struct parser *parser, struct expr *left, unsigned relation)
{
	struct expr *right = parser_value(parser);

	if (right == nullptr)
		return keep_if(false, left);
	struct expr *test = new_node(parser, EXPR_COMPARE, since(parser, left->place.part.data));
	if (left->kind == EXPR_LITERAL && right->kind != EXPR_LITERAL) {
		expr_adopt(expr_adopt(test, right), left);
		relation ^= relation == ORDER_EQUAL ? 0 : ORDER_LESS | ORDER_GREATER;
	} else {
		expr_adopt(expr_adopt(test, left), right);
	}
	test->relation = relation;
	return keep_if(check_network(test, parser->error), test);
}

static struct expr *
negate_if(bool negated, struct expr *test)
{
	return negated && test != nullptr ? expr_adopt(expr_new(EXPR_NOT, test->place), test)
					  : test;
}

static struct expr *
parse_test(struct parser *parser)
{
	struct expr *left = parser_value(parser);

	if (left == nullptr)
		return nullptr;
	const bool negated = take_keyword(parser, "not");
	if (take_keyword(parser, "in"))
		return negate_if(negated, parse_membership(parser, left));
	if (negated)
		return keep_if(expected(parser, "'in'"), left);
	if (parser->token.kind != TOKEN_OPERATOR)
		return left;
	for (const struct sign *sign = signs; sign < signs + COUNT_OF(signs); sign++)
		if (bytes_is(parser->token.text, sign->text) && take(parser, TOKEN_OPERATOR))
			return negate_if(sign->negated,
			    sign->relation != 0 ? parse_comparison(parser, left, sign->relation)
						: parse_match(parser, left, sign));
	return keep_if(expected(parser, "one of == != < <= > >= ~ !~ ~* !~*"), left);
}

/* Called with the token that follows the expression still to come. */
static struct expr *
require_condition(const struct parser *parser, struct expr *expr)
{
	if (expr == nullptr || expr_is_condition(expr))
		return expr;
	if (parser->token.kind != TOKEN_END && parser->token.kind != TOKEN_CLOSE)
		return keep_if(expected(parser, "an operator, such as == or ~ or 'in'"), expr);
	excerpt_fail(expr->place, parser->error,
	    "this is a value, not a condition; compare it with something");
	return keep_if(false, expr);
}

static struct expr *
parse_negated(struct parser *parser)
{
	struct expr *expr = nullptr;

	if (++parser->depth > DEEPEST)
		excerpt_fail(here(parser), parser->error, "nested more than %d deep", DEEPEST);
	else if (take_keyword(parser, "not"))
		expr = negate_if(true, require_condition(parser, parse_negated(parser)));
	else
		expr = parse_test(parser);
	parser->depth--;
	return expr;
}

static struct expr *
parse_junction(struct parser *parser, enum expr_kind kind, struct expr *(*parse)(struct parser *))
{
	struct expr *expr = parse(parser);

	while (expr != nullptr && is_keyword(parser->token, kind == EXPR_AND ? "and" : "or")) {
		if (require_condition(parser, expr) == nullptr)
			return nullptr;
		advance(parser);
		struct expr *next = require_condition(parser, parse(parser));
		expr = next != nullptr ? expr_join(kind, expr, next) : keep_if(false, expr);
	}
	return expr;
}

static struct expr *
parse_all(struct parser *parser)
{
	return parse_junction(parser, EXPR_AND, parse_negated);
}

struct expr *
parser_any(struct parser *parser)
{
	const char *start = parser->token.text.data;
	struct expr *expr = parse_junction(parser, EXPR_OR, parse_all);

	if (expr != nullptr && expr_is_condition(expr))
		expr->place = since(parser, start);
	return expr;
}

/* On one line, and short enough for a column with an aggregate's name before it. */
static const char *
name_after_text(struct arena *arena, struct bytes text)
{
	const size_t size = MIN(text.size, COLUMN_NAME_MOST_BYTES / 2);
	char *name = ARENA_ZEROS(arena, char, size + 1);

	for (size_t i = 0; i < size; i++)
		name[i] = (char)((uint8_t)text.data[i] < ' ' ? ' ' : text.data[i]);
	return name;
}

static struct expr *
parse_whole(struct excerpt text, bool is_condition, const struct scope *scope, struct error *error)
{
	struct parser parser = { .whole = text.whole,
		.token.text = { text.part.data, 0 },
		.rest = text.part,
		.scope = scope,
		.clock.zone = scope->zone,
		.error = error };

	advance(&parser);
	struct expr *expr = parser_any(&parser);
	if (is_condition)
		expr = require_condition(&parser, expr);
	if (expr == nullptr)
		return nullptr;
	if (expr_is_condition(expr))
		expr->name = name_after_text(&expr->arena, expr->place.part);
	return keep_if(parser.token.kind == TOKEN_END ||
		expected(&parser, expr_is_condition(expr) ? "'and', 'or' or the end" : "the end"),
	    expr);
}

struct expr *
expr_parse_value(struct excerpt text, const struct scope *scope, struct error *error)
{
	return parse_whole(text, false, scope, error);
}

struct expr *
expr_parse_condition(struct excerpt text, const struct scope *scope, struct error *error)
{
	return parse_whole(text, true, scope, error);
}

struct expr *
expr_bound(const char *column, const char *value, bool is_least)
{
	struct expr *bound = expr_new(EXPR_LITERAL, excerpt_of(value));
	struct expr *test = expr_new(EXPR_COMPARE, bound->place);

	bound->literal =
	    literal_read(&bound->arena, bytes_of(value), LITERAL_BARE, &(struct clock){ 0 });
	test->relation = ORDER_EQUAL | (is_least ? ORDER_GREATER : ORDER_LESS);
	return expr_adopt(expr_adopt(test, expr_column(column)), bound);
}

/* A year or a month stands for its first day. */
static struct bytes
complete_date(struct arena *arena, struct bytes when)
{
	static const char first[] = "0000-01-01";

	if ((when.size != strlen("0000") && when.size != strlen("0000-01")) ||
	    !is_digit(*when.data))
		return when;
	char *date = memcpy(arena_alloc(arena, sizeof(first), 1), first, sizeof(first));
	return bytes_of(memcpy(date, when.data, when.size));
}

struct expr *
expr_parse_time_bound(const char *when, bool until, const struct scope *scope, struct error *error)
{
	struct clock clock = { .zone = scope->zone };
	struct expr *bound = expr_new(EXPR_LITERAL, excerpt_of(when));
	struct expr *test = expr_new(EXPR_COMPARE, bound->place);

	bound->literal = literal_read(
	    &bound->arena, complete_date(&bound->arena, bytes_of(when)), LITERAL_BARE, &clock);
	/* Here -2h is never a number. */
	bound->literal.spelled = DOMAIN_TIME;
	bound->literal.fits[DOMAIN_NUMBER] = false;
	test->zone = scope->zone;
	test->relation = until ? ORDER_LESS : ORDER_GREATER | ORDER_EQUAL;
	expr_adopt(expr_adopt(test, expr_column("time")), bound);
	return keep_if(bound->literal.fits[DOMAIN_TIME] ||
		fail_misuse(error,
		    "'%s' is not a time; write 2026-01-11T18:30:00Z, 2026-01-11 or -2h", when),
	    test);
}
