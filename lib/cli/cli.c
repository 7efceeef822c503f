/* Reading the options that programs share. */
#include "cli/cli.h"

#include <bsd/libutil.h>
#include <bsd/stdlib.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/stats.h"
#include "block/numbers.h"
#include "cli/destination.h"
#include "stream/member.h"

const char *
cli_option(const struct cli *cli, enum option_id id)
{
	return cli->line.last[id];
}

[[noreturn]] static void
print_and_exit(char *text)
{
	struct outfile *out = outfile_open(nullptr);

	outfile_write(out, bytes_of(text));
	outfile_commit(out);
	free(text);
	exit(0);
}

static int64_t
read_number(struct given_option given, int64_t least, int64_t most)
{
	const char *problem;
	const int64_t number = strtonum(given.value, least, most, &problem);

	if (problem != nullptr && most == INT64_MAX)
		fatal_misuse(
		    "%s takes a whole number, not '%s'", option_name(given.id), given.value);
	if (problem != nullptr)
		fatal_misuse("%s takes a number from %d to %d, not '%s'", option_name(given.id),
		    (int)least, (int)most, given.value);
	return number;
}

static size_t
read_size(const char *text)
{
	uint64_t size;

	if (!is_digit(*text) || expand_number(text, &size) != 0 || size < 64 * KIB)
		fatal_misuse(
		    "--memory takes a size of at least 64K, such as 256M or 4G, not '%s'", text);
	return size;
}

static char
read_separator(const char *text)
{
	if (strcmp(text, "\\t") == 0)
		return '\t';
	if (strlen(text) != 1 || *text == '\n')
		fatal_misuse("-F takes one character, not '%s'", text);
	return *text;
}

static void
read_setting(struct cli *cli, struct given_option given)
{
	struct error error;

	switch (given.id) {
	case OPTION_VARIABLE:
		if (strchr(given.value, '=') == nullptr || *given.value == '=')
			fatal_misuse("-v takes NAME=VALUE, not '%s'", given.value);
		APPEND(cli->scope.variables, cli->scope.nvariables) = given.value;
		break;
	case OPTION_ZONE:
		cli_insist(zone_find(given.value, &cli->scope.zone, &error), &error);
		break;
	case OPTION_LIMIT:
		cli->limit = (uint64_t)read_number(given, 0, INT64_MAX);
		break;
	case OPTION_BATCH:
		cli->batch = (uint64_t)read_number(given, 1, INT32_MAX);
		break;
	case OPTION_LEVEL:
		cli->level = (int)read_number(given, 0, LEVEL_MOST);
		break;
	case OPTION_THREADS:
		threads_set((unsigned)read_number(given, 1, THREADS_MOST));
		break;
	case OPTION_MEMORY:
		cli->memory = read_size(given.value);
		break;
	case OPTION_SEPARATOR:
		cli->request.separator = read_separator(given.value);
		break;
	default:
		break;
	}
}

void
cli_add_filter(struct cli *cli, const char *condition)
{
	struct error error;
	struct expr *expr = expr_parse_condition(excerpt_of(condition), &cli->scope, &error);

	cli_insist(expr != nullptr, &error);
	cli->filter = expr_and(cli->filter, expr);
}

void
cli_read_conditions(struct cli *cli)
{
	for (size_t i = 0; i < cli->line.noptions; i++)
		if (cli->line.options[i].id == OPTION_WHERE)
			cli_add_filter(cli, cli->line.options[i].value);
}

static void
add_time_bound(struct cli *cli, const char *when, bool is_until)
{
	struct error error;
	struct expr *bound = expr_parse_time_bound(when, is_until, &cli->scope, &error);

	cli_insist(bound != nullptr, &error);
	const struct decimal instant = expr_bound_instant(bound);
	struct decimal *narrowest = is_until ? &cli->until : &cli->since;
	if (narrowest->scale < 0 || (decimal_compare(instant, *narrowest) < 0) == is_until)
		*narrowest = instant;
	cli->filter = expr_and(cli->filter, bound);
}

void
cli_read_time_bounds(struct cli *cli)
{
	const struct given_option *options = cli->line.options;

	expr_free(cli->filter);
	cli->filter = nullptr;
	cli->since = cli->until = DECIMAL_MISSING;
	for (size_t i = 0; i < cli->line.noptions; i++)
		if (options[i].id == OPTION_SINCE || options[i].id == OPTION_UNTIL)
			add_time_bound(cli, options[i].value, options[i].id == OPTION_UNTIL);
}

void
cli_parse_terms(const struct cli *cli, enum option_id id, struct terms *terms)
{
	struct error error;

	for (size_t i = 0; i < cli->line.noptions; i++)
		if (cli->line.options[i].id == id)
			cli_insist(
			    terms_parse(terms, cli->line.options[i].value, &cli->scope, &error),
			    &error);
}

static void
read_options(struct cli *cli)
{
	const struct given_option *options = cli->line.options;

	if (cli_option(cli, OPTION_THREADS) == nullptr)
		threads_set(threads_allowed());
	/* Variables and the zone first, wherever they stand. */
	for (size_t i = 0; i < cli->line.noptions; i++)
		read_setting(cli, options[i]);
	cli_read_time_bounds(cli);
	cli->request.header_in = cli_option(cli, OPTION_HEADER_IN) != nullptr;
	if (cli_option(cli, OPTION_DICT) != nullptr && cli_option(cli, OPTION_DIRECTORY) == nullptr)
		fatal_misuse("--dict needs -d; a packed stream has dictionaries of its own");
}

static void
find_inputs(struct cli *cli, size_t taken)
{
	static char dash[] = "-", *only_stdin[] = { dash };
	const bool are_named = cli->line.noperands > taken;

	cli->inputs = are_named ? cli->line.operands + taken : only_stdin;
	cli->ninputs = are_named ? cli->line.noperands - taken : 1;
	for (size_t i = 0, dashes = 0; i < cli->ninputs; i++)
		if (strcmp(cli->inputs[i], dash) == 0 && ++dashes > 1)
			fatal_misuse("standard input can be named only once");
}

/* So that no file takes the place of one. Each is opened the wrong way, and using it still fails.
 */
static void
occupy_closed_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/* A directory has a file for each column, and that may be more than the usual 1,024. */
static void
allow_all_files(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
}

struct cli *
cli_read_options(
    const struct program *program, functions_lister *list_functions, int argc, char *argv[])
{
	static struct cli cli;
	struct error misuse, clash;

	cli = (struct cli){ .program = program, .limit = NO_LIMIT, .started = milliseconds_now() };
	setprogname(program->name);
	occupy_closed_descriptors();
	/* Then a file that is too large is a failed write, like a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	allow_all_files();
	const bool parsed = options_parse(program, argc, argv, &cli.line, &misuse);
	if (cli_option(&cli, OPTION_HELP) != nullptr)
		print_and_exit(options_help(program, list_functions));
	if (cli_option(&cli, OPTION_VERSION) != nullptr)
		print_and_exit(memory_printf("%s (logcol) %s\n", program->name, LOGCOL_VERSION));
	if (cli_option(&cli, OPTION_FORMATS) != nullptr)
		print_and_exit(program->list_formats());
	const bool opened = destination_open(&cli, &clash);
	cli_insist(parsed, &misuse);
	cli_insist(opened, &clash);
	read_options(&cli);
	find_inputs(&cli, 0);
	return &cli;
}

const char *
cli_take_operand(struct cli *cli, const char *what)
{
	if (cli->line.noperands == cli->ntaken)
		fatal_misuse("%s must be given; see %s --help", what, cli->program->name);
	find_inputs(cli, ++cli->ntaken);
	return cli->line.operands[cli->ntaken - 1];
}
