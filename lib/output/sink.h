/* A sink takes blocks in order. Only its commit ends the output and puts files in their place. */
#ifndef LOGCOL_OUTPUT_SINK_H
#define LOGCOL_OUTPUT_SINK_H

#include "block/step.h"

/* The blocks tell it the columns; one with no rows may do nothing else. Any step may be null. */
struct sink {
	enum flow (*admit)(void *sink, struct block *, struct error *); /* in order */
	enum flow (*prepare)(void *sink, struct block *, struct error *); /* on all threads */
	enum flow (*write)(void *sink, struct block *, struct error *); /* in order */
	bool (*commit)(struct sink *, struct error *);
	/* Without a commit, leaves older output as it was. */
	void (*free)(struct sink *);
};

#endif
