/* Adding logs to a store, each line once. */
#ifndef LOGCOL_STORE_ADD_H
#define LOGCOL_STORE_ADD_H

#include "log/logs.h"
#include "store/store.h"

struct add_options {
	struct log_options logs;
	const char *source; /* the server's name, or empty */
	bool is_final; /* no last line waits for its newline */
	bool stores_nothing; /* the lines are only recorded as taken */
	uint64_t batch_lines; /* between commits */
};

struct add_outcome {
	size_t nbad; /* logs and data files, each named on stderr */
	struct line_counts counts; /* of what was taken; free first_rejected */
	uint64_t expired_rows; /* among those, and not stored */
};

/*
 * Borrows both; "-" is stdin. Reads pipes to their ends, so call it before the store is opened: a
 * producer that stalls must not hold up other writers.
 */
struct addition *addition_new(const struct listing *paths, const struct add_options *);
/* Commits, and frees the addition. Only trouble with the store itself is an error. */
[[nodiscard]] bool store_add(
    struct store *, struct addition *, struct add_outcome *, struct error *);

#endif
