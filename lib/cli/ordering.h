/* The options that order rows and groups. */
#ifndef LOGCOL_CLI_ORDERING_H
#define LOGCOL_CLI_ORDERING_H

#include "cli/cli.h"

/* The name that an item of -s or --per stands for, if it is spelled as some term was; or null. */
typedef const char *cli_alias(const struct cli *, struct bytes spelling);

struct order_key cli_parse_order_key(struct cli *, struct excerpt, cli_alias *alias);
/* Appends every -s to cli->order. alias may be null. */
void cli_parse_order(struct cli *, cli_alias *alias);
size_t cli_memory(const struct cli *);

#endif
