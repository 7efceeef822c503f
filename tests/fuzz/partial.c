/*
 * Any bytes are refused, or merged as partials into answers, with no harm done. With --seed and
 * colgroup's options, it writes a partial that has no checksums.
 */
#include "query/partial.h"

#include "cli/rollup.h"
#include "query/coarsening.h"
#include "query/drain.h"
#include "query/spelling.h"
#include "support.h"

enum { MEMORY = 1 << 20 };

int
LLVMFuzzerInitialize(const int *argc, char ***argv)
{
	static const struct program seeder = { .name = "partial",
		.options = TAKES(AGGREGATES) | TAKES(PARTIAL) | TAKES_GROUPS | TAKES_FILTERS |
		    TAKES_FORMATS };

	if (*argc < 2 || strcmp((*argv)[1], "--seed") != 0)
		return 0;
	struct cli *cli = cli_start(&seeder, *argc - 1, *argv + 1);
	cli_parse_terms(cli, OPTION_KEYS, &cli->keys);
	cli_parse_aggregates(cli, OPTION_AGGREGATES, aggregates_parse);
	_Exit(cli_write_partial(cli));
}

struct merge {
	struct scope scope;
	struct coarsening *coarsening;
	struct terms keys;
	struct aggregates aggregates;
	struct facts states;
};

/* The partials' own question, and where they have buckets of time, the years of those. */
static bool
ask(struct merge *self, const struct facts *held, struct error *error)
{
	if (!zone_find(facts_at(held, FACT_ZONE, 0)->text, &self->scope.zone, error))
		return false;
	self->coarsening = coarsening_new(held, self->scope.zone, &self->scope);
	for (const struct fact *fact = held->list; fact < held->list + held->count; fact++) {
		const char *key = strcmp(fact->name, "hour") == 0
		    ? "year(hour)"
		    : spelling_of_column(&self->states.arena, fact->name);

		if (fact->kind == FACT_KEY &&
		    coarsening_add_key(self->coarsening, excerpt_of(key), &self->keys, error) ==
			nullptr)
			return false;
		if (fact->kind == FACT_AGGREGATE &&
		    !aggregates_add_saved(&self->aggregates, fact->name, fact->text, error))
			return false;
	}
	aggregates_count_rows(&self->aggregates);
	for (size_t i = 0; i < self->aggregates.ncollectors; i++)
		facts_add(&self->states, FACT_STATE, state_name(&self->aggregates.collectors[i]),
		    self->aggregates.collectors[i].text);
	return true;
}

static enum flow
spell_values(void *sink, struct block *block, struct error *error)
{
	if (!block_load_all(block, error))
		return FLOW_FAILED;
	for (size_t i = 0; i < block->ncolumns; i++)
		values_texts(&block->arena, &block->columns[i]->values);
	return FLOW_ON;
}

static void
answer(struct merge *self, struct partials *partials, bool spills)
{
	const struct group_plan plan = { &self->keys, &self->aggregates, NO_KEY,
		.memory = spills ? 1 : MEMORY };
	struct source *input = partials_source(partials);
	struct grouping *groups = grouping_new(plan, nullptr);
	struct sink sink = { .prepare = spell_values };
	struct receipts none = { 0 };
	struct error error;

	source_add_step(input, coarsening_check_step(self->coarsening));
	source_add_step(input, coarsening_key_step(&self->keys));
	source_add_step(input, partials_last_step(partials, MEMORY));
	if (drain(input, grouping_partials_sink(groups), &error) &&
	    partial_write(groups, &plan, &self->states, &none, &sink, &error)) {
		struct source *answers = grouping_answers(groups);

		if (!drain(answers, &sink, &error))
			abort();
		source_free(answers);
	}
	grouping_free(groups);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct request request = { 0 };
	struct reader *file = fuzz_reader((struct bytes){ (const char *)data, size });
	char *path = memory_printf("/proc/self/fd/%d", file->fd);
	struct receipts receipts = { 0 };
	struct merge self = { 0 };
	struct error error;
	struct partials *partials = partials_open(&path, 1, &request, &receipts, &error);

	if (partials != nullptr && ask(&self, partials_facts(partials), &error) &&
	    partials_choose(partials, &self.aggregates, &self.states, &error))
		answer(&self, partials, size % 4 == 0);
	if (self.coarsening != nullptr)
		coarsening_free(self.coarsening);
	if (partials != nullptr)
		source_free(partials_source(partials));
	terms_free(&self.keys);
	aggregates_free(&self.aggregates);
	facts_free(&self.states);
	receipts_free(&receipts);
	reader_close(file);
	free(path);
	return 0;
}
