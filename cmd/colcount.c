/* colcount: how often each value occurs. */
#include "cli/cli.h"

static const struct program colcount = {
	.name = "colcount",
	.operands = "[INPUT]...",
	.summary = "Count each value, most frequent first, in place of sort | uniq -c | sort -rn.",
	.examples = "colcount < cols/status.gz\n"
		    "colcount -k url -n 10 access.col.gz\n"
		    "colcount -k 'hour(time),class(status)' -s hour access.col.gz\n"
		    "colcount --rows -w 'status != 200' cols\n",
	.options = TAKES(ROWS) | TAKES_GROUPS | TAKES(COLUMNS) | TAKES_FILTERS | TAKES_TEXT_IN |
	    TAKES_FORMATS,
	.output = WRITES_TEXT,
};

static void
add_only_key(struct cli *cli)
{
	const struct source *input = cli_open(cli);
	const bool has_header = cli_option(cli, OPTION_HEADER_IN) != nullptr;

	if (input->is_text && input->schema.nvisible > 1) {
		cli_add_key(cli, "line", WHOLE_LINE_COLUMN);
	} else {
		const char *name = cli_only_column(cli, "-k");

		/* A later line of text may have more fields than the first. */
		cli_add_key(cli, name, input->is_text && !has_header ? WHOLE_LINE_COLUMN : name);
	}
}

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_start(&colcount, argc, argv);
	const bool only_rows = cli_option(cli, OPTION_ROWS) != nullptr;

	cli_parse_terms(cli, OPTION_KEYS, &cli->keys);
	cli_parse_columns(cli);
	if (only_rows && cli->keys.count > 0)
		fatal_misuse("give --rows or -k, not both");
	if (!only_rows && cli->keys.count == 0)
		add_only_key(cli);
	cli_add_count(cli);
	return cli_write_answer(
	    cli, (struct cli_answer){ .aggregates_first = true, .largest_first = true });
}
