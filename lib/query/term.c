#include "query/term.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/escape.h"
#include "query/lexer.h"

/* Characters shown on either side of the start of a marked part. */
enum { SHOWN_BEFORE = 70, SHOWN_AFTER = 90 };

struct excerpt
term_next(struct excerpt *rest)
{
	struct excerpt item = *rest;
	struct token token;
	size_t depth = 0;

	do {
		token = token_take(&rest->part);
		depth += token.kind == TOKEN_OPEN;
		depth -= token.kind == TOKEN_CLOSE && depth > 0;
	} while (token.kind != TOKEN_END && (token.kind != TOKEN_COMMA || depth > 0));
	item.part = without_blanks(bytes_between(item.part.data, token.text.data));
	if (token.kind == TOKEN_END)
		rest->part = (struct bytes){ nullptr, 0 };
	return item;
}

char *
term_take_name(struct excerpt *item)
{
	struct bytes rest = item->part;
	const struct token name = token_take(&rest), sign = token_take(&rest);
	const bool is_quoted = name.kind == TOKEN_NAME || name.kind == TOKEN_STRING;
	struct arena scratch = { 0 };

	if (!bytes_is(sign.text, "=") ||
	    (is_quoted ? name.text.size == 2 : name.kind != TOKEN_WORD))
		return nullptr;
	char *copy = memory_string(token_content(&scratch, name));
	arena_free(&scratch);
	item->part = without_blanks(rest);
	return copy;
}

struct expr *
term_parse_expr(struct excerpt item, const struct scope *scope, struct error *error)
{
	const struct bytes text = without_blanks(item.part);
	size_t digits = 0;

	while (digits < text.size && is_digit(text.data[digits]))
		digits++;
	if (digits == 0 || digits < text.size)
		return expr_parse_value(item, scope, error);
	char *name = memory_printf("$%.*s", BYTES_SHOWN(text));
	struct expr *expr = column_position(name) > 0 ? expr_column(name) : nullptr;
	free(name);
	if (expr == nullptr)
		excerpt_fail(item, error, "no column has this number; they count from 1");
	return expr;
}

bool
terms_parse(struct terms *terms, const char *list, const struct scope *scope, struct error *error)
{
	for (struct excerpt rest = excerpt_of(list); rest.part.data != nullptr;) {
		struct excerpt item = term_next(&rest);
		char *name = term_take_name(&item);
		struct expr *expr = term_parse_expr(item, scope, error);

		if (expr == nullptr) {
			free(name);
			return false;
		}
		if (name == nullptr)
			name = memory_string(bytes_of(expr_name(expr)));
		APPEND(terms->list, terms->count) = (struct term){ name, expr };
	}
	return true;
}

void
terms_free(struct terms *terms)
{
	for (size_t i = 0; i < terms->count; i++) {
		free(terms->list[i].name);
		expr_free(terms->list[i].expr);
	}
	free(terms->list);
	*terms = (struct terms){ 0 };
}

/* Each character takes one place in both lines, so that the marks stand under the part. */
static void
draw(struct excerpt excerpt, struct buffer *line, struct buffer *marks)
{
	const char *start = excerpt.part.data;
	struct bytes rest = bytes_of(excerpt.whole);

	if (start - rest.data > SHOWN_BEFORE) {
		rest = bytes_between(start - SHOWN_BEFORE, bytes_end(rest));
		buffer_add(line, BYTES("..."));
		buffer_add(marks, BYTES("   "));
	}
	while (rest.size > 0 && rest.data - start < SHOWN_AFTER) {
		const size_t size = utf8_character_size(rest);
		const bool is_shown = size > 0 && (uint8_t)rest.data[0] >= ' ';

		buffer_add(line, is_shown ? (struct bytes){ rest.data, size } : BYTES(" "));
		if (rest.data < bytes_end(excerpt.part))
			buffer_add_byte(marks, rest.data < start ? ' ' : '^');
		rest = bytes_after(rest, MAX(size, 1));
	}
	if (rest.size > 0)
		buffer_add(line, BYTES("..."));
	if (excerpt.part.size == 0)
		buffer_add_byte(marks, '^');
}

bool
excerpt_fail(struct excerpt excerpt, struct error *error, const char *format, ...)
{
	char cause[sizeof(error->text) - 4 * (size_t)(SHOWN_BEFORE + SHOWN_AFTER)];
	struct buffer line = { 0 }, marks = { 0 };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	if (excerpt.whole == nullptr)
		return fail_misuse(error, "%s", cause);
	draw(excerpt, &line, &marks);
	error_format(error, EXIT_MISUSE, "%s\n    %.*s\n    %.*s", cause,
	    BYTES_SHOWN(buffer_bytes(&line)), BYTES_SHOWN(buffer_bytes(&marks)));
	buffer_free(&line);
	buffer_free(&marks);
	return false;
}
