/* A line on the terminal that shows how far long work has come. */
#ifndef LOGCOL_CLI_PROGRESS_H
#define LOGCOL_CLI_PROGRESS_H

#include "cli/cli.h"

/* Does nothing unless stderr is a terminal and the inputs are files, whose size is known. */
struct step progress_step(const struct cli *);

#endif
