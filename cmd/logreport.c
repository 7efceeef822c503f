/* logreport: a dashboard in one HTML file. */
#include "cli/cli.h"
#include "logreport/document.h"

static const struct program logreport = {
	.name = "logreport",
	.operands = "[INPUT]...",
	.summary = "Write a dashboard of the rows as one HTML file that needs no network.",
	.examples =
	    "logsplit access.log.gz | logreport -o report.html\n"
	    "logreport --since 2026-10-20 --tz Europe/Berlin -o report.html access.col.gz\n"
	    "logreport -w \"device(agent) != 'bot'\" --pages pages.txt -o report.html cols\n",
	.options = TAKES(PAGES) | TAKES(TITLE) | TAKES_FILTERS | TAKES_TEXT_IN | TAKES(MEMORY),
	.output = WRITES_LOG,
};

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_start(&logreport, argc, argv);
	struct findings findings = { 0 };
	struct pages pages = { 0 };
	struct error error;

	if (cli->outfile->is_terminal)
		fatal_misuse("the report is HTML; name a file for it, as in -o report.html");
	for (size_t i = 0; i < cli->line.noptions; i++)
		if (cli->line.options[i].id == OPTION_PAGES)
			cli_insist(pages_read(&pages, cli->line.options[i].value, &error), &error);
	findings_gather(
	    &findings, cli, cli_option(cli, OPTION_PAGES) != nullptr ? &pages : nullptr);
	document_write(cli->outfile, &findings);
	outfile_commit(cli->outfile);
	findings_free(&findings);
	pages_free(&pages);
	cli_print_stats(cli);
	return 0;
}
