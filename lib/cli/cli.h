/*
 * What every program does: read its command line, open its inputs, and run them into its output.
 * Any failure here ends the process, and what is allocated here lasts until then.
 */
#ifndef LOGCOL_CLI_CLI_H
#define LOGCOL_CLI_CLI_H

#include "cli/options.h"
#include "output/output.h"
#include "query/function.h"
#include "query/question.h"

struct wanted_name {
	const char *name;
	struct excerpt place;
	bool is_found;
};

struct cli {
	const struct program *program;
	struct command_line line;
	char **inputs; /* the operands that are left, or just "-" */
	size_t ninputs, ntaken;

	struct scope scope;
	struct expr *filter;
	struct decimal since, until; /* missing unless given */
	struct terms columns;
	size_t norder;
	struct order_key *order;
	uint64_t limit, batch;
	size_t memory;

	struct request request;
	size_t nwanted;
	struct wanted_name *wanted;
	const struct terms *optional; /* or null: their columns are read, but may be absent */
	struct terms keys;
	struct aggregates aggregates;
	struct aggregates deciding; /* those of a first pass */
	struct expr *having;

	bool writes_stream;
	struct text_style style;
	int level;
	struct outfile *outfile; /* null with -d */
	struct terms id_columns;
	struct dict as_ids; /* their names */
	struct source *input;
	int64_t started;
};

struct cli *cli_read_options(const struct program *, functions_lister *, int argc, char *argv[]);
void cli_read_conditions(struct cli *);
/* Sets cli->since and cli->until, and makes them the whole of the filter. */
void cli_read_time_bounds(struct cli *);

/*
 * A stream on stdout has its start marker before anything can fail. It is inline so that a program
 * without -w does not link the parser of expressions.
 */
static inline struct cli *
cli_start(const struct program *program, int argc, char *argv[])
{
	const bool takes_conditions = (program->options & TAKES(WHERE)) != 0;
	struct cli *cli =
	    cli_read_options(program, takes_conditions ? function_list : nullptr, argc, argv);

	if (takes_conditions)
		cli_read_conditions(cli);
	return cli;
}

/* The option's last value, which is empty if it takes none; null if it was not given. */
const char *cli_option(const struct cli *, enum option_id);
/* Takes the next operand, which is then no input. what names it if it is absent. */
const char *cli_take_operand(struct cli *, const char *what);
void cli_add_filter(struct cli *, const char *condition);
/* Appends the terms of every use of an option. */
void cli_parse_terms(const struct cli *, enum option_id, struct terms *);

/* The inputs one after another, with the columns of the first block of each known. */
struct source *cli_open(struct cli *);
/* The name of the input's one column. If it has more, a misuse that asks for the option. */
const char *cli_only_column(const struct cli *, const char *option);

/* Makes a source the input of rows: checks the names that are used, and filters. */
void cli_take_rows(struct cli *, struct source *);
/* Orders, limits and projects the rows, and writes them to the sink, or if null as options say. */
[[nodiscard]] int cli_write_rows(struct cli *, struct sink *);
/* The common case: the inputs' rows, to the output. */
[[nodiscard]] int cli_pass_rows(struct cli *);

/* Parses -c into cli->columns, with no name twice. */
void cli_parse_columns(struct cli *);
void cli_add_key(struct cli *, const char *name, const char *column);
void cli_add_count(struct cli *);
typedef bool aggregates_parser(
    struct aggregates *, const char *, const struct scope *, struct error *);
/* Appends the aggregates of every use of an option. */
void cli_parse_aggregates(struct cli *, enum option_id, aggregates_parser *);

/* Groups the input by cli->keys, with cli->aggregates, and writes the answer. */
struct cli_answer {
	bool aggregates_first;
	bool largest_first; /* by the first aggregate, unless -s says otherwise */
};

[[nodiscard]] int cli_write_answer(struct cli *, struct cli_answer);

/* For programs that do more: cli/names.c and cli/run.c. */
void cli_want(struct cli *, const struct expr *);
/* Lets inputs pass over what their summaries show to fail the filter. */
void cli_request_matches(struct cli *);
/*
 * Surveys the input for what is wanted, and adds the steps that check, filter and show progress.
 * From then on another thread reads the request and the schema, so neither may change.
 */
void cli_prepare_input(struct cli *);
/* The same, for grouping by cli->keys. */
void cli_prepare_groups(struct cli *, const struct aggregates *);
/* What the options ask about cli->keys and cli->aggregates. */
struct question cli_question(struct cli *, struct cli_answer);
/* Applies -c to an answer, and finishes with it. */
[[nodiscard]] int cli_finish_answer(struct cli *, struct source *);
/* The step that applies -c, if that is given. */
struct step cli_choose_columns(const struct cli *);
/* Answers from the open input, whose rows go through the step last. */
struct source *cli_ask(struct cli *, const struct question *, struct step);
/* Drains the source into the sink, or if null as options say; frees both and the input. */
[[nodiscard]] int cli_finish(struct cli *, struct source *, struct sink *);
/* If --stats asks for them. */
void cli_print_stats(const struct cli *);

/* Ends the process with the error if the condition fails. */
static inline void
cli_insist(bool condition, const struct error *error)
{
	if (!condition)
		fatal_error(error);
}

#endif
