/* What is kept for each group, where that has a fixed size. A state starts as all zeros. */
#ifndef LOGCOL_QUERY_ACCUMULATOR_H
#define LOGCOL_QUERY_ACCUMULATOR_H

#include "query/batch.h"
#include "query/quantity.h"

typedef bool accumulator_add(
    struct measure *, const struct batch *, const struct column *, void *states, struct error *);

struct accumulator_kind {
	const char *name; /* partials hold it */
	size_t size;
	bool takes_times;
	/* Takes in rows: a column of values, null for "any row"; or a column that save made. */
	accumulator_add *add, *add_saved;
	/* into[to[i]] takes in from[picks[i]]. False if a result has too many digits. */
	bool (*merge)(
	    void *into, const uint32_t *to, const void *from, const uint32_t *picks, size_t count);
	struct values (*save)(
	    const struct measure *, struct arena *, const void *states, uint32_t count);
};

/* The state of a count is a uint64_t, and that of a sum a struct decimal. */
extern const struct accumulator_kind accumulate_count, accumulate_sum, accumulate_min,
    accumulate_max;

[[nodiscard]] bool accumulator_overflow(const struct measure *, struct error *);

#endif
