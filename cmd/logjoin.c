/* logjoin: rows back to their original lines. */
#include "cli/cli.h"
#include "log/logs.h"

static const struct program logjoin = {
	.name = "logjoin",
	.operands = "[INPUT]...",
	.summary = "Give back, byte for byte, the lines that logsplit made columns of.",
	.examples = "logjoin access.col.gz | cmp - access.log\n"
		    "logjoin -w 'status >= 500' cols\n"
		    "logjoin --rejected access.col.gz\n",
	.options = TAKES(REJECTED) | TAKES_FILTERS | TAKES_ORDER,
	.output = WRITES_LOG,
};

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_start(&logjoin, argc, argv);
	const bool only_rejected = cli_option(cli, OPTION_REJECTED) != nullptr;
	const bool chooses = cli->filter != nullptr || cli->limit != NO_LIMIT ||
	    cli_option(cli, OPTION_SORT) != nullptr;

	if (only_rejected && chooses)
		fatal_misuse(
		    "rejected lines are not rows, so they cannot be filtered, ordered or limited");
	cli->request.as_logged = true;
	cli_take_rows(cli, cli_open(cli));
	return cli_write_rows(cli, log_sink(cli->outfile, only_rejected));
}
