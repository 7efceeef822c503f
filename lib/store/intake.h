/*
 * The sink for parsed logs, whose cookies are arrivals that it frees. It holds their pieces in a
 * scratch file until each log has proved good, and commits them with their entries as it goes.
 */
#ifndef LOGCOL_STORE_INTAKE_H
#define LOGCOL_STORE_INTAKE_H

#include "store/add.h"
#include "store/arrival.h"

struct intake;

/* Borrows all, and adds to the outcome. */
struct intake *intake_new(struct store *, const struct add_options *, struct add_outcome *);
struct sink *intake_sink(struct intake *);
/* After the last block: commits what is left, with these further entries. */
[[nodiscard]] bool intake_finish(struct intake *, const struct entries *, struct error *);
void intake_free(struct intake *);

#endif
