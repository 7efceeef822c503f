/* Where a program's output goes, and in what form. */
#ifndef LOGCOL_CLI_DESTINATION_H
#define LOGCOL_CLI_DESTINATION_H

#include "cli/cli.h"

/* Opens the output file and, if it is a stream, starts it. Does so even if the options clash. */
[[nodiscard]] bool destination_open(struct cli *, struct error *);
struct sink *destination_sink(struct cli *);

#endif
