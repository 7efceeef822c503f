/* Notations of texts and counts. */
#include "log/notation.h"

#include "base/escape.h"

static const char named_bytes[] = "\"\\\b\n\r\t\v\f", byte_names[] = "\"\\bnrtvf";

static char *
undo_escapes(char *to, struct bytes field)
{
	for (size_t at = 0; at < field.size; at++) {
		const struct bytes rest = bytes_after(field, at);
		const int next = rest.size > 1 && *rest.data == '\\' ? rest.data[1] : 0;
		const char *name = next != 0 ? strchr(byte_names, next) : NULL;
		/* nginx with escape=json writes control bytes as \u00XX. */
		const size_t lead = next == 'x' ? 2 : bytes_starts(rest, BYTES("\\u00")) ? 4 : 0;
		const int hex = lead > 0 ? hex_byte_value(bytes_after(rest, lead)) : -1;

		if (name != NULL) {
			*to++ = named_bytes[name - byte_names];
			at += 1;
		} else if (hex >= 0 && (next == 'x' || hex < 0x80)) {
			*to++ = (char)hex;
			at += lead + 1;
		} else {
			*to++ = field.data[at];
		}
	}
	return to;
}

static struct bytes
read_text(struct arena *arena, struct bytes field, bool *is_plain)
{
	*is_plain = false;
	if (field.size == 0 || bytes_is(field, "-"))
		return BYTES("");
	if (escape_is_needless(field)) {
		*is_plain = !bytes_has(field, '"');
		return field;
	}
	return escape(
	    arena, arena_keep(arena, undo_escapes(arena_reserve(arena, field.size), field)));
}

/* Apache writes a user whose name is empty as two quotes. */
static struct bytes
read_user(struct arena *arena, struct bytes field, bool *is_plain)
{
	return read_text(arena, bytes_is(field, "\"\"") ? BYTES("") : field, is_plain);
}

static struct bytes
read_size(struct arena *arena, struct bytes field, bool *is_plain)
{
	*is_plain = field.size > 0 && *field.data > '0';
	return bytes_is(field, "-") ? BYTES("0") : field;
}

static bool
is_count(struct bytes field)
{
	bool digits = field.size > 0;

	for (size_t i = 0; i < field.size; i++)
		digits &= is_digit(field.data[i]);
	return digits || bytes_is(field, "-");
}

static struct bytes
write_bare(struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	if (values->form == FORM_TEXT)
		return unescape(arena, values->texts[code]);
	return arena_keep(
	    arena, bytes_end(value_text(values, code, arena_reserve(arena, VALUE_MOST_BYTES))));
}

static struct bytes
write_raw(struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	return value_is_missing(values, code) ? BYTES("-")
					      : write_bare(arena, values, code, argument);
}

static struct bytes
write_size(struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	const struct bytes text = write_raw(arena, values, code, argument);

	return bytes_is(text, "0") ? BYTES("-") : text;
}

/* nginx writes every escape in upper-case hex; Apache names some, and uses lower case. */
static struct bytes
add_escapes(struct arena *arena, struct bytes raw, bool as_nginx)
{
	if (escape_is_needless(raw) && !bytes_has(raw, '"'))
		return raw;
	char *to = arena_reserve(arena, ESCAPE_GROWTH * raw.size);
	for (size_t i = 0; i < raw.size; i++) {
		const char byte = raw.data[i];
		const char *name = byte != '\0' ? strchr(named_bytes, byte) : NULL;

		if (name != NULL && !as_nginx && byte != '\f') {
			*to++ = '\\';
			*to++ = byte_names[name - named_bytes];
		} else if (name != NULL || (uint8_t)byte < ' ' || (uint8_t)byte > '~') {
			to = escape_hex_byte(to, byte, as_nginx);
		} else {
			*to++ = byte;
		}
	}
	return arena_keep(arena, to);
}

static struct bytes
write_apache(struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	return add_escapes(arena, write_raw(arena, values, code, argument), false);
}

static struct bytes
write_nginx(struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	return add_escapes(arena, write_raw(arena, values, code, argument), true);
}

const struct style style_raw = { "raw", write_raw }, style_bare = { "bare", write_bare },
		   style_apache = { "apache", write_apache },
		   style_nginx = { "nginx", write_nginx }, style_size = { "size", write_size };

const struct style *
style_find(struct bytes name)
{
	static const struct style *const styles[] = { &style_raw, &style_bare, &style_apache,
		&style_nginx, &style_size, &style_common_time };

	for (size_t i = 0; i < COUNT_OF(styles); i++)
		if (bytes_is(name, styles[i]->name))
			return styles[i];
	return NULL;
}

#define ESCAPED_TEXT(column_type, read)                                                            \
	{                                                                                          \
		.type = (column_type), .expected = "a field", .read_text = (read),                 \
		.styles = { &style_raw, &style_apache, &style_nginx, &style_bare },                \
	}

const struct notation notation_text = ESCAPED_TEXT(TYPE_TEXT, read_text);
const struct notation notation_user = ESCAPED_TEXT(TYPE_TEXT, read_user);
const struct notation notation_unknown = ESCAPED_TEXT(TYPE_FOREIGN, read_text);

const struct notation notation_status = {
	.type = TYPE_NUMBER,
	.expected = "a status code",
	.accepts = is_count,
	.read_text = read_text,
	.styles = { &style_raw },
};

const struct notation notation_size = {
	.type = TYPE_NUMBER,
	.expected = "a number of bytes",
	.accepts = is_count,
	.read_text = read_size,
	.styles = { &style_raw, &style_size },
};
