/*
 * Logs are surveyed on all threads, a few at a time, against the ledger as it was when the round
 * began. One that may share lines with another of the round is put off to the next.
 */
#include "store/add.h"

#include "query/drain.h"
#include "store/intake.h"
#include "store/replay.h"
#include "store/survey.h"

/* A survey ends at so many logs, or at so many that may stay open. */
enum { SURVEY_LOGS = 256, SURVEY_OPEN_LOGS = 8 };

struct candidate {
	const char *path;
	struct arrival *arrival; /* null until its survey */
	bool is_unchanged, is_small;
};

struct candidates {
	size_t count;
	struct candidate *list;
};

struct round {
	const struct add_options *options;
	struct known known;
	struct candidates due, put_off;
	size_t next, surveyed; /* among those that are due */
	struct dict tips, stems; /* of the round's logs: the last early digest, and all of them */
	struct arena digests;
	struct entries repeats; /* for the logs that had nothing new */
	size_t nbad;
};

static void
look_at(void *context, size_t index)
{
	const struct round *round = context;
	struct candidate *candidate = &round->due.list[index];
	struct stat status;

	if (strcmp(candidate->path, "-") == 0 || stat(candidate->path, &status) != 0)
		return;
	candidate->is_unchanged =
	    known_has_stamp(&round->known, arrival_stamp(&status, round->options->source));
	candidate->is_small = S_ISREG(status.st_mode) && status.st_size <= SMALL_LOG_BYTES;
}

static void
drop_unchanged(struct round *round)
{
	size_t kept = 0;

	threads_for_each(round->due.count, look_at, round);
	for (size_t i = 0; i < round->due.count; i++)
		if (!round->due.list[i].is_unchanged || round->due.list[i].arrival != NULL)
			round->due.list[kept++] = round->due.list[i];
	round->due.count = kept;
}

static void
survey_one(void *context, size_t index)
{
	const struct round *round = context;
	struct candidate *candidate = &round->due.list[round->next + index];

	if (candidate->arrival == NULL)
		candidate->arrival = arrival_new(candidate->path);
	survey_log(candidate->arrival, &round->known, round->options);
}

static void
survey_more(struct round *round)
{
	for (size_t nopen = 0; round->surveyed < round->due.count && nopen < SURVEY_OPEN_LOGS &&
	     round->surveyed - round->next < SURVEY_LOGS;)
		nopen += !round->due.list[round->surveyed++].is_small;
	threads_for_each(round->surveyed - round->next, survey_one, round);
}

/* Whether its early lines begin those of another log of the round, or the other way about. */
static bool
meets_a_relative(struct round *round, const struct trace *beginning)
{
	const struct bytes tip = digest_key(&beginning->digest);
	bool meets = dict_find(&round->stems, tip) != DICT_ABSENT;

	for (uint32_t i = 0; i < beginning->nearly; i++) {
		meets |= dict_find(&round->tips, digest_key(&beginning->early[i])) != DICT_ABSENT;
		dict_intern(&round->stems, digest_key(&beginning->early[i]));
	}
	dict_intern(&round->stems, tip);
	dict_intern(&round->tips, tip);
	return meets;
}

static void
pass_over(struct round *round, struct arrival *arrival)
{
	if (arrival->failure != NULL) {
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

		if (arrival->failure == NULL && !arrival->is_repeat &&
		    arrival->surveyed.lines > 0 && meets_a_relative(round, &arrival->beginning)) {
			arrival_put_off(arrival);
			APPEND(round->put_off.list, round->put_off.count) = candidate;
		} else if (arrival->failure != NULL || arrival_is_known(arrival)) {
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
	    log_source_fed((struct log_feed){ next_log, round, NULL }, round->options->logs);
	struct intake *intake = intake_new(store, round->options, outcome);
	const struct step *progress = &round->options->progress;

	round->tips.copies = round->stems.copies = &round->digests;
	known_index(&round->known);
	source_add_step(source,
	    (struct step){ .run = progress->run, .context = progress->context, .in_order = true });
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

bool
store_add(struct store *store, const struct listing *paths, const struct add_options *options,
    struct add_outcome *outcome, struct error *error)
{
	struct candidates due = list_candidates(paths);
	bool good = true;

	while (good && due.count > 0) {
		struct round round = { .options = options, .due = due };

		good = known_load(&round.known, store, error);
		if (good)
			drop_unchanged(&round);
		good = good && (round.due.count == 0 || take_due(&round, store, outcome, error));
		due = round.put_off;
		known_free(&round.known);
		dict_free(&round.tips);
		dict_free(&round.stems);
		arena_free(&round.digests);
		free(round.repeats.list);
		free(round.due.list);
	}
	free(due.list);
	return good;
}
