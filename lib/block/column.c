#include "block/column.h"

#include <bsd/stdlib.h>

#include "base/dict.h"
#include "base/intset.h"

static constexpr uint32_t NO_CODE = UINT32_MAX;

const char *
column_type_name(enum column_type type)
{
	static const char *const names[TYPE_COUNT] = { "any", "text", "number", "time", "id" };

	return names[type];
}

size_t
column_position(const char *name)
{
	if (name[0] != '$' || name[1] < '1' || name[1] > '9')
		return 0;
	return (size_t)strtonum(name + 1, 1, INT32_MAX, nullptr);
}

char *
form_write(
    char *to, enum column_form form, struct decimal number, int32_t digits, struct clock *clock)
{
	return form == FORM_TIME ? instant_format(to, number, digits, clock)
				 : decimal_format(to, number, digits);
}

struct bytes
value_text(const struct values *values, uint32_t code, char scratch[VALUE_MOST_BYTES])
{
	if (values->form == FORM_TEXT)
		return values->texts[code];
	if (values->numbers[code] == NUMBER_MISSING)
		return (struct bytes){ scratch, 0 };
	const struct decimal number = { values->numbers[code], values->scale };
	return bytes_between(
	    scratch, form_write(scratch, values->form, number, values->digits, nullptr));
}

bool
value_number(const struct values *values, uint32_t code, struct decimal *number)
{
	if (values->form == FORM_TEXT)
		return decimal_parse(values->texts[code], number);
	*number = (struct decimal){ values->numbers[code], values->scale };
	return values->form == FORM_NUMBER && number->units != NUMBER_MISSING;
}

bool
value_instant(
    const struct values *values, uint32_t code, struct clock *clock, struct decimal *instant)
{
	if (values->form == FORM_TEXT)
		return instant_parse(values->texts[code], clock, instant);
	*instant = (struct decimal){ values->numbers[code], values->scale };
	return values->form == FORM_TIME && instant->units != NUMBER_MISSING;
}

/* Up to eight digits, with no branch on how many. Writes eight bytes whatever the size. */
static char *
put_small_integer(char *to, uint32_t number)
{
	const uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
	const uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
	const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	const uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
	const uint64_t digits = tens | (twos - 10 * tens) << 8;
	const int zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
	const uint64_t word = htole64((digits + UINT64_MAX / 255 * '0') >> 8 * zeros);

	memcpy(to, &word, sizeof(word));
	return to + 8 - zeros;
}

static void
spell_integers(struct arena *arena, const struct values *values, struct bytes *texts)
{
	enum { STRETCH = 256, SMALL = 100000000 };

	for (uint32_t code = 0; code < values->count;) {
		char *to = arena_reserve(arena, (size_t)STRETCH * VALUE_MOST_BYTES);

		for (const uint32_t end = MIN(code + STRETCH, values->count); code < end; code++) {
			const uint64_t number = (uint64_t)values->numbers[code];

			texts[code] = number < SMALL
			    ? bytes_between(to, put_small_integer(to, (uint32_t)number))
			    : value_text(values, code, to);
			to += texts[code].size;
		}
		arena_keep(arena, to);
	}
}

/* Neighbours are mostly in one minute, and then only their seconds differ. */
static void
spell_whole_seconds(struct arena *arena, const struct values *values, struct bytes *texts)
{
	enum { SIZE = sizeof("2026-01-11T18:30:00Z") - 1 };
	char *to = arena_alloc(arena, values->count, SIZE), latest[VALUE_MOST_BYTES];
	int64_t minute = INT64_MAX / 2;

	for (uint32_t code = 0; code < values->count; code++, to += SIZE) {
		const int64_t number = values->numbers[code];

		texts[code] = (struct bytes){ to, number != NUMBER_MISSING ? SIZE : 0 };
		if (number == NUMBER_MISSING)
			continue;
		if ((uint64_t)(number - minute) >= 60) {
			value_text(values, code, latest);
			minute = floor_divide(number, 60) * 60;
		}
		memcpy(to, latest, SIZE);
		to[SIZE - 3] = (char)('0' + (uint8_t)(number - minute) / 10);
		to[SIZE - 2] = (char)('0' + (uint8_t)(number - minute) % 10);
	}
}

const struct bytes *
values_texts(struct arena *arena, const struct values *values)
{
	if (values->form == FORM_TEXT)
		return values->texts;
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, values->count);
	if (values->form == FORM_NUMBER && values->scale == 0) {
		spell_integers(arena, values, texts);
		return texts;
	}
	/* A busy log has many rows in each second. */
	if (values->form == FORM_TIME && values->scale == 0) {
		spell_whole_seconds(arena, values, texts);
		return texts;
	}
	for (uint32_t code = 0; code < values->count; code++)
		texts[code] = code > 0 && values->numbers[code] == values->numbers[code - 1]
		    ? texts[code - 1]
		    : arena_keep(arena,
			  bytes_end(
			      value_text(values, code, arena_reserve(arena, VALUE_MOST_BYTES))));
	return texts;
}

const uint32_t *
values_codes(struct arena *arena, const struct values *values, uint32_t rows)
{
	if (values->codes != nullptr)
		return values->codes;
	uint32_t *codes = ARENA_ARRAY(arena, uint32_t, rows);
	for (uint32_t row = 0; row < rows; row++)
		codes[row] = row;
	return codes;
}

struct values
values_constant(struct arena *arena, struct bytes text, uint32_t rows)
{
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, 1);

	texts[0] = text;
	return (struct values){ .distinct = true,
		.count = rows > 0,
		.texts = texts,
		.codes = ARENA_ZEROS(arena, uint32_t, rows) };
}

struct values
values_mapped(const struct values *values, const struct bytes *texts)
{
	return (struct values){ .count = values->count, .texts = texts, .codes = values->codes };
}

static void
keep_values(struct arena *arena, struct values *values, const uint32_t *kept, uint32_t count)
{
	if (values->form == FORM_TEXT) {
		struct bytes *texts = ARENA_ARRAY(arena, struct bytes, count);

		for (uint32_t i = 0; i < count; i++)
			texts[i] = values->texts[kept[i]];
		values->texts = texts;
	} else {
		int64_t *numbers = ARENA_ARRAY(arena, int64_t, count);

		for (uint32_t i = 0; i < count; i++)
			numbers[i] = values->numbers[kept[i]];
		values->numbers = numbers;
	}
	values->count = count;
}

struct values
values_take(struct arena *arena, const struct values *values, const uint32_t *rows, uint32_t count)
{
	struct values taken = *values;

	if (values->codes == nullptr) {
		keep_values(arena, &taken, rows, count);
		taken.distinct = false;
		return taken;
	}
	uint32_t *codes = ARENA_ARRAY(arena, uint32_t, count);
	uint32_t *kept = ARENA_ARRAY(arena, uint32_t, MIN(count, values->count));
	uint32_t *new_codes = ARENA_ARRAY(arena, uint32_t, values->count), nkept = 0;

	memset(new_codes, 0xff, values->count * sizeof(*new_codes));
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t old = values->codes[rows[i]];

		if (new_codes[old] == NO_CODE) {
			kept[nkept] = old;
			new_codes[old] = nkept++;
		}
		codes[i] = new_codes[old];
	}
	keep_values(arena, &taken, kept, nkept);
	taken.codes = codes;
	return taken;
}

void
codes_count(
    struct arena *arena, const uint32_t *codes, size_t rows, size_t ncodes, uint64_t *counts)
{
	/* When one code has most rows, each increment would wait for the one before. */
	enum { LANES = 4, FEW = 2048 };
	size_t row = 0;

	if (ncodes <= FEW) {
		uint32_t *lanes = ARENA_ZEROS(arena, uint32_t, (ncodes * LANES));

		for (; row + LANES <= rows; row += LANES)
#pragma GCC unroll 4
			for (size_t lane = 0; lane < LANES; lane++)
				lanes[(size_t)codes[row + lane] * LANES + lane]++;
		for (size_t i = 0; i < ncodes * LANES; i++)
			counts[i / LANES] += lanes[i];
	}
	for (; row < rows; row++)
		counts[codes[row]]++;
}

static void
merge_texts(struct arena *arena, struct values *values, uint32_t *new_codes)
{
	struct dict dict = { 0 };

	dict_reserve(&dict, values->codes != nullptr ? values->count / 2 : 0);
	dict_intern_all(&dict, values->texts, values->count, new_codes);
	if (dict.count < values->count) {
		struct bytes *texts = ARENA_ARRAY(arena, struct bytes, dict.count);

		values->texts = memcpy(texts, dict.values, dict.count * sizeof(*texts));
		values->count = dict.count;
	}
	dict_free(&dict);
}

/*
 * Statuses, seconds and the like lie close together, and index a table directly. Gives false on
 * meeting a number that is outside it.
 */
static bool
merge_near_numbers(struct arena *arena, struct values *values, size_t width, uint32_t *new_codes)
{
	const int64_t *numbers = values->numbers;
	const uint64_t base = (uint64_t)numbers[0] - width / 4;
	const size_t end = values->count;

	if ((uint64_t)numbers[end - 1] - base >= width ||
	    (uint64_t)numbers[end / 2] - base >= width)
		return false;
	uint32_t *slots = ARENA_ZEROS(arena, uint32_t, width), count = 0;
	int64_t *merged = ARENA_ARRAY(arena, int64_t, MIN(end, width));
	for (size_t i = 0; i < end; i++) {
		const uint64_t at = (uint64_t)numbers[i] - base;

		if (at >= width)
			return false;
		if (slots[at] == 0) {
			merged[count++] = numbers[i];
			slots[at] = count;
		}
		new_codes[i] = slots[at] - 1;
	}
	values->numbers = merged;
	values->count = count;
	return true;
}

static void
merge_numbers(struct arena *arena, struct values *values, uint32_t *new_codes)
{
	struct intset set = { 0 };

	intset_intern_all(&set, (const uint64_t *)values->numbers, values->count, new_codes);
	if (set.count < values->count) {
		int64_t *numbers = ARENA_ARRAY(arena, int64_t, set.count);

		values->numbers = memcpy(numbers, set.keys, set.count * sizeof(*numbers));
		values->count = set.count;
	}
	intset_free(&set);
}

void
values_make_distinct(struct arena *arena, struct values *values, uint32_t rows)
{
	const uint32_t before = values->count;

	if (values->distinct) {
		values->codes = values_codes(arena, values, rows);
		return;
	}
	uint32_t *new_codes = ARENA_ARRAY(arena, uint32_t, before);
	if (values->form == FORM_TEXT)
		merge_texts(arena, values, new_codes);
	else if (before > 0 &&
	    !merge_near_numbers(arena, values, MIN(4096, (size_t)before * 64), new_codes) &&
	    !merge_near_numbers(arena, values, (size_t)before * 2, new_codes))
		merge_numbers(arena, values, new_codes);
	values->distinct = true;
	if (values->codes == nullptr) {
		values->codes = new_codes;
	} else if (values->count < before) {
		uint32_t *codes = ARENA_ARRAY(arena, uint32_t, rows);

		for (uint32_t row = 0; row < rows; row++)
			codes[row] = new_codes[values->codes[row]];
		values->codes = codes;
	}
}
