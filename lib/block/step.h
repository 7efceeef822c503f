/* One thing that is done to every block on its way from a source to a sink. */
#ifndef LOGCOL_BLOCK_STEP_H
#define LOGCOL_BLOCK_STEP_H

#include "block/block.h"

struct step {
	/* FLOW_END: this block goes on, and no later one is wanted. */
	enum flow (*run)(void *context, struct block *, struct error *);
	void *context;
	bool in_order; /* one block at a time, in order; otherwise on all threads at once */
	/* These may be null. finish follows the last block, and can still fail the run. */
	bool (*finish)(void *context, struct error *);
	void (*free)(void *context);
};

#endif
