#include "query/question.h"

#include "query/drain.h"

/* Sorts the rest after the groups that are printed. No column that users name is called this. */
#define IS_OTHER "\n"

struct answering {
	const struct question *question;
	size_t nexprs;
	struct expr **exprs;
	struct order_key *keys[2];
	struct ordering *ordering;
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
		list[count++] =
		    (struct order_key){ .expr = own_column(self, keys->list[per].name) };
	if (with_others)
		list[count++] = (struct order_key){ .expr = own_column(self, IS_OTHER) };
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
			    (struct order_key){ .expr = own_column(self, keys->list[key].name) };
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
	return good ? ordering_source(both) : nullptr;
}

/* Gives the answer if all was good, and otherwise frees it. */
static struct source *
end_answering(struct answering *self, struct source *answer, bool good)
{
	/* Once an ordering has its rows, it no longer looks at its keys. */
	for (size_t i = 0; i < self->nexprs; i++)
		expr_free(self->exprs[i]);
	free(self->exprs);
	free(self->keys[0]);
	free(self->keys[1]);
	terms_free(&self->columns);
	if (!good)
		source_free(answer);
	return good ? answer : nullptr;
}

static bool
order_groups(const struct answering *self, struct grouping *groups, struct error *error)
{
	return pour(grouping_answers(groups), step_filter(self->question->having),
	    ordering_sink(self->ordering), error);
}

struct source *
question_conclude(const struct question *question, struct grouping *groups, struct error *error)
{
	struct answering self = { .question = question };

	self.ordering = ordering_new(make_order(&self, false));
	struct source *answer = ordering_source(self.ordering);
	const bool good = (question->filled == NO_KEY || question_fill(question, groups, error)) &&
	    order_groups(&self, groups, error);
	if (good && question->groups.with_other)
		answer = add_others(&self, groups, answer, error);
	grouping_free(groups);
	return end_answering(&self, answer, good);
}

struct slices *
question_slices(const struct question *question)
{
	const struct group_plan *plan = &question->groups;
	bool spans_groups = plan->with_other, is_large = plan->keys->count > 1;

	for (size_t i = 0; i < plan->aggregates->count; i++) {
		spans_groups |= plan->aggregates->list[i].kind->needs_totals;
		is_large |= plan->aggregates->list[i].kind->fold != nullptr;
	}
	for (size_t key = 0; key < plan->keys->count && question->filled == NO_KEY; key++) {
		const struct expr *expr = plan->keys->list[key].expr;

		if (expr_is_time_bucket(expr) && (!spans_groups || key == plan->per) &&
		    (is_large || expr_is_short_bucket(expr)))
			return slices_new(*plan, key);
	}
	return nullptr;
}

static bool
finish_slice(void *context, struct grouping *groups, struct error *error)
{
	const struct answering *self = context;

	if (self->question->groups.with_other) {
		struct source *answer = question_conclude(self->question, groups, error);

		return answer != nullptr &&
		    pour(answer, (struct step){ 0 }, ordering_sink(self->ordering), error);
	}
	const bool good = order_groups(self, groups, error);
	grouping_free(groups);
	return good;
}

static struct source *
answer_by_slices(const struct question *question, struct source *input, struct slices *slices,
    struct error *error)
{
	struct answering self = { .question = question };
	struct order order = make_order(&self, false);

	/* Each slice then comes as a whole answer, and only the buckets are left to put in order.
	 */
	if (question->groups.with_other)
		order = (struct order){ 1, order.keys, .limit = NO_LIMIT, .has_ties = true,
			.memory = order.memory / 2 };
	self.ordering = ordering_new(order);
	const bool good = drain(input, slices_sink(slices, finish_slice, &self), error);
	slices_free(slices);
	return end_answering(&self, ordering_source(self.ordering), good);
}

struct source *
question_answer(const struct question *question, struct source *input, struct slices *slices,
    struct error *error)
{
	if (slices != nullptr)
		return answer_by_slices(question, input, slices, error);
	struct grouping *groups = grouping_new(question->groups, nullptr);

	if (drain(input, grouping_rows_sink(groups), error))
		return question_conclude(question, groups, error);
	grouping_free(groups);
	return nullptr;
}
