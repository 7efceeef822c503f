/* What a partial says of itself. logcol-partial(5) describes it. */
#ifndef LOGCOL_QUERY_FACTS_H
#define LOGCOL_QUERY_FACTS_H

#include "query/aggregate.h"

#define PARTIAL_VERSION "1"

enum fact_kind {
	/* These are the question. */
	FACT_ZONE,
	FACT_WHERE,
	FACT_KEY,
	FACT_AGGREGATE,

	FACT_VERSION,
	FACT_STATE,
	FACT_HOLDS,
	FACT_INPUT,
	FACT_END,
	FACT_UNKNOWN,
};

struct fact {
	enum fact_kind kind;
	const char *name, *text; /* either may be empty */
};

/* Starts as all zeros. */
struct facts {
	size_t count;
	struct fact *list;
	struct arena arena;
};

/* Copies both. */
void facts_add(struct facts *, enum fact_kind, const char *name, const char *text);
/* Its place among the facts of its kind, or SIZE_MAX. */
size_t facts_place(const struct facts *, struct fact);
/* The fact of this kind at this place, or null. */
const struct fact *facts_at(const struct facts *, enum fact_kind, size_t place);
void facts_free(struct facts *);

/* To and from a value of PARTIAL_COLUMN. */
struct bytes fact_to_value(struct arena *, struct fact);
struct fact fact_of_value(struct arena *, struct bytes);

/* Fails with the first difference, unless they are of one question. */
[[nodiscard]] bool facts_agree(const struct facts *, const char *file, const struct facts *other,
    const char *other_file, struct error *);

/* The name of the fact of the collector's state. */
const char *state_name(const struct collector *);

#endif
