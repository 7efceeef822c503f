/* Steps that keep some of the rows, or some of the columns. Each borrows what it is given. */
#ifndef LOGCOL_QUERY_SELECT_H
#define LOGCOL_QUERY_SELECT_H

#include "block/step.h"
#include "query/term.h"

constexpr uint64_t NO_LIMIT = UINT64_MAX;

/* A null condition keeps everything. Skipping goes by summaries alone, and counts for --stats. */
struct step step_skip(const struct expr *condition);
struct step step_filter(const struct expr *condition);
/* See block_condense. */
struct step step_condense(const char *column);
struct step step_project(const struct terms *);
/* Ends the run once that many rows have passed. */
struct step step_limit(uint64_t rows);

#endif
