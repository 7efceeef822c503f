#include "query/spelling.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/listing.h"
#include "query/function.h"
#include "query/member.h"
#include "query/parser.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$"
#define DIGITS "0123456789"

struct speller {
	struct arena *arena;
	const struct scope *scope;
	const struct facts *keys;
	struct bytes rest;
	struct buffer out;
};

static const char *
keep(struct arena *arena, struct buffer *text)
{
	const char *kept = arena_string(arena, buffer_bytes(text));

	buffer_free(text);
	return kept;
}

static void
add_quoted(struct buffer *out, struct bytes text, char quote)
{
	buffer_add_byte(out, quote);
	for (size_t i = 0; i < text.size; i++) {
		if (text.data[i] == quote)
			buffer_add_byte(out, quote);
		buffer_add_byte(out, text.data[i]);
	}
	buffer_add_byte(out, quote);
}

const char *
spelling_of_column(struct arena *arena, const char *name)
{
	const struct token word = { TOKEN_WORD, bytes_of(name) };
	struct buffer out = { 0 };

	if (strspn(name, LETTERS) > 0 && name[strspn(name, LETTERS DIGITS)] == '\0' &&
	    !is_keyword(word, "and") && !is_keyword(word, "or") && !is_keyword(word, "not") &&
	    !is_keyword(word, "in"))
		return arena_string(arena, bytes_of(name));
	add_quoted(&out, bytes_of(name), '`');
	return keep(arena, &out);
}

static enum token_kind
next_kind(struct bytes rest)
{
	return token_take(&rest).kind;
}

static struct bytes
value_of(const struct speller *self, struct token token)
{
	struct bytes value = token_content(self->arena, token);

	if (is_variable(token) && !scope_find(self->scope, bytes_after(token.text, 1), &value))
		return token.text;
	return value;
}

/* A pipe cannot be read again, so it goes by its name. */
static void
add_list(struct speller *self, struct token token)
{
	struct buffer list = { 0 };
	struct error ignored;

	self->rest = bytes_between(token.text.data + 1, bytes_end(self->rest));
	const char *path = arena_string(self->arena, value_of(self, token_take(&self->rest)));
	buffer_add_byte(&self->out, '@');
	if (path_is_file(path) && members_read_file(path, &list, &ignored))
		buffer_printf(&self->out, "%016" PRIx64, hash_stable(buffer_bytes(&list)));
	else
		add_quoted(&self->out, bytes_of(path), '\'');
	buffer_free(&list);
}

static bool
add_key(struct speller *self, struct bytes name)
{
	const struct fact *key;

	for (size_t i = 0;
	    self->keys != nullptr && (key = facts_at(self->keys, FACT_KEY, i)) != nullptr; i++) {
		if (bytes_is(name, key->name)) {
			buffer_printf(&self->out, strchr(key->text, ' ') != nullptr ? "(%s)" : "%s",
			    key->text);
			return true;
		}
	}
	return false;
}

static bool
is_one_number_or_time(struct bytes value)
{
	struct bytes rest = value;

	return value.size > 0 && is_digit(*value.data) && token_take(&rest).text.size == value.size;
}

static void
add_token(struct speller *self, struct token token)
{
	const struct bytes value = value_of(self, token);
	const bool may_be_column = token.kind == TOKEN_NAME ||
	    (token.kind == TOKEN_WORD && !is_variable(token) &&
		next_kind(self->rest) != TOKEN_OPEN);

	if (token.kind == TOKEN_WORD && *token.text.data == '@')
		add_list(self, token);
	else if (may_be_column && add_key(self, value))
		return;
	else if (token.kind == TOKEN_NAME)
		buffer_add(&self->out,
		    bytes_of(spelling_of_column(self->arena, arena_string(self->arena, value))));
	else if (token.kind == TOKEN_STRING ||
	    (is_variable(token) && !is_one_number_or_time(value)))
		add_quoted(&self->out, value, '\'');
	else
		buffer_add(&self->out, value);
}

/* Whether a parenthesis that was opened before the text closes at its very end. */
static bool
closes_at_end(struct bytes rest)
{
	for (size_t depth = 1; depth > 0;) {
		const enum token_kind kind = token_take(&rest).kind;

		if (kind == TOKEN_END)
			return false;
		depth += (size_t)((kind == TOKEN_OPEN) - (kind == TOKEN_CLOSE));
	}
	return rest.size == 0;
}

const char *
spelling_of(
    struct arena *arena, struct bytes text, const struct scope *scope, const struct facts *keys)
{
	struct speller self = { arena, scope, keys, without_blanks(text), { 0 } };
	const char *whole = arena_string(arena, self.rest);
	enum token_kind last = TOKEN_OPEN;

	if (*whole != '\0' && whole[strspn(whole, DIGITS)] == '\0')
		buffer_add_byte(&self.out, '$');
	while (bytes_starts(self.rest, BYTES("(")) && closes_at_end(bytes_after(self.rest, 1)))
		self.rest =
		    without_blanks((struct bytes){ self.rest.data + 1, self.rest.size - 2 });
	for (struct token token; (token = token_take(&self.rest)).kind != TOKEN_END;
	    last = token.kind) {
		if (last != TOKEN_OPEN && last != TOKEN_COMMA && token.kind != TOKEN_CLOSE &&
		    token.kind != TOKEN_COMMA && (token.kind != TOKEN_OPEN || last != TOKEN_WORD))
			buffer_add_byte(&self.out, ' ');
		add_token(&self, token);
	}
	return keep(arena, &self.out);
}

const char *
spelling_of_zone(struct arena *arena, struct zone zone)
{
	const int32_t size = abs(zone.offset);
	struct buffer out = { 0 };

	if (zone.name != nullptr || zone.offset == 0)
		return zone.name != nullptr ? zone.name : "UTC";
	buffer_printf(
	    &out, "%c%02d:%02d", zone.offset < 0 ? '-' : '+', size / 3600, size / 60 % 60);
	if (size % 60 != 0)
		buffer_printf(&out, ":%02d", size % 60);
	return keep(arena, &out);
}

struct bytes
spelling_subject(const char *spelling)
{
	struct excerpt rest = excerpt_of(spelling);
	const struct token function = token_take(&rest.part);

	if (function.kind != TOKEN_WORD || token_take(&rest.part).kind != TOKEN_OPEN ||
	    !closes_at_end(rest.part))
		return BYTES("");
	rest.part.size--;
	return term_next(&rest).part;
}

const char *
spelling_with_subject(struct arena *arena, const char *call, struct bytes subject)
{
	const struct bytes old = spelling_subject(call);
	struct buffer out = { 0 };

	buffer_add(&out, bytes_between(call, old.data));
	buffer_add(&out, subject);
	buffer_add(&out, bytes_of(bytes_end(old)));
	return keep(arena, &out);
}

bool
spelling_may_need_zone(struct bytes spelling)
{
	struct bytes rest = spelling;
	struct decimal instant;
	struct error ignored;

	for (struct token token; (token = token_take(&rest)).kind != TOKEN_END;) {
		const struct function *function = next_kind(rest) == TOKEN_OPEN
		    ? function_find((struct excerpt){ nullptr, token.text }, &ignored)
		    : nullptr;

		if (token.kind == TOKEN_STRING)
			token.text = (struct bytes){ token.text.data + 1, token.text.size - 2 };
		if ((function != nullptr && function->needs == DOMAIN_TIME) ||
		    bytes_starts(token.text, BYTES("@")) ||
		    (instant_parse(token.text, nullptr, &instant) &&
			!bytes_ends(token.text, BYTES("Z"))))
			return true;
	}
	return false;
}
