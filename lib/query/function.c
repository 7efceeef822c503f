#include "query/function.h"

#include <inttypes.h>

#include "query/suggest.h"

#define BUCKET(unit, width)                                                                        \
	"time", .needs = DOMAIN_TIME, .result = TYPE_TIME, .apply = apply_bucket,                  \
	    .bucketing = { unit, width }
#define MAP(how) .result = TYPE_TEXT, .apply = apply_map, .map = (how)

static const struct function functions[] = {
	{ "second", BUCKET(BUCKET_SECONDS, 1) },
	{ "minute", BUCKET(BUCKET_SECONDS, 60) },
	{ "hour", BUCKET(BUCKET_SECONDS, 3600) },
	{ "day", BUCKET(BUCKET_DAYS, 1) },
	{ "week", BUCKET(BUCKET_DAYS, 7) },
	{ "month", BUCKET(BUCKET_MONTHS, 1) },
	{ "year", BUCKET(BUCKET_MONTHS, 12) },
	{ "bucket", "time, 5m", 1, .needs = DOMAIN_TIME, .result = TYPE_TIME,
	    .prepare = prepare_bucket, .apply = apply_bucket },
	{ "epoch", "time", .needs = DOMAIN_TIME, .result = TYPE_NUMBER, .apply = apply_epoch },
	{ "strftime", "time, '%H:%M'", 1, .needs = DOMAIN_TIME, .result = TYPE_TEXT,
	    .prepare = prepare_strftime, .apply = apply_strftime },
	{ "path", "url", MAP(map_path) },
	{ "query", "url", MAP(map_query) },
	{ "param", "url, 'name'", 1, MAP(map_param) },
	{ "route", "url", MAP(map_route) },
	{ "domain", "referer", MAP(map_domain) },
	{ "urldecode", "url", MAP(map_urldecode) },
	{ "substr", "url, 1, 100", 1, 1, .prepare = prepare_substr, MAP(map_substr) },
	{ "match", "url, 'REGEX'", 1, .result = TYPE_TEXT, .prepare = prepare_match,
	    .apply = apply_match },
	{ "lower", "host", MAP(map_lower) },
	{ "class", "status", .needs = DOMAIN_NUMBER, .result = TYPE_TEXT, .apply = apply_class },
	{ "subnet", "ip, 24", 1, 1, .prepare = prepare_subnet, MAP(map_subnet) },
	{ "device", "agent", MAP(map_device) },
};

const struct function *
function_find(struct excerpt name, struct error *error)
{
	const char *names[COUNT_OF(functions)];

	for (size_t i = 0; i < COUNT_OF(functions); i++) {
		if (bytes_is(name.part, functions[i].name))
			return &functions[i];
		names[i] = functions[i].name;
	}
	char *word = memory_string(name.part);
	const char *nearest = suggest_nearest(word, names, COUNT_OF(names));
	if (nearest != nullptr)
		excerpt_fail(
		    name, error, "unknown function '%s'; did you mean '%s'?", word, nearest);
	else
		excerpt_fail(name, error, "unknown function '%.*s'; logcol-expr(7) lists them",
		    BYTES_SHOWN(name.part));
	free(word);
	return nullptr;
}

const char *
function_parameters(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(functions); i++)
		if (strcmp(name, functions[i].name) == 0)
			return functions[i].parameters;
	return nullptr;
}

void
function_list(struct buffer *calls)
{
	for (size_t i = 0; i < COUNT_OF(functions); i++)
		buffer_printf(calls, "%s(%s)\n", functions[i].name, functions[i].parameters);
}

bool
function_bind(struct expr *call, struct error *error)
{
	const struct function *function = call->function;

	if (call->noperands < 1 + function->nrequired ||
	    call->noperands > 1 + function->nrequired + function->noptional)
		return excerpt_fail(call->place, error,
		    "wrong number of arguments; write as %s(%s)", function->name,
		    function->parameters);
	for (size_t i = 1; i < call->noperands; i++)
		if (call->operands[i]->kind != EXPR_LITERAL)
			return excerpt_fail(call->operands[i]->place, error,
			    "this argument must be a constant, as in %s(%s)", function->name,
			    function->parameters);
	call->name = function->name;
	call->bucketing = function->bucketing;
	call->cost =
	    function->needs != DOMAIN_BYTES ? COST_MAY_FAIL : MAX(call->cost, COST_COMPUTED);
	return function->prepare == nullptr || function->prepare(call, error);
}

static const char *
needed(const struct expr *call)
{
	return call->function->needs == DOMAIN_TIME ? "time" : "number";
}

bool
function_check_type(const struct expr *call, enum column_type type, struct error *error)
{
	const enum domain needs = call->function->needs, given = domain_of_type(type);
	const struct excerpt subject = call->operands[0]->place;

	return needs == DOMAIN_BYTES || given == DOMAIN_BYTES || given == needs ||
	    excerpt_fail(subject, error, "%s() needs a %s, and %.*s is not one", call->name,
		needed(call), BYTES_SHOWN(subject.part));
}

struct summary
function_summarize(const struct expr *call, struct summary summary)
{
	struct clock clock = { .zone = call->zone };

	if (summary.form != FORM_TIME || !instant_in_range(summary.least) ||
	    !instant_in_range(summary.greatest))
		return (struct summary){ 0 };
	if (call->function->apply == apply_epoch) {
		summary.form = FORM_NUMBER;
		return summary;
	}
	if (!expr_is_time_bucket(call))
		return (struct summary){ 0 };
	const uint8_t scale = bucketing_scale(call->bucketing);
	summary.least =
	    (struct decimal){ bucket_of(call->bucketing, &clock, summary.least).start, scale };
	summary.greatest =
	    (struct decimal){ bucket_of(call->bucketing, &clock, summary.greatest).start, scale };
	return summary;
}

bool
function_integer(
    struct expr *call, size_t index, uint32_t least, uint32_t most, struct error *error)
{
	if (index + 1 >= call->noperands)
		return true;
	const struct expr *argument = call->operands[index + 1];
	const struct decimal number = argument->literal.keys[DOMAIN_NUMBER];
	if (!argument->literal.fits[DOMAIN_NUMBER] || number.scale != 0 || number.units < least ||
	    number.units > most)
		return excerpt_fail(argument->place, error,
		    "expected a whole number from %" PRIu32 " to %" PRIu32, least, most);
	call->integers[index] = (uint32_t)number.units;
	return true;
}

bool
function_read(const struct expr *call, const struct view *view, const struct column *column,
    uint32_t code, struct clock *clock, struct decimal *key, bool *is_missing)
{
	const struct values *values = &column->values;

	*is_missing = !domain_key(call->function->needs, values, code, clock, key);
	return !*is_missing || value_is_missing(values, code) ||
	    (column->type == TYPE_FOREIGN && values->form == FORM_TEXT &&
		bytes_is(values->texts[code], "-")) ||
	    view_fail(view, values, code, "is not a %s, which %.*s needs", needed(call),
		BYTES_SHOWN(call->place.part));
}
