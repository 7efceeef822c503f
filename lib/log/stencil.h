/*
 * The steps that matched one line, to be tried on many. Each step sweeps all the lines before the
 * next starts, so its loop is tight, and no line waits for another. A line that fits has the same
 * layout, and the fields that the matcher would find; any other is left to the matcher.
 */
#ifndef LOGCOL_LOG_STENCIL_H
#define LOGCOL_LOG_STENCIL_H

#include "log/match.h"

enum { STENCIL_LINES = 128, STENCIL_MOST_SPANS = 256 };

/* The lines that have fitted so far, in any order. */
struct sweep {
	struct matcher *matcher;
	size_t count;
	struct swept_line {
		const char *at, *end;
		size_t place;
	} lines[STENCIL_LINES];
	struct bytes *const *spans; /* where texts go: by span, and then by the line's place */
	/* Text for the next sweep is fetched meanwhile, so much for each line in each step. */
	const char *ahead;
	size_t stride;
};

struct stencil_step;
typedef void sweeper(struct sweep *, const struct stencil_step *);

/* Fixed text, and then a text that gives one span or is divided into several. */
struct stencil_step {
	struct bytes before;
	const void *item; /* for the functions */
	sweeper *sweep;

	/* These may be null or none. A text must pass one of the first two. */
	const struct field *tested; /* by its notation */
	bool (*accepts)(struct matcher *, const void *item, struct bytes text);
	enum cut cut;
	const struct field *fields; /* for that */
	/* In place of a cut. It leaves the signature 0 if it fails. */
	struct cutter (*divide)(struct matcher *, const struct stencil_step *, struct bytes text);

	/* Set by stencil_add. */
	uint64_t signature;
	size_t nspans;
};

/* Starts as all zeros. */
struct stencil {
	size_t nsteps, nspans;
	struct stencil_step *steps;
	struct bytes tail;
	struct arena arena;
};

/* From the line that last matched, whose spans it spoils. False if that is of no use for it. */
[[nodiscard]] bool stencil_learn(struct stencil *, struct matcher *, struct bytes line);
/* Leaves in the sweep the lines that fit, which must have been marked. Spoils one span more. */
void stencil_apply(const struct stencil *, struct sweep *);
void stencil_free(struct stencil *);

/* For each family of formats. They give the end of their last step, or null. */
const char *stencil_learn_pattern(struct stencil *, struct matcher *, struct bytes line);
const char *stencil_learn_json(struct stencil *, struct matcher *, struct bytes line);
void stencil_add(struct stencil *, struct matcher *, struct stencil_step, struct bytes text);
sweeper sweep_quoted;

/*
 * The body of a step's sweep. reach gives the end of the text, or null. Of the fixed text, at most
 * a word is still to be passed; or if it is long, more than one and at most three.
 */
[[gnu::always_inline]] static inline void
sweep_with(struct sweep *sweep, const struct stencil_step *step,
    const char *(*reach)(const struct matcher *, const void *item, const char *at, const char *end),
    bool has_long_text)
{
	/* Stores cannot change a copy, so what is used of it stays in registers. */
	const struct matcher matcher = *sweep->matcher;
	const void *item = step->item;
	const size_t size = step->before.size, stride = sweep->stride;
	const char *ahead = sweep->ahead;
	const uint64_t mask = low_bytes_mask(MIN(size, 8)), word = load_u64(step->before.data);
	const size_t final = has_long_text ? size - 8 : 0, middle = final / 2;
	const uint64_t middle_word = load_u64(step->before.data + middle),
		       final_word = load_u64(step->before.data + final);
	struct bytes *restrict texts = *sweep->spans;
	struct swept_line *line = sweep->lines, *last = line + sweep->count;

	while (line < last) {
		const char *start = line->at + size, *end;
		const uint64_t differing = has_long_text
		    ? (load_u64(line->at) ^ word) | (load_u64(line->at + middle) ^ middle_word) |
			(load_u64(line->at + final) ^ final_word)
		    : (load_u64(line->at) ^ word) & mask;

		if (__builtin_expect(differing != 0 || start > line->end ||
			    (end = reach(&matcher, item, start, line->end)) == nullptr,
			false)) {
			*line = *--last;
			continue;
		}
		__builtin_prefetch(ahead += stride, 0, 2);
		texts[line->place] = bytes_between(start, end);
		line++->at = end;
	}
	sweep->ahead = ahead;
	sweep->count = (size_t)(last - sweep->lines);
}

#define DEFINE_SWEEP(name, reach)                                                                  \
	void name(struct sweep *sweep, const struct stencil_step *step)                            \
	{                                                                                          \
		sweep_with(sweep, step, reach, false);                                             \
	}

#endif
