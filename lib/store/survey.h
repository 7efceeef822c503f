/* Finding how many of a log's lines a store has already. */
#ifndef LOGCOL_STORE_SURVEY_H
#define LOGCOL_STORE_SURVEY_H

#include "store/add.h"
#include "store/arrival.h"
#include "store/known.h"

/*
 * Reads no more than that takes, and may be done again. Given the digests of a family of logs, it
 * reads to the end and finds the stops, and keeps neither text nor a file that can be had again.
 */
void survey_log(
    struct arrival *, const struct known *, const struct dict *family, const struct add_options *);

#endif
