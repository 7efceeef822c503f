/* The tokens of an expression. */
#ifndef LOGCOL_QUERY_LEXER_H
#define LOGCOL_QUERY_LEXER_H

#include "base/arena.h"

enum token_kind {
	TOKEN_END,
	TOKEN_WORD, /* all that needs no quotes: a name, a number, a time, an address, :name, @file
		     */
	TOKEN_STRING, /* in single or double quotes */
	TOKEN_NAME, /* in backticks */
	TOKEN_UNCLOSED, /* a quote and all that follows it */
	TOKEN_OPERATOR,
	TOKEN_OPEN,
	TOKEN_CLOSE,
	TOKEN_COMMA,
};

struct token {
	enum token_kind kind;
	struct bytes text; /* as written, with its quotes */
};

struct token token_take(struct bytes *rest);
/* Its text less the quotes, with each doubled quote made single. */
struct bytes token_content(struct arena *, struct token);
struct bytes without_blanks(struct bytes);

#endif
