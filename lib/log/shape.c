#include "log/shape.h"

static const char part_names[][8] = {
	[PART_WHOLE] = "", [PART_STEM] = "stem", [PART_QUERY] = "query"
};

struct bytes
spelling_write(
    struct arena *arena, struct spelling spelling, const struct values *values, uint32_t code)
{
	if (spelling.part == PART_WHOLE)
		return spelling.style->write(arena, values, code, spelling.argument);
	struct bytes query =
	    values->form == FORM_TEXT ? values->texts[code] : text_of_value(arena, values, code);
	const struct bytes stem = bytes_cut(&query, '?');
	const struct values part = { .count = 1,
		.texts = spelling.part == PART_STEM ? &stem : &query };
	return spelling.style->write(arena, &part, 0, spelling.argument);
}

static bool
find_spelling(struct bytes name, struct spelling *spelling)
{
	static const struct style *const styles[] = { &style_raw, &style_bare, &style_apache,
		&style_nginx, &style_json, &style_percent, &style_hash, &style_doubled, &style_size,
		&style_scaled, &style_common_time, &style_time };
	const struct bytes style = bytes_cut(&name, '/');

	for (size_t i = 0; i < COUNT_OF(styles); i++)
		if (bytes_is(style, styles[i]->name))
			spelling->style = styles[i];
	for (spelling->part = PART_WHOLE; spelling->part < COUNT_OF(part_names); spelling->part++)
		if (bytes_is(name, part_names[spelling->part]))
			return spelling->style != nullptr;
	return false;
}

static void
add_quoted(struct buffer *shape, struct bytes text, char special)
{
	char *to = buffer_reserve(shape, 2 * text.size);

	for (size_t i = 0; i < text.size; i++) {
		if (text.data[i] == '$' || text.data[i] == special)
			*to++ = '$';
		*to++ = text.data[i];
	}
	buffer_keep(shape, to);
}

void
shape_add_text(struct buffer *shape, struct bytes text)
{
	add_quoted(shape, text, '$');
}

void
shape_add_slot(struct buffer *shape, struct spelling spelling, const char *column)
{
	if (spelling.style == nullptr) {
		shape_add_text(shape, spelling.argument);
		return;
	}
	buffer_printf(shape, "${%s%s%s%s", spelling.style->name,
	    spelling.part != PART_WHOLE ? "/" : "", part_names[spelling.part],
	    spelling.argument.size > 0 ? ":" : "");
	add_quoted(shape, spelling.argument, ' ');
	buffer_add_byte(shape, ' ');
	add_quoted(shape, bytes_of(column), '}');
	buffer_add_byte(shape, '}');
}

/* Stops before the mark, or before "${". The result is followed by a NUL. */
static struct bytes
take_until(struct bytes *shape, struct arena *arena, int mark)
{
	char *to = arena_reserve(arena, shape->size + 1);

	while (shape->size > 0 && (uint8_t)*shape->data != mark &&
	    !bytes_starts(*shape, BYTES("${"))) {
		const size_t skipped = *shape->data == '$' && shape->size > 1;

		*to++ = shape->data[skipped];
		*shape = bytes_after(*shape, skipped + 1);
	}
	*to = '\0';
	struct bytes taken = arena_keep(arena, to + 1);
	taken.size--;
	return taken;
}

static bool
take_mark(struct bytes *shape, struct bytes mark)
{
	const bool there = bytes_starts(*shape, mark);

	*shape = bytes_after(*shape, there ? mark.size : 0);
	return there;
}

bool
shape_take_piece(
    struct bytes *shape, struct arena *arena, struct shape_piece *piece, struct error *error)
{
	*piece = (struct shape_piece){ .text = take_until(shape, arena, -1) };
	if (!take_mark(shape, BYTES("${")))
		return true;
	piece->spelling.argument = take_until(shape, arena, ' ');
	const struct bytes name = bytes_cut(&piece->spelling.argument, ':');
	const bool spaced = take_mark(shape, BYTES(" "));
	piece->column = take_until(shape, arena, '}').data;
	if (!spaced || !take_mark(shape, BYTES("}")))
		return fail(error, "a line's shape is malformed");
	return find_spelling(name, &piece->spelling) ||
	    fail(error,
		"a line's shape has the style '%.*s', which this logcol does not know; upgrade it",
		BYTES_SHOWN(name));
}
