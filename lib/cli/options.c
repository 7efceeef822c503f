#include "cli/options.h"

#include <getopt.h>
#include <stdio.h>

#include "query/suggest.h"

enum { FIRST_LONG_CODE = 256 };

static const struct {
	char letter;
	const char *name, *argument, *help;
} table[OPTION_COUNT] = {
	[OPTION_FORMAT] = { 'f', "format", "FORMAT",
	    "a name, a LogFormat or log_format, or regex:PATTERN" },
	[OPTION_FORMATS] = { 0, "formats", nullptr, "list the formats that have names" },
	[OPTION_TIME_FORMAT] = { 0, "time-format", "FMT",
	    "how times are spelled, as for strptime" },
	[OPTION_INPUT_ZONE] = { 0, "input-tz", "ZONE",
	    "zone of logged times that have none (UTC)" },
	[OPTION_FILES_FROM] = { 0, "files-from", "FILE", "read the logs that FILE lists too" },
	[OPTION_STRICT] = { 0, "strict", nullptr, "fail if any line is rejected" },
	[OPTION_KEEP_GOING] = { 0, "keep-going", nullptr,
	    "finish however many lines are rejected" },
	[OPTION_LIVE] = { 0, "live", nullptr, "pass rows on as they come, as from tail -F" },
	[OPTION_BY] = { 0, "by", "PERIOD", "new partitions by month, day or hour (day)" },
	[OPTION_SOURCE] = { 0, "source", "NAME", "keep this server's logs apart, and name it" },
	[OPTION_FINAL] = { 0, "final", nullptr, "take a last line that has no newline" },
	[OPTION_BATCH] = { 0, "batch", "LINES", "commit after about this many lines (4000000)" },
	[OPTION_BEFORE] = { 0, "before", "TIME", "expire the partitions that end by TIME" },
	[OPTION_DECODE] = { 0, "decode", nullptr, "turn ids back into values" },
	[OPTION_REJECTED] = { 0, "rejected", nullptr, "print only the lines that did not parse" },
	[OPTION_CHECK] = { 0, "check", nullptr, "decode everything and verify every checksum" },
	[OPTION_READ] = { 0, "read", nullptr, "print Parquet files as JSON lines" },
	[OPTION_DDL] = { 0, "ddl", "LOCATION", "print the Athena table for a tree at LOCATION" },
	[OPTION_DELETE] = { 0, "delete", nullptr, "let a tree lose the rows that this run lacks" },
	[OPTION_PAGES] = { 0, "pages", "FILE", "hits per day for each path or URL in FILE" },
	[OPTION_TITLE] = { 0, "title", "TEXT", "the heading of the report" },
	[OPTION_ADD] = { 0, "add", "FIELDS",
	    "country, continent, region, city, asn or as_name; a .path" },
	[OPTION_KEYS] = { 'k', "key", "KEYS",
	    "the columns to go by; not needed if there is only one" },
	[OPTION_AGGREGATES] = { 'a', "aggregate", "AGGS",
	    "count, pct, and sum: min: max: mean: distinct: approx: pNN:" },
	[OPTION_PARTIAL] = { 0, "partial", nullptr, "write unfinished groups, for --merge" },
	[OPTION_MERGE] = { 0, "merge", nullptr, "combine the partials that are the inputs" },
	[OPTION_ROWS] = { 0, "rows", nullptr, "print just the number of rows" },
	[OPTION_COLUMNS] = { 'c', "columns", "COLS",
	    "choose, derive and rename columns: a,b,new=expr" },
	[OPTION_WHERE] = { 'w', "where", "EXPR",
	    "keep the rows that meet EXPR; see logcol-expr(7)" },
	[OPTION_SINCE] = { 0, "since", "TIME", "keep rows from TIME on: ISO 8601, a date, or -2h" },
	[OPTION_UNTIL] = { 0, "until", "TIME", "keep rows before TIME" },
	[OPTION_VARIABLE] = { 'v', "var", "NAME=VALUE", "give :NAME to expressions" },
	[OPTION_ZONE] = { 0, "tz", "ZONE", "zone of buckets, printed times and literals (UTC)" },
	[OPTION_HAVING] = { 0, "having", "EXPR", "keep the groups that meet EXPR" },
	[OPTION_FILL] = { 0, "fill", nullptr, "print empty time buckets too" },
	[OPTION_SORT] = { 's', "sort", "KEYS", "order the output: a,-b; a minus is descending" },
	[OPTION_LIMIT] = { 'n', "limit", "N", "write at most N rows" },
	[OPTION_PER] = { 0, "per", "KEY", "apply -n and pct within each value of KEY" },
	[OPTION_OTHER] = { 0, "other", nullptr, "with -n, add an __other__ row for the rest" },
	[OPTION_HEADER_IN] = { 0, "header-in", nullptr, "text input has a header line" },
	[OPTION_SEPARATOR] = { 'F', "separator", "CHAR", "what divides text input, if not tab" },
	[OPTION_OUTPUT] = { 'o', "output", "FILE", "write FILE, whole or not at all" },
	[OPTION_DIRECTORY] = { 'd', "directory", "DIR", "write one gzip file per column in DIR" },
	[OPTION_TREE] = { 'd', "directory", "DIR", "write a tree of Hive partitions in DIR" },
	[OPTION_DICT] = { 0, "dict", "COLS", "with -d, write these as ids and dictionaries" },
	[OPTION_GZIP] = { 'z', "gzip", nullptr, "write a gzip column stream" },
	[OPTION_TSV] = { 't', "tsv", nullptr, "write tab-separated text" },
	[OPTION_CSV] = { 0, "csv", nullptr, "write CSV" },
	[OPTION_JSON] = { 0, "json", nullptr, "write JSON lines" },
	[OPTION_HEADER] = { 'H', "header", nullptr, "start text output with a header line" },
	[OPTION_NULL] = { 0, "null", "STR", "print a missing value as STR" },
	[OPTION_LEVEL] = { 0, "level", "N", "deflate level, 0 to 12 (6; into a pipe, 1)" },
	[OPTION_THREADS] = { 'j', "threads", "N", "use N threads (the CPUs allowed)" },
	[OPTION_MEMORY] = { 0, "memory", "SIZE", "spill to TMPDIR past SIZE (a quarter of all)" },
	[OPTION_STATS] = { 0, "stats", nullptr, "say on stderr how much was read" },
	[OPTION_HELP] = { 'h', "help", nullptr, "print this" },
	[OPTION_VERSION] = { 0, "version", nullptr, "print the version" },
};

static bool
takes(const struct program *program, int id)
{
	const uint64_t always =
	    TAKES(OUTPUT) | TAKES(THREADS) | TAKES(STATS) | TAKES(HELP) | TAKES(VERSION);

	return ((program->options | always) >> id & 1) != 0;
}

const char *
option_name(enum option_id id)
{
	static char name[32];

	if (table[id].letter != 0)
		snprintf(name, sizeof(name), "-%c", table[id].letter);
	else
		snprintf(name, sizeof(name), "--%s", table[id].name);
	return name;
}

static int
id_of_code(const struct program *program, int code)
{
	for (int id = 0; id < OPTION_COUNT; id++)
		if (takes(program, id) &&
		    (code == FIRST_LONG_CODE + id || (code != 0 && code == table[id].letter)))
			return id;
	return -1;
}

static bool
refuse(const struct program *program, const struct option *known, const char *word,
    struct error *error)
{
	const char *names[OPTION_COUNT];
	const int id = id_of_code(program, optopt);
	size_t count = 0;

	if (id >= 0)
		return fail_misuse(error, "%s %s", option_name((enum option_id)id),
		    table[id].argument != nullptr ? "needs a value" : "takes no value");
	if (optopt != 0)
		return fail_misuse(
		    error, "unknown option -%c; see %s --help", optopt, program->name);
	for (; known[count].name != nullptr; count++)
		names[count] = known[count].name;
	const char *nearest = suggest_nearest(word + 2, names, count);
	if (nearest != nullptr)
		return fail_misuse(error, "unknown option %s; did you mean --%s?", word, nearest);
	return fail_misuse(error, "unknown option %s; see %s --help", word, program->name);
}

bool
options_parse(const struct program *program, int argc, char *argv[], struct command_line *line,
    struct error *error)
{
	struct option known[OPTION_COUNT + 1] = { 0 }, *next = known;
	/* The dash has operands come in their turn, whatever POSIXLY_CORRECT says. */
	char letters[2 * OPTION_COUNT + 2] = "-", *letter = letters + 1;
	bool good = true;

	for (int id = 0; id < OPTION_COUNT; id++) {
		if (!takes(program, id))
			continue;
		*next++ = (struct option){ table[id].name, table[id].argument != nullptr, nullptr,
			FIRST_LONG_CODE + id };
		if (table[id].letter != 0)
			letter = stpcpy(mempcpy(letter, &table[id].letter, 1),
			    table[id].argument != nullptr ? ":" : "");
	}
	opterr = 0;
	for (int code; (code = getopt_long(argc, argv, letters, known, nullptr)) != -1;) {
		const int id = id_of_code(program, code);

		if (code == 1) {
			APPEND(line->operands, line->noperands) = optarg;
		} else if (id >= 0) {
			line->last[id] = table[id].argument != nullptr ? optarg : "";
			APPEND(line->options, line->noptions) =
			    (struct given_option){ (enum option_id)id, line->last[id] };
		} else if (good) {
			good = refuse(program, known, argv[optind - 1], error);
		}
	}
	while (optind < argc)
		APPEND(line->operands, line->noperands) = argv[optind++];
	return good;
}

static void
add_functions(struct buffer *help, functions_lister *list_functions)
{
	enum { WIDTH = 80 };
	struct buffer calls = { 0 };
	size_t column = WIDTH;

	list_functions(&calls);
	buffer_printf(help, "\nFunctions:");
	for (struct bytes rest = buffer_bytes(&calls); rest.size > 0;) {
		const struct bytes call = bytes_cut(&rest, '\n');

		column = column + 2 + call.size > WIDTH ? 0 : column;
		buffer_printf(help, "%s  %.*s", column == 0 ? "\n" : "", BYTES_SHOWN(call));
		column += 2 + call.size;
	}
	buffer_add_byte(help, '\n');
	buffer_free(&calls);
}

char *
options_help(const struct program *program, functions_lister *list_functions)
{
	enum { HELP_COLUMN = 26 };
	struct buffer help = { 0 };

	buffer_printf(&help, "usage: %s [OPTION]... %s\n%s\n\nOptions:\n", program->name,
	    program->operands, program->summary);
	for (int id = 0; id < OPTION_COUNT; id++) {
		const size_t start = help.size;

		if (!takes(program, id))
			continue;
		if (table[id].letter != 0)
			buffer_printf(&help, "  -%c, ", table[id].letter);
		buffer_printf(&help, "%s--%s %s", table[id].letter != 0 ? "" : "      ",
		    table[id].name, table[id].argument != nullptr ? table[id].argument : "");
		buffer_printf(
		    &help, "%*s%s\n", HELP_COLUMN - (int)(help.size - start), "", table[id].help);
	}
	if (list_functions != nullptr)
		add_functions(&help, list_functions);
	buffer_printf(&help, "\nExamples:\n");
	for (struct bytes rest = bytes_of(program->examples); rest.size > 0;) {
		const struct bytes example = bytes_cut(&rest, '\n');

		buffer_printf(&help, "  %.*s\n", BYTES_SHOWN(example));
	}
	buffer_printf(&help, "\nThe manual: man %s, man logcol\n", program->name);
	return help.data;
}
