#include "export.h"

#include "spool.h"
#include "tree_record.h"

struct export {
	struct spool spool;
	struct cli *cli;
	struct tree *tree;
};

void
export_request_columns(struct cli *cli)
{
	cli_parse_columns(cli);
	for (size_t i = 0; i < cli->columns.count; i++)
		cli_want(cli, cli->columns.list[i].expr);
	cli->request.all_columns = cli->columns.count == 0;
	cli->request.large_blocks = true;
}

static void
run(struct export *self, bool (*commit)(struct sink *, struct error *))
{
	struct cli *cli = self->cli;

	self->spool.sink.commit = commit;
	self->spool.zone = cli->scope.zone;
	export_request_columns(cli);
	const char *advice = cli_open(cli)->advice;
	if (advice != nullptr && strcmp(advice, RAW_LOG_ADVICE) == 0 && cli->columns.count == 0)
		fatal_misuse("%s; to export it as text, choose its fields with -c", advice);
	cli_prepare_input(cli);
	source_add_step(cli->input, cli_choose_columns(cli));
	if (cli_finish(cli, cli->input, spool_start(&self->spool)) != 0)
		exit(EXIT_FAILURE);
}

static void
add_group(void *writer, const struct group *group)
{
	writer_add(writer, group);
}

static bool
commit_file(struct sink *sink, struct error *error)
{
	struct export *self = (struct export *)sink;
	struct writer writer = { .file = self->cli->outfile, .table = self->spool.table };

	table_settle(self->spool.table, nullptr, 0);
	spool_unload(&self->spool, add_group, &writer);
	writer_finish(&writer, nullptr);
	return true;
}

void
export_file(struct cli *cli)
{
	struct table table = { 0 };

	run(&(struct export){ .spool.table = &table, .cli = cli }, commit_file);
	table_free(&table);
}

static bool
commit_tree(struct sink *sink, struct error *error)
{
	struct export *self = (struct export *)sink;
	struct tree *tree = self->tree;

	if (self->spool.count > 0 && schema_find(&tree->table.columns, "time") == nullptr)
		return fail_misuse(error, "partitions need a column that is named time");
	for (size_t i = 0; i < self->spool.count; i++)
		tree_shelf(tree, self->spool.groups[i].partition);
	tree_settle(tree);
	if (tree->path != nullptr) {
		tree_record_write(tree);
		spool_unload(&self->spool, tree_add_group, tree);
		tree_commit(tree);
	}
	return true;
}

void
export_rows_to_tree(struct cli *cli, struct tree *tree)
{
	for (size_t i = 0; i < tree->count; i++)
		tree_refuse_loss(tree, &tree->shelves[i],
		    "only a store adds to a tree, and any other input replaces all of it");
	table_free(&tree->table);
	tree->selection = 0;
	run(&(struct export){ { .table = &tree->table,
				  .only_learns = tree->path == nullptr,
				  .is_partitioned = true,
				  .period = tree->period },
		cli, tree },
	    commit_tree);
}
