/* Finding the groups that -n will print before computing anything dear about them. */
#ifndef LOGCOL_CLI_FIRST_PASS_H
#define LOGCOL_CLI_FIRST_PASS_H

#include "cli/cli.h"

/*
 * Where that pays and the input can be read twice, reads it, opens it anew, and gives a step that
 * drops the rows of all other groups. Otherwise the step does nothing.
 */
struct step first_pass(struct cli *, const struct question *);
/* The answer from the prepared input, if it is one that query/sieve.h can find; otherwise null. */
struct source *first_pass_sifted(struct cli *, const struct question *);

#endif
