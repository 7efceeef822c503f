/* logstore: keep a store of logs, partitioned by time. */
#include <inttypes.h>
#include <time.h>

#include "base/stats.h"
#include "cli/logs.h"
#include "cli/progress.h"
#include "store/add.h"
#include "store/check.h"
#include "store/repair.h"
#include "store/upkeep.h"
#include "stream/member.h"

#define TAKES_ADD                                                                                  \
	(TAKES_LOG_OPTIONS | TAKES(BY) | TAKES(SOURCE) | TAKES(FINAL) | TAKES(BATCH) | TAKES(LEVEL))
#define TAKES_SPAN (TAKES(SINCE) | TAKES(UNTIL) | TAKES(ZONE))

enum { BATCH_LINES = 4000000 };

static const struct program logstore = {
	.name = "logstore",
	.operands = "add|compact|expire|check|repair|skip|files STORE [LOG|DIR|-]...",
	.summary = "Keep logs in a store that is partitioned by time and takes each line once.",
	.examples = "logstore add store access.log*\n"
		    "logstore files --since -2h store\n"
		    "logstore expire --before -400d store\n"
		    "logstore compact store\n"
		    "logstore check store\n",
	.options = TAKES_ADD | TAKES(BEFORE) | TAKES_SPAN,
	.output = WRITES_TEXT,
};

static struct store *
open_store(const struct cli *cli, const char *path, enum period new_period)
{
	const int level = cli_option(cli, OPTION_LEVEL) != nullptr ? cli->level : LEVEL_FOR_FILES;
	struct error error;
	struct store *store = store_open(path, new_period, level, &error);

	cli_insist(store != nullptr, &error);
	return store;
}

static void
report(const struct add_outcome *outcome)
{
	const struct line_counts *counts = &outcome->counts;

	if (counts->rejected > 0)
		notice("%" PRIu64 " of %" PRIu64 " lines rejected, and kept; the first: %s",
		    counts->rejected, counts->lines, counts->first_rejected);
	if (outcome->expired_rows > 0)
		notice("%" PRIu64 " of %" PRIu64 " rows belong to partitions that have expired",
		    outcome->expired_rows, counts->rows);
}

/* A store among the logs is passed over, which must not look like merging two. */
static void
refuse_other_stores(const struct cli *cli, const char *path)
{
	for (size_t i = 0; i < cli->ninputs; i++)
		if (path_is_store(cli->inputs[i]) && !paths_are_one(cli->inputs[i], path))
			fatal_misuse(
			    "%s: is a store; to take its lines: logjoin %s | logstore add %s",
			    cli->inputs[i], cli->inputs[i], path);
}

static size_t
take_logs(struct cli *cli, const char *path, bool stores_nothing)
{
	const char *by = cli_option(cli, OPTION_BY), *source = cli_option(cli, OPTION_SOURCE);
	const enum period period = by != nullptr ? period_named(bytes_of(by)) : PERIOD_DAY;
	struct listing paths = cli_log_paths(cli);
	struct add_outcome outcome = { 0 };
	struct error error;

	if (period == PERIOD_COUNT)
		fatal_misuse("--by takes month, day or hour, not '%s'", by);
	refuse_other_stores(cli, path);
	struct add_options options = { cli_log_options(cli), source != nullptr ? source : "",
		cli_option(cli, OPTION_FINAL) != nullptr, stores_nothing,
		cli->batch > 0 ? cli->batch : BATCH_LINES };
	options.logs.block_lines = (uint32_t)MIN(options.logs.block_lines, options.batch_lines);
	struct progress_line *progress = progress_start(cli, paths.names, paths.count);
	struct addition *addition = addition_new(&paths, &options);
	struct store *store = open_store(cli, path, stores_nothing ? PERIOD_COUNT : period);
	cli_insist(
	    stores_nothing ? store_repair(store, nullptr, &error) : store_tidy(store, &error),
	    &error);
	if (by != nullptr && store->manifest.period != period)
		fatal_misuse("%s: is partitioned by %s, and stays so", path,
		    period_names[store->manifest.period]);
	if (!store_add(store, addition, &outcome, &error))
		fatal("%s; see RECOVERY in logstore(1)", error.text);
	store_close(store);
	progress_stop(progress);
	if (stores_nothing)
		notice("%" PRIu64 " lines now count as taken, and were not stored",
		    outcome.counts.lines);
	else
		report(&outcome);
	stats.rows = outcome.counts.rows - outcome.expired_rows;
	free((char *)outcome.counts.first_rejected);
	listing_free(&paths);
	return outcome.nbad;
}

static size_t
add(struct cli *cli, const char *path)
{
	return take_logs(cli, path, false);
}

static size_t
skip(struct cli *cli, const char *path)
{
	return take_logs(cli, path, true);
}

static size_t
compact(struct cli *cli, const char *path)
{
	struct store *store = open_store(cli, path, PERIOD_COUNT);
	struct error error;
	size_t ndamaged = 0;

	cli_insist(store_compact(store, &ndamaged, &error), &error);
	store_close(store);
	return ndamaged;
}

static size_t
expire(struct cli *cli, const char *path)
{
	const char *when = cli_option(cli, OPTION_BEFORE);
	struct error error;

	if (when == nullptr)
		fatal_misuse("expire needs --before");
	struct expr *bound = expr_parse_time_bound(when, true, &cli->scope, &error);
	cli_insist(bound != nullptr, &error);
	const int64_t before = instant_seconds(expr_bound_instant(bound));
	if (before > time(nullptr))
		fatal_misuse(
		    "--before %s is in the future, and would drop every row; 30 days ago is -30d",
		    when);
	struct store *store = open_store(cli, path, PERIOD_COUNT);
	cli_insist(store_tidy(store, &error) && store_expire(store, before, &error), &error);
	store_close(store);
	expr_free(bound);
	return 0;
}

static size_t
check(struct cli *cli, const char *path)
{
	struct error error;
	size_t ndamaged = 0;

	cli_insist(store_check(path, &ndamaged, &error), &error);
	if (ndamaged > 0)
		notice("%s: restore these files, or see RECOVERY in logstore(1)", path);
	return ndamaged;
}

static size_t
repair(struct cli *cli, const char *path)
{
	struct store *store = open_store(cli, path, PERIOD_COUNT);
	struct error error;
	size_t nlost = 0;

	cli_insist(store_repair(store, &nlost, &error), &error);
	store_close(store);
	return nlost;
}

static size_t
files(struct cli *cli, const char *path)
{
	struct error error;
	struct snapshot *snapshot = snapshot_open(path, &cli->request, &error);
	struct buffer lines = { 0 };

	cli_insist(snapshot != nullptr, &error);
	cli->request.hidden = true;
	cli_request_matches(cli);
	for (const struct store_file *file; (file = snapshot_next_file(snapshot)) != nullptr;) {
		char *whole = path_join(path, file->path);

		buffer_add_line(&lines, bytes_of(whole));
		free(whole);
	}
	outfile_write(cli->outfile, buffer_bytes(&lines));
	buffer_free(&lines);
	source_free(&snapshot->source);
	return 0;
}

/* Each gives the number of files that it found bad. */
static const struct command {
	const char *name;
	size_t (*run)(struct cli *, const char *store);
	uint64_t options;
} commands[] = {
	{ "add", add, TAKES_ADD },
	{ "compact", compact, TAKES(LEVEL) },
	{ "expire", expire, TAKES(BEFORE) | TAKES(ZONE) },
	{ "check", check, 0 },
	{ "repair", repair, TAKES(LEVEL) },
	{ "skip", skip, TAKES_LOG_OPTIONS | TAKES(SOURCE) | TAKES(FINAL) },
	{ "files", files, TAKES_SPAN | TAKES(OUTPUT) },
};

static const struct command *
take_command(struct cli *cli)
{
	const char *name = cli_take_operand(cli, "a command");
	const struct command *command = commands;

	while (strcmp(command->name, name) != 0)
		if (++command == commands + COUNT_OF(commands))
			fatal_misuse("unknown command '%s'; see logstore --help", name);
	for (size_t i = 0; i < cli->line.noptions; i++) {
		const enum option_id id = cli->line.options[i].id;

		if ((((logstore.options | TAKES(OUTPUT)) & ~command->options) >> id & 1) != 0)
			fatal_misuse("%s does not take %s", name, option_name(id));
	}
	return command;
}

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_start(&logstore, argc, argv);
	const struct command *command = take_command(cli);
	const char *store = cli_take_operand(cli, "STORE");

	if ((command->options & TAKES(FORMAT)) == 0 && cli->ntaken < cli->line.noperands)
		fatal_misuse("%s takes one STORE, and nothing after it", command->name);
	/* Taking logs shows its own progress, which goes by their sizes. */
	char *whole[] = { (char *)store };
	struct progress_line *progress = (command->options & (TAKES(FORMAT) | TAKES(OUTPUT))) == 0
	    ? progress_start(cli, whole, command->run == check)
	    : nullptr;
	const size_t nbad = command->run(cli, store);
	progress_stop(progress);
	outfile_commit(cli->outfile);
	cli_print_stats(cli);
	return nbad > 0;
}
