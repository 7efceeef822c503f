/* What functions and comparisons ask of the rows that they are evaluated on. */
#include <stdarg.h>
#include <stdio.h>

#include "query/expr_node.h"

bool
view_fail(
    const struct view *view, const struct values *values, uint32_t code, const char *format, ...)
{
	char scratch[VALUE_MOST_BYTES], complaint[sizeof(view->error->text) / 2];
	const struct bytes text = value_text(values, code, scratch);
	struct block place = { .rows = view->rows,
		.is_condensed = view->block->is_condensed,
		.origin = view->block->origin,
		.selection = view->block->selection };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(complaint, sizeof(complaint), format, arguments);
	va_end(arguments);
	error_format(view->error, 1, "'%.*s' %s", BYTES_SHOWN(text), complaint);
	*view->has_bad_value = true;
	if (view->picked != nullptr)
		block_select(&place, view->picked, view->rows);
	block_locate_value(&place, values, code, view->error);
	arena_free(&place.arena);
	return false;
}

const struct values *
view_distinct(const struct view *view, struct column *column)
{
	if (!column->values.distinct)
		values_make_distinct(view->arena, &column->values, view->rows);
	return &column->values;
}
