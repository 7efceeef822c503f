#include "block/schema.h"

size_t
schema_add(struct schema *schema, struct schema_column column)
{
	struct dict *names = &schema->names[column.hidden];
	const uint32_t id = dict_find(names, bytes_of(column.name));

	if (id != DICT_ABSENT) {
		const size_t place = schema->places[column.hidden][id];

		if (schema->columns[place].type == TYPE_FOREIGN)
			schema->columns[place].type = column.type;
		return place;
	}
	size_t nplaces = names->count;
	column.name = arena_string(&schema->arena, bytes_of(column.name));
	dict_intern(names, bytes_of(column.name));
	APPEND(schema->places[column.hidden], nplaces) = schema->count;
	APPEND(schema->columns, schema->count) = column;
	schema->nvisible += !column.hidden;
	return schema->count - 1;
}

size_t
schema_add_column(struct schema *schema, const struct column *column)
{
	return schema_add(
	    schema, (struct schema_column){ column->name, column->type, column->hidden });
}

void
schema_add_block(struct schema *schema, const struct block *block)
{
	for (size_t i = 0; i < block->ncolumns; i++)
		schema_add_column(schema, block->columns[i]);
}

void
schema_add_schema(struct schema *schema, const struct schema *other)
{
	for (size_t i = 0; i < other->count; i++)
		schema_add(schema, other->columns[i]);
}

const struct schema_column *
schema_find(const struct schema *schema, const char *name)
{
	const struct dict *names = &schema->names[0];
	const size_t position = column_position(name);
	uint32_t id = dict_find(names, bytes_of(name));

	if (id == DICT_ABSENT && position > 0 && position <= names->count &&
	    names->values[position - 1].data[0] != '$')
		id = (uint32_t)position - 1;
	return id != DICT_ABSENT ? &schema->columns[schema->places[0][id]] : nullptr;
}

char *
schema_unused_name(const struct schema *schema, const char *wished)
{
	char *name = memory_string(bytes_of(wished));

	for (size_t n = 2; dict_find(&schema->names[0], bytes_of(name)) != DICT_ABSENT; n++) {
		free(name);
		name = memory_printf("%.*s_%zu", COLUMN_NAME_MOST_BYTES - 16, wished, n);
	}
	return name;
}

bool
schema_check_follows(
    const struct schema *before, const struct schema *later, const char *name, struct error *error)
{
	bool shares = before->nvisible == 0 || later->nvisible == 0;

	for (size_t i = 0; i < later->count; i++) {
		const struct schema_column *column = &later->columns[i];
		const uint32_t id = column->hidden
		    ? DICT_ABSENT
		    : dict_find(&before->names[0], bytes_of(column->name));

		if (id == DICT_ABSENT)
			continue;
		const enum column_type other = before->columns[before->places[0][id]].type;
		if ((other == TYPE_ID) != (column->type == TYPE_ID) &&
		    MIN(other, column->type) != TYPE_FOREIGN)
			return fail_misuse(error,
			    "%s: column '%s' holds ids in one input and values in another; coldict "
			    "--decode turns ids back",
			    name, column->name);
		shares = true;
	}
	return shares ||
	    fail_misuse(error,
		"%s shares no column with the inputs before it; to put inputs side by side, use "
		"colpaste",
		name);
}

void
schema_to_block(const struct schema *schema, struct block *block)
{
	for (size_t i = 0; i < schema->count; i++) {
		const struct schema_column *column = &schema->columns[i];

		block_add_column(block, column->name, column->type)->hidden = column->hidden;
	}
}

void
schema_list(const struct schema *schema, struct buffer *text)
{
	const struct dict *names = &schema->names[0];
	const size_t limit = text->size + 1000;
	uint32_t id = 0;

	for (; id < names->count && text->size < limit; id++)
		buffer_printf(text, "%s%.*s", id > 0 ? ", " : "", BYTES_SHOWN(names->values[id]));
	if (id < names->count)
		buffer_printf(text, " and %u more", names->count - id);
}

void
schema_free(struct schema *schema)
{
	for (size_t i = 0; i < 2; i++) {
		dict_free(&schema->names[i]);
		free(schema->places[i]);
	}
	free(schema->columns);
	arena_free(&schema->arena);
	*schema = (struct schema){ 0 };
}
