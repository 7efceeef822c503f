/* Cutting a parsed block into pieces, one for each partition that it has rows for. */
#ifndef LOGCOL_STORE_SCATTER_H
#define LOGCOL_STORE_SCATTER_H

#include "log/logs.h"
#include "store/piece.h"
#include "store/store.h"

/* What becomes of the lines that one log gave to a block. */
enum fate {
	FATE_SETTLED, /* the log has ended well */
	FATE_OPEN, /* it goes on, and may yet turn out bad */
	FATE_DROPPED,
};

struct verdict {
	enum fate fate; /* given */
	const char *failure; /* the caller's: why the log is bad, as far as it has come */
	int64_t latest; /* found: as in an entry */
	uint64_t expired_rows;
};

/* The offsets are in the block's output. */
struct scattered {
	size_t count;
	struct piece *pieces;
	enum fate *fates;
	bool *has_column[FATE_DROPPED]; /* by fate, then by the block's column: some piece has it */
};

/* Has a verdict for each of the block's log_parts. The result is in the block's arena. */
struct scattered scatter(const struct store *, struct block *, struct verdict *);

#endif
