/* Programs that answer a question about groups. */
#include "cli/first_pass.h"
#include "cli/names.h"
#include "cli/ordering.h"
#include "cli/scout.h"

/* So that -s and --per take sum:bytes and hour(time) as well as sum_bytes and hour. */
static const char *
name_of_spelling(const struct cli *cli, struct bytes spelling)
{
	size_t key = 0;

	for (size_t i = 0; i < cli->aggregates.count; i++)
		if (bytes_is(spelling, cli->aggregates.list[i].text))
			return cli->aggregates.list[i].name;
	for (size_t i = 0; i < cli->line.noptions; i++) {
		if (cli->line.options[i].id != OPTION_KEYS)
			continue;
		for (struct excerpt rest = excerpt_of(cli->line.options[i].value);
		    rest.part.data != nullptr; key++) {
			struct excerpt item = term_next(&rest);

			free(term_take_name(&item));
			if (bytes_equal(item.part, spelling))
				return cli->keys.list[key].name;
		}
	}
	return nullptr;
}

static void
name_answer(struct cli *cli, bool aggregates_first, struct schema *answer)
{
	for (size_t i = 0; !aggregates_first && i < cli->keys.count; i++)
		names_make_unique(answer, &cli->keys.list[i].name);
	for (size_t i = 0; i < cli->aggregates.count; i++)
		names_make_unique(answer, &cli->aggregates.list[i].name);
	for (size_t i = 0; aggregates_first && i < cli->keys.count; i++)
		names_make_unique(answer, &cli->keys.list[i].name);
}

static bool
is_called(const char *name, const char *word)
{
	return strcmp(name, word) == 0 ||
	    (column_position(name) > 0 && strcmp(name + 1, word) == 0);
}

static size_t
find_per_key(const struct cli *cli)
{
	const char *per = cli_option(cli, OPTION_PER);

	if (per == nullptr)
		return NO_KEY;
	const char *alias = name_of_spelling(cli, bytes_of(per));
	for (size_t key = 0; key < cli->keys.count; key++)
		if (is_called(cli->keys.list[key].name, per) || cli->keys.list[key].name == alias)
			return key;
	fatal_misuse("--per: '%s' is not one of the keys that -k gives", per);
}

static size_t
find_filled_key(const struct cli *cli)
{
	size_t found = NO_KEY, count = 0;

	if (cli_option(cli, OPTION_FILL) == nullptr)
		return NO_KEY;
	for (size_t key = 0; key < cli->keys.count; key++) {
		if (expr_is_time_bucket(cli->keys.list[key].expr)) {
			found = key;
			count++;
		}
	}
	if (count != 1)
		fatal_misuse(
		    "--fill needs exactly one key that is a time bucket, such as minute(time)");
	return found;
}

static void
parse_answer_options(struct cli *cli, struct cli_answer how)
{
	struct schema answer = { 0 };
	struct error error;

	name_answer(cli, how.aggregates_first, &answer);
	for (size_t i = 0; i < cli->line.noptions; i++) {
		if (cli->line.options[i].id != OPTION_HAVING)
			continue;
		struct expr *having = expr_parse_condition(
		    excerpt_of(cli->line.options[i].value), &cli->scope, &error);
		cli_insist(having != nullptr, &error);
		cli->having = expr_and(cli->having, having);
	}
	names_insist(cli->having, &answer);
	cli_parse_order(cli, name_of_spelling);
	if (cli->norder == 0 && how.largest_first)
		APPEND(cli->order, cli->norder) =
		    (struct order_key){ expr_column(cli->aggregates.list[0].name),
			    .descending = true };
	for (size_t i = 0; i < cli->norder; i++)
		names_insist(cli->order[i].expr, &answer);
	for (size_t i = 0; i < cli->columns.count; i++)
		names_insist(cli->columns.list[i].expr, &answer);
	schema_free(&answer);
	if (cli->limit != NO_LIMIT && cli->norder == 0)
		fatal_misuse("-n needs -s to say which groups come first, as in -s -count");
	if (cli_option(cli, OPTION_OTHER) != nullptr &&
	    (cli->limit == NO_LIMIT || cli->keys.count <= (cli_option(cli, OPTION_PER) != nullptr)))
		fatal_misuse("--other needs -n, and a key besides that of --per");
}

void
cli_prepare_groups(struct cli *cli, const struct aggregates *aggregates)
{
	for (size_t i = 0; i < cli->input->schema.count; i++)
		if (cli->input->schema.columns[i].hidden &&
		    strcmp(cli->input->schema.columns[i].name, PARTIAL_COLUMN) == 0)
			fatal_misuse("an input is a partial, and only colgroup --merge can add up "
				     "its rows");
	for (size_t i = 0; i < cli->keys.count; i++)
		cli_want(cli, cli->keys.list[i].expr);
	for (size_t i = 0; i < aggregates->ncollectors; i++)
		cli_want(cli, aggregates->collectors[i].expr);
	cli_prepare_input(cli);
}

struct source *
cli_ask(struct cli *cli, const struct question *question, struct step last)
{
	struct error error;

	cli_prepare_groups(cli, question->groups.aggregates);
	struct source *answer = last.run == nullptr ? first_pass_sifted(cli, question) : nullptr;
	if (answer != nullptr)
		return answer;
	source_add_step(cli->input, last);
	answer = question_answer(question, cli->input, scout_slices(cli, question), &error);
	cli_insist(answer != nullptr, &error);
	return answer;
}

struct question
cli_question(struct cli *cli, struct cli_answer how)
{
	parse_answer_options(cli, how);
	/* The groups and their ordering are in memory together. */
	return (struct question){
		.groups = { &cli->keys, &cli->aggregates, find_per_key(cli), how.aggregates_first,
		    cli_memory(cli) / 2, cli_option(cli, OPTION_OTHER) != nullptr },
		.having = cli->having,
		.norder = cli->norder,
		.order = cli->order,
		.limit = cli->limit,
		.filled = find_filled_key(cli),
		.since = cli->since,
		.until = cli->until,
	};
}

int
cli_finish_answer(struct cli *cli, struct source *answer)
{
	if (cli->columns.count > 0)
		source_add_step(answer, step_project(&cli->columns));
	return cli_finish(cli, answer, nullptr);
}

int
cli_write_answer(struct cli *cli, struct cli_answer how)
{
	const struct question question = cli_question(cli, how);

	if (cli->input == nullptr)
		cli_open(cli);
	return cli_finish_answer(cli, cli_ask(cli, &question, first_pass(cli, &question)));
}

void
cli_add_key(struct cli *cli, const char *name, const char *column)
{
	APPEND(cli->keys.list, cli->keys.count) =
	    (struct term){ memory_string(bytes_of(name)), expr_column(column) };
}

void
cli_parse_aggregates(struct cli *cli, enum option_id id, aggregates_parser *parse)
{
	struct error error;

	for (size_t i = 0; i < cli->line.noptions; i++)
		if (cli->line.options[i].id == id)
			cli_insist(parse(&cli->aggregates, cli->line.options[i].value, &cli->scope,
				       &error),
			    &error);
}

void
cli_add_count(struct cli *cli)
{
	struct error error;

	cli_insist(aggregates_parse(&cli->aggregates, "count", &cli->scope, &error), &error);
}
