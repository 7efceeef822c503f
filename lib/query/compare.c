#include "query/compare.h"

#include "base/escape.h"

static unsigned
order_of(int sign)
{
	return sign == 0 ? ORDER_EQUAL : sign < 0 ? ORDER_LESS : ORDER_GREATER;
}

static bool
holds(const struct expr *comparison, int sign)
{
	return (comparison->relation & order_of(sign)) != 0;
}

static enum domain
domain_with_literal(const struct expr *comparison, enum column_type type)
{
	return literal_domain(
	    &comparison->operands[1]->literal, type, comparison->relation != ORDER_EQUAL);
}

bool
compare_refuse(const struct expr *subject, enum column_type type, struct bytes literal,
    struct excerpt place, struct error *error)
{
	const struct bytes name = subject->place.part;

	if (type == TYPE_TIME)
		return excerpt_fail(place, error,
		    "%.*s is a time, and '%.*s' is not; write one as 2026-01-11T18:30:00Z",
		    BYTES_SHOWN(name), BYTES_SHOWN(literal));
	if (literal.size == 3 && bytes_ends(literal, BYTES("xx")))
		return excerpt_fail(place, error,
		    "'%.*s' is not a number; try class(%.*s) == '%.*s'", BYTES_SHOWN(literal),
		    BYTES_SHOWN(name), BYTES_SHOWN(literal));
	return excerpt_fail(place, error, "%.*s is a number, and '%.*s' is not", BYTES_SHOWN(name),
	    BYTES_SHOWN(literal));
}

/* What the types allow, but these very columns cannot hold. */
static bool
check_sense(const struct expr *subject, const struct expr *constant, struct error *error)
{
	const struct literal *literal = &constant->literal;
	const bool is_column = subject->kind == EXPR_COLUMN;
	const bool is_class = subject->kind == EXPR_CALL && strcmp(subject->name, "class") == 0;

	if (is_class && literal->origin == LITERAL_BARE && literal->spelled == DOMAIN_NUMBER)
		return excerpt_fail(constant->place, error,
		    "%.*s is text such as '5xx', not a number", BYTES_SHOWN(subject->place.part));
	return !is_column || !literal->is_duration ||
	    (strcmp(subject->name, "bytes") != 0 && strcmp(subject->name, "status") != 0) ||
	    excerpt_fail(constant->place, error,
		"%s is no duration; the units of size are K, M and G", subject->name);
}

bool
compare_check_types(const struct expr *comparison, const struct block *block, struct error *error)
{
	const struct expr *left = comparison->operands[0], *right = comparison->operands[1];
	const enum column_type type = expr_type(left, block);

	if (right->kind == EXPR_LITERAL && !check_sense(left, right, error))
		return false;
	if (right->kind == EXPR_LITERAL)
		return right->literal.fits[domain_with_literal(comparison, type)] ||
		    compare_refuse(left, type, right->literal.written, right->place, error);
	const enum domain one = domain_of_type(type),
			  other = domain_of_type(expr_type(right, block));
	return one == other || one == DOMAIN_BYTES || other == DOMAIN_BYTES ||
	    excerpt_fail(comparison->place, error,
		"a time cannot be compared with a number; epoch() makes it one");
}

/* The relation is a range of units, and one unsigned comparison tests both of its ends. */
static void
test_units(unsigned relation, struct decimal key, const struct values *values, uint8_t *set)
{
	const int128 beyond = (int128)INT64_MAX * 2;
	struct decimal floor = key;

	if (!decimal_rescale(&floor, values->scale))
		floor.units = key.units < 0 ? -beyond : beyond;
	const bool exact = decimal_compare(floor, key) == 0;
	const int128 below = MAX(MIN(floor.units, beyond), -beyond);
	const bool with_key = exact && (relation & ORDER_EQUAL) != 0;
	const int128 least = MAX(relation & ORDER_LESS ? -beyond : below + !with_key, -INT64_MAX);
	const int128 greatest =
	    MIN(relation & ORDER_GREATER ? beyond : below - (exact && !with_key), INT64_MAX);

	if (least > greatest) {
		memset(set, 0, values->count);
		return;
	}
	const uint64_t start = (uint64_t)least, span = (uint64_t)(greatest - least);
	const int64_t *numbers = values->numbers;
#pragma GCC unroll 4
	for (size_t i = 0, count = values->count; i < count; i++)
		set[i] = (uint64_t)numbers[i] - start <= span;
}

static void
test_bytes(
    const struct expr *comparison, struct arena *arena, const struct column *column, uint8_t *set)
{
	const struct bytes wanted = comparison->operands[1]->literal.raw;
	const struct bytes *texts = values_texts(arena, &column->values);
	const uint32_t count = column->values.count;

	/* Only text from elsewhere can spell the same bytes in two ways. */
	if (comparison->relation == ORDER_EQUAL && column->type != TYPE_FOREIGN) {
		const struct bytes spelled = escape(arena, wanted);

		for (uint32_t i = 0; i < count; i++)
			set[i] = bytes_equal(texts[i], spelled);
		return;
	}
	for (uint32_t i = 0; i < count; i++)
		set[i] = texts[i].size > 0 &&
		    holds(comparison, bytes_compare(unescape(arena, texts[i]), wanted));
}

struct flags
compare_with_literal(const struct expr *comparison, const struct view *view, struct column *column)
{
	const struct literal *literal = &comparison->operands[1]->literal;
	const enum domain domain = domain_with_literal(comparison, column->type);
	const bool wants_missing = literal->raw.size == 0 && comparison->relation == ORDER_EQUAL;
	const struct values *values = &column->values;
	struct clock clock = expr_reading_clock(comparison, column->type);
	struct decimal key;

	if (domain == DOMAIN_BYTES && values->form != FORM_TEXT && !wants_missing)
		view_distinct(view, column);
	const struct flags flags = flags_new(view->arena, values->count, values->codes);
	if (wants_missing)
		for (uint32_t code = 0; code < flags.count; code++)
			flags.set[code] = value_is_missing(values, code);
	else if (domain == DOMAIN_BYTES)
		test_bytes(comparison, view->arena, column, flags.set);
	else if (domain_has_form(domain, values->form))
		test_units(comparison->relation, literal->keys[domain], values, flags.set);
	else
		for (uint32_t code = 0; code < flags.count; code++)
			flags.set[code] = domain_key(domain, values, code, &clock, &key) &&
			    holds(comparison, decimal_compare(key, literal->keys[domain]));
	return flags;
}

/* A value, and the first of the domains tried that it fits. */
struct reading {
	struct decimal key;
	struct bytes raw;
	enum domain domain;
};

static const struct reading *
read_values(const struct expr *comparison, const struct view *view, struct column *column,
    enum domain first, enum domain last)
{
	const struct values *values = view_distinct(view, column);
	const struct bytes *texts = values_texts(view->arena, values);
	struct reading *readings = ARENA_ZEROS(view->arena, struct reading, values->count);
	struct clock clock = expr_reading_clock(comparison, column->type);

	for (uint32_t code = 0; code < values->count; code++) {
		struct reading *reading = &readings[code];

		reading->raw = unescape(view->arena, texts[code]);
		for (enum domain at = first; at <= last && reading->domain == DOMAIN_BYTES; at++)
			if (domain_key(at, values, code, &clock, &reading->key))
				reading->domain = at;
	}
	return readings;
}

static bool
test_readings(
    const struct expr *comparison, const struct reading *a, const struct reading *b, bool is_typed)
{
	if (a->raw.size == 0 || b->raw.size == 0)
		return comparison->relation == ORDER_EQUAL && a->raw.size == b->raw.size;
	if (a->domain == b->domain && a->domain != DOMAIN_BYTES)
		return holds(comparison, decimal_compare(a->key, b->key));
	return !is_typed && holds(comparison, bytes_compare(a->raw, b->raw));
}

static void
test_unit_pairs(const struct expr *comparison, const struct values *left,
    const struct values *right, struct flags flags)
{
	for (uint32_t row = 0; row < flags.count; row++) {
		const int64_t a = left->numbers[values_code(left, row)];
		const int64_t b = right->numbers[values_code(right, row)];

		flags.set[row] = holds(comparison, (a > b) - (a < b)) &&
		    (comparison->relation == ORDER_EQUAL || MIN(a, b) != NUMBER_MISSING);
	}
}

struct flags
compare_columns(const struct expr *comparison, const struct view *view, struct column *left,
    struct column *right)
{
	const enum domain typed = MAX(domain_of_type(left->type), domain_of_type(right->type));
	const bool are_texts = left->type == TYPE_TEXT && right->type == TYPE_TEXT;
	const struct flags flags = flags_new(view->arena, view->rows, nullptr);
	enum domain first = are_texts ? DOMAIN_ADDRESS : DOMAIN_NUMBER, last = DOMAIN_ADDRESS;

	if (typed != DOMAIN_BYTES)
		first = last = typed;
	if (domain_has_form(first, left->values.form) && left->values.form == right->values.form &&
	    left->values.scale == right->values.scale) {
		test_unit_pairs(comparison, &left->values, &right->values, flags);
		return flags;
	}
	const struct reading *lefts = read_values(comparison, view, left, first, last);
	const struct reading *rights = read_values(comparison, view, right, first, last);
	for (uint32_t row = 0; row < view->rows; row++)
		flags.set[row] = test_readings(comparison, &lefts[values_code(&left->values, row)],
		    &rights[values_code(&right->values, row)], typed != DOMAIN_BYTES);
	return flags;
}

enum verdict
compare_verdict(const struct expr *comparison, enum column_type type, const struct summary *summary)
{
	const struct literal *literal = &comparison->operands[1]->literal;
	const enum domain domain = domain_with_literal(comparison, type);

	if (literal->raw.size == 0 && comparison->relation == ORDER_EQUAL)
		return summary->has_missing ? VERDICT_UNKNOWN : VERDICT_NO_ROW;
	if (!domain_has_form(domain, summary->form))
		return VERDICT_UNKNOWN;
	const unsigned lowest = order_of(decimal_compare(summary->least, literal->keys[domain]));
	const unsigned highest =
	    order_of(decimal_compare(summary->greatest, literal->keys[domain]));
	/* Every order from the least value's to the greatest's. */
	const unsigned possible = 2 * highest - lowest;

	if ((possible & comparison->relation) == 0)
		return VERDICT_NO_ROW;
	return (possible & ~comparison->relation) == 0 && !summary->has_missing ? VERDICT_EVERY_ROW
										: VERDICT_UNKNOWN;
}
