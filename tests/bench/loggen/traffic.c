#include "traffic.h"

#include <stdlib.h>

#include "rhythm.h"
#include "server.h"

#define MOST_VISITS 65536

struct appointment {
	int64_t due_us;
	struct visit *visit;
};

struct traffic {
	struct traffic_plan plan;
	struct random random;
	struct rhythm rhythm;
	uint64_t row;
	size_t nactive;
	/* A heap of the active visits, soonest first; after it, the free ones. */
	struct appointment queue[MOST_VISITS];
	struct visit visits[MOST_VISITS];
};

struct traffic *
traffic_new(const struct traffic_plan *plan)
{
	struct traffic *traffic = calloc(1, sizeof(*traffic));

	if (traffic == nullptr)
		return nullptr;
	traffic->plan = *plan;
	traffic->random.state = plan->seed;
	traffic->rhythm = rhythm_make(plan->seed, plan->start_seconds, plan->days);
	for (size_t i = 0; i < MOST_VISITS; i++)
		traffic->queue[i].visit = &traffic->visits[i];
	return traffic;
}

/* The new visit is due before all others, so it rises to the top. */
static void
begin_visit(struct traffic *traffic, int64_t now_us)
{
	size_t place = traffic->nactive++;
	struct visit *visit = traffic->queue[place].visit;

	visit_begin(visit, traffic->plan.seed, &traffic->random);
	for (; place > 0; place = (place - 1) / 2)
		traffic->queue[place] = traffic->queue[(place - 1) / 2];
	traffic->queue[0] = (struct appointment){ now_us, visit };
}

static void
replace_soonest(struct traffic *traffic, struct appointment appointment)
{
	struct appointment *queue = traffic->queue;
	size_t place = 0;

	for (size_t child = 1; child < traffic->nactive; child = 2 * place + 1) {
		if (child + 1 < traffic->nactive && queue[child + 1].due_us < queue[child].due_us)
			child++;
		if (appointment.due_us <= queue[child].due_us)
			break;
		queue[place] = queue[child];
		place = child;
	}
	queue[place] = appointment;
}

static void
end_soonest(struct traffic *traffic)
{
	struct appointment ended = traffic->queue[0];

	traffic->nactive--;
	replace_soonest(traffic, traffic->queue[traffic->nactive]);
	traffic->queue[traffic->nactive] = ended;
}

/*
 * The rhythm sets a deadline for each row, and a visit begins whenever no
 * other meets it. So any number of rows fills the days, at a lifelike pace
 * within each visit.
 */
struct request
traffic_next(struct traffic *traffic)
{
	double position = (double)traffic->row++ + random_unit(&traffic->random);
	int64_t deadline_us =
	    rhythm_time_us(&traffic->rhythm, position / (double)traffic->plan.rows);

	if (traffic->nactive == 0 ||
	    (traffic->queue[0].due_us > deadline_us && traffic->nactive < MOST_VISITS))
		begin_visit(traffic, deadline_us);

	struct appointment now = traffic->queue[0];
	double pause_seconds = visit_step(now.visit, &traffic->random);
	struct request request = server_answer(now.visit, now.due_us, &traffic->random);

	if (request.start_us < traffic->plan.start_seconds * 1000000)
		request.start_us = traffic->plan.start_seconds * 1000000;
	if (pause_seconds < 0) {
		end_soonest(traffic);
	} else {
		now.due_us += (int64_t)(pause_seconds * 1e6);
		replace_soonest(traffic, now);
	}
	return request;
}
