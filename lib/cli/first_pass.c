#include "cli/first_pass.h"

#include "base/stats.h"
#include "cli/scout.h"
#include "query/drain.h"
#include "query/shortlist.h"
#include "query/sieve.h"

enum { LONGEST_SHORTLIST = 10000 };

static void
note_name(void *names, const char *name, struct excerpt place)
{
	dict_intern(names, bytes_of(name));
}

/* A value that is no number must be refused in whichever group it is. */
static bool
may_wait(const struct cli *cli, const struct aggregate *aggregate)
{
	const struct collector *collector = &cli->aggregates.collectors[aggregate->main];

	if (collector->expr == nullptr || !expr_is_column(collector->expr))
		return collector->expr == nullptr;
	const struct schema_column *column =
	    schema_find(&cli->input->schema, expr_name(collector->expr));
	return (collector->kind == nullptr && collector->tally != TALLY_COUNTS) ||
	    (column != nullptr && column->type == TYPE_NUMBER);
}

/* Those that decide which groups are printed. False unless a tally is left for later. */
static bool
choose_aggregates(const struct cli *cli, const struct dict *used, struct aggregates *deciding)
{
	bool pays = false;

	for (const struct aggregate *one = cli->aggregates.list;
	    one < cli->aggregates.list + cli->aggregates.count; one++) {
		if (one->kind->needs_totals)
			return false;
		if (dict_find(used, bytes_of(one->name)) == DICT_ABSENT && may_wait(cli, one)) {
			pays |= one->kind->fold != nullptr;
			continue;
		}
		aggregates_borrow(deciding, &cli->aggregates, one);
	}
	/* A position means another column once some are left out. */
	for (uint32_t id = 0; id < used->count; id++)
		pays &= column_position(used->values[id].data) == 0;
	return pays;
}

static uint64_t
digest_of_pass(void)
{
	return stats.rows + stats.stamps;
}

static bool
check_same_rows(void *digest, struct error *error)
{
	return *(const uint64_t *)digest == digest_of_pass() || fail(error, INPUT_CHANGED);
}

static void
reopen(struct cli *cli)
{
	uint64_t *digest = NEW(uint64_t);

	*digest = digest_of_pass();
	source_free(cli->input);
	source_add_step(cli_open(cli),
	    (struct step){ .context = digest, .finish = check_same_rows, .free = free });
	/* The second pass meets them all again. */
	stats.files = stats.rows = stats.bytes_passed = stats.stamps = 0;
	stats.blocks_read = stats.blocks_skipped = stats.blocks_counted = 0;
}

struct source *
first_pass_sifted(struct cli *cli, const struct question *question)
{
	const struct aggregates *aggregates = question->groups.aggregates;
	struct error error;
	bool is_enough = false;

	for (size_t i = 0; i < aggregates->count; i++)
		if (!may_wait(cli, &aggregates->list[i]))
			return nullptr;
	struct sieve *sieve = scout_may_reread(cli) ? sieve_new(question) : nullptr;
	if (sieve == nullptr)
		return nullptr;
	struct grouping *groups = grouping_new(question->groups, nullptr);
	source_add_step(cli->input, sieve_step(sieve));
	cli_insist(drain(cli->input, grouping_rows_sink(groups), &error) &&
		sieve_judge(sieve, groups, &is_enough, &error),
	    &error);
	if (!is_enough) {
		grouping_free(groups);
		reopen(cli);
		cli_prepare_groups(cli, aggregates);
		source_add_step(cli->input, sieve_step(sieve));
	}
	struct source *answer = is_enough ? question_conclude(question, groups, &error)
					  : question_answer(question, cli->input, nullptr, &error);
	cli_insist(answer != nullptr, &error);
	sieve_free(sieve);
	return answer;
}

struct step
first_pass(struct cli *cli, const struct question *whole)
{
	struct question question = *whole;
	struct dict used = { 0 };
	struct step step = { 0 };
	struct error error;

	if (question.limit > LONGEST_SHORTLIST || cli->keys.count == 0 ||
	    question.groups.with_other || question.filled != NO_KEY ||
	    question.groups.per != NO_KEY || !scout_may_reread(cli))
		return step;
	for (size_t i = 0; i < question.norder; i++)
		expr_visit_columns(question.order[i].expr, note_name, &used);
	if (question.having != nullptr)
		expr_visit_columns(question.having, note_name, &used);
	question.groups.aggregates = &cli->deciding;
	if (choose_aggregates(cli, &used, &cli->deciding)) {
		struct source *answer = cli_ask(cli, &question, step);

		cli_insist(shortlist_step(answer, &cli->keys, &step, &error), &error);
		source_free(answer);
		reopen(cli);
	}
	dict_free(&used);
	return step;
}
