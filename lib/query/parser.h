/*
 * The grammar of expressions, by recursive descent:
 *
 *	any     = all { "or" all }
 *	all     = negated { "and" negated }
 *	negated = "not" negated | test
 *	test    = value [ OPERATOR value | [ "not" ] "in" list ]
 *	value   = "(" any ")" | NAME "(" any { "," any } ")" | NAME | literal
 *	list    = item | "(" item { "," item } ")"
 *
 * A rule gives null on error, having freed what it was given and what it made.
 */
#ifndef LOGCOL_QUERY_PARSER_H
#define LOGCOL_QUERY_PARSER_H

#include "query/expr_node.h"
#include "query/lexer.h"

struct parser {
	const char *whole;
	struct token token; /* the next */
	struct bytes rest; /* after it */
	const char *taken_end; /* of the token before it */
	const struct scope *scope;
	struct clock clock;
	unsigned depth;
	struct error *error;
};

struct expr *parser_any(struct parser *);
struct expr *parser_value(struct parser *);
/* A string, a variable, or any word. */
struct expr *parser_literal(struct parser *);

static inline struct excerpt
here(const struct parser *parser)
{
	return (struct excerpt){ parser->whole, parser->token.text };
}

static inline struct excerpt
since(const struct parser *parser, const char *start)
{
	return (struct excerpt){ parser->whole, bytes_between(start, parser->taken_end) };
}

static inline void
advance(struct parser *parser)
{
	parser->taken_end = bytes_end(parser->token.text);
	parser->token = token_take(&parser->rest);
}

static inline bool
take(struct parser *parser, enum token_kind kind)
{
	const bool found = parser->token.kind == kind;

	if (found)
		advance(parser);
	return found;
}

static inline bool
is_keyword(struct token token, const char *word)
{
	return token.kind == TOKEN_WORD && token.text.size == strlen(word) &&
	    strncasecmp(token.text.data, word, token.text.size) == 0;
}

static inline bool
take_keyword(struct parser *parser, const char *word)
{
	return is_keyword(parser->token, word) && take(parser, TOKEN_WORD);
}

static inline bool
expected(const struct parser *parser, const char *what)
{
	if (parser->token.kind == TOKEN_UNCLOSED)
		return excerpt_fail(here(parser), parser->error, "this quote is never closed");
	return excerpt_fail(here(parser), parser->error, "expected %s", what);
}

static inline struct expr *
keep_if(bool good, struct expr *expr)
{
	if (!good)
		expr_free(expr);
	return good ? expr : nullptr;
}

static inline struct expr *
new_node(const struct parser *parser, enum expr_kind kind, struct excerpt place)
{
	struct expr *expr = expr_new(kind, place);

	expr->zone = parser->scope->zone;
	return expr;
}

static inline bool
is_variable(struct token token)
{
	return token.kind == TOKEN_WORD && token.text.data[0] == ':' &&
	    !bytes_starts(token.text, BYTES("::"));
}

#endif
