/* colcat: print rows. */
#include "cli/cli.h"

static const struct program colcat = {
	.name = "colcat",
	.operands = "[INPUT]...",
	.summary = "Print rows as text, or with -z turn text into a column stream.",
	.examples = "colcat -n 5 access.col.gz\n"
		    "colcat -c time,ip,url -w 'status == 404' --csv -H cols\n"
		    "colcat -c bytes,url -s -bytes -n 10 access.col.gz\n",
	.options = TAKES_ROW_OPTIONS | TAKES_TEXT_IN | TAKES_FOLDER,
	.output = WRITES_TEXT,
};

int
main(int argc, char *argv[])
{
	return cli_pass_rows(cli_start(&colcat, argc, argv));
}
