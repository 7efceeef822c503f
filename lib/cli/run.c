/* From the inputs to the output. */
#include <inttypes.h>
#include <stdio.h>

#include "base/stats.h"
#include "cli/destination.h"
#include "cli/names.h"
#include "cli/progress.h"
#include "input/input.h"
#include "query/drain.h"

struct source *
cli_open(struct cli *cli)
{
	struct error error;

	cli->input = input_sequence(cli->inputs, cli->ninputs, &cli->request);
	cli_insist(source_survey(cli->input, SURVEY_FIRST, &error), &error);
	return cli->input;
}

const char *
cli_only_column(const struct cli *cli, const char *option)
{
	const struct schema *schema = &cli->input->schema;
	struct buffer names = { 0 };

	if (schema->nvisible <= 1)
		return schema->nvisible == 1 ? schema->names[0].values[0].data : "$1";
	schema_list(schema, &names);
	fatal_misuse("say with %s which column is meant: %s", option, names.data);
}

static bool
may_match(const void *filter, const struct block *block)
{
	return expr_may_match(filter, block);
}

void
cli_request_matches(struct cli *cli)
{
	cli->request.may_match = cli->filter != nullptr ? may_match : nullptr;
	cli->request.test = cli->filter;
}

static void
request_column(void *request, const char *name, struct excerpt place)
{
	dict_intern(&((struct request *)request)->names, bytes_of(name));
}

void
cli_prepare_input(struct cli *cli)
{
	struct source *input = cli->input;
	const bool is_grouped = cli->aggregates.count > 0 && !cli->request.all_columns;
	const size_t nused = cli->nwanted;
	struct error error;

	cli_want(cli, cli->filter);
	cli_request_matches(cli);
	cli_insist(
	    source_survey(input, cli->request.all_columns ? SURVEY_HANDY : SURVEY_FIRST, &error),
	    &error);
	if (!source_has_all(input, &cli->request))
		cli_insist(source_survey(input, SURVEY_FAR, &error), &error);
	source_add_step(input, names_check_step(cli));
	for (size_t i = 0; cli->optional != nullptr && i < cli->optional->count; i++)
		expr_visit_columns(cli->optional->list[i].expr, request_column, &cli->request);
	source_add_step(input, step_skip(cli->filter));
	/* Before the filter if it too needs only that column; else for blocks that pass it whole.
	 */
	if (is_grouped && cli->nwanted == 1)
		source_add_step(input, step_condense(cli->wanted[0].name));
	source_add_step(input, step_filter(cli->filter));
	source_add_step(input, progress_step(cli));
	if (is_grouped && nused == 1 && cli->nwanted > 1)
		source_add_step(input, step_condense(cli->wanted[0].name));
}

void
cli_print_stats(const struct cli *cli)
{
	if (cli_option(cli, OPTION_STATS) == nullptr)
		return;
	fprintf(stderr,
	    "files=%" PRIu64 "\nblocks_read=%" PRIu64 "\nblocks_skipped=%" PRIu64
	    "\nbytes_read=%" PRIu64 "\nrows=%" PRIu64 "\n",
	    (uint64_t)stats.files, (uint64_t)stats.blocks_read, (uint64_t)stats.blocks_skipped,
	    (uint64_t)stats.bytes_read, (uint64_t)stats.rows);
	if (stats.blocks_counted > 0)
		fprintf(stderr, "blocks_counted=%" PRIu64 "\n", (uint64_t)stats.blocks_counted);
	if ((cli->program->options & TAKES(STRICT)) != 0)
		fprintf(stderr, "lines=%" PRIu64 "\nrejected=%" PRIu64 "\ncomments=%" PRIu64 "\n",
		    (uint64_t)stats.lines, (uint64_t)stats.rejected, (uint64_t)stats.comments);
	fprintf(stderr, "seconds=%.3f\n", (double)(milliseconds_now() - cli->started) / 1000);
}

int
cli_finish(struct cli *cli, struct source *source, struct sink *sink)
{
	struct error error;

	if (sink == nullptr)
		sink = destination_sink(cli);
	cli_insist(drain(source, sink, &error), &error);
	sink->free(sink);
	if (source != cli->input)
		source_free(source);
	source_free(cli->input);
	cli_print_stats(cli);
	return 0;
}
