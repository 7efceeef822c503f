/* nginx's log_format, and formats pasted from a configuration file. */
#include "log/template.h"

#include <strings.h>

static bool
is_name_byte(char byte)
{
	return is_digit(byte) || byte == '_' || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

static bool
has_variable(struct bytes text)
{
	for (size_t i = 0; i + 1 < text.size; i++)
		if (text.data[i] == '$' &&
		    (text.data[i + 1] == '{' || is_name_byte(text.data[i + 1])))
			return true;
	return false;
}

static struct bytes
take_name(struct bytes *text)
{
	struct bytes name = { text->data, 0 };

	if (bytes_starts(*text, BYTES("{"))) {
		*text = bytes_after(*text, 1);
		return bytes_cut(text, '}');
	}
	while (name.size < text->size && is_name_byte(name.data[name.size]))
		name.size++;
	*text = bytes_after(*text, name.size);
	return name;
}

static void
apply_letters(struct bytes letters, struct name *name, struct item *item)
{
	for (size_t i = 0; i < letters.size; i++) {
		if (letters.data[i] == '?') {
			item->is_optional = true;
		} else if (letters.data[i] == '!') {
			item->may_be_absent = true;
		} else if (letters.data[i] == '<') {
			item->may_be_cut_off = true;
		} else if (letters.data[i] == '_') {
			item->extent = EXTENT_PADDED;
		} else if (letters.data[i] == '@') {
			item->extent = EXTENT_ADDRESSES;
		} else if (letters.data[i] == '~') {
			item->extent = EXTENT_LOOSE;
			item->separator = ' ';
		} else {
			name->kind = (enum kind)letters.data[i];
		}
	}
}

bool
template_read_nginx(
    struct draft *draft, struct arena *arena, struct bytes text, struct error *error)
{
	for (;;) {
		const bool has_more = bytes_has(text, '$');

		draft_add_text(draft, arena, bytes_cut(&text, '$'));
		if (!has_more)
			return true;
		struct bytes letters = take_name(&text);
		struct name name = { .text = bytes_cut(&letters, ':') };
		struct item *item = &draft->items[draft->count];

		if (name.text.size == 0 || (draft->is_pasted && letters.size > 0))
			return fail_misuse(
			    error, "a $ in the format is followed by no variable's name");
		if (bytes_is(name.text, "time_local"))
			name.kind = KIND_COMMON_TIME;
		item->is_optional = draft->count > 0 && item[-1].is_optional;
		apply_letters(letters, &name, item);
		if (!draft_add_name(draft, name, error))
			return false;
	}
}

static void
skip_space(struct bytes *text)
{
	while (text->size > 0 &&
	    (strchr(" \t\r\n", *text->data) != nullptr || bytes_starts(*text, BYTES("\\\n"))))
		*text = bytes_after(*text, 1);
}

/* Copies up to the stop, or to a space if that is 0, undoing the file's escapes. */
static char *
take_string(char *to, struct bytes *text, char stop)
{
	static const char names[] = "\"'\\tn", bytes[] = "\"'\\\t\n";

	while (text->size > 0 && *text->data != stop &&
	    (stop != 0 || strchr(" \t\r\n;", *text->data) == nullptr)) {
		const char *name =
		    *text->data == '\\' && text->size > 1 ? strchr(names, text->data[1]) : nullptr;

		*to++ = *(name != nullptr ? &bytes[name - names] : text->data);
		*text = bytes_after(*text, name != nullptr ? 2 : 1);
	}
	return to;
}

/* Empty at the end of the directive. */
static struct bytes
take_argument(struct arena *arena, struct bytes *text)
{
	char *to = arena_reserve(arena, text->size);

	skip_space(text);
	const bool is_quoted = text->size > 0 && (*text->data == '"' || *text->data == '\'');
	const char stop = (char)(is_quoted ? *text->data : 0);
	*text = bytes_after(*text, is_quoted);
	to = take_string(to, text, stop);
	*text = bytes_after(*text, is_quoted && text->size > 0);
	return arena_keep(arena, to);
}

/* nginx joins all the strings that follow the name. */
static struct bytes
take_nginx_strings(struct arena *arena, struct bytes text, struct dialect *dialect)
{
	char *start = arena_alloc(arena, text.size, 1), *to = start;

	for (struct bytes part; (part = take_argument(arena, &text)).size > 0;) {
		if (to > start || !bytes_starts(part, BYTES("escape=")))
			to = mempcpy(to, part.data, part.size);
		else if (!bytes_is(part, "escape=default"))
			dialect->texts =
			    bytes_is(part, "escape=json") ? &notation_json : &notation_verbatim;
	}
	return bytes_between(start, to);
}

static struct bytes
unwrap(struct arena *arena, struct bytes whole, struct dialect *dialect)
{
	struct bytes text = whole;
	const struct bytes first = take_argument(arena, &text);

	if (bytes_is(first, "log_format")) {
		take_argument(arena, &text);
		return take_nginx_strings(arena, text, dialect);
	}
	if (bytes_starts(first, BYTES("escape=")) || bytes_starts(whole, BYTES("'")))
		return take_nginx_strings(arena, whole, dialect);
	if (first.size == strlen("LogFormat") &&
	    strncasecmp(first.data, "LogFormat", first.size) == 0)
		return take_argument(arena, &text);
	/* One string with the rest inside it, and perhaps Apache's nickname for it. */
	if (bytes_starts(whole, BYTES("\"")) && bytes_has(first, ' ') && !bytes_has(text, '%') &&
	    !bytes_has(text, '$'))
		return first;
	return arena_keep(arena, take_string(arena_reserve(arena, whole.size), &whole, '\n'));
}

bool
format_compile_pasted(
    struct format *format, struct arena *arena, const char *pasted, struct error *error)
{
	struct draft *draft = NEW(struct draft);
	struct bytes text = bytes_of(pasted);
	bool good = true;

	skip_space(&text);
	text = unwrap(arena, text, &format->dialect);
	while (bytes_ends(text, BYTES(" ")))
		text.size--;
	const bool is_nginx = has_variable(text);
	for (int behind_syslog = 0; good && behind_syslog < 2; behind_syslog++) {
		*draft = (struct draft){ 0 };
		good = !behind_syslog ||
		    template_read_nginx(draft, arena, BYTES("${syslog:y}: "), error);
		draft->is_pasted = true;
		good = good &&
		    (is_nginx ? template_read_nginx(draft, arena, text, error)
			      : template_read_apache(
				    draft, arena, format->dialect.time->zone, text, error)) &&
		    format_add_pattern(format, arena, draft, error);
	}
	if (!draft->may_have_slipped)
		format_allow_extras(format, arena);
	free(draft);
	return good;
}
