#include "cli/logs.h"

struct log_options
cli_log_options(const struct cli *cli)
{
	static struct log_options options;
	const char *zone = cli_option(cli, OPTION_INPUT_ZONE);
	struct format_options formats = { .format = cli_option(cli, OPTION_FORMAT),
		.time_format = cli_option(cli, OPTION_TIME_FORMAT),
		.wanted = &cli->request.names };
	struct error error;

	cli_insist(zone == nullptr || zone_find(zone, &formats.zone, &error), &error);
	options = (struct log_options){
		.catalog = catalog_new(formats, &error),
		.strict = cli_option(cli, OPTION_STRICT) != nullptr,
		.keep_going = cli_option(cli, OPTION_KEEP_GOING) != nullptr,
		.is_narrowed = cli_option(cli, OPTION_COLUMNS) != nullptr,
		.live = cli_option(cli, OPTION_LIVE) != nullptr,
		.block_lines = BLOCK_ROWS,
	};
	cli_insist(options.catalog != nullptr, &error);
	return options;
}

struct listing
cli_log_paths(const struct cli *cli)
{
	const bool is_listed = cli_option(cli, OPTION_FILES_FROM) != nullptr;
	/* With a list, stdin is a log only if it is named. */
	const bool has_operands = cli->line.noperands > 0 &&
	    cli->inputs[cli->ninputs - 1] == cli->line.operands[cli->line.noperands - 1];
	struct listing paths = { 0 };
	struct error error;

	for (size_t i = 0; i < cli->ninputs && (has_operands || !is_listed); i++)
		log_paths_add(&paths, cli->inputs[i]);
	for (size_t i = 0; i < cli->line.noptions; i++)
		if (cli->line.options[i].id == OPTION_FILES_FROM)
			cli_insist(log_paths_add_listed(&paths, cli->line.options[i].value, &error),
			    &error);
	return paths;
}
