/* The logs that a store had taken at some moment. Threads may share it. */
#ifndef LOGCOL_STORE_KNOWN_H
#define LOGCOL_STORE_KNOWN_H

#include "store/ledger.h"

/* Finds the last entry that has some digest, or stamp. */
struct entry_index {
	struct dict digests;
	const struct entry **entries;
};

/* Starts as all zeros. */
struct known {
	const char *store;
	struct store_files files;
	_Atomic bool *is_verified; /* by file */
	struct entries entries;
	struct entry_index stamps, ends, beginnings;
	const struct entry **relatives; /* by entry: the one before it with all its early digests */
};

/* Enough for known_has_stamp; the rest need known_index too. Free it whatever the outcome. */
[[nodiscard]] bool known_load(struct known *, const struct store *, struct error *);
void known_index(struct known *);
void known_free(struct known *);

bool known_has_stamp(const struct known *, uint64_t stamp);
/* A log of exactly these lines, or a pause after them, or null. */
const struct entry *known_end(const struct known *, const struct trace *);
/* False only if no known log has these lines and more. */
bool known_may_go_on(const struct known *, const struct trace *);
/* Finds a log that begins with these lines, a row among them; or gives null. */
[[nodiscard]] bool known_longer(
    const struct known *, const struct trace *, const struct entry **, struct error *);

#endif
