/* colgeo: where each address is, from a MaxMind database. */
#include "cli/cli.h"
#include "cli/ordering.h"
#include "colgeo/locator.h"

static const struct program colgeo = {
	.name = "colgeo",
	.operands = "DB [INPUT]...",
	.summary = "Add each address's country, city or network, from a MaxMind database.",
	.examples = "colgeo Country.mmdb access.col.gz | colcount -k country -n 10\n"
		    "colgeo City.mmdb -w \"country == 'SE'\" -c time,city,url -t access.col.gz\n"
		    "colcount -k ip -n 10 -z access.col.gz | colgeo ASN.mmdb -t\n",
	.options = TAKES(ADD) | TAKES(KEYS) | TAKES_ROW_OPTIONS | TAKES_TEXT_IN | TAKES_FOLDER,
	.output = WRITES_STREAM,
};

/* Room for about a million addresses. */
static constexpr size_t MEMO_MOST_BYTES = 64 * MIB;

struct search {
	const struct locator *locator;
	bool is_found;
};

static void
look_for_added(void *context, const char *name, struct excerpt place)
{
	struct search *search = context;

	search->is_found |= locator_adds(search->locator, name);
}

/* Conditions let the input skip blocks, but not one that names a column which is yet to come. */
static struct expr *
take_late_condition(struct cli *cli, const struct locator *locator)
{
	struct search search = { locator, false };
	struct expr *bounds = cli->filter;

	cli->filter = nullptr;
	cli_read_conditions(cli);
	struct expr *condition = cli->filter;
	if (condition != nullptr)
		expr_visit_columns(condition, look_for_added, &search);
	cli->filter = expr_and(bounds, search.is_found ? nullptr : condition);
	return search.is_found ? condition : nullptr;
}

static void
choose_fields(const struct cli *cli, struct locator *locator)
{
	struct error error;

	for (size_t i = 0; i < cli->line.noptions; i++)
		if (cli->line.options[i].id == OPTION_ADD)
			cli_insist(
			    locator_add(locator, cli->line.options[i].value, &error), &error);
	if (cli_option(cli, OPTION_ADD) == nullptr)
		cli_insist(
		    locator_add(locator, database_usual_fields(locator->database), &error), &error);
}

static const struct expr *
choose_key(struct cli *cli)
{
	const bool is_alone = cli->input->schema.nvisible == 1;

	if (cli->keys.count == 0)
		cli_add_key(cli, "ip", is_alone ? cli_only_column(cli, "-k") : "ip");
	if (cli->keys.count > 1)
		fatal_misuse("-k takes one column of addresses here");
	cli_want(cli, cli->keys.list[0].expr);
	return cli->keys.list[0].expr;
}

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_read_options(&colgeo, function_list, argc, argv);
	const char *path = cli_take_operand(cli, "a MaxMind database");
	static struct locator locator;
	struct error error;

	locator.database = database_open(path, &error);
	cli_insist(locator.database != nullptr, &error);
	if (cli->outfile != nullptr && outfile_would_replace(cli->outfile, path))
		fatal_misuse("-o would replace the database %s", path);
	locator.memo = memo_new(locator.database, MIN(cli_memory(cli), MEMO_MOST_BYTES));
	choose_fields(cli, &locator);
	struct expr *late = take_late_condition(cli, &locator);
	cli_want(cli, late);
	cli_parse_terms(cli, OPTION_KEYS, &cli->keys);

	struct source *input = cli_open(cli);
	locator.key = choose_key(cli);
	cli_insist(locator_announce(&locator, &input->schema, &error), &error);
	cli_take_rows(cli, input);
	for (struct wanted_name *one = cli->wanted; one < cli->wanted + cli->nwanted; one++)
		one->is_found |= locator_adds(&locator, one->name);
	source_add_step(input, locator_step(&locator));
	source_add_step(input, step_filter(late));
	const int status = cli_write_rows(cli, nullptr);
	expr_free(late);
	return status;
}
