/* What a misspelt name was meant to be. */
#ifndef LOGCOL_QUERY_SUGGEST_H
#define LOGCOL_QUERY_SUGGEST_H

#include <stddef.h>

/* The name that is the fewest edits away, whatever the case; null if none is near. */
const char *suggest_nearest(const char *word, const char *const *names, size_t count);

#endif
