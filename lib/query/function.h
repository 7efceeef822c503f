/* The functions of expressions. Each makes one value of one, and a missing one of a missing one. */
#ifndef LOGCOL_QUERY_FUNCTION_H
#define LOGCOL_QUERY_FUNCTION_H

#include "query/expr_node.h"

typedef bool function_prepare(struct expr *call, struct error *);
typedef bool function_apply(
    const struct expr *call, const struct view *, struct column *subject, struct values *result);
/* From raw bytes, never empty, to raw bytes: a part of them, a constant, or new in the arena. */
typedef struct bytes function_map(const struct expr *call, struct arena *, struct bytes raw);

struct function {
	const char *name;
	const char *parameters; /* as messages show them */
	size_t nrequired, noptional; /* literals after the subject */
	enum domain needs; /* of its subject */
	enum column_type result;
	function_prepare *prepare; /* may be null */
	function_apply *apply;
	function_map *map; /* for apply_map */
	struct bucketing bucketing;
};

/* Gives null with a misuse error. */
const struct function *function_find(struct excerpt name, struct error *);
/* What a sample call of it takes, such as "time, 5m". Null if there is no such function. */
const char *function_parameters(const char *name);
/* Appends a sample call of each, on a line of its own. */
void function_list(struct buffer *);
/* Checks and reads the arguments, once they have all been adopted. */
[[nodiscard]] bool function_bind(struct expr *call, struct error *);
[[nodiscard]] bool function_check_type(const struct expr *call, enum column_type, struct error *);
/* The summary of its result, given its subject's. */
struct summary function_summarize(const struct expr *call, struct summary);

/* Reads an argument, if it was given, into call->integers[index]. */
[[nodiscard]] bool function_integer(
    struct expr *call, size_t index, uint32_t least, uint32_t most, struct error *);
/* A value as the number or time that the function needs. Any other but none is an error. */
[[nodiscard]] bool function_read(const struct expr *call, const struct view *,
    const struct column *, uint32_t code, struct clock *, struct decimal *key, bool *is_missing);

/* function_time.c */
function_prepare prepare_bucket, prepare_strftime;
function_apply apply_bucket, apply_epoch, apply_strftime;
/* function_url.c */
function_map map_path, map_query, map_param, map_route, map_domain, map_urldecode;
/* function_text.c */
function_prepare prepare_substr, prepare_match, prepare_subnet;
function_apply apply_map, apply_match, apply_class;
function_map map_substr, map_lower, map_subnet;
/* device.c */
function_map map_device;

#endif
