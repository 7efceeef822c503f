/* Checking the names that a command line uses against the columns that there are. */
#ifndef LOGCOL_CLI_NAMES_H
#define LOGCOL_CLI_NAMES_H

#include "cli/cli.h"

/* Fails as soon as a wanted name is known never to come, and at the latest after the last block. */
struct step names_check_step(struct cli *);
/* A misuse unless the schema has every column that the expression uses. */
void names_insist(const struct expr *, const struct schema *);
/* If the schema has the name, it gets _2, _3 or the like. Then adds
 * it. */
void names_make_unique(struct schema *, char **name);

#endif
