/* New files for a directory, which take the place of those that we wrote there, all or none. */
#ifndef LOGCOL_OUTPUT_REPLACEMENT_H
#define LOGCOL_OUTPUT_REPLACEMENT_H

#include "base/error.h"
#include "base/outfile.h"

struct replacement;

/* Makes the directory if it is not there. Null on error. */
struct replacement *replacement_begin(const char *path, struct error *);
/* Takes over the name, and keeps the file. Null if someone else's file is in the way. */
struct outfile *replacement_add(struct replacement *, char *name, struct error *);
[[nodiscard]] bool replacement_commit(struct replacement *, struct error *);
/* Without a commit, leaves the directory as it was. */
void replacement_free(struct replacement *);

#endif
