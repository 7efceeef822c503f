/* The steps of a stencil for a pattern. */
#include "log/extent.h"
#include "log/stencil.h"

static inline const char *
reach_any(const struct matcher *matcher, const void *held, const char *at, const char *end)
{
	const struct item *item = held;
	const char *stop =
	    extent_end(&(struct attempt){ (struct matcher *)matcher, at, end, { 0 } }, item);

	return stop > at || item->may_be_empty ? stop : nullptr;
}

/* A cell with a space in it is cut short, and so is not followed by the next fixed text. */
static inline const char *
reach_word(const struct matcher *matcher, const void *item, const char *at, const char *end)
{
	const char *stop = matcher_next(matcher, &matcher->spaces, at, end);

	return stop > at ? stop : nullptr;
}

static inline const char *
reach_list(const struct matcher *matcher, const void *item, const char *at, const char *end)
{
	const struct attempt try = { (struct matcher *)matcher, at, end, { 0 } };
	const char *stop = list_end(&try, word_end(&try, at));

	return stop > at ? stop : nullptr;
}

static inline const char *
reach_user(const struct matcher *matcher, const void *item, const char *at, const char *end)
{
	const char *stop = reach_word(matcher, item, at, end);

	return stop != nullptr && is_at_time(stop, end) ? stop : nullptr;
}

static inline const char *
reach_common_time(const struct matcher *matcher, const void *item, const char *at, const char *end)
{
	return end - at >= COMMON_TIME_BYTES ? at + COMMON_TIME_BYTES : nullptr;
}

static inline const char *
reach_rest(const struct matcher *matcher, const void *item, const char *at, const char *end)
{
	return end;
}

static DEFINE_SWEEP(sweep_any, reach_any) static DEFINE_SWEEP(
    sweep_words, reach_word) static DEFINE_SWEEP(sweep_lists,
    reach_list) static DEFINE_SWEEP(sweep_users, reach_user) static DEFINE_SWEEP(sweep_common_times,
    reach_common_time) static DEFINE_SWEEP(sweep_rests, reach_rest)

    static sweeper *sweeper_for(const struct item *item, struct bytes text)
{
	switch (item->extent) {
	case EXTENT_CELL:
		return item->separator != ',' && text.size > 0 && !bytes_has(text, ' ') &&
			!bytes_has(text, '\t')
		    ? sweep_words
		    : sweep_any;
	case EXTENT_WORD:
		return text.size > 0 ? sweep_words : sweep_any;
	case EXTENT_QUOTED:
		return sweep_quoted;
	case EXTENT_LIST:
		return sweep_lists;
	case EXTENT_USER:
		return sweep_users;
	case EXTENT_COMMON_TIME:
		return sweep_common_times;
	default:
		return sweep_any;
	}
}

static struct cutter
match_rest(struct matcher *matcher, const struct stencil_step *step, struct bytes text)
{
	struct attempt try = { matcher, text.data, bytes_end(text), { matcher->spans, 1 } };

	if (match_pattern(&try, step->item) != nullptr)
		try.cutter.signature = 0;
	return try.cutter;
}

/* Such an item makes no choice but in its cut. */
static bool
is_straight(const struct item *item)
{
	return item->extent != EXTENT_END && item->extent != EXTENT_PADDED &&
	    item->extent != EXTENT_LOOSE && item->extent != EXTENT_ADDRESSES &&
	    !item->may_be_absent;
}

/* Only for the first pattern: a line that fits a later one might fit that too. */
const char *
stencil_learn_pattern(struct stencil *stencil, struct matcher *matcher, struct bytes line)
{
	struct attempt try = { matcher, line.data, bytes_end(line), { 0 } };
	const struct item *item = matcher->pattern;
	const char *done = line.data;

	if (item != matcher->format->patterns[0])
		return nullptr;
	for (; is_straight(item) && comes_next(&try, item->before); item++) {
		try.at += item->before.size;
		const struct bytes text = bytes_between(try.at, extent_end(&try, item));

		stencil_add(stencil, matcher,
		    (struct stencil_step){ bytes_between(done, text.data), item,
			sweeper_for(item, text),
			.tested = item->accepts != nullptr ? item->fields : nullptr,
			.cut = item->cut, .fields = item->fields },
		    text);
		done = bytes_end(text);
		try.at = done + (item->closer != 0);
	}
	if (try.at == try.end && stencil->nspans == matcher->nspans)
		return done;
	stencil_add(stencil, matcher,
	    (struct stencil_step){
		bytes_between(done, try.at), item, sweep_rests, .divide = match_rest },
	    bytes_between(try.at, try.end));
	return try.end;
}
