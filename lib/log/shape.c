#include "log/shape.h"

static void
add_quoted(struct buffer *shape, struct bytes text, char special)
{
	for (size_t i = 0; i < text.size; i++) {
		if (text.data[i] == '$' || text.data[i] == special)
			buffer_add_byte(shape, '$');
		buffer_add_byte(shape, text.data[i]);
	}
}

void
shape_add_text(struct buffer *shape, struct bytes text)
{
	add_quoted(shape, text, '$');
}

void
shape_add_slot(struct buffer *shape, struct spelling spelling, const char *column)
{
	if (spelling.style == NULL) {
		shape_add_text(shape, spelling.argument);
		return;
	}
	buffer_printf(shape, "${%s%s", spelling.style->name, spelling.argument.size > 0 ? ":" : "");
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
	piece->spelling.style = style_find(name);
	return piece->spelling.style != NULL ||
	    fail(error,
		"a line's shape has the style '%.*s', which this logcol does not know; upgrade it",
		BYTES_SHOWN(name));
}
