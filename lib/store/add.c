/*
 * Logs are surveyed on all threads, a few at a time, against the ledger as it was when the round
 * began. One that may share lines with an earlier one of the round is put off to the next. In the
 * first round the early lines must tell. Those put off are a family, and are read whole to see
 * which really begin others. The lines taken are as if each log had a run of its own, in order.
 */
#include "store/add.h"

#include "base/stats.h"
#include "query/drain.h"
#include "store/intake.h"
#include "store/replay.h"
#include "store/survey.h"

/* A survey ends at so many logs, or at so many that may stay open. */
enum { SURVEY_LOGS = 256, SURVEY_OPEN_LOGS = 8 };

struct candidate {
	const char *path;
	struct arrival *arrival; /* null until its survey */
	uint64_t stamp, size;
	uint64_t body; /* in a family: the digest by which the others know it */
	bool is_small, is_once, has_led;
};

struct candidates {
	size_t count;
	struct candidate *list;
};

struct addition {
	const struct add_options *options;
	struct candidates due;
};

struct round {
	const struct add_options *options;
	struct known known;
	struct candidates due, put_off;
	size_t next, surveyed; /* among those that are due */
	bool is_family, has_resumed;
	struct dict family; /* the bodies of those that are due */
	/* Where the logs so far end, and what begins them; apart, where the known ones end. */
	struct dict tips, stems, known_tips;
	struct arena digests;
	struct entries repeats; /* for the logs that had nothing new */
	size_t nbad;
};

static void
look_at(void *context, size_t index)
{
	const struct addition *addition = context;
	struct candidate *candidate = &addition->due.list[index];
	struct stat status;

	candidate->is_once = strcmp(candidate->path, "-") == 0;
	if (candidate->is_once || stat(candidate->path, &status) != 0)
		return;
	candidate->stamp = arrival_stamp(&status, addition->options->source);
	candidate->size = (uint64_t)status.st_size;
	candidate->is_once = !S_ISREG(status.st_mode);
	candidate->is_small = !candidate->is_once && status.st_size <= SMALL_LOG_BYTES;
}

static void
drop_unchanged(struct round *round)
{
	size_t kept = 0;

	for (size_t i = 0; i < round->due.count; i++)
		if (round->due.list[i].arrival != nullptr ||
		    !known_has_stamp(&round->known, round->due.list[i].stamp))
			round->due.list[kept++] = round->due.list[i];
		else
			stats.bytes_beyond -= (int64_t)round->due.list[i].size;
	round->due.count = kept;
}

static void
survey_one(void *context, size_t index)
{
	const struct round *round = context;
	struct candidate *candidate = &round->due.list[round->next + index];

	if (candidate->arrival == nullptr)
		candidate->arrival = arrival_new(candidate->path);
	survey_log(candidate->arrival, &round->known, round->is_family ? &round->family : nullptr,
	    round->options);
}

static void
survey_more(struct round *round)
{
	for (size_t nopen = 0; round->surveyed < round->due.count && nopen < SURVEY_OPEN_LOGS &&
	    round->surveyed - round->next < SURVEY_LOGS;)
		nopen += !round->due.list[round->surveyed++].is_small;
	threads_for_each(round->surveyed - round->next, survey_one, round);
}

static bool
has_stop(const struct arrival *arrival, uint64_t digest)
{
	for (size_t i = 0; i < arrival->stops.count; i++)
		if (arrival->stops.list[i] == digest)
			return true;
	return false;
}

static bool
has_new_body(const struct arrival *arrival)
{
	return arrival->failure == nullptr && arrival->known_lines < arrival->body.lines;
}

/*
 * Where successive logs begin one another, the longest goes first: the same lines are taken, and
 * the rest need only one more round. A log gives way but once, as one with no row gains nothing.
 */
static void
put_longest_first(struct round *round)
{
	/* By the shortest log that begins them. */
	struct chain {
		struct candidate *leader;
		bool is_broken;
	} *chains = memory_zeroed(round->family.count, sizeof(*chains));

	for (size_t i = 0; i < round->due.count; i++) {
		struct candidate *next = &round->due.list[i];

		if (next->arrival->stops.count == 0)
			continue;
		struct chain *chain =
		    &chains[dict_find(&round->family, digest_key(next->arrival->stops.list))];
		if (chain->leader == nullptr) {
			*chain =
			    (struct chain){ next, next->has_led || !has_new_body(next->arrival) };
			next->has_led = true;
		} else if (!chain->is_broken && !has_stop(chain->leader->arrival, next->body)) {
			const struct candidate leader = *chain->leader;

			chain->is_broken =
			    !has_stop(next->arrival, leader.body) || !has_new_body(next->arrival);
			if (!chain->is_broken) {
				*chain->leader = *next;
				*next = leader;
			}
		}
	}
	free(chains);
}

static void
survey_family(struct round *round)
{
	/* The first round may have stopped short of their ends. */
	if (round->due.list[0].body == 0)
		threads_for_each(round->due.count, survey_one, round);
	for (size_t i = 0; i < round->due.count; i++) {
		struct candidate *candidate = &round->due.list[i];

		candidate->body = candidate->arrival->body.digest;
		dict_intern(&round->family, digest_key(&candidate->body));
	}
	threads_for_each(round->due.count, survey_one, round);
	round->surveyed = round->due.count;
	put_longest_first(round);
}

static bool
has_any(const struct dict *set, const uint64_t *digests, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (dict_find(set, digest_key(&digests[i])) != DICT_ABSENT)
			return true;
	return false;
}

/* Whether it may begin an earlier log of the round, or the reverse. Notes it for the later. */
static bool
must_wait(struct round *round, const struct candidate *candidate)
{
	const struct arrival *arrival = candidate->arrival;
	const uint64_t *stops = round->is_family ? arrival->stops.list : arrival->beginning.early;
	const size_t nstops = round->is_family ? arrival->stops.count : arrival->beginning.nearly;
	const uint64_t *tip = round->is_family ? &candidate->body : &arrival->beginning.digest;
	const bool was_replaced = round->is_family && !has_stop(arrival, *tip);
	/* The lines before a pause belong to just one log. */
	const bool resumes = arrival->progress.resumes != 0;
	const bool waits = was_replaced || (resumes && round->has_resumed) ||
	    has_any(&round->stems, tip, 1) || has_any(&round->tips, stops, nstops);

	round->has_resumed |= resumes && !waits;
	if (!waits && arrival_is_known(arrival)) {
		dict_intern(&round->known_tips, digest_key(tip));
		return false;
	}
	for (size_t i = 0; i < nstops; i++)
		dict_intern(&round->stems, digest_key(&stops[i]));
	dict_intern(&round->stems, digest_key(tip));
	dict_intern(&round->tips, digest_key(tip));
	return waits || has_any(&round->known_tips, stops, nstops);
}

static void
pass_over(struct round *round, struct arrival *arrival)
{
	if (arrival->failure != nullptr) {
		notice("%s", arrival->failure);
		round->nbad++;
	} else {
		struct entry entry = progress_entry(&arrival->progress);

		arrival_end_entry(arrival, &entry);
		arrival_report_waiting(arrival);
		if (entry.lines > 0 && (!arrival->is_repeat || entry.stamp != 0))
			APPEND(round->repeats.list, round->repeats.count) = entry;
	}
	arrival_free(arrival);
}

static enum flow
next_log(void *context, struct log_input *input, struct error *error)
{
	struct round *round = context;

	while (round->next < round->due.count) {
		if (round->next == round->surveyed)
			survey_more(round);
		const struct candidate candidate = round->due.list[round->next++];
		struct arrival *arrival = candidate.arrival;

		if (arrival->failure == nullptr && !arrival->is_repeat &&
		    arrival->surveyed.lines > 0 && must_wait(round, &candidate)) {
			arrival_put_off(arrival);
			APPEND(round->put_off.list, round->put_off.count) = candidate;
		} else if (arrival->failure != nullptr || arrival_is_known(arrival)) {
			pass_over(round, arrival);
		} else {
			*input = (struct log_input){ replay_open(arrival, round->options->source),
				strcmp(arrival->path, "-") == 0 ? "" : arrival->path, arrival,
				arrival->known_lines, false };
			return FLOW_ON;
		}
	}
	return FLOW_END;
}

static bool
take_due(struct round *round, struct store *store, struct add_outcome *outcome, struct error *error)
{
	struct source *source =
	    log_source_fed((struct log_feed){ next_log, round, nullptr }, round->options->logs);
	struct intake *intake = intake_new(store, round->options, outcome);

	round->tips.copies = round->stems.copies = round->known_tips.copies = round->family.copies =
	    &round->digests;
	known_index(&round->known);
	if (round->is_family)
		survey_family(round);
	const bool good = drain(source, intake_sink(intake), error) &&
	    intake_finish(intake, &round->repeats, error);
	source_free(source);
	intake_free(intake);
	outcome->nbad += round->nbad;
	return good;
}

/* A store may lie in the very directory that its logs do. */
static struct candidates
list_candidates(const struct listing *paths)
{
	const struct bytes manifest = BYTES("/" STORE_MANIFEST);
	struct candidates candidates = { 0 };
	struct listing stores = { 0 };
	bool has_stdin = false;

	for (size_t i = 0; i < paths->count; i++) {
		const struct bytes path = bytes_of(paths->names[i]);

		if (bytes_ends(path, manifest))
			listing_add(
			    &stores, (struct bytes){ path.data, path.size - manifest.size + 1 });
	}
	for (size_t i = 0; i < paths->count; i++) {
		const struct bytes path = bytes_of(paths->names[i]);
		bool is_wanted = !(has_stdin && bytes_is(path, "-"));

		has_stdin |= bytes_is(path, "-");
		for (size_t k = 0; k < stores.count; k++)
			is_wanted &= !bytes_starts(path, bytes_of(stores.names[k]));
		if (is_wanted)
			APPEND(candidates.list, candidates.count) =
			    (struct candidate){ .path = path.data };
	}
	listing_free(&stores);
	return candidates;
}

struct addition *
addition_new(const struct listing *paths, const struct add_options *options)
{
	struct addition *self = NEW(struct addition);
	struct error error;

	*self = (struct addition){ options, list_candidates(paths) };
	threads_for_each(self->due.count, look_at, self);
	for (size_t i = 0; i < self->due.count; i++) {
		struct candidate *candidate = &self->due.list[i];

		if (!candidate->is_once)
			continue;
		candidate->arrival = arrival_new(candidate->path);
		if (!arrival_open(candidate->arrival, options->source, &error))
			candidate->arrival->failure = memory_string(bytes_of(error.text));
	}
	return self;
}

bool
store_add(struct store *store, struct addition *addition, struct add_outcome *outcome,
    struct error *error)
{
	struct candidates due = addition->due;
	bool good = true;

	for (bool is_family = false; good && due.count > 0; is_family = true) {
		struct round round = {
			.options = addition->options, .due = due, .is_family = is_family
		};

		good = known_load(&round.known, store, error);
		if (good)
			drop_unchanged(&round);
		good = good && (round.due.count == 0 || take_due(&round, store, outcome, error));
		due = round.put_off;
		known_free(&round.known);
		dict_free(&round.family);
		dict_free(&round.known_tips);
		dict_free(&round.tips);
		dict_free(&round.stems);
		arena_free(&round.digests);
		free(round.repeats.list);
		free(round.due.list);
	}
	free(due.list);
	free(addition);
	return good;
}
