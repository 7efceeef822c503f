/* The Athena statement that declares a tree. */
#ifndef LOGCOL_COLPARQUET_DDL_H
#define LOGCOL_COLPARQUET_DDL_H

#include "tree.h"

/* A misuse error unless it is an address in S3 that can stand in the statement as it is. */
[[nodiscard]] bool ddl_check_location(const char *location, struct error *);
/* The tree's table must be settled. */
void ddl_write(struct outfile *, const struct tree *, const char *location);

#endif
