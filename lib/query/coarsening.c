#include "query/coarsening.h"

#include "query/expr_node.h"
#include "query/select.h"
#include "query/spelling.h"

/* A key of the partials. */
struct held_key {
	const char *name, *spelling;
	const char *column; /* its name, spelled */
	const char *kept; /* an expression that gives it again; a bucket's is a bucket */
	struct bytes subject; /* of a time bucket; empty for any other key */
	struct bucketing bucketing;
};

struct nesting {
	const struct held_key *key;
	struct bucketing coarse;
	struct bytes text;
};

struct coarsening {
	const struct facts *facts;
	struct zone held_zone;
	const struct scope *scope;
	bool changes_zone;
	size_t nkeys, nnestings;
	struct held_key *keys;
	struct nesting *nestings;
	struct schema names;
	struct arena arena;
};

static struct held_key
read_key(struct coarsening *self, const struct fact *fact)
{
	const char *column = spelling_of_column(&self->arena, fact->name);
	struct held_key key = { fact->name, fact->text, column, column, BYTES(""), { 0 } };
	struct error ignored;

	/* With a list, parsing would open a file that the partial names. */
	if (spelling_subject(fact->text).size == 0 ||
	    strchr(bytes_end(spelling_subject(fact->text)), '@') != nullptr)
		return key;
	const char *again = spelling_with_subject(&self->arena, fact->text, bytes_of(column));
	struct expr *call = expr_parse_value(excerpt_of(again), self->scope, &ignored);
	if (call != nullptr && expr_is_time_bucket(call)) {
		key.kept = again;
		key.subject = spelling_subject(fact->text);
		key.bucketing = call->bucketing;
	}
	expr_free(call);
	return key;
}

struct coarsening *
coarsening_new(const struct facts *facts, struct zone held, const struct scope *scope)
{
	struct coarsening *self = NEW(struct coarsening);

	*self = (struct coarsening){ .facts = facts, .held_zone = held, .scope = scope };
	self->changes_zone = strcmp(spelling_of_zone(&self->arena, held),
				 spelling_of_zone(&self->arena, scope->zone)) != 0;
	for (const struct fact *fact; (fact = facts_at(facts, FACT_KEY, self->nkeys)) != nullptr;) {
		const struct held_key key = read_key(self, fact);

		APPEND(self->keys, self->nkeys) = key;
		schema_add(&self->names, (struct schema_column){ .name = fact->name });
	}
	return self;
}

void
coarsening_free(struct coarsening *self)
{
	schema_free(&self->names);
	arena_free(&self->arena);
	free(self->keys);
	free(self->nestings);
	free(self);
}

bool
coarsening_check_zone(const struct coarsening *self, struct error *error)
{
	const struct held_key *key = self->keys;

	for (size_t i = 0; self->changes_zone && i < self->facts->count; i++) {
		const struct fact *fact = &self->facts->list[i];
		const struct bytes subject = fact->kind == FACT_KEY ? key++->subject : BYTES("");

		if ((fact->kind == FACT_KEY || fact->kind == FACT_WHERE ||
			fact->kind == FACT_STATE) &&
		    spelling_may_need_zone(subject.size > 0 ? subject : bytes_of(fact->text)))
			return fail_misuse(error,
			    "--tz: the partials are of a different zone, %.100s, on which %.600s "
			    "may depend",
			    facts_at(self->facts, FACT_ZONE, 0)->text, fact->text);
	}
	return true;
}

const struct schema *
coarsening_names(const struct coarsening *self)
{
	return &self->names;
}

static const struct held_key *
key_named_by(const struct coarsening *self, const struct expr *expr)
{
	const struct schema_column *column =
	    expr_is_column(expr) ? schema_find(&self->names, expr_name(expr)) : nullptr;

	return column != nullptr ? &self->keys[column - self->names.columns] : nullptr;
}

static const struct held_key *
key_kept_by(const struct coarsening *self, const struct expr *expr, const char *spelling)
{
	const struct held_key *spelled = nullptr;

	for (size_t i = self->nkeys; i-- > 0;)
		if (strcmp(self->keys[i].spelling, spelling) == 0)
			spelled = &self->keys[i];
	const struct held_key *named = key_named_by(self, expr);
	return named != nullptr ? named : spelled;
}

/* So day(time) may be asked of hour(time), as day(hour) may. Prefers a key that nests. */
static const struct held_key *
bucket_within(const struct coarsening *self, const struct expr *call, const char *spelling)
{
	const struct held_key *found = key_named_by(self, call->operands[0]);

	if (found != nullptr)
		return found->subject.size > 0 ? found : nullptr;
	for (const struct held_key *key = self->keys; key < self->keys + self->nkeys; key++)
		if (bytes_equal(key->subject, spelling_subject(spelling)) &&
		    (found == nullptr || !bucketing_nests(found->bucketing, call->bucketing)))
			found = key;
	return found;
}

const char *
coarsening_add_key(
    struct coarsening *self, struct excerpt item, struct terms *keys, struct error *error)
{
	struct arena *arena = &self->arena;
	char *name = term_take_name(&item);
	struct expr *expr = term_parse_expr(item, self->scope, error);

	if (expr == nullptr) {
		free(name);
		return nullptr;
	}
	const char *spelling = spelling_of(arena, item.part, self->scope, nullptr), *text = nullptr;
	const struct held_key *key = key_kept_by(self, expr, spelling);

	if (name == nullptr)
		name = memory_string(bytes_of(key != nullptr ? key->name : expr_name(expr)));
	if (key != nullptr) {
		text = key->kept;
		spelling = key->spelling;
	} else if (expr_is_time_bucket(expr) &&
	    (key = bucket_within(self, expr, spelling)) != nullptr) {
		text = spelling_with_subject(arena, spelling, bytes_of(key->column));
		spelling = spelling_with_subject(arena, spelling, key->subject);
	} else {
		spelling = spelling_of(arena, item.part, self->scope, self->facts);
	}
	if (text != nullptr) {
		expr_free(expr);
		expr = text == key->column ? expr_column(key->name)
					   : expr_parse_value(excerpt_of(text), self->scope, error);
	}
	APPEND(keys->list, keys->count) = (struct term){ name, expr };
	return expr != nullptr && coarsening_check(self, expr, error) ? spelling : nullptr;
}

bool
coarsening_check(struct coarsening *self, const struct expr *expr, struct error *error)
{
	const bool is_bucket = expr_is_time_bucket(expr);
	const struct held_key *key = key_named_by(self, is_bucket ? expr->operands[0] : expr);

	if (key == nullptr || key->subject.size == 0) {
		for (size_t i = 0; i < expr->noperands; i++)
			if (!coarsening_check(self, expr->operands[i], error))
				return false;
		return true;
	}
	const struct bucketing coarse = is_bucket ? expr->bucketing : key->bucketing;
	if (!bucketing_nests(key->bucketing, coarse))
		return fail_misuse(error,
		    "the partials' buckets, %.200s, do not nest in %.*s: one may lie in two",
		    key->spelling, BYTES_SHOWN(expr->place.part));
	if (self->changes_zone || !bucketing_nests(coarse, key->bucketing))
		APPEND(self->nestings, self->nnestings) =
		    (struct nesting){ key, coarse, expr->place.part };
	return true;
}

static bool
starts_bucket(const struct coarsening *self, const struct held_key *key, struct decimal instant)
{
	struct clock clock = { .zone = self->held_zone };

	return key->subject.size == 0 ||
	    decimal_compare(instant,
		(struct decimal){ bucket_of(key->bucketing, &clock, instant).start,
		    bucketing_scale(key->bucketing) }) == 0;
}

struct expr *
coarsening_bound(
    struct coarsening *self, struct decimal instant, bool is_until, struct error *error)
{
	const char *option = is_until ? "--until" : "--since";
	char when[INSTANT_MOST_BYTES];

	*instant_format(when, instant, 0, nullptr) = '\0';
	error_format(
	    error, EXIT_MISUSE, "%s: no key of the partials is time or a bucket of it", option);
	for (const struct held_key *key = self->keys; key < self->keys + self->nkeys; key++) {
		if (strcmp(key->spelling, "time") != 0 && !bytes_is(key->subject, "time"))
			continue;
		if (!starts_bucket(self, key, instant)) {
			error_format(error, EXIT_MISUSE,
			    "%s: %s lies inside a bucket of the partials, %.200s; give the start "
			    "of one",
			    option, when, key->spelling);
			continue;
		}
		char *text = memory_printf("%s %s %s", key->column, is_until ? "<" : ">=", when);
		const char *kept = arena_string(&self->arena, bytes_of(text));
		free(text);
		return expr_parse_condition(excerpt_of(kept), self->scope, error);
	}
	return nullptr;
}

/* A later instant never has an earlier bucket, so a bucket's first and last instants decide. */
static bool
check_nesting(const struct coarsening *self, const struct nesting *nesting, struct block *block,
    struct error *error)
{
	const struct bucketing fine = nesting->key->bucketing;
	struct clock held = { .zone = self->held_zone }, clock = { .zone = self->scope->zone };
	struct column *column = block_column(block, nesting->key->name, error);
	char when[INSTANT_MOST_BYTES];
	struct decimal first;

	if (column == nullptr)
		return false;
	values_make_distinct(&block->arena, &column->values, block->rows);
	for (uint32_t code = 0; code < column->values.count; code++) {
		if (!value_instant(&column->values, code, nullptr, &first))
			continue;
		const struct decimal last = { bucket_next(fine, &held, first) - 1,
			bucketing_scale(fine) };
		if (bucket_of(nesting->coarse, &clock, first).start ==
		    bucket_of(nesting->coarse, &clock, last).start)
			continue;
		*instant_format(when, first, 0, &held) = '\0';
		return fail_misuse(error,
		    "%s: the partials' buckets, %.200s, do not nest in %.*s of the zone %s: the "
		    "one from %s lies in two",
		    block->origin.file, nesting->key->spelling, BYTES_SHOWN(nesting->text),
		    spelling_of_zone(&block->arena, clock.zone), when);
	}
	return true;
}

static enum flow
check_nestings(void *context, struct block *block, struct error *error)
{
	const struct coarsening *self = context;

	for (size_t i = 0; i < self->nnestings && block->rows > 0; i++)
		if (!check_nesting(self, &self->nestings[i], block, error))
			return FLOW_FAILED;
	return FLOW_ON;
}

struct step
coarsening_check_step(struct coarsening *self)
{
	return (struct step){ .run = check_nestings, .context = self };
}

static enum flow
replace_keys(void *keys, struct block *block, struct error *error)
{
	const struct step project = step_project(keys);
	struct column **columns = block->columns;
	const size_t ncolumns = block->ncolumns;

	if (project.run(project.context, block, error) != FLOW_ON)
		return FLOW_FAILED;
	for (size_t i = 0; i < ncolumns; i++)
		if (columns[i]->hidden)
			block_append(block, columns[i]);
	return FLOW_ON;
}

struct step
coarsening_key_step(const struct terms *keys)
{
	return (struct step){ .run = replace_keys, .context = (void *)keys };
}
