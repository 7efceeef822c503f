/* A layout is a JSON object less its values, with the columns that its keys were given. */
#ifndef LOGCOL_LOG_JSON_LAYOUT_H
#define LOGCOL_LOG_JSON_LAYOUT_H

#include "log/json.h"

struct json_step {
	struct bytes before;
	enum json_type type;
	enum cut cut;
	uint32_t level;
	const struct trial *trials;
	const struct field *fields;
	const struct field *copy; /* may be null; under the key's own name, which was asked for */
};

struct json_layout {
	size_t count;
	struct json_step *steps;
	struct bytes tail;
	const struct field *syslog;
	struct json_layout *next; /* with the same text, for values that suit other meanings */
};

/* Beyond so many for one text, the oldest are not tried. */
enum { MOST_ALTERNATIVES = 8 };

struct json_matcher {
	struct arena arena, scratch;
	struct dict key_sets;
	struct json_naming **namings;
	struct dict texts; /* of layouts */
	struct json_layout **layouts;
	const struct json_layout *last;
	struct buffer members, text;
};

/* For the object that was scanned last. It lasts as long as the matcher. */
struct json_layout *json_layout_new(struct matcher *, bool has_header, struct bytes object);

static inline bool
fares_alike(struct matcher *matcher, const struct trial *trial, struct bytes value)
{
	for (; trial != nullptr; trial = trial->next)
		if (trial->suited !=
		    (value.size > 1 ? matcher_accepts(matcher, &trial->field, value)
				    : naming_suits(&trial->field, value)))
			return false;
	return true;
}

static inline const char *
value_end(
    const struct matcher *matcher, const struct json_step *step, const char *at, const char *end)
{
	if (step->type == JSON_STRING)
		return matcher_closing_quote(matcher, at, end);
	if (step->type == JSON_BARE)
		return json_bare_end(at, end);
	return step->type == JSON_NULL ? at : json_array_end(matcher, at, end, step->level);
}

#endif
