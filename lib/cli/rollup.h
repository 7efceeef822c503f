/* Answers in stages: --partial and --merge. */
#ifndef LOGCOL_CLI_ROLLUP_H
#define LOGCOL_CLI_ROLLUP_H

#include "cli/cli.h"

/* Groups the input by cli->keys, with cli->aggregates, and writes the groups unfinished. */
[[nodiscard]] int cli_write_partial(struct cli *);
/* Reads the keys and aggregates itself, and writes an answer or a partial. */
[[nodiscard]] int cli_merge_partials(struct cli *);

#endif
