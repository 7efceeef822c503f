/* The step that adds to each block what a database knows of its addresses. */
#ifndef LOGCOL_COLGEO_LOCATOR_H
#define LOGCOL_COLGEO_LOCATOR_H

#include <stdatomic.h>

#include "block/step.h"
#include "memo.h"
#include "query/expr.h"

/* Starts as zeros, but for the database and the memo, and lasts until the process ends. */
struct locator {
	const struct database *database;
	struct memo *memo;
	const struct expr *key; /* gives the addresses */
	struct schema added;
	struct field *fields; /* one for each added column */
	atomic_bool has_value, has_address, has_record; /* so far */
};

/* A list such as "country,town=city,lat=.location.latitude". */
[[nodiscard]] bool locator_add(struct locator *, const char *list, struct error *);
bool locator_adds(const struct locator *, const char *name);
/* Adds its columns to the input's, which must have none of their names. */
[[nodiscard]] bool locator_announce(const struct locator *, struct schema *input, struct error *);
struct step locator_step(struct locator *);

#endif
