/* A line on the terminal that shows how far long work has come, by the counts of base/stats.h. */
#ifndef LOGCOL_CLI_PROGRESS_H
#define LOGCOL_CLI_PROGRESS_H

#include "cli/cli.h"

struct progress_line;

/* Null, which progress_stop takes too, if stderr is no terminal. The paths must outlast it. */
struct progress_line *progress_start(const struct cli *, char *const *paths, size_t count);
/* Erases the line, and frees. */
void progress_stop(struct progress_line *);
/* Both, for cli->inputs. It follows the filter, so as to give way to the first row that prints. */
struct step progress_step(const struct cli *);

#endif
