#include "base/threads.h"

#include <sched.h>
#include <stdatomic.h>

#include "base/cgroup.h"
#include "base/memory.h"

struct run {
	const struct pipeline *pipeline;
	unsigned nthreads;

	struct lock claiming; /* guards the next four */
	uint64_t claimed;
	bool exhausted;
	unsigned nhelpers;
	pthread_t helpers[THREADS_MOST];

	struct lock turning; /* guards the rest */
	pthread_cond_t turned;
	uint64_t *turns; /* for each stage in order, the item that is next */
	_Atomic uint64_t unwanted; /* the first item that is not to be finished */
	bool failed;
	struct error *error;
};

static unsigned thread_limit = 1;
static thread_local struct run *current_run;
static thread_local bool is_alone;

unsigned
threads_allowed(void)
{
	const uint64_t quota = cgroup_cpu_limit();
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) != 0)
		return 1;
	const uint64_t count = (uint64_t)CPU_COUNT(&cpus);
	return (unsigned)MAX(MIN(MIN(count, quota), THREADS_MOST), 1);
}

void
threads_set(unsigned count)
{
	thread_limit = count;
}

unsigned
threads_count(void)
{
	return thread_limit;
}

void
threads_stay_alone(bool alone)
{
	is_alone = alone;
}

bool
pipeline_is_ending(void)
{
	return current_run != nullptr && current_run->unwanted != UINT64_MAX;
}

/* The earliest end wins, so the outcome is that of a run on one thread. */
static void
end_before(struct run *run, uint64_t item, const struct error *error)
{
	lock_take(&run->turning);
	if (item < run->unwanted || (item == run->unwanted && error == nullptr)) {
		run->unwanted = item;
		run->failed = error != nullptr;
		if (error != nullptr)
			*run->error = *error;
		pthread_cond_broadcast(&run->turned);
	}
	lock_release(&run->turning);
}

static void
await_turn(struct run *run, size_t stage, uint64_t item)
{
	lock_take(&run->turning);
	while (run->turns[stage] != item && item < run->unwanted)
		pthread_cond_wait(&run->turned, &run->turning.mutex);
	lock_release(&run->turning);
}

static void
pass_turn(struct run *run, size_t stage)
{
	lock_take(&run->turning);
	run->turns[stage]++;
	pthread_cond_broadcast(&run->turned);
	lock_release(&run->turning);
}

/* Returns whether the item must go through once more. */
static bool
run_stages(struct run *run, void *item, uint64_t number)
{
	bool again = false, last = false;
	struct error error;

	for (size_t i = 0; i < run->pipeline->nstages; i++) {
		const struct stage *stage = &run->pipeline->stages[i];

		if (stage->in_order)
			await_turn(run, i, number);
		if (number >= run->unwanted)
			return false;
		const enum flow flow = stage->run(stage->context, item, &error);
		if (flow == FLOW_FAILED) {
			end_before(run, number, &error);
			return false;
		}
		if (flow == FLOW_END)
			end_before(run, number + 1, nullptr);
		last |= flow == FLOW_END;
		again |= flow == FLOW_AGAIN;
		if (stage->in_order && !again)
			pass_turn(run, i);
	}
	return again && !last;
}

static void *work(void *argument);

static bool
claim(struct run *run, void *item, uint64_t *number)
{
	const struct stage *stage = &run->pipeline->claim;
	enum flow flow = FLOW_END;
	struct error error;

	lock_take(&run->claiming);
	*number = run->claimed++;
	if (!run->exhausted && !pipeline_is_ending())
		flow = stage->run(stage->context, item, &error);
	if (flow == FLOW_FAILED)
		end_before(run, *number, &error);
	run->exhausted = flow != FLOW_ON;
	/* A thread for each item, so a small job starts few; one that fails is not missed. */
	if (!run->exhausted && run->nhelpers + 1 < run->nthreads &&
	    pthread_create(&run->helpers[run->nhelpers], nullptr, work, run) == 0)
		run->nhelpers++;
	lock_release(&run->claiming);
	return flow == FLOW_ON;
}

static void *
work(void *argument)
{
	struct run *run = argument, *outer = current_run;
	void *item = run->pipeline->new_item();
	uint64_t number;

	current_run = run;
	while (claim(run, item, &number))
		while (run_stages(run, item, number))
			continue;
	current_run = outer;
	run->pipeline->free_item(item);
	return nullptr;
}

static bool
run_on(unsigned nthreads, const struct pipeline *pipeline, struct error *error)
{
	struct run run = {
		.pipeline = pipeline,
		.nthreads = nthreads,
		.claiming = LOCK_FREE,
		.turning = LOCK_FREE,
		.turned = PTHREAD_COND_INITIALIZER,
		.turns = memory_zeroed(pipeline->nstages, sizeof(*run.turns)),
		.unwanted = UINT64_MAX,
		.error = error,
	};

	work(&run);
	for (unsigned i = 0; i < run.nhelpers; i++)
		pthread_join(run.helpers[i], nullptr);
	free(run.turns);
	return !run.failed;
}

bool
pipeline_run(const struct pipeline *pipeline, struct error *error)
{
	return run_on(is_alone ? 1 : thread_limit, pipeline, error);
}

struct tasks {
	size_t next, count;
	void (*task)(void *context, size_t index);
	void *context;
};

static void *
new_index(void)
{
	return NEW(size_t);
}

static enum flow
claim_index(void *context, void *index, struct error *error)
{
	struct tasks *tasks = context;

	*(size_t *)index = tasks->next;
	return tasks->next++ < tasks->count ? FLOW_ON : FLOW_END;
}

static enum flow
run_task(void *context, void *index, struct error *error)
{
	const struct tasks *tasks = context;

	tasks->task(tasks->context, *(size_t *)index);
	return FLOW_ON;
}

static void
run_tasks(unsigned nthreads, size_t count, void (*task)(void *context, size_t index), void *context)
{
	struct tasks tasks = { .count = count, .task = task, .context = context };
	const struct stage stage = { .run = run_task, .context = &tasks };
	const struct pipeline pipeline = { new_index, free, { claim_index, &tasks, true }, &stage,
		1 };
	struct error error;

	if (!run_on(nthreads, &pipeline, &error))
		fatal_error(&error);
}

void
threads_for_each(size_t count, void (*task)(void *context, size_t index), void *context)
{
	run_tasks(thread_limit, count, task, context);
}

void
threads_for_each_wait(size_t count, void (*task)(void *context, size_t index), void *context)
{
	enum { WAITING_THREADS = 16 };

	run_tasks(thread_limit > 1 ? WAITING_THREADS : 1, count, task, context);
}
