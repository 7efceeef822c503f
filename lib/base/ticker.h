/* A thread that calls a function at intervals, whatever the others are busy with or wait for. */
#ifndef LOGCOL_BASE_TICKER_H
#define LOGCOL_BASE_TICKER_H

struct ticker;

/* Null if there is no thread to be had. */
struct ticker *ticker_start(void (*tick)(void *context), void *context, int milliseconds);
/* Waits for a tick that is under way, and frees. Null is allowed. */
void ticker_stop(struct ticker *);

#endif
