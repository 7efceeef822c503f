#include "query/lexer.h"

#define BLANKS " \t\n\r"
#define QUOTES "'\"`"
#define OPERATOR_STARTS "=!<>~"

static bool
is_one_of(char byte, const char *set)
{
	return byte != '\0' && strchr(set, byte) != nullptr;
}

struct bytes
without_blanks(struct bytes text)
{
	while (text.size > 0 && is_one_of(text.data[0], BLANKS))
		text = bytes_after(text, 1);
	while (text.size > 0 && is_one_of(text.data[text.size - 1], BLANKS))
		text.size--;
	return text;
}

static struct token
quoted(struct bytes text)
{
	const char quote = text.data[0];

	for (size_t at = 1; at < text.size; at++)
		if (text.data[at] == quote && (++at == text.size || text.data[at] != quote))
			return (struct token){ quote == '`' ? TOKEN_NAME : TOKEN_STRING,
				{ text.data, at } };
	return (struct token){ TOKEN_UNCLOSED, text };
}

static struct token
first_token(struct bytes text)
{
	size_t size = 1;

	if (text.size == 0)
		return (struct token){ TOKEN_END, text };
	const char first = text.data[0];
	if (is_one_of(first, QUOTES))
		return quoted(text);
	if (is_one_of(first, "(),")) {
		const enum token_kind closing = first == ')' ? TOKEN_CLOSE : TOKEN_COMMA;

		return (struct token){ first == '(' ? TOKEN_OPEN : closing, { text.data, 1 } };
	}
	if (is_one_of(first, OPERATOR_STARTS)) {
		while (size < text.size && is_one_of(text.data[size], OPERATOR_STARTS "*"))
			size++;
		return (struct token){ TOKEN_OPERATOR, { text.data, size } };
	}
	while (size < text.size && !is_one_of(text.data[size], BLANKS QUOTES OPERATOR_STARTS "(),"))
		size++;
	return (struct token){ TOKEN_WORD, { text.data, size } };
}

struct token
token_take(struct bytes *rest)
{
	*rest = without_blanks(*rest);
	const struct token token = first_token(*rest);
	*rest = bytes_after(*rest, token.text.size);
	return token;
}

struct bytes
token_content(struct arena *arena, struct token token)
{
	const struct bytes text = token.text;

	if (token.kind != TOKEN_STRING && token.kind != TOKEN_NAME)
		return text;
	char *end = arena_reserve(arena, text.size);
	for (size_t at = 1; at + 1 < text.size; at += text.data[at] == text.data[0] ? 2 : 1)
		*end++ = text.data[at];
	return arena_keep(arena, end);
}
