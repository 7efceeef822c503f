#include "stream/fields.h"

#include "base/scan.h"
#include "block/numbers.h"

struct fields
fields_split(struct arena *arena, struct bytes text, char separator, size_t count)
{
	uint32_t *ends = ARENA_ARRAY(arena, uint32_t, 1 + count + SCAN_SPARE_POSITIONS);

	*ends++ = UINT32_MAX;
	return (struct fields){ text.data, ends, scan->positions(text, '\n', separator, ends) };
}

bool
fields_split_lines(struct arena *arena, struct bytes text, size_t count, struct fields *fields)
{
	if (scan->count(text, '\n', '\n') != count ||
	    (text.size > 0 && !bytes_ends(text, BYTES("\n"))))
		return false;
	*fields = fields_split(arena, text, '\n', count);
	return true;
}

static inline struct bytes
picked(const struct fields *fields, const uint32_t *picks, uint32_t index)
{
	if (picks == NULL)
		return field_at(fields, index);
	return picks[index] != FIELD_ABSENT ? field_at(fields, picks[index]) : BYTES("");
}

static bool
parse_integers(const struct fields *given, const uint32_t *picks, uint32_t count, int64_t *numbers)
{
	const struct fields fields = *given;

	for (uint32_t i = 0; i < count; i++) {
		const struct bytes text = picked(&fields, picks, i);

		if (!small_integer_parse(text, &numbers[i]) && !integer_parse(text, &numbers[i]))
			return false;
	}
	return true;
}

struct values
fields_to_values(struct arena *arena, const struct fields *fields, const uint32_t *picks,
    uint32_t count, enum column_type type)
{
	int64_t first;

	if (type != TYPE_TEXT && type != TYPE_TIME && count > 0 &&
	    parse_integers(fields, picks, 1, &first)) {
		int64_t *numbers = ARENA_ARRAY(arena, int64_t, count);

		if (parse_integers(fields, picks, count, numbers))
			return (struct values){
				.form = FORM_NUMBER, .count = count, .numbers = numbers
			};
	}
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, count);
	for (uint32_t i = 0; i < count; i++)
		texts[i] = picked(fields, picks, i);
	return (struct values){ .count = count, .texts = texts };
}
