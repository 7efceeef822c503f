/* colfilter: keep the rows that meet a condition. */
#include <unistd.h>

#include "cli/cli.h"

static const struct program colfilter = {
	.name = "colfilter",
	.operands = "EXPR [INPUT]...",
	.summary = "Keep the rows that meet EXPR, which logcol-expr(7) describes.",
	.examples = "colfilter 'status >= 500' access.col.gz | colcount -k url -n 20\n"
		    "colfilter 'ip in 192.0.2.0/24' access.col.gz | logjoin\n"
		    "colfilter -v who=bot 'agent ~* :who' -c time,agent -t cols\n",
	.options = TAKES_ROW_OPTIONS | TAKES_TEXT_IN | TAKES_FOLDER,
	.output = WRITES_STREAM,
};

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_start(&colfilter, argc, argv);
	const char *first = cli->inputs[0];

	/* Options may have given the condition, and then all operands are inputs. */
	if (cli->filter == nullptr || (strcmp(first, "-") != 0 && access(first, F_OK) != 0))
		cli_add_filter(cli, cli_take_operand(cli, "a condition"));
	return cli_pass_rows(cli);
}
