/* colsum: add up columns exactly. */
#include "cli/cli.h"

static const struct program colsum = {
	.name = "colsum",
	.operands = "[INPUT]...",
	.summary = "Add up columns exactly, and print the sums on one line.",
	.examples = "colsum < cols/bytes.gz\n"
		    "colsum -c bytes -w 'status == 200' access.col.gz\n"
		    "colsum -c 'bytes,errors=(status >= 500)' -H cols\n",
	.options = TAKES(COLUMNS) | TAKES_FILTERS | TAKES_TEXT_IN | TAKES_FORMATS,
	.output = WRITES_TEXT,
};

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_start(&colsum, argc, argv);

	cli_parse_aggregates(cli, OPTION_COLUMNS, aggregates_parse_sums);
	if (cli->aggregates.count == 0) {
		cli_open(cli);
		aggregates_add_sum(&cli->aggregates, cli_only_column(cli, "-c"));
	}
	return cli_write_answer(cli, (struct cli_answer){ 0 });
}
