/* Finding the keys and values of a JSON object on one line. */
#ifndef LOGCOL_LOG_JSON_H
#define LOGCOL_LOG_JSON_H

#include "log/match.h"

enum { JSON_MOST_LEVELS = 64 };

enum json_type {
	JSON_STRING, /* also as the only item of an array, which is how headers are logged */
	JSON_BARE, /* a number or a boolean, or whatever else a template left without quotes */
	JSON_NULL,
	JSON_ARRAY,
	JSON_OBJECT,
};

struct json_member {
	struct bytes key;
	struct bytes value; /* inside the quotes, if it has any; empty for null and objects */
	enum json_type type;
	int32_t parent; /* the place of its object among the members, or -1 */
	uint32_t level;
};

/* Sets the matcher's failure if the text is no object. Replaces the buffer with its members. */
[[nodiscard]] bool json_scan(
    struct matcher *, const char *line, struct bytes object, struct buffer *members);
/* The end of a bare value or an array; null if what is there has another type, or is broken. */
const char *json_bare_end(const char *at, const char *end);
const char *json_array_end(const struct matcher *, const char *at, const char *end, uint32_t level);

#endif
