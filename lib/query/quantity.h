/* A column read as numbers or as instants, for the aggregates that need one or the other. */
#ifndef LOGCOL_QUERY_QUANTITY_H
#define LOGCOL_QUERY_QUANTITY_H

#include <stdatomic.h>

#include "block/block.h"

/* What one aggregate reads. Threads share it. */
struct measure {
	const char *name; /* of the aggregate, for messages */
	bool takes_times;
	struct zone zone; /* of times in text that name none */
	atomic_bool saw_numbers, saw_times;
};

/* A value's number is in the list if that is not null, and otherwise among the values' own. */
struct quantities {
	const struct values *values;
	const struct decimal *list;
};

/* Fails, naming it, on a value that is neither missing nor what the measure takes. */
[[nodiscard]] bool quantities_read(
    struct quantities *, struct measure *, struct block *, const struct column *, struct error *);

/* Fails once the measure has met both. */
[[nodiscard]] bool measure_note_kinds(struct measure *, bool numbers, bool times, struct error *);

/* Negative in scale if the value is missing. */
static inline struct decimal
quantity_at(const struct quantities *quantities, uint32_t code)
{
	if (quantities->list != nullptr)
		return quantities->list[code];
	const int64_t units = quantities->values->numbers[code];
	return (struct decimal){ units, units != NUMBER_MISSING ? quantities->values->scale : -1 };
}

/* Missing values, and "-" in text from elsewhere. */
static inline bool
aggregates_skip(const struct column *column, uint32_t code)
{
	const struct values *values = &column->values;

	return value_is_missing(values, code) ||
	    (values->form == FORM_TEXT && column->type == TYPE_FOREIGN &&
		bytes_is(values->texts[code], "-"));
}

static inline enum column_form
measure_form(const struct measure *measure)
{
	return measure->saw_times ? FORM_TIME : FORM_NUMBER;
}

#endif
