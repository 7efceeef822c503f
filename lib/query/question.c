#include "query/question.h"

#include "query/drain.h"

/* Sorts the rest after the groups that are printed. No column that users name is called this. */
#define IS_OTHER "\n"

struct answering {
	const struct question *question;
	size_t nexprs;
	struct expr **exprs;
	struct order_key *keys[2];
	struct terms columns; /* of the answer, without IS_OTHER */
};

static struct expr *
own_column(struct answering *self, const char *name)
{
	struct expr *expr = expr_column(name);

	return APPEND(self->exprs, self->nexprs) = expr;
}

static struct order
make_order(struct answering *self, bool with_others)
{
	const struct question *question = self->question;
	const struct terms *keys = question->groups.keys;
	const size_t per = question->groups.per;
	struct order_key *list = self->keys[with_others] =
	    memory_zeroed(2 + question->norder + keys->count, sizeof(*list));
	size_t count = 0;

	if (per != NO_KEY)
		list[count++] = (struct order_key){ own_column(self, keys->list[per].name), false };
	if (with_others)
		list[count++] = (struct order_key){ own_column(self, IS_OTHER), false };
	for (size_t i = 0; i < question->norder; i++) {
		const struct order_key *key = &question->order[i];

		if (per != NO_KEY && expr_is_column(key->expr) &&
		    strcmp(expr_name(key->expr), keys->list[per].name) == 0)
			list[0].descending = key->descending;
		else
			list[count++] = *key;
	}
	for (size_t key = 0; key < keys->count; key++)
		if (key != per)
			list[count++] =
			    (struct order_key){ own_column(self, keys->list[key].name), false };
	return (struct order){ .nkeys = count,
		.keys = list,
		.limit_per_first = per != NO_KEY,
		.limit = with_others ? NO_LIMIT : question->limit,
		.reshape = with_others ? step_project(&self->columns) : (struct step){ 0 },
		.memory = question->groups.memory };
}

/* Frees the source. */
static bool
pour(struct source *source, struct step step, struct sink *sink, struct error *error)
{
	source_add_step(source, step);
	const bool good = drain(source, sink, error);
	source_free(source);
	return good;
}

static enum flow
strike_printed(void *groups, struct block *block, struct error *error)
{
	return flow_if(grouping_strike(groups, block, error));
}

static enum flow
rename_as_other(void *context, struct block *block, struct error *error)
{
	const struct group_plan *plan = context;

	for (size_t key = 0; key < plan->keys->count; key++) {
		struct column *column = block_find(block, plan->keys->list[key].name);

		if (key != plan->per)
			*column = (struct column){ .name = column->name,
				.type = column->type,
				.values =
				    values_constant(&block->arena, BYTES(OTHER_KEY), block->rows) };
	}
	return FLOW_ON;
}

static enum flow
mark_as_other(void *context, struct block *block, struct error *error)
{
	block_add_column(block, IS_OTHER, TYPE_NUMBER)->values =
	    values_constant(&block->arena, BYTES("1"), block->rows);
	return FLOW_ON;
}

/* The rest are grouped anew from their partial rows, so every aggregate of them is exact. */
static struct source *
add_others(
    struct answering *self, struct grouping *groups, struct source *printed, struct error *error)
{
	struct grouping *others = grouping_new(self->question->groups, groups);
	struct ordering *both = ordering_new(make_order(self, true));

	for (size_t i = 0; i < printed->schema.count; i++) {
		const char *name = printed->schema.columns[i].name;

		APPEND(self->columns.list, self->columns.count) =
		    (struct term){ memory_string(bytes_of(name)), expr_column(name) };
	}
	const bool good = pour(printed, (struct step){ .run = strike_printed, .context = groups },
			      ordering_sink(both), error) &&
	    pour(grouping_partials(groups),
		(struct step){ .run = rename_as_other, .context = (void *)&self->question->groups },
		grouping_partials_sink(others), error) &&
	    pour(grouping_answers(others), (struct step){ .run = mark_as_other },
		ordering_sink(both), error);
	grouping_free(others);
	if (!good)
		source_free(ordering_source(both));
	return good ? ordering_source(both) : NULL;
}

struct source *
question_conclude(const struct question *question, struct grouping *groups, struct error *error)
{
	struct answering self = { .question = question };
	struct ordering *ordering = ordering_new(make_order(&self, false));
	struct source *answer = ordering_source(ordering);

	if ((question->filled != NO_KEY && !question_fill(question, groups, error)) ||
	    !pour(grouping_answers(groups), step_filter(question->having), ordering_sink(ordering),
		error)) {
		source_free(answer);
		answer = NULL;
	} else if (question->groups.with_other) {
		answer = add_others(&self, groups, answer, error);
	}
	grouping_free(groups);
	/* Once an ordering has its rows, it no longer looks at its keys. */
	for (size_t i = 0; i < self.nexprs; i++)
		expr_free(self.exprs[i]);
	free(self.exprs);
	free(self.keys[0]);
	free(self.keys[1]);
	terms_free(&self.columns);
	return answer;
}

struct source *
question_answer(const struct question *question, struct source *input, struct error *error)
{
	struct grouping *groups = grouping_new(question->groups, NULL);

	if (drain(input, grouping_rows_sink(groups), error))
		return question_conclude(question, groups, error);
	grouping_free(groups);
	return NULL;
}
