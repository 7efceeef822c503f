/* colgroup: aggregates by key. */
#include "cli/rollup.h"

static const struct program colgroup = {
	.name = "colgroup",
	.operands = "[INPUT]...",
	.summary = "Group rows by their keys, and print aggregates of each group.",
	.examples =
	    "colgroup -k status -a count,sum:bytes cols\n"
	    "colgroup -k ip -a count,distinct:url,sum:bytes -s -count -n 50 access.col.gz\n"
	    "colgroup -k 'minute(time)' -a 'count,errors=mean:(status >= 500)' --fill cols\n"
	    "colgroup -a min:time,max:time,p99:bytes access.col.gz\n"
	    "colgroup --partial -k 'hour(time),status' -a count,distinct:ip -o hours.gz cols\n"
	    "colgroup --merge -k 'day(hour)' hours.gz\n",
	.options = TAKES(AGGREGATES) | TAKES(PARTIAL) | TAKES(MERGE) | TAKES_GROUPS |
	    TAKES(COLUMNS) | TAKES_FILTERS | TAKES_TEXT_IN | TAKES_FORMATS,
	.output = WRITES_TEXT,
};

static bool
only_counts_rows(const struct aggregates *aggregates)
{
	for (size_t i = 0; i < aggregates->ncollectors; i++)
		if (aggregates->collectors[i].expr != nullptr)
			return false;
	return true;
}

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_start(&colgroup, argc, argv);

	if (cli_option(cli, OPTION_MERGE) != nullptr)
		return cli_merge_partials(cli);
	cli_parse_terms(cli, OPTION_KEYS, &cli->keys);
	cli_parse_aggregates(cli, OPTION_AGGREGATES, aggregates_parse);
	cli_parse_columns(cli);
	if (cli->aggregates.count == 0)
		cli_add_count(cli);
	/* An input's one column is the key, unless it is what the aggregates are of. */
	if (cli->keys.count == 0 && only_counts_rows(&cli->aggregates) &&
	    cli_open(cli)->schema.nvisible == 1)
		cli_add_key(cli, cli_only_column(cli, "-k"), cli_only_column(cli, "-k"));
	if (cli_option(cli, OPTION_PARTIAL) != nullptr)
		return cli_write_partial(cli);
	return cli_write_answer(cli, (struct cli_answer){ 0 });
}
