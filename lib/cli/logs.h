/* For programs that read logs. */
#ifndef LOGCOL_CLI_LOGS_H
#define LOGCOL_CLI_LOGS_H

#include "cli/cli.h"
#include "log/logs.h"

/* From the options in TAKES_LOG_OPTIONS, and --live. */
struct log_options cli_log_options(const struct cli *);
/* The inputs and those of --files-from, with directories replaced by their files. */
struct listing cli_log_paths(const struct cli *);

#endif
