/* A store's manifest, and the locks on it. logcol-store(5) has the layout. */
#ifndef LOGCOL_INPUT_MANIFEST_H
#define LOGCOL_INPUT_MANIFEST_H

#include "block/schema.h"

#define STORE_MANIFEST "logcol.manifest"
#define STORE_LOCK ".lock"
#define STORE_LEDGER "ledger"
#define STORE_UNDATED "undated"

/* Later than any instant, in seconds. */
constexpr int64_t TIME_NEVER = 999999999999;

/* The whole seconds that some times fall in. */
struct time_range {
	int64_t least, greatest;
};

#define RANGE_EMPTY ((struct time_range){ TIME_NEVER, -TIME_NEVER })
/* For rows that have something other than an instant for a time. */
#define RANGE_UNKNOWN ((struct time_range){ -TIME_NEVER, TIME_NEVER })

static inline struct time_range
range_union(struct time_range a, struct time_range b)
{
	return (struct time_range){ MIN(a.least, b.least), MAX(a.greatest, b.greatest) };
}

static inline bool
range_is_dated(struct time_range range)
{
	return range.least > -TIME_NEVER && range.least < TIME_NEVER;
}

enum period { PERIOD_MONTH, PERIOD_DAY, PERIOD_HOUR, PERIOD_COUNT };

extern const char *const period_names[PERIOD_COUNT];

/* PERIOD_COUNT if there is none of that name. */
enum period period_named(struct bytes);

struct store_file {
	const char *path; /* within the store */
	uint64_t size, rows; /* a ledger file's rows are its entries */
	uint32_t checksum;
	struct time_range range;
};

struct store_files {
	size_t count;
	struct store_file *list;
};

/* Starts as all zeros. */
struct manifest {
	enum period period;
	int64_t generation; /* counts the commits */
	int64_t horizon; /* rows before it have expired */
	struct schema schema;
	struct store_files data; /* by partition, and within one the oldest first */
	struct store_files ledger;
	struct arena arena; /* holds the paths */
};

/* True also for what is left of a store that has lost its manifest. */
bool path_is_store(const char *path);
/* Free the manifest whatever the outcome. */
[[nodiscard]] bool manifest_read(struct manifest *, const char *store, struct error *);
/* Also keeps writers from removing its files until the process ends. */
[[nodiscard]] bool manifest_read_and_hold(struct manifest *, const char *store, struct error *);
void manifest_format(const struct manifest *, struct buffer *);
void manifest_free(struct manifest *);

/* As fcntl, on count bytes of the lock file, or if 0 all from first on. Gives the type, or -1. */
int manifest_lock(int fd, int command, short type, int64_t first, int64_t count);

#endif
