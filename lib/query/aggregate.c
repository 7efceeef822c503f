#include "query/aggregate.h"

#include "block/numbers.h"
#include "query/holistic.h"
#include "query/suggest.h"

static struct values
finish_mean(const struct measure *measure, const struct finishing *groups)
{
	const struct decimal *sums = groups->states;
	struct decimal *means = ARENA_ARRAY(groups->arena, struct decimal, groups->count);

	for (uint32_t i = 0; i < groups->count; i++)
		means[i] = groups->counts[i] > 0
		    ? decimal_trim(decimal_divide(sums[i], groups->counts[i]), 0)
		    : DECIMAL_MISSING;
	return values_of_decimals(groups->arena, means, groups->count, FORM_NUMBER);
}

static struct values
finish_share(const struct measure *measure, const struct finishing *groups)
{
	const uint64_t *counts = groups->states;
	struct decimal *hundredfold = ARENA_ARRAY(groups->arena, struct decimal, groups->count);

	for (uint32_t i = 0; i < groups->count; i++)
		hundredfold[i] = (struct decimal){ (int128)100 * counts[i], 0 };
	return finish_mean(measure,
	    &(struct finishing){
		groups->arena, groups->count, hundredfold, .counts = groups->totals });
}

static const struct aggregate_kind count_kind = { "count", ARGUMENT_OPTIONAL,
	.accumulator = &accumulate_count };
static const struct aggregate_kind sum_kind = { "sum", ARGUMENT_NEEDED,
	.accumulator = &accumulate_sum };
static const struct aggregate_kind min_kind = { "min", ARGUMENT_NEEDED,
	.accumulator = &accumulate_min };
static const struct aggregate_kind max_kind = { "max", ARGUMENT_NEEDED,
	.accumulator = &accumulate_max };
static const struct aggregate_kind mean_kind = { "mean", ARGUMENT_NEEDED, &accumulate_sum,
	.needs_counter = true, .finish = finish_mean };
static const struct aggregate_kind pct_kind = { "pct", ARGUMENT_NONE, &accumulate_count,
	.needs_totals = true, .finish = finish_share };

static const struct aggregate_kind *const kinds[] = { &count_kind, &pct_kind, &sum_kind, &min_kind,
	&max_kind, &mean_kind, &aggregate_distinct, &aggregate_approx };

static size_t
find_collector(struct aggregates *all, const struct aggregate_kind *kind, const struct expr *expr,
    struct bytes text, const char *user, struct zone zone)
{
	for (size_t i = 0; i < all->ncollectors; i++) {
		const struct collector *known = &all->collectors[i];

		if (known->kind == kind->accumulator && known->tally == kind->tally &&
		    bytes_is(text, known->text))
			return i;
	}
	const bool takes_times = kind->accumulator == nullptr || kind->accumulator->takes_times;
	APPEND(all->collectors, all->ncollectors) = (struct collector){ kind->accumulator,
		kind->tally, expr, memory_string(text), { user, takes_times, zone, false, false } };
	return all->ncollectors - 1;
}

static void
append(struct aggregates *all, struct aggregate aggregate, const struct expr *expr,
    struct bytes text, struct zone zone)
{
	const char *user = aggregate.text + (*aggregate.text == ':');

	aggregate.main = find_collector(all, aggregate.kind, expr, text, user, zone);
	aggregate.counter = aggregate.kind->needs_counter
	    ? find_collector(all, &count_kind, expr, text, user, zone)
	    : SIZE_MAX;
	APPEND(all->list, all->count) = aggregate;
}

/* Takes over the name, which is null for the usual one. word is the kind as it was spelled. */
static bool
add(struct aggregates *all, struct aggregate aggregate, struct bytes word, struct excerpt argument,
    const struct scope *scope, struct error *error)
{
	const bool has_argument = argument.part.size > 0;
	struct expr *expr = has_argument ? term_parse_expr(argument, scope, error) : nullptr;

	if (has_argument && expr == nullptr) {
		free(aggregate.name);
		return false;
	}
	const char *subject = has_argument ? expr_name(expr) : "";
	aggregate.text = memory_printf("%.*s%s%.*s", BYTES_SHOWN(word), has_argument ? ":" : "",
	    (int)argument.part.size, argument.part.data);
	if (aggregate.name == nullptr && word.size == 0)
		aggregate.name = memory_printf("%s", subject);
	if (aggregate.name == nullptr)
		aggregate.name = memory_printf("%.*s%s%s", BYTES_SHOWN(word),
		    has_argument ? "_" : "", subject + (*subject == '$'));
	/* So that -s and --having can name p99.9 without quotes. */
	for (char *dot = aggregate.name;
	    dot < aggregate.name + word.size && bytes_starts(bytes_of(aggregate.name), word); dot++)
		if (*dot == '.')
			*dot = '_';
	if (has_argument)
		APPEND(all->exprs, all->nexprs) = expr;
	append(all, aggregate, expr, argument.part, scope->zone);
	return true;
}

static bool
find_kind(struct aggregate *aggregate, struct excerpt word, struct error *error)
{
	const char *names[COUNT_OF(kinds)];

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		names[i] = kinds[i]->name;
		aggregate->kind = kinds[i];
		if (bytes_is(word.part, names[i]))
			return true;
	}
	aggregate->kind = &aggregate_percentile;
	if (word.part.size > 1 && *word.part.data == 'p' && is_digit(word.part.data[1])) {
		return (decimal_parse(bytes_after(word.part, 1), &aggregate->percent) &&
			   aggregate->percent.scale <= 9 &&
			   decimal_compare(aggregate->percent, (struct decimal){ 100, 0 }) <= 0) ||
		    excerpt_fail(word, error, "a percentile runs from p0 to p100, as p50 or p99.9");
	}
	char *wrong = memory_string(word.part);
	const char *nearest = strcmp(wrong, "avg") == 0 ? "mean"
	    : strcmp(wrong, "median") == 0              ? "p50"
					   : suggest_nearest(wrong, names, COUNT_OF(names));
	excerpt_fail(word, error, "unknown aggregate '%s'; %s%s%s", wrong,
	    nearest != nullptr
		? "did you mean "
		: "there are count, pct, and sum, min, max, mean, distinct, approx and "
		  "pNN, as in sum:bytes",
	    nearest != nullptr ? nearest : "", nearest != nullptr ? "?" : "");
	free(wrong);
	return false;
}

static bool
parse_one(
    struct aggregates *all, struct excerpt item, const struct scope *scope, struct error *error)
{
	struct aggregate aggregate = { .name = term_take_name(&item) };
	struct excerpt word = item;

	word.part.size = MIN(strcspn(item.part.data, ":("), item.part.size);
	const bool has_colon = word.part.size < item.part.size && *bytes_end(word.part) == ':';
	item.part = bytes_after(item.part, word.part.size + has_colon);
	bool good = find_kind(&aggregate, word, error);
	if (good && aggregate.kind->argument == ARGUMENT_NONE && item.part.size > 0)
		good =
		    excerpt_fail(item, error, "%.*s takes no expression", BYTES_SHOWN(word.part));
	else if (good &&
	    (item.part.size > 0 ? !has_colon
				: has_colon || aggregate.kind->argument == ARGUMENT_NEEDED))
		good = excerpt_fail(word, error,
		    "a colon and an expression must follow, as in %.*s:bytes",
		    BYTES_SHOWN(word.part));
	if (!good)
		free(aggregate.name);
	return good && add(all, aggregate, word.part, item, scope, error);
}

bool
aggregates_parse(
    struct aggregates *all, const char *list, const struct scope *scope, struct error *error)
{
	for (struct excerpt rest = excerpt_of(list); rest.part.data != nullptr;)
		if (!parse_one(all, term_next(&rest), scope, error))
			return false;
	return true;
}

bool
aggregates_parse_sums(
    struct aggregates *all, const char *list, const struct scope *scope, struct error *error)
{
	for (struct excerpt rest = excerpt_of(list); rest.part.data != nullptr;) {
		struct excerpt item = term_next(&rest);

		if (item.part.size == 0)
			return excerpt_fail(item, error, "a column must come here");
		const struct aggregate sum = { .name = term_take_name(&item), .kind = &sum_kind };
		if (!add(all, sum, BYTES(""), item, scope, error))
			return false;
	}
	return true;
}

void
aggregates_add_sum(struct aggregates *all, const char *column)
{
	const struct aggregate sum = { .name = memory_string(bytes_of(column)),
		.text = memory_string(bytes_of(column)),
		.kind = &sum_kind };
	struct expr *expr = expr_column(column);

	APPEND(all->exprs, all->nexprs) = expr;
	append(all, sum, expr, bytes_of(column), (struct zone){ 0 });
}

bool
aggregates_add_saved(
    struct aggregates *all, const char *name, const char *text, struct error *error)
{
	struct bytes argument = bytes_of(text);
	const struct excerpt word = { text, bytes_cut(&argument, ':') };
	struct aggregate aggregate = { 0 };
	struct expr *expr = nullptr;

	if (!find_kind(&aggregate, word, error))
		return false;
	if (argument.size > 0)
		APPEND(all->exprs, all->nexprs) = expr = expr_column(argument.data);
	aggregate.name = memory_string(bytes_of(name));
	aggregate.text = memory_string(bytes_of(text));
	append(all, aggregate, expr, argument, (struct zone){ 0 });
	return true;
}

void
aggregates_count_rows(struct aggregates *all)
{
	find_collector(all, &count_kind, nullptr, BYTES(""), count_kind.name, (struct zone){ 0 });
}

void
aggregates_borrow(
    struct aggregates *all, const struct aggregates *other, const struct aggregate *one)
{
	const struct collector *collector = &other->collectors[one->main];
	struct aggregate copy = *one;

	copy.name = memory_string(bytes_of(one->name));
	copy.text = memory_string(bytes_of(one->text));
	append(all, copy, collector->expr, bytes_of(collector->text), collector->measure.zone);
}

void
aggregates_free(struct aggregates *all)
{
	for (size_t i = 0; i < all->count; i++) {
		free(all->list[i].name);
		free(all->list[i].text);
	}
	for (size_t i = 0; i < all->ncollectors; i++)
		free(all->collectors[i].text);
	for (size_t i = 0; i < all->nexprs; i++)
		expr_free(all->exprs[i]);
	free(all->exprs);
	free(all->list);
	free(all->collectors);
	*all = (struct aggregates){ 0 };
}
