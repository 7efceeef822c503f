/* Texts in which a mark and two hex digits stand for a byte, or two quotes for one. */
#include "base/escape.h"
#include "log/notation.h"

/* The printable bytes that each writes in hex. HAProxy's last three are only in captures. */
static const char cloudfront_marks[] = " <>\"#%{}|\\^~[]`'", haproxy_marks[] = "\"#{}|";

/* In the argument, which otherwise lists the marks that are left as they are. */
enum { TWICE = '2' };

static char *
undo_hex(char *to, struct bytes text, char lead)
{
	for (size_t at = 0; at < text.size; at++) {
		const int byte =
		    text.data[at] == lead ? hex_byte_value(bytes_after(text, at + 1)) : -1;

		*to++ = (char)(byte >= 0 ? byte : text.data[at]);
		at += byte >= 0 ? 2 : 0;
	}
	return to;
}

/* A backslash would have been encoded, so one that is there belongs to JSON around the text. */
static char *
undo_percent(char *to, struct bytes text)
{
	if (bytes_has(text, '\\'))
		text = bytes_between(to, text_undo_json(to, text));
	return undo_hex(to, text, '%');
}

/* Until 2019 CloudFront encoded agents twice, so that no space shows as %20. */
static bool
is_encoded_twice(struct bytes text)
{
	return memmem(text.data, text.size, "%2520", 5) != nullptr &&
	    memmem(text.data, text.size, "%20", 3) == nullptr;
}

static char *
undo_percent_agent(char *to, struct bytes text)
{
	char *end = undo_percent(to, text);

	return is_encoded_twice(text) ? undo_hex(to, bytes_between(to, end), '%') : end;
}

static char *
undo_hash(char *to, struct bytes text)
{
	return undo_hex(to, text, '#');
}

static char *
undo_doubled(char *to, struct bytes text)
{
	for (size_t at = 0; at < text.size; at++) {
		*to++ = text.data[at];
		at += bytes_starts(bytes_after(text, at), BYTES("\"\""));
	}
	return to;
}

static struct bytes
read_percent(struct arena *arena, struct bytes text, bool *is_plain)
{
	return text_read(arena, text, '%', undo_percent, is_plain);
}

static struct bytes
read_percent_agent(struct arena *arena, struct bytes text, bool *is_plain)
{
	return text_read(arena, text, '%', undo_percent_agent, is_plain);
}

static struct bytes
read_hash(struct arena *arena, struct bytes text, bool *is_plain)
{
	return text_read(arena, text, '#', undo_hash, is_plain);
}

static struct bytes
read_doubled(struct arena *arena, struct bytes text, bool *is_plain)
{
	return text_read(arena, text, '"', undo_doubled, is_plain);
}

static struct bytes
add_hex(struct arena *arena, struct bytes raw, char lead, const char *marks, struct bytes spared)
{
	bool is_marked[128] = { 0 };
	char *to = arena_reserve(arena, 3 * raw.size);

	for (; *marks != '\0'; marks++)
		is_marked[(uint8_t)*marks] = true;
	for (size_t i = 0; i < spared.size; i++)
		is_marked[spared.data[i] & 0x7f] = false;
	for (size_t i = 0; i < raw.size; i++) {
		const uint8_t byte = (uint8_t)raw.data[i];

		if (byte >= ' ' && byte <= '~' && !is_marked[byte]) {
			*to++ = (char)byte;
			continue;
		}
		*to++ = lead;
		*to++ = "0123456789ABCDEF"[byte >> 4];
		*to++ = "0123456789ABCDEF"[byte & 15];
	}
	return arena_keep(arena, to);
}

static struct bytes
write_percent(
    struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	struct bytes text = style_raw.write(arena, values, code, BYTES(""));

	if (bytes_has(argument, TWICE))
		text = add_hex(arena, text, '%', cloudfront_marks, argument);
	return add_hex(arena, text, '%', cloudfront_marks, argument);
}

static struct bytes
write_hash(struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	return add_hex(
	    arena, style_raw.write(arena, values, code, BYTES("")), '#', haproxy_marks, argument);
}

static struct bytes
write_doubled(
    struct arena *arena, const struct values *values, uint32_t code, struct bytes argument)
{
	const struct bytes raw = style_raw.write(arena, values, code, argument);
	char *to = arena_reserve(arena, 2 * raw.size);

	for (size_t i = 0; i < raw.size; i++)
		if ((*to++ = raw.data[i]) == '"')
			*to++ = '"';
	return arena_keep(arena, to);
}

static struct bytes
list_spared(struct arena *arena, struct bytes text, char lead, const char *marks, bool twice)
{
	char *to = arena_reserve(arena, strlen(marks) + 1);

	if (twice)
		*to++ = TWICE;
	for (; *marks != '\0'; marks++)
		if (*marks != lead && bytes_has(text, *marks))
			*to++ = *marks;
	return arena_keep(arena, to);
}

static struct bytes
suit_percent(struct arena *arena, const struct sample *sample)
{
	return list_spared(arena, sample->text, '%', cloudfront_marks,
	    sample->field->notation == &notation_percent_agent && is_encoded_twice(sample->text));
}

static struct bytes
suit_hash(struct arena *arena, const struct sample *sample)
{
	return list_spared(arena, sample->text, '#', haproxy_marks, false);
}

const struct style style_percent = { "percent", write_percent, suit_percent, nullptr };
const struct style style_hash = { "hash", write_hash, suit_hash, nullptr };
const struct style style_doubled = { "doubled", write_doubled, nullptr, nullptr };

const struct notation notation_percent = {
	.read_text = read_percent,
	.styles = { &style_raw, &style_percent, &style_bare, &style_json },
};

const struct notation notation_percent_agent = {
	.read_text = read_percent_agent,
	.styles = { &style_raw, &style_percent, &style_bare, &style_json },
};

const struct notation notation_hash = {
	.read_text = read_hash,
	.styles = { &style_raw, &style_hash, &style_bare },
};

const struct notation notation_doubled = {
	.read_text = read_doubled,
	.styles = { &style_raw, &style_doubled, &style_bare },
	.is_plain_in_all = true,
};
