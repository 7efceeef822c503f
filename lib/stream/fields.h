/* Text that delimiters divide, as the values of a column. */
#ifndef LOGCOL_STREAM_FIELDS_H
#define LOGCOL_STREAM_FIELDS_H

#include "block/column.h"

constexpr uint32_t FIELD_ABSENT = UINT32_MAX;

/* Field i runs from just after ends[i - 1] to ends[i]; ends[-1] may be read. */
struct fields {
	const char *text;
	const uint32_t *ends;
	size_t count;
};

/* Fields end in a newline or the separator. count is how many of those the text holds. */
struct fields fields_split(struct arena *, struct bytes text, char separator, size_t count);
/* False unless the text is exactly count lines. */
[[nodiscard]] bool fields_split_lines(
    struct arena *, struct bytes text, size_t count, struct fields *);

static inline struct bytes
field_at(const struct fields *fields, uint32_t index)
{
	const uint32_t start = (fields->ends - 1)[index] + 1;

	return (struct bytes){ fields->text + start, fields->ends[index] - start };
}

/* One value for each pick, which is an index or FIELD_ABSENT; without picks, every field. */
struct values fields_to_values(
    struct arena *, const struct fields *, const uint32_t *picks, uint32_t count, enum column_type);

#endif
