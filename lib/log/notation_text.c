/* Texts with no escapes, or with those of Apache and nginx. */
#include "base/escape.h"
#include "log/notation.h"

static const char named_bytes[] = "\"\\\b\n\r\t\v\f", byte_names[] = "\"\\bnrtvf";

char *
text_undo_backslashes(char *to, struct bytes text)
{
	for (size_t at = 0; at < text.size; at++) {
		const struct bytes rest = bytes_after(text, at);
		const int next = rest.size > 1 && *rest.data == '\\' ? rest.data[1] : 0;
		const char *name = next != 0 ? strchr(byte_names, next) : nullptr;
		/* nginx with escape=json writes control bytes as \u00XX. */
		const size_t lead = next == 'x' ? 2 : bytes_starts(rest, BYTES("\\u00")) ? 4 : 0;
		const int hex = lead > 0 ? hex_byte_value(bytes_after(rest, lead)) : -1;

		if (name != nullptr) {
			*to++ = named_bytes[name - byte_names];
			at += 1;
		} else if (hex >= 0 && (next == 'x' || hex < 0x80)) {
			*to++ = (char)hex;
			at += lead + 1;
		} else {
			*to++ = text.data[at];
		}
	}
	return to;
}

/* True for most texts: printable ASCII with no backslash, no quote, and none of this byte. */
static inline bool
is_tame(struct bytes text, char lead)
{
	typedef int8_t piece [[gnu::vector_size(16)]];
	const piece places = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
	piece odd = { 0 }, bytes;

	for (size_t at = 0; at < text.size; at += sizeof(bytes)) {
		memcpy(&bytes, text.data + at, sizeof(bytes));
		odd |= ((bytes < ' ') | (bytes == 0x7f) | (bytes == '\\') | (bytes == '"') |
			   (bytes == (int8_t)lead)) &
		    (places < (int8_t)MIN(text.size - at, sizeof(bytes)));
	}
	return (load_u64(&odd) | load_u64((char *)&odd + 8)) == 0;
}

struct bytes
text_read(struct arena *arena, struct bytes text, char lead,
    char *(*undo)(char *to, struct bytes text), bool *is_plain)
{
	*is_plain = false;
	if (text.size == 0 || bytes_is(text, "-"))
		return BYTES("");
	if (is_tame(text, lead)) {
		*is_plain = true;
		return text;
	}
	if (undo != nullptr)
		text = arena_keep(arena, undo(arena_reserve(arena, text.size), text));
	return escape(arena, text);
}

static struct bytes
read_backslash(struct arena *arena, struct bytes text, bool *is_plain)
{
	return text_read(arena, text, '\\', text_undo_backslashes, is_plain);
}

/* Apache writes a user whose name is empty as two quotes. */
static struct bytes
read_user(struct arena *arena, struct bytes text, bool *is_plain)
{
	return read_backslash(arena, bytes_is(text, "\"\"") ? BYTES("") : text, is_plain);
}

static struct bytes
read_verbatim(struct arena *arena, struct bytes text, bool *is_plain)
{
	return text_read(arena, text, '\\', nullptr, is_plain);
}

static struct bytes
read_hit(struct arena *arena, struct bytes text, bool *is_plain)
{
	*is_plain = false;
	return text.size == 0 ? text : *text.data == 't' ? BYTES("HIT") : BYTES("MISS");
}

static bool
is_boolean(const struct field *field, struct bytes text)
{
	return text.size == 0 || bytes_is(text, "true") || bytes_is(text, "false");
}

struct bytes
text_of_value(struct arena *arena, const struct values *values, uint32_t code)
{
	if (values->form == FORM_TEXT)
		return unescape(arena, values->texts[code]);
	return arena_keep(
	    arena, bytes_end(value_text(values, code, arena_reserve(arena, VALUE_MOST_BYTES))));
}

static struct bytes
write_bare(struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	return text_of_value(arena, values, code);
}

/* The argument, if any, stands for nothing in place of the dash. */
static struct bytes
write_raw(struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	if (!value_is_missing(values, code))
		return text_of_value(arena, values, code);
	return argument.size > 0 ? argument : BYTES("-");
}

static struct bytes
suit_raw(struct arena *arena, const struct sample *sample)
{
	return value_is_missing(sample->values, sample->code) && !bytes_is(sample->text, "-")
	    ? sample->text
	    : BYTES("");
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
		const char *name = byte != '\0' ? strchr(named_bytes, byte) : nullptr;

		if (name != nullptr && !as_nginx && byte != '\f') {
			*to++ = '\\';
			*to++ = byte_names[name - named_bytes];
		} else if (name != nullptr || (uint8_t)byte < ' ' || (uint8_t)byte > '~') {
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

const struct style style_raw = { "raw", write_raw, suit_raw, nullptr };
const struct style style_bare = { "bare", write_bare, nullptr, nullptr };
const struct style style_apache = { "apache", write_apache, nullptr, nullptr };
const struct style style_nginx = { "nginx", write_nginx, nullptr, nullptr };

const struct notation notation_backslash = {
	.read_text = read_backslash,
	.styles = { &style_raw, &style_apache, &style_nginx, &style_bare },
	.is_plain_in_all = true,
};

const struct notation notation_user = {
	.expected = "a user and then a time in brackets",
	.read_text = read_user,
	.styles = { &style_raw, &style_apache, &style_nginx, &style_bare },
	.is_plain_in_all = true,
};

const struct notation notation_verbatim = {
	.read_text = read_verbatim,
	.styles = { &style_raw, &style_bare },
	.is_plain_in_all = true,
};

const struct notation notation_hit = {
	.expected = "true or false",
	.accepts = is_boolean,
	.read_text = read_hit,
	.styles = { &style_bare },
};
