#include "locator.h"

#include "base/intset.h"
#include "query/term.h"

struct field {
	char *path; /* as .country.iso_code */
	size_t nkeys;
	const char **keys;
	atomic_bool is_found;
};

static const struct named_field {
	const char *name, *path;
	enum column_type type;
} named_fields[] = {
	{ "country", ".country.iso_code", TYPE_TEXT },
	{ "continent", ".continent.code", TYPE_TEXT },
	{ "region", ".subdivisions.0.names.en", TYPE_TEXT },
	{ "city", ".city.names.en", TYPE_TEXT },
	{ "asn", ".autonomous_system_number", TYPE_NUMBER },
	{ "as_name", ".autonomous_system_organization", TYPE_TEXT },
};

bool
locator_adds(const struct locator *self, const char *name)
{
	return column_position(name) == 0 && schema_find(&self->added, name) != nullptr;
}

static struct field
field_at(struct bytes path)
{
	struct field field = { .path = memory_string(path) };

	for (path = bytes_after(path, 1); path.size > 0;)
		APPEND(field.keys, field.nkeys) = memory_string(bytes_cut(&path, '.'));
	APPEND(field.keys, field.nkeys) = nullptr;
	return field;
}

/* name is null for the usual one: that of a named field, or the last key of a path. */
static bool
add_field(struct locator *self, const char *name, struct excerpt item, struct error *error)
{
	const struct named_field *named = nullptr;
	size_t count = self->added.count;

	for (size_t i = 0; i < COUNT_OF(named_fields); i++)
		if (bytes_is(item.part, named_fields[i].name))
			named = &named_fields[i];
	if (named == nullptr && (item.part.size < 2 || item.part.data[0] != '.'))
		return excerpt_fail(item, error,
		    "expected country, continent, region, city, asn, as_name, or a path such as "
		    ".location.latitude");
	const struct field field = field_at(named != nullptr ? bytes_of(named->path) : item.part);
	APPEND(self->fields, count) = field;
	if (name == nullptr)
		name = named != nullptr ? named->name : field.keys[field.nkeys - 2];
	if (*name == '\0' || *name == '$' || strlen(name) > COLUMN_NAME_MOST_BYTES ||
	    strpbrk(name, "\t\n") != nullptr || locator_adds(self, name))
		return excerpt_fail(item, error, "this needs a name of its own, as in NAME=%.*s",
		    BYTES_SHOWN(item.part));
	schema_add(&self->added,
	    (struct schema_column){ name, named != nullptr ? named->type : TYPE_FOREIGN, false });
	return true;
}

bool
locator_add(struct locator *self, const char *list, struct error *error)
{
	bool good = true;

	for (struct excerpt rest = excerpt_of(list); good && rest.part.data != nullptr;) {
		struct excerpt item = term_next(&rest);
		char *name = term_take_name(&item);

		good = add_field(self, name, item, error);
		free(name);
	}
	return good;
}

/* Overwriting it would change the lines that logjoin gives back. */
static bool
refuse_name(const char *name, struct error *error)
{
	return fail_misuse(error,
	    "the input has a column '%s' already; name the new one, as in --add geo=country", name);
}

bool
locator_announce(const struct locator *self, struct schema *input, struct error *error)
{
	for (size_t i = 0; i < self->added.count; i++)
		if (schema_find(input, self->added.columns[i].name) != nullptr)
			return refuse_name(self->added.columns[i].name, error);
	/* An input with nothing in it has any column that is asked for, and must stay so. */
	if (input->nvisible > 0)
		schema_add_schema(input, &self->added);
	return true;
}

static bool
is_record(uint64_t found)
{
	return found != NO_RECORD && found != NO_ADDRESS;
}

/* Gives each value the number of its record among those of the block, of which there are few. */
static bool
find_records(struct locator *self, struct arena *arena, const struct values *addresses,
    struct intset *records, uint32_t *ids, struct error *error)
{
	uint64_t *found = ARENA_ARRAY(arena, uint64_t, addresses->count);

	if (!memo_find(
		self->memo, arena, values_texts(arena, addresses), addresses->count, found, error))
		return false;
	intset_intern_all(records, found, addresses->count, ids);
	for (uint32_t code = 0; !self->has_record && code < addresses->count; code++) {
		if (!value_is_missing(addresses, code))
			self->has_value = true;
		if (found[code] != NO_ADDRESS)
			self->has_address = true;
		if (is_record(found[code]))
			self->has_record = true;
	}
	return true;
}

static const struct bytes *
read_field(const struct locator *self, struct field *field, struct arena *arena,
    const struct intset *records, struct error *error)
{
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, records->count + 1);

	for (uint32_t id = 0; id < records->count; id++) {
		const uint32_t record = (uint32_t)records->keys[id];

		texts[id] = BYTES("");
		if (is_record(record) &&
		    !database_read(self->database, record, field->keys, arena, &texts[id], error))
			return nullptr;
		if (texts[id].size > 0 && !field->is_found)
			field->is_found = true;
	}
	return texts;
}

/* A block with no rows may have had its columns from the schema, where ours were announced. */
static bool
make_room(const struct locator *self, struct block *block, struct error *error)
{
	size_t kept = 0;

	for (size_t i = 0; i < block->ncolumns; i++) {
		struct column *column = block->columns[i];

		if (column->hidden || !locator_adds(self, column->name))
			block->columns[kept++] = column;
		else if (block->rows > 0)
			return refuse_name(column->name, error);
	}
	block->ncolumns = kept;
	return true;
}

static bool
add_columns(struct locator *self, struct block *block, struct values addresses, struct error *error)
{
	struct arena *arena = &block->arena;
	struct intset records = { 0 };

	values_make_distinct(arena, &addresses, block->rows);
	uint32_t *ids = ARENA_ARRAY(arena, uint32_t, addresses.count);
	uint32_t *codes = ARENA_ARRAY(arena, uint32_t, block->rows);
	bool good = find_records(self, arena, &addresses, &records, ids, error);

	for (uint32_t row = 0; good && row < block->rows; row++)
		codes[row] = ids[addresses.codes[row]];
	for (size_t i = 0; good && i < self->added.count; i++) {
		const struct schema_column *added = &self->added.columns[i];
		const struct bytes *texts =
		    read_field(self, &self->fields[i], arena, &records, error);

		block_add_column(block, added->name, added->type)->values =
		    (struct values){ .count = records.count, .texts = texts, .codes = codes };
		good = texts != nullptr;
	}
	intset_free(&records);
	return good;
}

static enum flow
locate(void *context, struct block *block, struct error *error)
{
	struct locator *self = context;

	if (block->ncolumns == 0)
		return FLOW_ON;
	if (!make_room(self, block, error))
		return FLOW_FAILED;
	const struct column *key = expr_evaluate(self->key, block, error);
	return flow_if(key != nullptr &&
	    (key->type != TYPE_ID ||
		fail(error, "coldict --decode must first restore the column '%s'", key->name)) &&
	    add_columns(self, block, key->values, error));
}

/* A column with nothing in it is more often a mistake than an answer. */
static bool
remark_on_empty_columns(void *context, struct error *error)
{
	const struct locator *self = context;

	if (self->has_value && !self->has_address)
		notice("'%s' held no address; -k names the column that does", expr_name(self->key));
	for (size_t i = 0; self->has_record && i < self->added.count; i++)
		if (!self->fields[i].is_found)
			notice("'%s' is all missing: no record that was found has %s",
			    self->added.columns[i].name, self->fields[i].path);
	return true;
}

struct step
locator_step(struct locator *self)
{
	return (struct step){ .run = locate, .context = self, .finish = remark_on_empty_columns };
}
