/* logsplit: access logs to columns. */
#include "cli/cli.h"
#include "log/logs.h"

enum { PREVIEW_LINES = 1024 };

static const struct program logsplit = {
	.name = "logsplit",
	.operands = "[LOG]...",
	.summary = "Split access logs, plain, gzip or zstd, into gzip column streams.",
	.examples = "logsplit -o access.col.gz access.log\n"
		    "logsplit -d cols access.log.gz\n"
		    "logsplit -d cols --dict url,referer,agent access.log\n"
		    "logsplit < access.log | colcount -k status\n",
	.options = TAKES(FORMAT) | TAKES(STRICT) | TAKES(KEEP_GOING) | TAKES(LIVE) |
	    TAKES_ROW_OPTIONS | TAKES_FOLDER,
	.output = WRITES_STREAM,
};

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_start(&logsplit, argc, argv);
	const char *format = cli_option(cli, OPTION_FORMAT);
	/* Without a filter or an order, -n needs only the first few lines. */
	const bool is_preview = cli->filter == NULL && cli_option(cli, OPTION_SORT) == NULL &&
	    cli_option(cli, OPTION_PER) == NULL;
	struct error error;
	const struct log_options options = {
		.format = format != NULL ? format_find(format, &error) : &format_combined,
		.strict = cli_option(cli, OPTION_STRICT) != NULL,
		.keep_going = cli_option(cli, OPTION_KEEP_GOING) != NULL,
		.live = cli_option(cli, OPTION_LIVE) != NULL,
		.block_lines = is_preview && cli->limit < BLOCK_ROWS
		    ? MAX((uint32_t)cli->limit, PREVIEW_LINES)
		    : BLOCK_ROWS,
	};

	cli_insist(options.format != NULL, &error);
	cli_take_rows(cli, log_source(cli->inputs, cli->ninputs, options));
	return cli_write_rows(cli, NULL);
}
