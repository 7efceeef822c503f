/* colpaste: inputs side by side. */
#include "cli/cli.h"
#include "input/input.h"

static const struct program colpaste = {
	.name = "colpaste",
	.operands = "[INPUT]...",
	.summary = "Put inputs that have the same number of rows side by side.",
	.examples = "colpaste cols/status.gz cols/bytes.gz | colgroup -k status -a sum:bytes\n"
		    "colpaste -t cols/ip.gz cols/url.gz\n",
	.options = TAKES_ROW_OPTIONS | TAKES_TEXT_IN | TAKES_FOLDER,
	.output = WRITES_STREAM,
};

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_start(&colpaste, argc, argv);
	struct source *paste = paste_new();
	struct error error;

	/* A column's name here need not be its name in its own input. */
	cli->request.all_columns = cli->request.unsplit = true;
	for (size_t i = 0; i < cli->ninputs; i++) {
		const bool is_stdin = strcmp(cli->inputs[i], "-") == 0;
		struct source *part = input_open(cli->inputs[i], &cli->request, &error);

		cli_insist(part != nullptr, &error);
		paste_add(paste,
		    (struct paste_part){
			.source = part, .label = is_stdin ? "standard input" : cli->inputs[i] });
	}
	cli_take_rows(cli, paste);
	return cli_write_rows(cli, nullptr);
}
