/* The insides of JSON strings, as various encoders write them. */
#include <stdio.h>

#include "base/escape.h"
#include "log/notation.h"

/* The letters of the style's argument. */
enum {
	DASH = '-', /* for nothing */
	SLASH = 's', /* as \/, like PHP */
	HTML = 'h', /* <, > and & as \u003c and so on, like Go */
	ASCII = 'a', /* nothing else is written, like Python */
	UPPER = 'U', /* hex digits */
};

enum { ESCAPE_BYTES = 6, HIGH_HALF = 0xd800, LOW_HALF = 0xdc00, HALF_BITS = 10 };

static const char named_bytes[] = "\"\\\b\n\r\t\f/", byte_names[] = "\"\\bnrtf/";

/* What \uXXXX at the start of the text stands for, or -1. */
static int32_t
code_unit(struct bytes text)
{
	if (text.size < ESCAPE_BYTES || text.data[0] != '\\' || text.data[1] != 'u')
		return -1;
	const int high = hex_byte_value(bytes_after(text, 2));
	const int low = hex_byte_value(bytes_after(text, 4));
	return high < 0 || low < 0 ? -1 : high << 8 | low;
}

static bool
is_half(int32_t unit, int32_t half)
{
	return unit >= half && unit < half + (1 << HALF_BITS);
}

static char *
put_utf8(char *to, uint32_t point)
{
	static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

	*to++ = (char)(leads[more] | point >> 6 * more);
	while (more-- > 0)
		*to++ = (char)(0x80 | (point >> 6 * more & 0x3f));
	return to;
}

char *
text_undo_json(char *to, struct bytes text)
{
	while (text.size > 0) {
		int32_t point = code_unit(text);
		size_t size = 1;

		if (*text.data != '\\' || text.size == 1) {
			*to++ = *text.data;
		} else if (point >= 0) {
			const int32_t low = code_unit(bytes_after(text, size = ESCAPE_BYTES));

			if (is_half(point, HIGH_HALF) && is_half(low, LOW_HALF)) {
				point =
				    0x10000 + ((point - HIGH_HALF) << HALF_BITS) + low - LOW_HALF;
				size += ESCAPE_BYTES;
			}
			to = put_utf8(to, (uint32_t)point);
		} else if (text.data[1] == '/') {
			*to++ = '/';
			size = 2;
		} else {
			/* A template in nginx gives "JSON" with \xHH in it. */
			size = text.data[1] == 'x' && hex_byte_value(bytes_after(text, 2)) >= 0 ? 4
												: 2;
			to = text_undo_backslashes(to, (struct bytes){ text.data, size });
		}
		text = bytes_after(text, size);
	}
	return to;
}

static struct bytes
read_json(struct arena *arena, struct bytes text, bool *is_plain)
{
	return text_read(arena, text, '\\', text_undo_json, is_plain);
}

static char *
put_unit(char *to, uint32_t unit, bool upper_case)
{
	return to + sprintf(to, upper_case ? "\\u%04X" : "\\u%04x", unit);
}

static char *
put_character(char *to, struct bytes character, bool upper_case)
{
	uint32_t point =
	    (uint8_t)*character.data & (character.size > 1 ? 0x7fU >> character.size : 0x7f);

	for (size_t i = 1; i < character.size; i++)
		point = point << 6 | ((uint8_t)character.data[i] & 0x3f);
	if (point < 0x10000)
		return put_unit(to, point, upper_case);
	to = put_unit(to, HIGH_HALF + ((point - 0x10000) >> HALF_BITS), upper_case);
	return put_unit(to, LOW_HALF + point % (1 << HALF_BITS), upper_case);
}

static struct bytes
write_json(struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	struct bytes raw = text_of_value(arena, values, code);
	const bool slash = bytes_has(argument, SLASH), html = bytes_has(argument, HTML);
	const bool ascii = bytes_has(argument, ASCII);

	if (raw.size == 0)
		return bytes_has(argument, DASH) ? BYTES("-") : raw;
	if (!html && escape_is_needless(raw) && !bytes_has(raw, '"') &&
	    !(slash && bytes_has(raw, '/')))
		return raw;
	char *to = arena_reserve(arena, ESCAPE_BYTES * raw.size + 1);
	for (size_t size; raw.size > 0; raw = bytes_after(raw, size)) {
		const uint8_t byte = (uint8_t)*raw.data;
		const bool is_named = byte == '"' || byte == '\\' || (byte == '/' && slash) ||
		    (byte >= '\b' && byte <= '\r' && byte != '\v');

		size = byte >= 0x80 && ascii ? MAX(utf8_character_size(raw), 1) : 1;
		if (is_named) {
			*to++ = '\\';
			*to++ = byte_names[strchr(named_bytes, byte) - named_bytes];
		} else if (byte < ' ' || size > 1 ||
		    (html && (byte == '<' || byte == '>' || byte == '&'))) {
			to = put_character(
			    to, (struct bytes){ raw.data, size }, bytes_has(argument, UPPER));
		} else {
			*to++ = (char)byte;
		}
	}
	return arena_keep(arena, to);
}

static struct bytes
suit_json(struct arena *arena, const struct sample *sample)
{
	bool slash = false, html = false, ascii = false, upper = false;
	char *to = arena_reserve(arena, 4);

	for (size_t at = 0; at + 1 < sample->text.size; at++) {
		const struct bytes rest = bytes_after(sample->text, at);
		const int32_t unit = code_unit(rest);

		slash |= bytes_starts(rest, BYTES("\\/"));
		html |= unit == '<' || unit == '>' || unit == '&';
		ascii |= unit >= 0x80;
		for (size_t i = 2; unit >= 0 && i < ESCAPE_BYTES; i++)
			upper |= rest.data[i] >= 'A' && rest.data[i] <= 'F';
		at += *rest.data == '\\';
	}
	const char letters[] = { slash ? SLASH : 0, html ? HTML : 0, ascii ? ASCII : 0,
		upper ? UPPER : 0, bytes_is(sample->text, "-") ? DASH : 0 };
	for (size_t i = 0; i < sizeof(letters); i++)
		if (letters[i] != 0)
			*to++ = letters[i];
	return arena_keep(arena, to);
}

static bool
is_sure_of_json(const struct sample *sample, struct bytes argument)
{
	for (size_t i = 0; i < argument.size; i++)
		if (argument.data[i] == SLASH || argument.data[i] == HTML)
			return false;
	return sample->is_plain;
}

const struct style style_json = { "json", write_json, suit_json, is_sure_of_json };

const struct notation notation_json = {
	.read_text = read_json,
	.styles = { &style_bare, &style_json, &style_nginx, &style_apache },
};
