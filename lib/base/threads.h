/* Locks, and the one way that work is spread over threads. */
#ifndef LOGCOL_BASE_THREADS_H
#define LOGCOL_BASE_THREADS_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { THREADS_MOST = 256 };

struct lock {
	pthread_mutex_t mutex;
};

#define LOCK_FREE { PTHREAD_MUTEX_INITIALIZER }

static inline void
lock_take(struct lock *lock)
{
	pthread_mutex_lock(&lock->mutex);
}

static inline bool
lock_try(struct lock *lock)
{
	return pthread_mutex_trylock(&lock->mutex) == 0;
}

static inline void
lock_release(struct lock *lock)
{
	pthread_mutex_unlock(&lock->mutex);
}

/* Any number of threads may be inside, until one shuts it and waits for them to leave. */
struct gate {
	pthread_rwlock_t lock;
};

#define GATE_OPEN ((struct gate){ PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP })

static inline void
gate_enter(struct gate *gate)
{
	pthread_rwlock_rdlock(&gate->lock);
}

static inline void
gate_shut(struct gate *gate)
{
	pthread_rwlock_wrlock(&gate->lock);
}

/* Follows either. */
static inline void
gate_leave(struct gate *gate)
{
	pthread_rwlock_unlock(&gate->lock);
}

/* The CPUs that affinity and the cgroup allow. */
unsigned threads_allowed(void);
/* How many a pipeline may use; 1 until set. */
void threads_set(unsigned count);
unsigned threads_count(void);
/* While it is set, the pipelines that this thread runs get no others. */
void threads_stay_alone(bool);

enum flow {
	FLOW_FAILED, /* the error says why */
	FLOW_ON,
	FLOW_END, /* from a claim: nothing is left; from a stage: no later item is wanted */
	FLOW_AGAIN, /* from a stage: after the last one, run the item through all once more */
};

static inline enum flow
flow_if(bool succeeded)
{
	return succeeded ? FLOW_ON : FLOW_FAILED;
}

struct stage {
	enum flow (*run)(void *context, void *item, struct error *);
	void *context;
	bool in_order; /* takes one item at a time, in the order of their claims */
};

/*
 * Each thread owns one item. It claims work into the item, one thread at a time, and then takes
 * it through every stage. So memory is bounded, and nothing is queued or handed over.
 */
struct pipeline {
	void *(*new_item)(void);
	void (*free_item)(void *);
	struct stage claim;
	const struct stage *stages;
	size_t nstages;
};

/* The calling thread works too. Of several errors, gives that of the earliest item. */
[[nodiscard]] bool pipeline_run(const struct pipeline *, struct error *);
/* True if the calling thread's pipeline wants no more: a claim that waits should give up. */
bool pipeline_is_ending(void);

/* Calls task for each index below count, on all threads. */
void threads_for_each(size_t count, void (*task)(void *context, size_t index), void *context);
/* The same for tasks that wait for a disk, which serves many at once almost as fast as one. */
void threads_for_each_wait(size_t count, void (*task)(void *context, size_t index), void *context);

#endif
