/* logsplit: access logs to columns. */
#include "cli/logs.h"
#include "stream/member.h"

enum { PREVIEW_LINES = 1024 };

static const struct program logsplit = {
	.name = "logsplit",
	.operands = "[LOG|DIR]...",
	.summary = "Split access logs, plain, gzip or zstd, into gzip column streams.",
	.examples = "logsplit -o access.col.gz access.log\n"
		    "logsplit -d cols access.log.gz\n"
		    "logsplit -d cols --dict url,referer,agent access.log\n"
		    "logsplit < access.log | colcount -k status\n",
	.options =
	    TAKES_LOG_OPTIONS | TAKES(FORMATS) | TAKES(LIVE) | TAKES_ROW_OPTIONS | TAKES_FOLDER,
	.output = WRITES_STREAM,
	.list_formats = catalog_list,
};

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_start(&logsplit, argc, argv);
	struct log_options options = cli_log_options(cli);
	/* Without a filter or an order, -n needs only the first few lines. */
	const bool is_preview = cli->filter == nullptr && cli_option(cli, OPTION_SORT) == nullptr &&
	    cli_option(cli, OPTION_PER) == nullptr;

	if (is_preview && cli->limit < BLOCK_ROWS)
		options.block_lines = MAX((uint32_t)cli->limit, PREVIEW_LINES);
	/* Where speed counts for more than size, threads and the next program start sooner. */
	options.starts_short = cli->level <= LEVEL_FOR_PIPES;
	const struct listing paths = cli_log_paths(cli);
	for (size_t i = 0; cli->outfile != nullptr && i < paths.count; i++)
		if (outfile_would_replace(cli->outfile,
			strcmp(paths.names[i], "-") == 0 ? "/dev/stdin" : paths.names[i]))
			fatal_misuse("-o would replace the log %s", cli_option(cli, OPTION_OUTPUT));
	cli->inputs = paths.names;
	cli->ninputs = paths.count;
	cli_take_rows(cli, log_source(paths, options));
	return cli_write_rows(cli, nullptr);
}
