#include "cli/destination.h"

#include "stream/member.h"

/* A stream's text format is the one that a terminal gets in its place. */
static const struct {
	enum option_id option;
	enum text_format format;
	const char *ending;
} forms[] = {
	{ OPTION_GZIP, TEXT_TABLE, ".gz" },
	{ OPTION_TSV, TEXT_TSV, ".tsv" },
	{ OPTION_CSV, TEXT_CSV, ".csv" },
	{ OPTION_JSON, TEXT_JSON, ".jsonl" },
};

enum { FORM_GZIP = 0, FORM_TSV = 1, FORM_JSON = 3, NO_FORM = COUNT_OF(forms) };

static size_t
form_of_name(struct bytes name)
{
	size_t form = 0;

	while (form < NO_FORM && !bytes_ends(name, bytes_of(forms[form].ending)))
		form++;
	return bytes_ends(name, BYTES(".json")) ? FORM_JSON : form;
}

/* Null unless the name promises a kind of file that the program does not write. */
static const char *
advise_on_name(struct bytes name, const char *program)
{
	static const char for_spreadsheets[] =
	    "for a spreadsheet, give -H and a name that ends in .csv";
	static const struct {
		const char *ending, *writer, *advice;
	} kinds[] = {
		{ ".parquet", "colparquet", "for Parquet, give -z and pipe it into colparquet" },
		{ ".html", "logreport", "logreport writes HTML" },
		{ ".xlsx", "", for_spreadsheets },
		{ ".xls", "", for_spreadsheets },
		{ ".ods", "", for_spreadsheets },
	};

	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (bytes_ends(name, bytes_of(kinds[i].ending)) &&
		    strcmp(program, kinds[i].writer) != 0)
			return kinds[i].advice;
	return nullptr;
}

static bool
choose_form(const struct cli *cli, size_t *form, struct error *error)
{
	const char *path = cli_option(cli, OPTION_OUTPUT);
	const struct bytes name = bytes_of(path != nullptr ? path : "");
	const size_t implied = form_of_name(name);
	const bool is_log = cli->program->output == WRITES_LOG;
	size_t chosen = 0;

	*form = implied;
	for (size_t i = NO_FORM; i-- > 0;) {
		if (cli_option(cli, forms[i].option) != nullptr) {
			*form = i;
			chosen++;
		}
	}
	if (chosen > 1)
		return fail_misuse(error, "give only one of -z, -t, --csv and --json");
	if (cli_option(cli, OPTION_DIRECTORY) != nullptr &&
	    (path != nullptr || (chosen > 0 && *form != FORM_GZIP)))
		return fail_misuse(
		    error, "-d writes gzip files, so it does not go with -o, -t, --csv or --json");
	const char *advice = chosen == 0 ? advise_on_name(name, cli->program->name) : nullptr;
	if (advice != nullptr)
		return fail_misuse(error, "%s: cannot write that kind of file; %s", path, advice);
	if (implied == FORM_GZIP &&
	    (is_log || *form != FORM_GZIP ||
		(chosen == 0 &&
		    form_of_name((struct bytes){ name.data, name.size - 3 }) != NO_FORM)))
		return fail_misuse(error,
		    "%s: a .gz file is a column stream; for gzipped text, pipe the output through "
		    "gzip",
		    path);
	return true;
}

bool
destination_open(struct cli *cli, struct error *error)
{
	const enum program_output usual =
	    cli_option(cli, OPTION_PARTIAL) != nullptr ? WRITES_STREAM : cli->program->output;
	const char *null = cli_option(cli, OPTION_NULL);
	size_t form;
	const bool good = choose_form(cli, &form, error);

	if (cli_option(cli, OPTION_DIRECTORY) == nullptr)
		cli->outfile = outfile_open(cli_option(cli, OPTION_OUTPUT));
	const bool is_terminal = cli->outfile != nullptr && cli->outfile->is_terminal;
	if (form == NO_FORM)
		form = usual == WRITES_STREAM || is_terminal || cli->outfile == nullptr ? FORM_GZIP
											: FORM_TSV;
	/* A terminal never gets gzip. */
	cli->writes_stream = form == FORM_GZIP && !is_terminal && usual != WRITES_LOG;
	cli->style = (struct text_style){ .format = forms[form].format,
		.header = cli_option(cli, OPTION_HEADER) != nullptr,
		.null = null != nullptr ? null : "" };
	cli->level =
	    cli->outfile != nullptr && cli->outfile->is_pipe ? LEVEL_FOR_PIPES : LEVEL_FOR_FILES;
	if (cli->writes_stream && cli->outfile != nullptr)
		output_start_stream(cli->outfile);
	return good;
}

struct sink *
destination_sink(struct cli *cli)
{
	struct error error;

	cli->style.zone = cli->scope.zone;
	if (cli->outfile != nullptr)
		return cli->writes_stream ? output_stream(cli->outfile, cli->level)
					  : output_text(cli->outfile, cli->style);
	struct sink *sink =
	    output_folder(cli_option(cli, OPTION_DIRECTORY), &cli->as_ids, cli->level, &error);
	cli_insist(sink != nullptr, &error);
	return sink;
}
