#include "query/quantity.h"

#include "block/numbers.h"

static bool
refuse(const struct measure *measure, const struct block *block, const struct column *column,
    uint32_t code, struct error *error)
{
	char scratch[VALUE_MOST_BYTES];
	const struct bytes text = value_text(&column->values, code, scratch);
	size_t digits = 0;

	for (size_t i = 0; i < text.size; i++)
		digits += is_digit(text.data[i]);
	error_format(error, 1, "%s: '%.*s' is not a number%s", measure->name, BYTES_SHOWN(text),
	    digits > DECIMAL_MOST_DIGITS && digits + 2 >= text.size ? " of at most 38 digits"
		: measure->takes_times                              ? " or a time"
								    : "");
	block_locate_value(block, &column->values, code, error);
	return false;
}

bool
measure_note_kinds(struct measure *measure, bool numbers, bool times, struct error *error)
{
	if (numbers)
		measure->saw_numbers = true;
	if (times)
		measure->saw_times = true;
	return !measure->saw_numbers || !measure->saw_times ||
	    fail(error, "%s: some values are numbers and some are times", measure->name);
}

bool
quantities_read(struct quantities *quantities, struct measure *measure, struct block *block,
    const struct column *column, struct error *error)
{
	const struct values *values = &column->values;
	bool numbers = false, times = column->type == TYPE_TIME && measure->takes_times;
	struct clock clock = { .zone = measure->zone };
	uint32_t first = 0;

	*quantities = (struct quantities){ values, nullptr };
	if (values->form != FORM_TEXT) {
		while (first < values->count && value_is_missing(values, first))
			first++;
		if (first == values->count)
			return measure_note_kinds(measure, false, times, error);
		if (values->form == FORM_TIME && !measure->takes_times)
			return refuse(measure, block, column, first, error);
		return measure_note_kinds(
		    measure, values->form == FORM_NUMBER, values->form == FORM_TIME, error);
	}
	struct decimal *list = ARENA_ARRAY(&block->arena, struct decimal, values->count);
	for (uint32_t code = 0; code < values->count; code++) {
		if (aggregates_skip(column, code))
			list[code] = DECIMAL_MISSING;
		else if (value_number(values, code, &list[code]))
			numbers = true;
		else if (measure->takes_times && value_instant(values, code, &clock, &list[code]))
			times = true;
		else
			return refuse(measure, block, column, code, error);
	}
	quantities->list = list;
	return measure_note_kinds(measure, numbers, times, error);
}
