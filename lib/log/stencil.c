#include "log/stencil.h"

enum { WORD = sizeof(uint64_t) };

static inline const char *
reach_quote(const struct matcher *matcher, const void *item, const char *at, const char *end)
{
	return matcher_closing_quote(matcher, at, end);
}

void
sweep_quoted(struct sweep *sweep, const struct stencil_step *step)
{
	if (step->before.size > WORD)
		sweep_with(sweep, step, reach_quote, true);
	else
		sweep_with(sweep, step, reach_quote, false);
}

static inline struct cutter
divide(struct matcher *matcher, const struct stencil_step *step, struct bytes text)
{
	struct cutter cutter = { matcher->spans, 1 };

	if (step->divide != nullptr)
		return step->divide(matcher, step, text);
	cutter_take(&cutter, step->cut, step->fields, text);
	return cutter;
}

void
stencil_add(
    struct stencil *stencil, struct matcher *matcher, struct stencil_step step, struct bytes text)
{
	const struct cutter cutter = divide(matcher, &step, text);

	step.before = arena_copy(&stencil->arena, step.before);
	step.signature = cutter.signature;
	step.nspans = (size_t)(cutter.span - matcher->spans);
	stencil->nspans += step.nspans;
	stencil->steps[stencil->nsteps++] = step;
}

bool
stencil_learn(struct stencil *stencil, struct matcher *matcher, struct bytes line)
{
	const struct format *format = matcher->format;
	/* The last step may give no span, but needs room for its text. */
	const size_t most = matcher->nspans + 1;

	if (matcher->signature == 0 || most > STENCIL_MOST_SPANS || format->day != nullptr ||
	    format->family == FORMAT_REGEX)
		return false;
	arena_clear(&stencil->arena);
	stencil->nsteps = stencil->nspans = 0;
	stencil->steps = ARENA_ARRAY(&stencil->arena, struct stencil_step, most);
	const char *end =
	    (format->family == FORMAT_JSON ? stencil_learn_json : stencil_learn_pattern)(
		stencil, matcher, line);
	if (end != nullptr)
		stencil->tail = arena_copy(&stencil->arena, bytes_between(end, bytes_end(line)));
	return end != nullptr;
}

/* Passes over the text, but for at most so much of it, which it gives. */
static struct bytes
pass_text(struct sweep *sweep, struct bytes text, size_t most_left)
{
	struct swept_line *last = sweep->lines + sweep->count;

	for (size_t size; text.size > most_left; text = bytes_after(text, size)) {
		size = MIN(text.size, (size_t)2 * WORD);
		const uint64_t head = load_u64(text.data), tail = load_u64(text.data + size - WORD);

		for (struct swept_line *line = sweep->lines; line < last;) {
			if (load_u64(line->at) != head ||
			    load_u64(line->at + size - WORD) != tail || line->at + size > line->end)
				*line = *--last;
			else
				line++->at += size;
		}
	}
	sweep->count = (size_t)(last - sweep->lines);
	return text;
}

static void
test_texts(struct sweep *sweep, const struct stencil_step *step)
{
	const struct field *tested = step->tested;
	const size_t most_digits = tested != nullptr && tested->notation->accepts_counts ? WORD : 0;
	const struct bytes *texts = *sweep->spans;
	struct swept_line *last = sweep->lines + sweep->count;

	for (struct swept_line *line = sweep->lines; line < last;) {
		const struct bytes text = texts[line->place];

		if ((text.size - 1 < most_digits && short_text_others(text) == 0) ||
		    (tested != nullptr && text.size > 0 &&
			matcher_accepts(sweep->matcher, tested, text)) ||
		    (step->accepts != nullptr && step->accepts(sweep->matcher, step->item, text)))
			line++;
		else
			*line = *--last;
	}
	sweep->count = (size_t)(last - sweep->lines);
}

static void
divide_texts(struct sweep *sweep, const struct stencil_step *step)
{
	const struct span *spans = sweep->matcher->spans;
	const bool wants_bare_hosts =
	    (step->cut == CUT_HOST || step->cut == CUT_PORT) && step->signature == 1 << CHOICE_BITS;

	for (size_t i = 0; i < sweep->count;) {
		const size_t place = sweep->lines[i].place;

		if (wants_bare_hosts && cut_is_bare_host(sweep->spans[0][place])) {
			i++;
			continue;
		}
		if (divide(sweep->matcher, step, sweep->spans[0][place]).signature !=
		    step->signature) {
			sweep->lines[i] = sweep->lines[--sweep->count];
			continue;
		}
		/* One word at a time, as they were stored: a wider load would have to wait. */
		for (size_t span = 0; span < step->nspans; span++) {
			const volatile struct bytes *text = &spans[span].text;

			sweep->spans[span][place] = (struct bytes){ text->data, text->size };
		}
		i++;
	}
}

static void
pass_tail(struct sweep *sweep, struct bytes tail)
{
	const uint64_t mask = low_bytes_mask(tail.size), word = load_u64(tail.data);

	for (size_t i = 0; i < sweep->count;) {
		struct swept_line *line = &sweep->lines[i];

		if (((load_u64(line->at) ^ word) & mask) == 0 && line->at + tail.size == line->end)
			i++;
		else
			*line = sweep->lines[--sweep->count];
	}
}

void
stencil_apply(const struct stencil *stencil, struct sweep *sweep)
{
	for (size_t i = 0; i < stencil->nsteps; i++) {
		struct stencil_step step = stencil->steps[i];

		step.before =
		    pass_text(sweep, step.before, step.sweep == sweep_quoted ? 3 * WORD : WORD);
		step.sweep(sweep, &step);
		if (step.tested != nullptr || step.accepts != nullptr)
			test_texts(sweep, &step);
		if (step.cut != CUT_NONE || step.divide != nullptr)
			divide_texts(sweep, &step);
		sweep->spans += step.nspans;
	}
	pass_tail(sweep, pass_text(sweep, stencil->tail, WORD));
}

void
stencil_free(struct stencil *stencil)
{
	arena_free(&stencil->arena);
}
