#include "cli/rollup.h"

#include "cli/destination.h"
#include "cli/names.h"
#include "cli/progress.h"
#include "query/coarsening.h"
#include "query/drain.h"
#include "query/partial.h"
#include "query/spelling.h"

struct rollup {
	struct cli *cli;
	struct facts facts; /* of what is being made */
	struct receipts receipts;
	size_t nkeys;
	const char **key_spellings;
	const struct facts *held; /* of the partials that are merged */
	struct coarsening *coarsening;
};

static void
refuse_what_needs_an_answer(const struct cli *cli)
{
	static const enum option_id options[] = { OPTION_OTHER, OPTION_LIMIT, OPTION_HAVING,
		OPTION_SORT, OPTION_PER, OPTION_FILL, OPTION_COLUMNS };

	for (size_t i = 0; i < COUNT_OF(options); i++)
		if (cli_option(cli, options[i]) != nullptr)
			fatal_misuse("%s does not go with --partial, whose groups are unfinished; "
				     "give it to the last --merge",
			    option_name(options[i]));
	if (!cli->writes_stream)
		fatal_misuse("--partial writes a gzip stream and no text; send it to a pipe or a "
			     "file, as with -o part.gz");
}

static const char *
spell(struct rollup *self, struct bytes text)
{
	return spelling_of(&self->facts.arena, text, &self->cli->scope, nullptr);
}

static void
add_condition(struct rollup *self, const char *spelling)
{
	if (facts_place(&self->facts, (struct fact){ FACT_WHERE, "", spelling }) == SIZE_MAX)
		facts_add(&self->facts, FACT_WHERE, "", spelling);
}

static void
add_key_spelling(struct rollup *self, const char *spelling)
{
	APPEND(self->key_spellings, self->nkeys) = spelling;
}

static void
for_each_key(struct rollup *self, void (*take)(struct rollup *, struct excerpt))
{
	const struct command_line *line = &self->cli->line;

	for (size_t i = 0; i < line->noptions; i++)
		if (line->options[i].id == OPTION_KEYS)
			for (struct excerpt rest = excerpt_of(line->options[i].value);
			    rest.part.data != nullptr;)
				take(self, term_next(&rest));
}

/* Those that come from a partial have their one spelling already. */
static void
describe_groups(struct rollup *self, bool is_spelled)
{
	const struct aggregates *aggregates = &self->cli->aggregates;

	for (size_t i = 0; i < self->nkeys; i++)
		facts_add(
		    &self->facts, FACT_KEY, self->cli->keys.list[i].name, self->key_spellings[i]);
	for (const struct aggregate *one = aggregates->list;
	    one < aggregates->list + aggregates->count; one++) {
		struct bytes argument = bytes_of(one->text);
		const struct bytes word = bytes_cut(&argument, ':');
		char *text =
		    memory_printf("%.*s%s%s", BYTES_SHOWN(word), argument.size > 0 ? ":" : "",
			is_spelled ? argument.data : spell(self, argument));

		facts_add(&self->facts, FACT_AGGREGATE, one->name, text);
		free(text);
	}
	for (const struct collector *one = aggregates->collectors;
	    one < aggregates->collectors + aggregates->ncollectors; one++)
		facts_add(&self->facts, FACT_STATE, state_name(one),
		    is_spelled ? one->text : spell(self, bytes_of(one->text)));
}

static struct grouping *
group_input(struct cli *cli, const struct group_plan *plan, struct sink *(*sink)(struct grouping *))
{
	struct grouping *groups = grouping_new(*plan, nullptr);
	struct error error;

	cli_insist(drain(cli->input, sink(groups), &error), &error);
	return groups;
}

static int
write_partial(struct rollup *self, const struct group_plan *plan, struct grouping *groups)
{
	struct sink *sink = destination_sink(self->cli);
	struct error error;

	cli_insist(
	    partial_write(groups, plan, &self->facts, &self->receipts, sink, &error), &error);
	sink->free(sink);
	grouping_free(groups);
	source_free(self->cli->input);
	cli_print_stats(self->cli);
	return 0;
}

static void
add_zone(struct rollup *self)
{
	facts_add(&self->facts, FACT_ZONE, "",
	    spelling_of_zone(&self->facts.arena, self->cli->scope.zone));
}

static void
spell_key(struct rollup *self, struct excerpt item)
{
	free(term_take_name(&item));
	add_key_spelling(self, spell(self, item.part));
}

int
cli_write_partial(struct cli *cli)
{
	static struct rollup self;

	self.cli = cli;
	refuse_what_needs_an_answer(cli);
	aggregates_count_rows(&cli->aggregates);
	const struct question question = cli_question(cli, (struct cli_answer){ 0 });
	add_zone(&self);
	for (size_t i = 0; i < cli->line.noptions; i++)
		if (cli->line.options[i].id == OPTION_WHERE)
			add_condition(&self, spell(&self, bytes_of(cli->line.options[i].value)));
	for_each_key(&self, spell_key);
	if (self.nkeys < cli->keys.count)
		add_key_spelling(
		    &self, spelling_of_column(&self.facts.arena, cli->keys.list[0].name));
	describe_groups(&self, false);
	if (cli->input == nullptr)
		cli_open(cli);
	cli_prepare_groups(cli, &cli->aggregates);
	source_add_step(cli->input, receipts_step(&self.receipts));
	return write_partial(
	    &self, &question.groups, group_input(cli, &question.groups, grouping_rows_sink));
}

static void
choose_zone(struct rollup *self)
{
	struct cli *cli = self->cli;
	struct error error;
	struct zone held;

	cli_insist(zone_find(facts_at(self->held, FACT_ZONE, 0)->text, &held, &error), &error);
	if (cli_option(cli, OPTION_ZONE) == nullptr)
		cli->scope.zone = held;
	self->coarsening = coarsening_new(self->held, held, &cli->scope);
	cli_insist(coarsening_check_zone(self->coarsening, &error), &error);
	add_zone(self);
}

static void
add_bound(struct rollup *self, struct decimal instant, bool is_until)
{
	struct error error;

	if (instant.scale < 0)
		return;
	struct expr *bound = coarsening_bound(self->coarsening, instant, is_until, &error);
	cli_insist(bound != nullptr, &error);
	self->cli->filter = expr_and(self->cli->filter, bound);
}

/* The options are read again, now that the zone is known. */
static void
choose_rows(struct rollup *self)
{
	struct cli *cli = self->cli;
	const struct fact *fact;
	struct error error;

	cli_read_time_bounds(cli);
	expr_free(cli->filter);
	cli->filter = nullptr;
	for (size_t i = 0; (fact = facts_at(self->held, FACT_WHERE, i)) != nullptr; i++)
		add_condition(self, fact->text);
	for (size_t i = 0; i < cli->line.noptions; i++) {
		const char *text = cli->line.options[i].value;

		/* One that the partials have applied may name what they no longer hold. */
		if (cli->line.options[i].id != OPTION_WHERE ||
		    facts_place(self->held,
			(struct fact){ FACT_WHERE, "", spell(self, bytes_of(text)) }) != SIZE_MAX)
			continue;
		cli_add_filter(cli, text);
		add_condition(
		    self, spelling_of(&self->facts.arena, bytes_of(text), &cli->scope, self->held));
	}
	names_insist(cli->filter, coarsening_names(self->coarsening));
	cli_insist(
	    cli->filter == nullptr || coarsening_check(self->coarsening, cli->filter, &error),
	    &error);
	add_bound(self, cli->since, false);
	add_bound(self, cli->until, true);
}

static void
coarsen_key(struct rollup *self, struct excerpt item)
{
	struct terms *keys = &self->cli->keys;
	struct error error;

	/* -k '' keeps no key. */
	if (*item.whole == '\0' && keys->count == 0 &&
	    item.whole == cli_option(self->cli, OPTION_KEYS))
		return;
	const char *spelling = coarsening_add_key(self->coarsening, item, keys, &error);
	cli_insist(spelling != nullptr, &error);
	names_insist(keys->list[keys->count - 1].expr, coarsening_names(self->coarsening));
	add_key_spelling(self, spelling);
}

static void
choose_groups(struct rollup *self)
{
	struct cli *cli = self->cli;
	const bool keeps_keys = cli_option(cli, OPTION_KEYS) == nullptr,
		   keeps_aggregates = cli_option(cli, OPTION_AGGREGATES) == nullptr;
	struct error error;

	for (const struct fact *fact = self->held->list;
	    fact < self->held->list + self->held->count; fact++) {
		if (fact->kind == FACT_KEY && keeps_keys)
			coarsen_key(
			    self, excerpt_of(spelling_of_column(&self->facts.arena, fact->name)));
		if (fact->kind == FACT_AGGREGATE && keeps_aggregates)
			cli_insist(
			    aggregates_add_saved(&cli->aggregates, fact->name, fact->text, &error),
			    &error);
	}
	for_each_key(self, coarsen_key);
	cli_parse_aggregates(cli, OPTION_AGGREGATES, aggregates_parse);
	/* Every group has a row with its count, whatever else it has. */
	aggregates_count_rows(&cli->aggregates);
	cli_parse_columns(cli);
}

/* Merges of the same partials between other times have other rows. */
static void
vary_receipts_by_time(struct rollup *self)
{
	const struct decimal bounds[] = { self->cli->since, self->cli->until };
	char text[2 * DECIMAL_MOST_BYTES + 2], *end = text;

	for (size_t i = 0; i < COUNT_OF(bounds); i++)
		end = stpcpy(bounds[i].scale >= 0 ? decimal_format(end, bounds[i], 0) : end, "/");
	if (bounds[0].scale >= 0 || bounds[1].scale >= 0)
		receipts_vary(&self->receipts, bytes_between(text, end));
}

int
cli_merge_partials(struct cli *cli)
{
	static struct rollup self;
	const bool stays_partial = cli_option(cli, OPTION_PARTIAL) != nullptr;
	struct error error;

	self.cli = cli;
	if (stays_partial)
		refuse_what_needs_an_answer(cli);
	struct partials *partials =
	    partials_open(cli->inputs, cli->ninputs, &cli->request, &self.receipts, &error);
	cli_insist(partials != nullptr, &error);
	cli->input = partials_source(partials);
	self.held = partials_facts(partials);
	choose_zone(&self);
	choose_rows(&self);
	choose_groups(&self);
	const struct question question = cli_question(cli, (struct cli_answer){ 0 });
	describe_groups(&self, cli_option(cli, OPTION_AGGREGATES) == nullptr);
	cli_insist(partials_choose(partials, &cli->aggregates, &self.facts, &error), &error);

	source_add_step(cli->input, progress_step(cli));
	source_add_step(cli->input, coarsening_check_step(self.coarsening));
	source_add_step(cli->input, step_skip(cli->filter));
	source_add_step(cli->input, step_filter(cli->filter));
	source_add_step(cli->input, coarsening_key_step(&cli->keys));
	source_add_step(cli->input, partials_last_step(partials, question.groups.memory / 8));
	struct grouping *groups = group_input(cli, &question.groups, grouping_partials_sink);
	if (stays_partial) {
		vary_receipts_by_time(&self);
		return write_partial(&self, &question.groups, groups);
	}
	struct source *answer = question_conclude(&question, groups, &error);
	cli_insist(answer != nullptr, &error);
	return cli_finish_answer(cli, answer);
}
