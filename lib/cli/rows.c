/* Programs that pass rows on. */
#include "cli/names.h"
#include "cli/ordering.h"
#include "cli/scout.h"
#include "query/drain.h"

void
cli_parse_columns(struct cli *cli)
{
	struct schema taken = { 0 };

	cli_parse_terms(cli, OPTION_COLUMNS, &cli->columns);
	for (size_t i = 0; i < cli->columns.count; i++)
		names_make_unique(&taken, &cli->columns.list[i].name);
	schema_free(&taken);
}

/* Rows are ordered before -c applies, so a name that -c gives stands for its expression. */
static void
resolve_order_key(const struct terms *columns, struct order_key *key)
{
	for (size_t i = 0; i < columns->count && expr_is_column(key->expr); i++) {
		if (strcmp(columns->list[i].name, expr_name(key->expr)) == 0) {
			expr_free((struct expr *)key->expr);
			key->expr = columns->list[i].expr;
			return;
		}
	}
}

static void
parse_row_order(struct cli *cli)
{
	const char *per = cli_option(cli, OPTION_PER);

	if (per != nullptr && cli->limit == NO_LIMIT)
		fatal_misuse("--per needs -n");
	if (per != nullptr) {
		const struct order_key key = cli_parse_order_key(cli, excerpt_of(per), nullptr);

		APPEND(cli->order, cli->norder) = key;
	}
	cli_parse_order(cli, nullptr);
	for (size_t i = 0; i < cli->norder; i++) {
		resolve_order_key(&cli->columns, &cli->order[i]);
		cli_want(cli, cli->order[i].expr);
	}
}

static void
parse_dictionary_names(struct cli *cli)
{
	cli_parse_terms(cli, OPTION_DICT, &cli->id_columns);
	for (const struct term *term = cli->id_columns.list;
	    term < cli->id_columns.list + cli->id_columns.count; term++) {
		bool is_chosen = false;

		for (size_t i = 0; i < cli->columns.count; i++)
			is_chosen |= strcmp(cli->columns.list[i].name, term->name) == 0;
		if (!expr_is_column(term->expr) || (cli->columns.count > 0 && !is_chosen))
			fatal_misuse(
			    "--dict: '%s' is not one of the columns that are written", term->name);
		if (!is_chosen)
			cli_want(cli, term->expr);
		dict_intern(&cli->as_ids, bytes_of(term->name));
	}
}

/* Text has no use for shapes, and they must not be decoded or sorted in vain. */
static enum flow
drop_hidden(void *context, struct block *block, struct error *error)
{
	size_t kept = 0;

	for (size_t i = 0; i < block->ncolumns; i++)
		if (!block->columns[i]->hidden ||
		    strcmp(block->columns[i]->name, WIDTH_COLUMN) == 0)
			block->columns[kept++] = block->columns[i];
	block->ncolumns = kept;
	return FLOW_ON;
}

static void
request_rows(struct cli *cli, struct source *input)
{
	struct request *request = &cli->request;

	cli->input = input;
	cli_parse_columns(cli);
	for (size_t i = 0; i < cli->columns.count; i++)
		cli_want(cli, cli->columns.list[i].expr);
	parse_row_order(cli);
	if (cli_option(cli, OPTION_DICT) != nullptr)
		parse_dictionary_names(cli);
	request->all_columns |= cli->columns.count == 0;
	request->hidden =
	    cli->columns.count == 0 && (cli->writes_stream || cli->program->output == WRITES_LOG);
	request->large_blocks = cli->writes_stream;
}

static void
prepare_rows(struct cli *cli)
{
	cli_prepare_input(cli);
	if (!cli->request.hidden)
		source_add_step(cli->input, (struct step){ .run = drop_hidden });
}

void
cli_take_rows(struct cli *cli, struct source *input)
{
	request_rows(cli, input);
	prepare_rows(cli);
}

/* A whole line can be tested and sorted by, but beside its fields it would print twice. */
static enum flow
drop_whole_lines(void *context, struct block *block, struct error *error)
{
	const struct column *lines = block_find(block, WHOLE_LINE_COLUMN);
	size_t kept = 0;

	for (size_t i = 0; i < block->ncolumns; i++)
		if (block->columns[i] != lines)
			block->columns[kept++] = block->columns[i];
	block->ncolumns = kept;
	return FLOW_ON;
}

struct step
cli_choose_columns(const struct cli *cli)
{
	if (cli->columns.count > 0)
		return step_project(&cli->columns);
	const bool has_lines =
	    dict_find(&cli->request.names, BYTES(WHOLE_LINE_COLUMN)) != DICT_ABSENT &&
	    schema_find(&cli->input->schema, WHOLE_LINE_COLUMN) == nullptr;
	return (struct step){ .run = has_lines ? drop_whole_lines : nullptr };
}

/* Where one input has times, those that another has as text must fall in among them. */
static void
find_time_keys(struct cli *cli)
{
	struct block *outline = block_new();

	schema_to_block(&cli->input->schema, outline);
	for (size_t i = 0; i < cli->norder; i++)
		cli->order[i].is_time = expr_type(cli->order[i].expr, outline) == TYPE_TIME;
	block_free(outline);
}

int
cli_write_rows(struct cli *cli, struct sink *sink)
{
	const struct step reshape = cli_choose_columns(cli);
	struct error error;

	if (cli->norder > 0) {
		find_time_keys(cli);
		struct ordering *ordering = ordering_new(
		    (struct order){ cli->norder, cli->order, cli_option(cli, OPTION_PER) != nullptr,
			cli->limit, true, reshape, cli_memory(cli) });

		cli_insist(drain(cli->input, ordering_sink(ordering), &error), &error);
		return cli_finish(cli, ordering_source(ordering), sink);
	}
	if (cli->limit != NO_LIMIT)
		source_add_step(cli->input, step_limit(cli->limit));
	source_add_step(cli->input, reshape);
	return cli_finish(cli, cli->input, sink);
}

int
cli_pass_rows(struct cli *cli)
{
	request_rows(cli, cli_open(cli));
	const struct step after_bound = scout_bound(cli);
	prepare_rows(cli);
	source_add_step(cli->input, after_bound);
	return cli_write_rows(cli, nullptr);
}
