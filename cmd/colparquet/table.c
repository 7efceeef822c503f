#include "table.h"

#include <ctype.h>
#include <stdio.h>

#include "base/escape.h"
#include "block/numbers.h"

/* Athena's limit is 255, and a name that is taken gets a number. */
enum { LONGEST_SQL_NAME = 248 };

static void
note_number(struct evidence *evidence, struct decimal number)
{
	char digits[DECIMAL_MOST_BYTES];
	const struct decimal size = { number.units < 0 ? -number.units : number.units, 0 };
	const ptrdiff_t whole = decimal_format(digits, size, 0) - digits - number.scale;

	evidence->kinds |= HAS_NUMBER | (number.units != (int64_t)number.units ? HAS_HUGE : 0);
	evidence->whole_digits = (uint8_t)MAX(evidence->whole_digits, whole);
	evidence->scale = (uint8_t)MAX(evidence->scale, number.scale);
}

static void
note_texts(struct evidence *evidence, const struct values *values, struct zone zone)
{
	struct clock clock = { .zone = zone };
	struct decimal number;

	for (uint32_t code = 0; code < values->count && !(evidence->kinds & HAS_TEXT); code++) {
		const struct bytes text = values->texts[code];

		if (text.size == 0)
			continue;
		/* Where the type is not known, 007 and 1e3 are as likely names as numbers. */
		if (decimal_parse(text, &number) &&
		    ((evidence->kinds & MEANS_NUMBER) || number_is_plain(text, number))) {
			note_number(evidence, number);
		} else if ((evidence->kinds & MEANS_TIME) && instant_parse(text, &clock, &number)) {
			evidence->kinds |= HAS_TIME;
		} else {
			if (evidence->kinds & (MEANS_NUMBER | MEANS_TIME))
				snprintf(evidence->sample, sizeof(evidence->sample), "%.*s",
				    BYTES_SHOWN(text));
			evidence->kinds |= HAS_TEXT;
		}
	}
}

static void
blank_dashes(struct arena *arena, struct values *values)
{
	struct bytes *copy = nullptr;

	for (uint32_t code = 0; values->form == FORM_TEXT && code < values->count; code++) {
		if (!bytes_equal(values->texts[code], BYTES("-")))
			continue;
		if (copy == nullptr)
			values->texts = copy =
			    memcpy(ARENA_ARRAY(arena, struct bytes, values->count), values->texts,
				values->count * sizeof(*copy));
		copy[code].size = 0;
		values->distinct = false;
	}
}

struct evidence
evidence_of_column(struct arena *arena, struct column *column, struct zone zone)
{
	struct values *values = &column->values;
	struct evidence evidence = { 0 };

	if (column->type == TYPE_TEXT)
		return (struct evidence){ .kinds = HAS_TEXT };
	if (column->type == TYPE_FOREIGN) {
		blank_dashes(arena, values);
		evidence.kinds = strcmp(column->name, "time") == 0 ? MEANS_TIME : 0;
	} else {
		evidence.kinds = column->type == TYPE_TIME ? MEANS_TIME : MEANS_NUMBER;
	}
	values_try_numbers(arena, values, column->type);
	if (values->form == FORM_TEXT) {
		note_texts(&evidence, values, zone);
		return evidence;
	}
	const struct summary summary = values_summarize(values, column->type);
	if (summary.form == FORM_NUMBER) {
		note_number(&evidence, summary.least);
		note_number(&evidence, summary.greatest);
	} else if (summary.form == FORM_TIME) {
		/* Only what is meant as a time may lose digits for being one. */
		evidence.kinds |=
		    (evidence.kinds & MEANS_TIME) || values->scale <= MILLISECOND_DIGITS ? HAS_TIME
											 : HAS_TEXT;
	}
	return evidence;
}

bool
table_add(struct table *table, const char *column, struct evidence more, struct error *error)
{
	size_t count = table->columns.count;
	const size_t place = schema_add(&table->columns, (struct schema_column){ .name = column });

	if (place == count)
		APPEND(table->fields, count) = (struct field){ 0 };
	struct evidence *evidence = &table->fields[place].evidence;
	if (!(evidence->kinds & HAS_TEXT))
		memcpy(evidence->sample, more.sample, sizeof(more.sample));
	evidence->kinds |= more.kinds;
	evidence->whole_digits = MAX(evidence->whole_digits, more.whole_digits);
	evidence->scale = MAX(evidence->scale, more.scale);
	return count <= BLOCK_MOST_COLUMNS ||
	    fail(error, "the inputs have more than %d columns; choose some with -c",
		BLOCK_MOST_COLUMNS);
}

bool
table_has_text(const struct table *table, const char *column)
{
	const uint32_t place = dict_find(&table->columns.names[0], bytes_of(column));

	return place != DICT_ABSENT && (table->fields[place].evidence.kinds & HAS_TEXT);
}

static enum field_type
choose_type(struct evidence evidence)
{
	switch (evidence.kinds & (HAS_TEXT | HAS_NUMBER | HAS_TIME)) {
	case 0:
		return evidence.kinds & MEANS_TIME  ? FIELD_TIMESTAMP
		    : evidence.kinds & MEANS_NUMBER ? FIELD_BIGINT
						    : FIELD_STRING;
	case HAS_TIME:
		return FIELD_TIMESTAMP;
	case HAS_NUMBER:
		if (evidence.whole_digits + evidence.scale > DECIMAL_MOST_DIGITS)
			return FIELD_STRING;
		return evidence.scale > 0 || (evidence.kinds & HAS_HUGE) ? FIELD_DECIMAL
									 : FIELD_BIGINT;
	default:
		return FIELD_STRING;
	}
}

static const char *
take_name(struct schema *taken, const char *column, bool for_sql)
{
	const struct bytes text = bytes_of(*column != '\0' ? column : "_");
	char *wished = memory_zeroed(text.size + 1, ESCAPE_GROWTH);

	if (!for_sql)
		escape_for_terminal(wished, text);
	for (size_t i = 0; for_sql && i < MIN(text.size, LONGEST_SQL_NAME); i++)
		wished[i] = (char)(isalnum((uint8_t)text.data[i]) ? tolower(text.data[i]) : '_');
	char *name = schema_unused_name(taken, wished);
	const size_t place = schema_add(taken, (struct schema_column){ .name = name });
	free(name);
	free(wished);
	return taken->columns[place].name;
}

void
table_settle(struct table *table, const char *const *keys, size_t nkeys)
{
	struct error error;

	/* Readers refuse a file with no column. */
	if (table->columns.count == 0 &&
	    !table_add(table, "time", (struct evidence){ .kinds = MEANS_TIME }, &error))
		fatal_error(&error);
	schema_free(&table->names);
	for (size_t i = 0; i < nkeys; i++)
		schema_add(&table->names, (struct schema_column){ .name = keys[i] });
	for (size_t i = 0; i < table->columns.count; i++) {
		struct field *field = &table->fields[i];
		struct evidence *evidence = &field->evidence;

		field->name = take_name(&table->names, table->columns.columns[i].name, nkeys > 0);
		field->type = choose_type(*evidence);
		field->scale = field->type == FIELD_DECIMAL ? evidence->scale : 0;
		field->precision = evidence->whole_digits + evidence->scale > NARROW_DECIMAL_DIGITS
		    ? DECIMAL_MOST_DIGITS
		    : NARROW_DECIMAL_DIGITS;
		if (evidence->sample[0] != '\0')
			notice("column '%s' is written as strings, since it holds '%s'",
			    field->name, evidence->sample);
		/* A tree's strings stay so, also if they have had no value yet. */
		evidence->kinds |= field->type == FIELD_STRING ? HAS_TEXT : 0;
	}
}

void
field_format_type(const struct field *field, struct buffer *text)
{
	static const char *const names[] = { "string", "bigint", "decimal", "timestamp" };

	buffer_printf(text, "%s", names[field->type]);
	if (field->type == FIELD_DECIMAL)
		buffer_printf(text, "(%d,%d)", field->precision, field->scale);
}

void
table_free(struct table *table)
{
	schema_free(&table->columns);
	schema_free(&table->names);
	free(table->fields);
	*table = (struct table){ 0 };
}
