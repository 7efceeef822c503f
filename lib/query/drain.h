/* The one loop: every block of a source, through its steps, into a sink, on all threads. */
#ifndef LOGCOL_QUERY_DRAIN_H
#define LOGCOL_QUERY_DRAIN_H

#include "input/source.h"
#include "output/sink.h"

/* If the source has a schema, a block with those columns and no rows goes first. Commits. */
[[nodiscard]] bool drain(struct source *, struct sink *, struct error *);

#endif
