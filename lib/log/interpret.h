/* Reading gathered fields into values, and making the shapes that write them back. */
#ifndef LOGCOL_LOG_INTERPRET_H
#define LOGCOL_LOG_INTERPRET_H

#include "log/gather.h"

void interpret_fields(struct gather *);

#endif
