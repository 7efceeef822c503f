/* The rules for values: literals, columns and calls. */
#include "query/function.h"
#include "query/parser.h"

bool
scope_find(const struct scope *scope, struct bytes name, struct bytes *value)
{
	for (size_t i = scope->nvariables; i-- > 0;) {
		*value = bytes_of(scope->variables[i]);
		if (bytes_equal(bytes_cut(value, '='), name))
			return true;
	}
	return false;
}

static bool
find_variable(const struct parser *parser, struct bytes name, struct bytes *value)
{
	return scope_find(parser->scope, name, value) ||
	    excerpt_fail(here(parser), parser->error, "unknown variable; set it with -v %.*s=VALUE",
		BYTES_SHOWN(name));
}

struct expr *
parser_literal(struct parser *parser)
{
	const struct token token = parser->token;
	struct expr *expr = new_node(parser, EXPR_LITERAL, here(parser));
	struct bytes text = token_content(&expr->arena, token);
	enum literal_origin origin = token.kind == TOKEN_STRING ? LITERAL_QUOTED : LITERAL_BARE;

	if (token.kind != TOKEN_STRING && token.kind != TOKEN_WORD)
		return keep_if(expected(parser, "a value"), expr);
	expr->name = arena_string(&expr->arena, text.size > 0 ? text : token.text);
	if (is_variable(token)) {
		origin = LITERAL_GIVEN;
		expr->name++;
		if (!find_variable(parser, bytes_of(expr->name), &text))
			return keep_if(false, expr);
	}
	expr->literal = literal_read(&expr->arena, text, origin, &parser->clock);
	advance(parser);
	return expr;
}

static bool
looks_like_name(struct bytes word)
{
	return !is_digit(word.data[0]) && !bytes_has(BYTES("+-/*&|.^[{%\\"), word.data[0]);
}

static struct expr *
column_at(const char *name, struct excerpt place)
{
	struct expr *expr = expr_column(name);

	expr->place = place;
	return expr;
}

/* A word that spells no number, time or address is a column. */
static struct expr *
parse_word(struct parser *parser)
{
	const struct excerpt place = here(parser);
	struct expr *word = parser_literal(parser), *column = nullptr;

	if (word == nullptr || word->literal.origin != LITERAL_BARE ||
	    word->literal.spelled != DOMAIN_BYTES || word->literal.address.kind != ADDRESS_NONE)
		return word;
	if (looks_like_name(place.part))
		column = column_at(word->name, place);
	else if (place.part.size == 3 && strcasecmp(word->name + 1, "xx") == 0)
		excerpt_fail(place, parser->error,
		    "'%s' is not a number; try class(status) == '%cxx'", word->name, word->name[0]);
	else
		excerpt_fail(place, parser->error,
		    "'%.*s' is no number, time or address; put text in quotes, and an odd column "
		    "name in backticks",
		    BYTES_SHOWN(place.part));
	expr_free(word);
	return column;
}

static struct expr *
parse_quoted_name(struct parser *parser)
{
	struct expr *expr = new_node(parser, EXPR_COLUMN, here(parser));

	expr->name = arena_string(&expr->arena, token_content(&expr->arena, parser->token));
	advance(parser);
	return expr;
}

static struct expr *
parse_call(struct parser *parser)
{
	struct expr *call = new_node(parser, EXPR_CALL, here(parser));

	call->function = function_find(call->place, parser->error);
	if (call->function == nullptr)
		return keep_if(false, call);
	advance(parser);
	advance(parser);
	while (
	    call->noperands > 0 ? take(parser, TOKEN_COMMA) : parser->token.kind != TOKEN_CLOSE) {
		struct expr *argument = parser_any(parser);

		if (argument == nullptr)
			return keep_if(false, call);
		expr_adopt(call, argument);
	}
	if (!take(parser, TOKEN_CLOSE))
		return keep_if(expected(parser, "',' or ')'"), call);
	call->place = since(parser, call->place.part.data);
	return keep_if(function_bind(call, parser->error), call);
}

struct expr *
parser_value(struct parser *parser)
{
	const struct token token = parser->token;
	struct bytes ahead = parser->rest;

	if (take(parser, TOKEN_OPEN)) {
		struct expr *inner = parser_any(parser);

		return keep_if(
		    inner != nullptr && (take(parser, TOKEN_CLOSE) || expected(parser, "')'")),
		    inner);
	}
	if (token.kind == TOKEN_NAME)
		return parse_quoted_name(parser);
	if (token.kind == TOKEN_STRING)
		return parser_literal(parser);
	if (token.kind != TOKEN_WORD || is_keyword(token, "and") || is_keyword(token, "or") ||
	    is_keyword(token, "not") || is_keyword(token, "in"))
		return keep_if(expected(parser, "a column or a value"), nullptr);
	return token_take(&ahead).kind == TOKEN_OPEN ? parse_call(parser) : parse_word(parser);
}
