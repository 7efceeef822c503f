/* coldict: one column's values to ids, or back. */
#include "cli/cli.h"
#include "stream/dictfile.h"

static const struct program coldict = {
	.name = "coldict",
	.operands = "DICT [INPUT]...",
	.summary =
	    "Replace a column's values by their line numbers in DICT, adding those that are new.",
	.examples = "coldict url.dict.gz < cols/url.gz > url.id.gz\n"
		    "coldict --decode -t url.dict.gz < url.id.gz\n"
		    "colcount -n 10 -z < url.id.gz | coldict --decode -k url -t url.dict.gz\n",
	.options = TAKES(DECODE) | TAKES(KEYS) | TAKES_ROW_OPTIONS | TAKES_TEXT_IN,
	.output = WRITES_STREAM,
};

struct job {
	struct dictfile *dictionary;
	const struct terms *columns;
	bool decodes;
};

/* On all threads, so that only distinct values are left for the step that must be in order. */
static enum flow
load(void *context, struct block *block, struct error *error)
{
	const struct job *job = context;

	for (size_t i = 0; i < job->columns->count; i++) {
		struct column *column = block_column(block, job->columns->list[i].name, error);

		if (column == nullptr)
			return FLOW_FAILED;
		values_make_distinct(&block->arena, &column->values, block->rows);
	}
	return FLOW_ON;
}

static enum flow
translate(void *context, struct block *block, struct error *error)
{
	const struct job *job = context;

	for (size_t i = 0; i < job->columns->count; i++) {
		struct column *column = block_find(block, job->columns->list[i].name);

		if (column != nullptr &&
		    !(job->decodes ? dictfile_decode(job->dictionary, block, column, true, error)
				   : dictfile_encode(job->dictionary, block, column, error)))
			return FLOW_FAILED;
	}
	return FLOW_ON;
}

static bool
finish(void *context, struct error *error)
{
	const struct job *job = context;
	const bool good = job->decodes || dictfile_make_whole(job->dictionary, error);

	dictfile_close(job->dictionary);
	return good;
}

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_start(&coldict, argc, argv);
	const char *path = cli_take_operand(cli, "a dictionary file");
	struct job job = { .columns = &cli->keys,
		.decodes = cli_option(cli, OPTION_DECODE) != nullptr };
	struct error error;

	cli_parse_terms(cli, OPTION_KEYS, &cli->keys);
	struct source *input = cli_open(cli);
	if (cli->keys.count == 0)
		cli_add_key(cli, cli_only_column(cli, "-k"), cli_only_column(cli, "-k"));
	for (const struct term *key = cli->keys.list; key < cli->keys.list + cli->keys.count;
	    key++) {
		if (!expr_is_column(key->expr) || strcmp(expr_name(key->expr), key->name) != 0)
			fatal_misuse("-k takes the name of a column here; derive one with colcat "
				     "-z -c first");
		for (const struct term *earlier = cli->keys.list; earlier < key; earlier++)
			if (strcmp(earlier->name, key->name) == 0)
				fatal_misuse("-k names '%s' twice", key->name);
		cli_want(cli, key->expr);
	}
	cli_take_rows(cli, input);
	job.dictionary = dictfile_open(path, !job.decodes, &error);
	cli_insist(job.dictionary != nullptr, &error);
	if (outfile_would_replace(cli->outfile, path))
		fatal_misuse("-o would replace the dictionary %s", path);
	source_add_step(input, (struct step){ .run = load, .context = &job });
	source_add_step(input,
	    (struct step){ .run = translate, .context = &job, .in_order = true, .finish = finish });
	return cli_write_rows(cli, nullptr);
}
