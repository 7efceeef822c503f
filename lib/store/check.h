/* Finding the damaged files of a store. Needs no write access. */
#ifndef LOGCOL_STORE_CHECK_H
#define LOGCOL_STORE_CHECK_H

#include "store/store.h"

/* Decodes everything and holds it against the manifest. Counts the bad files, and names them. */
[[nodiscard]] bool store_check(const char *path, size_t *ndamaged, struct error *);

#endif
