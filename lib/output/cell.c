#include "output/cell.h"

#include "base/escape.h"
#include "block/numbers.h"

static struct bytes
harmless(struct arena *arena, struct bytes text)
{
	if (escape_is_needless(text))
		return text;
	return arena_keep(
	    arena, escape_for_terminal(arena_reserve(arena, ESCAPE_GROWTH * text.size), text));
}

static bool
could_run_as_formula(struct bytes text)
{
	struct decimal number;

	while (text.size > 0 && (*text.data == ' ' || *text.data == '\t'))
		text = bytes_after(text, 1);
	return text.size > 1 && strchr("=+-@", *text.data) != nullptr &&
	    !decimal_parse(text, &number);
}

static struct bytes
csv_cell(struct arena *arena, struct bytes text)
{
	text = harmless(arena, text);
	const bool guard = could_run_as_formula(text);
	/* Where lists are divided by semicolons, an unquoted one would start a cell. */
	const bool quote = bytes_has(text, '"') || bytes_has(text, ',') || bytes_has(text, ';') ||
	    bytes_has(text, '\t');

	if (!guard && !quote)
		return text;
	char *to = arena_reserve(arena, 2 * text.size + 3);
	to = mempcpy(mempcpy(to, "\"", quote), "'", guard);
	for (size_t i = 0; i < text.size; i++)
		to = mempcpy(mempcpy(to, text.data + i, 1), "\"", (size_t)(text.data[i] == '"'));
	return arena_keep(arena, mempcpy(to, "\"", quote));
}

/* A byte that is not UTF-8 has no spelling in JSON, so it stays \xHH, as text. */
static char *
put_json_character(char *to, struct bytes *raw)
{
	const size_t size = utf8_character_size(*raw);
	const uint8_t *bytes = (const uint8_t *)raw->data;
	const bool control = bytes[0] < ' ' || bytes[0] == 0x7f ||
	    (size == 2 && bytes[0] == 0xc2 && bytes[1] < 0xa0);
	static const char named[] = "\"\\\t\n\r", names[] = "\"\\tnr";
	const char *name = bytes[0] != 0 ? strchr(named, bytes[0]) : nullptr;

	*raw = bytes_after(*raw, MAX(size, 1));
	if (size == 0)
		return escape_hex_byte(mempcpy(to, "\\", 1), (char)bytes[0], true);
	if (name != nullptr)
		return mempcpy(mempcpy(to, "\\", 1), &names[name - named], 1);
	if (!control)
		return mempcpy(to, bytes, size);
	char *end = escape_hex_byte(to + 2, (char)bytes[size - 1], false);
	memcpy(to, (const char[]){ '\\', 'u', '0', '0' }, 4);
	return end;
}

static struct bytes
json_string(struct arena *arena, struct bytes text)
{
	struct bytes raw = unescape(arena, text);
	char *to = mempcpy(arena_reserve(arena, sizeof("\\u0000") * raw.size + 2), "\"", 1);

	if (escape_is_needless(raw) && !bytes_has(raw, '"'))
		to = mempcpy(to, raw.data, raw.size);
	else
		while (raw.size > 0)
			to = put_json_character(to, &raw);
	return arena_keep(arena, mempcpy(to, "\"", 1));
}

/* Where the type is not known, 007 and 1e3 are as likely names as numbers. */
static struct bytes
json_cell(struct arena *arena, struct bytes text, enum column_type type)
{
	struct decimal number;

	if (type == TYPE_TEXT || type == TYPE_TIME || !decimal_parse(text, &number))
		return json_string(arena, text);
	if (number_is_plain(text, number))
		return text;
	if (type == TYPE_FOREIGN)
		return json_string(arena, text);
	return arena_keep(
	    arena, decimal_format(arena_reserve(arena, DECIMAL_MOST_BYTES), number, 0));
}

static struct bytes
cell_of(
    struct arena *arena, struct bytes text, enum column_type type, const struct text_style *style)
{
	if (style->format == TEXT_JSON)
		return text.size > 0 ? json_cell(arena, text, type) : BYTES("null");
	if (text.size == 0)
		text = bytes_of(style->null);
	if (style->format == TEXT_CSV)
		return csv_cell(arena, text);
	return style->for_terminal ? harmless(arena, text) : text;
}

static const struct bytes *
times_on_clock(struct arena *arena, const struct values *values, struct zone zone)
{
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, values->count);
	struct clock clock = { .zone = zone };
	struct decimal instant;

	for (uint32_t code = 0; code < values->count; code++) {
		if (value_instant(values, code, nullptr, &instant))
			texts[code] = arena_keep(arena,
			    instant_format(arena_reserve(arena, INSTANT_MOST_BYTES), instant,
				values->form == FORM_TEXT ? instant.scale : values->digits,
				&clock));
		else
			texts[code] = values->form == FORM_TEXT ? values->texts[code] : BYTES("");
	}
	return texts;
}

const struct bytes *
cells_of_column(struct arena *arena, const struct column *column, const struct text_style *style)
{
	const struct values *values = &column->values;
	const struct bytes *texts = column->type == TYPE_TIME && !zone_is_utc(style->zone)
	    ? times_on_clock(arena, values, style->zone)
	    : values_texts(arena, values);

	if (style->format == TEXT_TSV && !style->for_terminal && style->null[0] == '\0')
		return texts;
	struct bytes *cells = ARENA_ARRAY(arena, struct bytes, values->count);
	for (uint32_t code = 0; code < values->count; code++)
		cells[code] = cell_of(arena, texts[code], column->type, style);
	return cells;
}

struct bytes
cell_of_name(struct arena *arena, const char *name, const struct text_style *style)
{
	return cell_of(arena, bytes_of(name), TYPE_TEXT, style);
}
