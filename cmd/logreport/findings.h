/* What a report asks of the rows, and the answers. The scripts read them by these names. */
#ifndef LOGCOL_LOGREPORT_FINDINGS_H
#define LOGCOL_LOGREPORT_FINDINGS_H

#include "cli/cli.h"
#include "pages.h"
#include "section.h"

/* Starts as all zeros. A section of times has the latest first. */
struct findings {
	size_t count;
	struct section *sections;
};

/* Opens the inputs and reads them once. pages may be null. Any failure ends the process. */
void findings_gather(struct findings *, struct cli *, const struct pages *);
void findings_free(struct findings *);

#endif
