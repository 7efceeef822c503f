/* The pages that --pages lists, and which of them a request is for. */
#ifndef LOGCOL_LOGREPORT_PAGES_H
#define LOGCOL_LOGREPORT_PAGES_H

#include "base/dict.h"
#include "block/step.h"

/* The number of the page that a row asked for; missing if it is not listed. */
#define PAGE_COLUMN "page"

/* Starts as all zeros. Pages are numbered in the order of the list. */
struct pages {
	struct arena copies;
	struct dict addresses; /* each a path and perhaps a query, percent-decoded */
	size_t count;
	struct bytes *names; /* the same as the list spells them, in text form */
};

/* Adds the paths and URLs of a file, one a line. */
[[nodiscard]] bool pages_read(struct pages *, const char *path, struct error *);
/* Adds PAGE_COLUMN to blocks that have url. */
struct step pages_step(const struct pages *);
void pages_free(struct pages *);

#endif
