/* Finding how many of a log's lines a store has already. */
#ifndef LOGCOL_STORE_SURVEY_H
#define LOGCOL_STORE_SURVEY_H

#include "store/add.h"
#include "store/arrival.h"
#include "store/known.h"

/* Reads no more than that takes. May be done again, after arrival_put_off. */
void survey_log(struct arrival *, const struct known *, const struct add_options *);

#endif
