/* Steps that keep some of the rows, or some of the columns. Each borrows what it is given. */
#ifndef LOGCOL_QUERY_SELECT_H
#define LOGCOL_QUERY_SELECT_H

#include "block/step.h"
#include "query/term.h"

#define NO_LIMIT UINT64_MAX

/* A null condition keeps everything. It counts blocks and rows for --stats if it is of the input.
 */
struct step step_filter(const struct expr *condition, bool of_input);
struct step step_project(const struct terms *);
/* Ends the run once that many rows have passed. */
struct step step_limit(uint64_t rows);

#endif
