/* colparquet: write Parquet for Athena and its like, and read flat Parquet. */
#include "base/tempfile.h"
#include "cli/progress.h"
#include "colparquet/ddl.h"
#include "colparquet/export.h"
#include "colparquet/print.h"
#include "colparquet/tree_record.h"

#define TAKES_ROWS (TAKES(COLUMNS) | TAKES_FILTERS | TAKES_TEXT_IN)
#define TAKES_TREES (TAKES(TREE) | TAKES(BY) | TAKES(DDL) | TAKES(DELETE))

static const struct program colparquet = {
	.name = "colparquet",
	.operands = "[INPUT]...",
	.summary = "Write rows as a Parquet file or a partitioned tree, or print Parquet as JSON.",
	.examples = "logsplit access.log | colparquet -o access.parquet\n"
		    "logstore add store access.log && colparquet -d tree store\n"
		    "colparquet --read access.parquet | logstore add other-store -\n",
	.options = TAKES_ROWS | TAKES_TREES | TAKES(READ),
	.output = WRITES_TEXT,
};

static void
refuse_options(const struct cli *cli, uint64_t refused, const char *beside)
{
	for (size_t i = 0; i < cli->line.noptions; i++)
		if ((refused >> cli->line.options[i].id & 1) != 0)
			fatal_misuse(
			    "%s does not go with %s", option_name(cli->line.options[i].id), beside);
}

/* The footer comes last, so a pipe is first copied to a scratch file. */
static struct reader *
open_seekable(const char *path)
{
	struct error error;
	struct reader *reader = reader_open(path, &error);
	struct bytes some;

	cli_insist(reader != nullptr, &error);
	if (reader->seekable && reader->position == 0)
		return reader;
	struct outfile *copy = outfile_adopt(tempfile_scratch(), tempfile_directory());
	do {
		cli_insist(reader_peek_some(reader, &some, &error), &error);
		outfile_write(copy, some);
		reader_consume_to(reader, reader->position + some.size);
	} while (some.size > 0);
	struct reader *again = reader_adopt(copy->fd, reader->name);
	copy->fd = -1;
	outfile_abandon(copy);
	reader_close(reader);
	return again;
}

static bool
write_lines(void *outfile, struct bytes lines)
{
	outfile_write(outfile, lines);
	return true;
}

static void
read_files(const struct cli *cli)
{
	struct error error;

	refuse_options(cli, TAKES_ROWS | TAKES_TREES, "--read");
	const bool rows_show = cli->outfile->is_terminal || cli->outfile->is_pipe;
	struct progress_line *progress = rows_show ? nullptr : progress_start(cli, nullptr, 0);
	for (size_t i = 0; i < cli->ninputs; i++) {
		struct reader *reader = open_seekable(cli->inputs[i]);

		cli_insist(print_parquet(reader, write_lines, cli->outfile, &error), &error);
		reader_close(reader);
	}
	progress_stop(progress);
	cli_print_stats(cli);
}

static void
write_tree(struct cli *cli, struct tree *tree)
{
	const char *by = cli_option(cli, OPTION_BY), *path = cli_option(cli, OPTION_TREE);
	const enum period period = by != nullptr ? period_named(bytes_of(by)) : PERIOD_DAY;

	if (period == PERIOD_COUNT)
		fatal_misuse("--by takes month, day or hour, not '%s'", by);
	tree->period = period;
	tree->deletes = cli_option(cli, OPTION_DELETE) != nullptr;
	if (path != nullptr)
		tree_open(tree, path, true);
	if (by != nullptr && tree->period != period)
		fatal_misuse(
		    "%s: is partitioned by %s, and stays so", path, period_names[tree->period]);
	const int32_t first_year = tree_first_year(tree);
	if (cli->ninputs == 1 && path_is_store(cli->inputs[0]))
		export_store_to_tree(cli, tree);
	else
		export_rows_to_tree(cli, tree);
	const int32_t new_first_year = tree_first_year(tree);
	if (new_first_year >= 0 && (tree->waits || new_first_year < first_year))
		notice("%s: its %s; declare the table again, with --ddl", path,
		    tree->waits ? "columns have changed" : "years begin earlier");
}

static void
work_on_tree(struct cli *cli)
{
	const char *location = cli_option(cli, OPTION_DDL);
	struct tree tree = { 0 };
	struct error error;

	if (location != nullptr)
		cli_insist(ddl_check_location(location, &error), &error);
	else
		refuse_options(cli, TAKES(OUTPUT), "-d");
	if (cli_option(cli, OPTION_TREE) == nullptr && cli->ninputs == 1 &&
	    path_is_tree(cli->inputs[0])) {
		refuse_options(
		    cli, TAKES_ROWS | TAKES(BY) | TAKES(DELETE), "a tree that is written already");
		tree_open(&tree, cli->inputs[0], false);
		tree_settle(&tree);
	} else {
		write_tree(cli, &tree);
	}
	if (location != nullptr)
		ddl_write(cli->outfile, &tree, location);
	tree_free(&tree);
}

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_start(&colparquet, argc, argv);

	if (cli->writes_stream)
		fatal_misuse("%s: a .gz file is a column stream", cli->outfile->name);
	if (cli_option(cli, OPTION_READ) != nullptr) {
		read_files(cli);
	} else if (cli_option(cli, OPTION_TREE) != nullptr ||
	    cli_option(cli, OPTION_DDL) != nullptr) {
		work_on_tree(cli);
	} else {
		refuse_options(cli, TAKES_TREES, "a single file");
		if (cli->outfile->is_terminal)
			fatal_misuse("a terminal gets no Parquet; give -o FILE or -d DIR");
		export_file(cli);
	}
	outfile_commit(cli->outfile);
	return 0;
}
