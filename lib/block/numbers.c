#include "block/numbers.h"

#include <stdckdint.h>

enum { LARGEST_SCALE = 18 };

static struct bytes
spell(struct arena *arena, struct decimal number, enum column_form form)
{
	char *to = arena_reserve(arena, VALUE_MOST_BYTES);

	if (number.scale < 0)
		return BYTES("");
	return arena_keep(arena, form_write(to, form, number, number.scale, nullptr));
}

/* Gives false, and changes nothing, if some value would print otherwise or not fit. */
static bool
set_at_one_scale(
    struct values *values, enum column_form form, int64_t *units, const uint8_t *scales)
{
	uint8_t least = UINT8_MAX, most = 0;
	int64_t scaled;

	for (uint32_t i = 0; i < values->count; i++) {
		if (units[i] != NUMBER_MISSING) {
			least = MIN(least, scales[i]);
			most = MAX(most, scales[i]);
		}
	}
	if (most > LARGEST_SCALE)
		return false;
	for (uint32_t i = 0; least < most && i < values->count; i++)
		if (units[i] != NUMBER_MISSING &&
		    ((scales[i] > least && units[i] % 10 == 0) ||
			ckd_mul(&scaled, units[i], powers_of_ten[most - scales[i]])))
			return false;
	for (uint32_t i = 0; least < most && i < values->count; i++)
		if (units[i] != NUMBER_MISSING)
			units[i] *= powers_of_ten[most - scales[i]];
	values->form = form;
	values->scale = most;
	values->digits = MIN(least, most);
	values->numbers = units;
	return true;
}

static bool
fits(struct decimal number)
{
	return number.units > NUMBER_MISSING && number.units <= INT64_MAX;
}

struct values
values_of_decimals(
    struct arena *arena, const struct decimal *numbers, uint32_t count, enum column_form form)
{
	struct values values = { .count = count };
	int64_t *units = ARENA_ARRAY(arena, int64_t, count);
	uint8_t *scales = ARENA_ARRAY(arena, uint8_t, count);
	bool all_fit = true;

	for (uint32_t i = 0; i < count; i++) {
		units[i] = numbers[i].scale < 0 ? NUMBER_MISSING : (int64_t)numbers[i].units;
		scales[i] = (uint8_t)numbers[i].scale;
		all_fit &= numbers[i].scale < 0 || fits(numbers[i]);
	}
	if (all_fit && set_at_one_scale(&values, form, units, scales))
		return values;
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, count);
	for (uint32_t i = 0; i < count; i++)
		texts[i] = spell(arena, numbers[i], form);
	values.texts = texts;
	return values;
}

bool
number_is_plain(struct bytes text, struct decimal number)
{
	const size_t sign = number.units < 0;
	const size_t point = number.scale > 0 ? (size_t)number.scale + 1 : 0;

	if (text.size <= sign + point || !is_digit(text.data[sign]) ||
	    (text.data[sign] == '0' && text.size > sign + point + 1))
		return false;
	for (size_t i = sign; i < text.size; i++)
		if (!is_digit(text.data[i]) && (i != text.size - point || text.data[i] != '.'))
			return false;
	return true;
}

bool
integer_parse(struct bytes text, int64_t *integer)
{
	struct decimal number;

	if (!decimal_parse(text, &number) || number.scale != 0 || !number_is_plain(text, number))
		return false;
	*integer = (int64_t)number.units;
	return fits(number);
}

static bool
parse_exactly(struct bytes text, enum column_form form, struct decimal *number)
{
	char again[INSTANT_MOST_BYTES];

	if (form == FORM_NUMBER)
		return decimal_parse(text, number) && number_is_plain(text, *number);
	return instant_parse(text, nullptr, number) &&
	    bytes_equal(
		text, bytes_between(again, instant_format(again, *number, number->scale, nullptr)));
}

/* Spares a full reading where a time is spelled like the last one read, and is of its day. */
static bool
parse_time_of_day(struct bytes text, struct bytes model, int64_t midnight, struct decimal *instant)
{
	enum { HOUR_AT = 11, MINUTE_AT = 14, SECOND_AT = 17, FRACTION_AT = 20 };
	const char *at = text.data;

	if (text.size != model.size || memcmp(at, model.data, HOUR_AT) != 0 ||
	    at[MINUTE_AT - 1] != ':' || at[SECOND_AT - 1] != ':' ||
	    at[FRACTION_AT - 1] != model.data[FRACTION_AT - 1] || at[text.size - 1] != 'Z')
		return false;
	const uint32_t hour = (uint32_t)get_two_digits(at + HOUR_AT),
		       minute = (uint32_t)get_two_digits(at + MINUTE_AT),
		       second = (uint32_t)get_two_digits(at + SECOND_AT);
	int128 units = midnight + ((int64_t)hour * 60 + minute) * 60 + second;

	for (size_t i = FRACTION_AT; i + 1 < text.size; i++) {
		if (!is_digit(at[i]))
			return false;
		units = units * 10 + (at[i] - '0');
	}
	instant->units = units;
	return hour < 24 && minute < 60 && second < 60;
}

/* The form that the first value suggests, or FORM_TEXT. */
static enum column_form
likely_form(const struct values *values, enum column_type type)
{
	struct decimal number;
	uint32_t first = 0;

	if (type == TYPE_TEXT)
		return FORM_TEXT;
	while (first < values->count && value_is_missing(values, first))
		first++;
	if (first == values->count)
		return FORM_TEXT;
	if (value_number(values, first, &number))
		return FORM_NUMBER;
	return value_instant(values, first, nullptr, &number) ? FORM_TIME : FORM_TEXT;
}

void
values_try_numbers(struct arena *arena, struct values *values, enum column_type type)
{
	const enum column_form form =
	    values->form == FORM_TEXT ? likely_form(values, type) : FORM_TEXT;

	if (form == FORM_TEXT)
		return;
	int64_t *units = ARENA_ARRAY(arena, int64_t, values->count);
	uint8_t *scales = ARENA_ARRAY(arena, uint8_t, values->count);
	struct decimal number = { NUMBER_MISSING, 0 };
	struct bytes model = BYTES("");
	int64_t midnight = 0;

	for (uint32_t i = 0; i < values->count; i++) {
		const struct bytes text = values->texts[i];

		if (text.size == 0) {
			number.units = NUMBER_MISSING;
		} else if (form != FORM_TIME ||
		    !parse_time_of_day(text, model, midnight, &number)) {
			if (!parse_exactly(text, form, &number))
				return;
			model = text;
			if (form == FORM_TIME)
				midnight = floor_divide(instant_seconds(number), SECONDS_PER_DAY) *
				    SECONDS_PER_DAY;
		}
		if (text.size > 0 && !fits(number))
			return;
		units[i] = (int64_t)number.units;
		scales[i] = (uint8_t)number.scale;
	}
	set_at_one_scale(values, form, units, scales);
}

static struct summary
summarize_numbers(const struct values *values)
{
	struct summary summary = { 0 };
	int64_t least = INT64_MAX, greatest = NUMBER_MISSING;

	for (uint32_t i = 0; i < values->count; i++) {
		const int64_t number = values->numbers[i];

		summary.has_missing |= number == NUMBER_MISSING;
		least = number != NUMBER_MISSING && number < least ? number : least;
		greatest = MAX(greatest, number);
	}
	summary.form = greatest != NUMBER_MISSING ? values->form : FORM_TEXT;
	summary.least = (struct decimal){ least, values->scale };
	summary.greatest = (struct decimal){ greatest, values->scale };
	return summary;
}

void
summary_widen(struct summary *summary, enum column_form form, struct decimal number)
{
	if (summary->form == FORM_TEXT || decimal_compare(number, summary->least) < 0)
		summary->least = number;
	if (summary->form == FORM_TEXT || decimal_compare(number, summary->greatest) > 0)
		summary->greatest = number;
	summary->form = form;
}

struct summary
values_summarize(const struct values *values, enum column_type type)
{
	struct summary summary = { 0 };
	struct decimal number;

	if (values->form != FORM_TEXT)
		return summarize_numbers(values);
	/* In text from elsewhere, a time may depend on the zone that it is read in. */
	for (uint32_t i = 0; (type == TYPE_NUMBER || type == TYPE_TIME) && i < values->count; i++) {
		if (value_is_missing(values, i)) {
			summary.has_missing = true;
			continue;
		}
		if (type == TYPE_TIME ? !value_instant(values, i, nullptr, &number)
				      : !value_number(values, i, &number))
			return (struct summary){ 0 };
		summary_widen(&summary, type == TYPE_TIME ? FORM_TIME : FORM_NUMBER, number);
	}
	return summary;
}
