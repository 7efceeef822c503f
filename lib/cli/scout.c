#include "cli/scout.h"

#include "base/listing.h"
#include "base/stats.h"
#include "input/input.h"
#include "query/drain.h"

bool
scout_may_reread(const struct cli *cli)
{
	for (size_t i = 0; i < cli->ninputs; i++)
		if (strcmp(cli->inputs[i], "-") == 0 ||
		    !(path_is_file(cli->inputs[i]) || path_is_directory(cli->inputs[i])))
			return false;
	/* Parsing text again costs more than it saves. */
	return !cli->input->is_text;
}

typedef bool block_visitor(void *context, const struct block *);

struct scouting {
	struct sink sink;
	block_visitor *visit;
	void *context;
};

static enum flow
visit_block(void *sink, struct block *block, struct error *error)
{
	const struct scouting *self = sink;

	return flow_if(self->visit(self->context, block) || fail(error, "nothing to gain"));
}

/* False if a visit was. Whatever else goes wrong is met again when the rows are read. */
static bool
scout(struct cli *cli, block_visitor *visit, void *context)
{
	const uint64_t files = stats.files, bytes_passed = stats.bytes_passed,
		       stamps = stats.stamps;
	struct scouting self = { { .write = visit_block }, visit, context };
	struct error ignored;

	if (!scout_may_reread(cli))
		return false;
	cli_request_matches(cli);
	struct request request = cli->request;
	request.hidden = false;
	struct source *input = input_sequence(cli->inputs, cli->ninputs, &request);
	threads_stay_alone(true);
	const bool good =
	    source_survey(input, SURVEY_FIRST, &ignored) && drain(input, &self.sink, &ignored);
	threads_stay_alone(false);
	source_free(input);
	stats.files = files;
	stats.bytes_passed = bytes_passed;
	stats.stamps = stamps;
	return good;
}

static bool
foresee(void *slices, const struct block *block)
{
	return slices_foresee(slices, block);
}

struct slices *
scout_slices(struct cli *cli, const struct question *question)
{
	struct slices *slices = question_slices(question);

	if (slices != nullptr && scout(cli, foresee, slices) && slices_cut(slices))
		return slices;
	slices_free(slices);
	return nullptr;
}

/* Each block that passes the filter whole has a row as good as the best of its summary. */
struct bests {
	const struct cli *cli;
	enum column_form form;
	size_t count;
	struct decimal *list;
};

static bool
note_best(void *context, const struct block *block)
{
	struct bests *self = context;
	const struct order_key *key = self->cli->order;
	const struct column *column = block_find(block, expr_name(key->expr));

	if (block->rows == 0)
		return true;
	/* Missing values come before all others, and other tools' times are ordered as text. */
	if (column == nullptr || !column->summary.is_tight || column->selection != nullptr ||
	    (column->summary.has_missing && !key->descending) ||
	    (column->summary.form == FORM_TIME) != (column->type == TYPE_TIME) ||
	    (self->form != FORM_TEXT && self->form != column->summary.form))
		return false;
	self->form = column->summary.form;
	if (self->cli->filter == nullptr || expr_must_match(self->cli->filter, block))
		APPEND(self->list, self->count) =
		    key->descending ? column->summary.greatest : column->summary.least;
	return true;
}

static int
compare_decimals(const void *a, const void *b)
{
	return decimal_compare(*(const struct decimal *)a, *(const struct decimal *)b);
}

static enum flow
count_rows(void *missing, struct block *block, struct error *error)
{
	*(_Atomic int64_t *)missing -= block->rows;
	return FLOW_ON;
}

static bool
check_rows(void *missing, struct error *error)
{
	return *(_Atomic int64_t *)missing <= 0 || fail(error, INPUT_CHANGED);
}

struct step
scout_bound(struct cli *cli)
{
	static char bound[VALUE_MOST_BYTES + 1];
	static _Atomic int64_t missing;
	struct bests bests = { .cli = cli };
	struct step step = { 0 };

	if (cli->norder > 0 && cli->limit > 0 && cli->limit != NO_LIMIT &&
	    cli_option(cli, OPTION_PER) == nullptr && expr_is_column(cli->order->expr) &&
	    scout(cli, note_best, &bests) && bests.count > cli->limit) {
		const bool descending = cli->order->descending;

		qsort(bests.list, bests.count, sizeof(*bests.list), compare_decimals);
		const struct decimal last =
		    bests.list[descending ? bests.count - cli->limit : cli->limit - 1];
		*(bests.form == FORM_TIME ? instant_format(bound, last, last.scale, nullptr)
					  : decimal_format(bound, last, 0)) = '\0';
		cli->filter = expr_and(
		    expr_bound(expr_name(cli->order->expr), bound, descending), cli->filter);
		missing = (int64_t)cli->limit;
		step = (struct step){
			.run = count_rows, .context = (void *)&missing, .finish = check_rows
		};
	}
	free(bests.list);
	return step;
}
