#include <sched.h>
#include <stdatomic.h>

#include "base/threads.h"
#include "support.h"

enum { ITEMS = 300, NEVER = ITEMS };

/* Items are numbers. Each is claimed, judged on any thread, and written in order. */
struct job {
	size_t claim_fails_at, fails_from, ends_at, repeats_every;
	size_t claimed, count, written[2 * ITEMS];
};

struct item {
	size_t number;
	bool is_repeated;
};

static void *
new_item(void)
{
	return NEW(struct item);
}

static enum flow
claim(void *context, void *item, struct error *error)
{
	struct job *job = context;

	*(struct item *)item = (struct item){ .number = job->claimed++ };
	if (job->claimed > ITEMS)
		return FLOW_END;
	return flow_if(job->claimed - 1 != job->claim_fails_at || fail(error, "claim"));
}

static enum flow
judge(void *context, void *held, struct error *error)
{
	const struct job *job = context;
	struct item *item = held;

	if (item->number % 16 == 0)
		sched_yield();
	if (item->number >= job->fails_from)
		return flow_if(fail(error, "%zu", item->number));
	item->is_repeated =
	    !item->is_repeated && job->repeats_every > 0 && item->number % job->repeats_every == 0;
	return item->is_repeated ? FLOW_AGAIN : FLOW_ON;
}

static enum flow
write_item(void *context, void *held, struct error *error)
{
	struct job *job = context;
	const struct item *item = held;

	job->written[job->count++] = item->number;
	return item->number == job->ends_at ? FLOW_END : FLOW_ON;
}

/* On any number of threads, just the items below end are written, in order. */
static void
expect(struct job plan, size_t end, const char *failure)
{
	for (unsigned threads = 1; threads <= 8; threads *= 2) {
		struct job job = plan;
		const struct stage stages[] = { { judge, &job, false },
			{ write_item, &job, true } };
		const struct pipeline pipeline = { new_item, free, { claim, &job, true }, stages,
			COUNT_OF(stages) };
		struct error error;
		size_t place = 0;

		threads_set(threads);
		assert_int_equal(pipeline_run(&pipeline, &error), failure == nullptr);
		if (failure != nullptr)
			assert_string_equal(error.text, failure);
		for (size_t number = 0; number < end; number++) {
			assert_int_equal(job.written[place++], number);
			if (job.repeats_every > 0 && number % job.repeats_every == 0)
				assert_int_equal(job.written[place++], number);
		}
		assert_int_equal(job.count, place);
	}
}

static void
items_are_written_in_order(void **state)
{
	struct job job = { .claim_fails_at = NEVER, .fails_from = NEVER, .ends_at = NEVER };

	expect(job, ITEMS, nullptr);
	job.repeats_every = 3;
	expect(job, ITEMS, nullptr);
}

static void
the_earliest_failure_wins(void **state)
{
	expect((struct job){ .claim_fails_at = 33, .fails_from = 32, .ends_at = NEVER }, 32, "32");
	expect(
	    (struct job){ .claim_fails_at = 33, .fails_from = 34, .ends_at = NEVER }, 33, "claim");
	expect((struct job){ .claim_fails_at = NEVER, .fails_from = 0, .ends_at = NEVER }, 0, "0");
}

static void
a_failure_after_the_end_is_none(void **state)
{
	expect((struct job){ .claim_fails_at = 34, .fails_from = 33, .ends_at = 32 }, 33, nullptr);
}

static void
mark(void *marks, size_t index)
{
	((atomic_int *)marks)[index]++;
}

static void
each_task_runs_once(void **state)
{
	static atomic_int marks[ITEMS + 1];

	threads_set(4);
	threads_for_each(0, mark, marks);
	threads_for_each(ITEMS, mark, marks);
	for (size_t i = 0; i <= ITEMS; i++)
		assert_int_equal(marks[i], i < ITEMS);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(items_are_written_in_order),
		cmocka_unit_test(the_earliest_failure_wins),
		cmocka_unit_test(a_failure_after_the_end_is_none),
		cmocka_unit_test(each_task_runs_once),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
