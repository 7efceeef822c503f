/* Reading gathered fields into columns, and making the shapes that write them back. */
#ifndef LOGCOL_LOG_INTERPRET_H
#define LOGCOL_LOG_INTERPRET_H

#include "log/gather.h"

/* A raw column that has been read: its texts and its values have the same codes. */
struct reading {
	struct raw_column *raw;
	struct values values;
	bool *is_plain;
};

void interpret_fields(struct gather *);

/* log/combine.c: columns that come from several fields. */
/* Gives a stem and a query, or a date and a clock, one code and one value for each pair. */
void combine_halves(struct block *, struct reading *first, struct reading *second);
/* The durations that stages, or starts and ends, give. False if there are no such fields. */
[[nodiscard]] bool combine_duration(
    struct block *, const struct reading *, size_t count, bool of_stages, struct values *);
/* No row has a value in both. */
struct values combine_either(struct block *, const struct values *, const struct values *);

/* log/spell.c: adds the hidden column. */
void spell_shapes(struct gather *, const struct reading *);

#endif
