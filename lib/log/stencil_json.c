/* The steps of a stencil for a JSON layout. */
#include "log/json_layout.h"
#include "log/stencil.h"

static inline const char *
reach_value(const struct matcher *matcher, const void *step, const char *at, const char *end)
{
	const uint64_t word = load_u64(at);
	const uint64_t others = other_than_digits(word) & ~bytes_that_are(word, '.');
	const char *stop = at + __builtin_ctzll(others | UINT64_C(1) << 63) / 8;

	/* Most are short numbers. Where a comma goes on with a list, the next fixed text fails. */
	if (((const struct json_step *)step)->type == JSON_BARE && stop < end &&
	    (*stop == ',' || *stop == '}'))
		return stop;
	return value_end(matcher, step, at, end);
}

static DEFINE_SWEEP(sweep_values, reach_value)

    static bool passes_trials(struct matcher *matcher, const void *step, struct bytes value)
{
	return fares_alike(matcher, ((const struct json_step *)step)->trials, value);
}

const char *
stencil_learn_json(struct stencil *stencil, struct matcher *matcher, struct bytes line)
{
	const struct json_layout *layout = matcher->pattern;
	const char *at = line.data;

	if (*at != '{')
		return nullptr;
	for (const struct json_step *step = layout->steps; step < layout->steps + layout->count;
	    step++) {
		const char *start = at + step->before.size;
		const struct trial *trial = step->trials;
		const bool has_one_test = trial != nullptr && trial->suited &&
		    trial->next == nullptr && trial->field.part == PART_WHOLE;

		if (step->copy != nullptr)
			return nullptr;
		at = value_end(matcher, step, start, bytes_end(line));
		stencil_add(stencil, matcher,
		    (struct stencil_step){ step->before, step,
			step->type == JSON_STRING ? sweep_quoted : sweep_values,
			.tested = has_one_test ? &trial->field : nullptr,
			.accepts = trial != nullptr ? passes_trials : nullptr, .cut = step->cut,
			.fields = step->fields },
		    bytes_between(start, at));
	}
	return at;
}
