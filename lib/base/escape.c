#include "base/escape.h"

static const char named_bytes[] = "\t\n\r\\", byte_names[] = "tnr\\";

bool
escape_is_needless(struct bytes text)
{
	const uint64_t ones = UINT64_MAX / 255;
	uint64_t odd = 0;

	if (text.size < 8) {
		for (size_t i = 0; i < text.size; i++)
			odd |= text.data[i] < ' ' || text.data[i] > '~' || text.data[i] == '\\';
		return odd == 0;
	}
	for (size_t at = 0; at < text.size; at += 8) {
		const uint64_t word = load_u64(text.data + MIN(at, text.size - 8));

		/* Each term sets a byte's top bit for one kind: high, control, DEL, backslash. */
		odd |= word | (word - ones * ' ') | (word + ones) | ((word ^ ones * '\\') - ones);
	}
	return (odd & ones * 0x80) == 0;
}

size_t
utf8_character_size(struct bytes text)
{
	const uint8_t *byte = (const uint8_t *)text.data;

	if (byte[0] < 0x80)
		return 1;
	const size_t size = byte[0] >= 0xf0 ? 4 : byte[0] >= 0xe0 ? 3 : 2;
	if (byte[0] < 0xc2 || byte[0] > 0xf4 || size > text.size)
		return 0;
	/* The second byte rules out overlong forms, surrogates and values past U+10FFFF. */
	const uint8_t least = byte[0] == 0xe0 ? 0xa0 : byte[0] == 0xf0 ? 0x90 : 0x80;
	const uint8_t most = byte[0] == 0xed ? 0x9f : byte[0] == 0xf4 ? 0x8f : 0xbf;
	if (byte[1] < least || byte[1] > most)
		return 0;
	for (size_t i = 2; i < size; i++)
		if ((byte[i] & 0xc0) != 0x80)
			return 0;
	return size;
}

int
hex_digit_value(char digit)
{
	const int lower = digit | 0x20;

	if (is_digit(digit))
		return digit - '0';
	return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

int
hex_byte_value(struct bytes text)
{
	if (text.size < 2)
		return -1;
	const int high = hex_digit_value(text.data[0]), low = hex_digit_value(text.data[1]);
	return high < 0 || low < 0 ? -1 : high * 16 + low;
}

char *
escape_hex_byte(char *to, char byte, bool upper_case)
{
	const char *digits = upper_case ? "0123456789ABCDEF" : "0123456789abcdef";

	*to++ = '\\';
	*to++ = 'x';
	*to++ = digits[(uint8_t)byte >> 4];
	*to++ = digits[byte & 15];
	return to;
}

static bool
is_control(char byte)
{
	return (uint8_t)byte < ' ' || byte == 0x7f;
}

static char *
escape_write(char *to, struct bytes raw)
{
	while (raw.size > 0) {
		const char byte = *raw.data;

		if (byte >= ' ' && byte <= '~' && byte != '\\') {
			*to++ = byte;
			raw = bytes_after(raw, 1);
			continue;
		}
		const size_t size = utf8_character_size(raw);
		if (size > 1) {
			to = mempcpy(to, raw.data, size);
		} else if (byte != '\0' && strchr(named_bytes, byte) != nullptr) {
			*to++ = '\\';
			*to++ = byte_names[strchr(named_bytes, byte) - named_bytes];
		} else {
			to = escape_hex_byte(to, byte, true);
		}
		raw = bytes_after(raw, MAX(size, 1));
	}
	return to;
}

/* A backslash that starts no escape stands for itself. */
static char *
unescape_write(char *to, struct bytes text)
{
	for (size_t at = 0; at < text.size; at++) {
		const int next =
		    text.data[at] == '\\' && at + 1 < text.size ? text.data[at + 1] : 0;
		const char *name = next != 0 ? strchr(byte_names, next) : nullptr;
		const int hex = next == 'x' ? hex_byte_value(bytes_after(text, at + 2)) : -1;

		if (name != nullptr) {
			*to++ = named_bytes[name - byte_names];
			at += 1;
		} else if (hex >= 0) {
			*to++ = (char)hex;
			at += 3;
		} else {
			*to++ = text.data[at];
		}
	}
	return to;
}

char *
escape_for_terminal(char *to, struct bytes text)
{
	while (text.size > 0) {
		const char byte = *text.data;
		size_t size = utf8_character_size(text);

		/* U+0080 to U+009F are controls too. */
		if (size == 0 || (is_control(byte) && byte != '\t') ||
		    ((uint8_t)byte == 0xc2 && (uint8_t)text.data[1] < 0xa0)) {
			to = escape_hex_byte(to, byte, true);
			size = 1;
		} else {
			to = mempcpy(to, text.data, size);
		}
		text = bytes_after(text, size);
	}
	return to;
}

struct bytes
escape(struct arena *arena, struct bytes raw)
{
	if (escape_is_needless(raw))
		return raw;
	return arena_keep(arena, escape_write(arena_reserve(arena, ESCAPE_GROWTH * raw.size), raw));
}

struct bytes
unescape(struct arena *arena, struct bytes text)
{
	if (!bytes_has(text, '\\'))
		return text;
	return arena_keep(arena, unescape_write(arena_reserve(arena, text.size), text));
}
