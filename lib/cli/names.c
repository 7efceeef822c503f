#include "cli/names.h"

#include "query/function.h"
#include "query/suggest.h"

struct checker {
	struct cli *cli;
	struct schema seen;
	size_t nmissing;
	bool has_warned;
};

static void
want_column(void *context, const char *name, struct excerpt place)
{
	struct cli *cli = context;

	if (dict_intern(&cli->request.names, bytes_of(name)) == cli->nwanted)
		APPEND(cli->wanted, cli->nwanted) = (struct wanted_name){ name, place, false };
}

void
cli_want(struct cli *cli, const struct expr *expr)
{
	if (expr != nullptr)
		expr_visit_columns(expr, want_column, cli);
}

/* For the slips that are no misspelling. */
static void
add_guess(
    struct buffer *text, struct wanted_name wanted, const struct schema *schema, bool is_misspelt)
{
	const char *parameters = function_parameters(wanted.name);
	const bool is_in_condition =
	    wanted.place.whole != nullptr && strpbrk(wanted.place.whole, "=~<>") != nullptr;

	if (parameters != nullptr && schema_find(schema, parameters) != nullptr)
		buffer_printf(text, "\nit is a function, as in '%s(%s)'", wanted.name, parameters);
	else if (is_in_condition && strcmp(wanted.name, "count") == 0)
		buffer_printf(text, "\n-w tests the rows; --having tests a count that -a asks for");
	else if (strpbrk(wanted.name, "/*+") != nullptr && !is_in_condition)
		buffer_printf(text, "\nthere is no arithmetic; pipe the answer into awk");
	else if (!is_misspelt && is_in_condition && wanted.place.part.data > wanted.place.whole)
		buffer_printf(text, "\nif it is a value, put it in quotes");
}

static bool
refuse(
    struct wanted_name wanted, const struct schema *schema, const char *advice, struct error *error)
{
	const char **names = memory_zeroed(schema->nvisible, sizeof(*names));
	struct buffer text = { 0 };

	for (size_t i = 0; i < schema->nvisible; i++)
		names[i] = schema->names[0].values[i].data;
	const char *nearest =
	    *wanted.name != '$' ? suggest_nearest(wanted.name, names, schema->nvisible) : nullptr;
	buffer_printf(&text, "unknown column '%s'; ", wanted.name);
	if (nearest != nullptr)
		buffer_printf(&text, "did you mean '%s'? ", nearest);
	buffer_printf(&text, "%s columns are ", nearest != nullptr ? "The" : "the");
	schema_list(schema, &text);
	if (advice != nullptr)
		buffer_printf(&text, "\n%s", advice);
	else
		add_guess(&text, wanted, schema, nearest != nullptr);
	/* A mark under all of the argument would show nothing. */
	if (wanted.place.whole != nullptr && wanted.place.part.size == strlen(wanted.place.whole))
		wanted.place.whole = nullptr;
	excerpt_fail(wanted.place, error, "%s", text.data);
	buffer_free(&text);
	free(names);
	return false;
}

static void
insist_on_column(void *schema, const char *name, struct excerpt place)
{
	struct error error;

	cli_insist(schema_find(schema, name) != nullptr ||
		refuse((struct wanted_name){ name, place, false }, schema, nullptr, &error),
	    &error);
}

void
names_insist(const struct expr *expr, const struct schema *schema)
{
	if (expr != nullptr)
		expr_visit_columns(expr, insist_on_column, (void *)schema);
}

void
names_make_unique(struct schema *taken, char **name)
{
	char *unique = schema_unused_name(taken, *name);

	if (strlen(unique) > COLUMN_NAME_MOST_BYTES || strpbrk(unique, "\t\n") != nullptr)
		fatal_misuse(
		    "'%.200s' is no name for a column: it has a tab, a newline or over %d bytes",
		    unique, COLUMN_NAME_MOST_BYTES);
	free(*name);
	*name = unique;
	schema_add(taken, (struct schema_column){ .name = unique });
}

static enum flow
check_block(void *context, struct block *block, struct error *error)
{
	struct checker *self = context;
	const struct source *input = self->cli->input;

	if (self->nmissing == 0 || block->ncolumns == 0)
		return FLOW_ON;
	schema_add_block(&self->seen, block);
	for (struct wanted_name *wanted = self->cli->wanted;
	    wanted < self->cli->wanted + self->cli->nwanted; wanted++) {
		if (wanted->is_found)
			continue;
		wanted->is_found = block_find(block, wanted->name) != nullptr ||
		    (input->is_text && strcmp(wanted->name, WHOLE_LINE_COLUMN) == 0);
		self->nmissing -= wanted->is_found;
		if (wanted->is_found)
			continue;
		if (!source_may_gain(input, wanted->name))
			return flow_if(refuse(*wanted, &self->seen, input->advice, error));
		/* A live input has no end at which to complain. */
		if (block->live && !self->has_warned &&
		    !refuse(*wanted, &self->seen, nullptr, error))
			notice("so far, %s", error->text);
		self->has_warned |= block->live;
	}
	return FLOW_ON;
}

/* An input with nothing in it, not even names, has any column that is asked for. */
static bool
check_at_end(void *context, struct error *error)
{
	const struct checker *self = context;
	const struct cli *cli = self->cli;

	for (size_t i = 0; i < cli->nwanted && self->seen.nvisible > 0; i++)
		if (!cli->wanted[i].is_found)
			return refuse(cli->wanted[i], &self->seen, cli->input->advice, error);
	return true;
}

static void
free_checker(void *context)
{
	schema_free(&((struct checker *)context)->seen);
	free(context);
}

struct step
names_check_step(struct cli *cli)
{
	/* A step in order makes threads wait for each other. */
	if (source_has_all(cli->input, &cli->request))
		return (struct step){ 0 };
	struct checker *self = NEW(struct checker);

	*self = (struct checker){ .cli = cli, .nmissing = cli->nwanted };
	return (struct step){ check_block, self, true, check_at_end, free_checker };
}
