#include "query/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/escape.h"

/* The larger is address space: only the pages that a search touches cost memory. */
static constexpr size_t STACK_FIRST_BYTES = 64 * KIB;
static constexpr size_t STACK_MOST_BYTES = 256 * MIB;

struct program {
	pcre2_code *code;
	bool is_native;
};

/*
 * PCRE2's own mode for invalid UTF-8 lets nothing match a bad byte, so one such byte would hide a
 * URL from ".*". Those values are searched as bytes instead.
 */
struct regex {
	struct program characters, bytes;
	uint32_t ngroups;
};

struct matcher {
	const struct regex *regex;
	const struct view *view;
	const struct values *values;
	pcre2_match_data *data;
	pcre2_match_context *context;
	pcre2_jit_stack *stack;
	struct bytes subject; /* of the last search */
};

static bool
compile(struct program *program, const struct expr *pattern, uint32_t options, struct error *error)
{
	const struct bytes text = pattern->literal.written;
	struct excerpt place = pattern->place;
	PCRE2_UCHAR cause[256];
	size_t offset, native_size = 0;
	int status;

	program->code = pcre2_compile((PCRE2_SPTR)text.data, text.size,
	    options | PCRE2_NEVER_BACKSLASH_C, &status, &offset, nullptr);
	if (program->code != nullptr) {
		program->is_native = pcre2_jit_compile(program->code, PCRE2_JIT_COMPLETE) == 0 &&
		    pcre2_pattern_info(program->code, PCRE2_INFO_JITSIZE, &native_size) == 0 &&
		    native_size > 0;
		return true;
	}
	if (pattern->literal.origin == LITERAL_QUOTED && place.part.size == text.size + 2)
		place.part = (struct bytes){ place.part.data + 1 + MIN(offset, text.size), 1 };
	pcre2_get_error_message(status, cause, sizeof(cause));
	return excerpt_fail(place, error, "bad regular expression: %s", (const char *)cause);
}

struct regex *
regex_compile(const struct expr *pattern, bool ignore_case, struct error *error)
{
	const uint32_t options = ignore_case ? PCRE2_CASELESS : 0;
	struct regex *regex = NEW(struct regex);
	struct error only_for_characters;

	if (!compile(&regex->characters, pattern, options | PCRE2_UTF, error) ||
	    (!compile(&regex->bytes, pattern, options | PCRE2_NEVER_UTF, &only_for_characters) &&
		!compile(&regex->bytes, pattern, options | PCRE2_MATCH_INVALID_UTF, error))) {
		regex_free(regex);
		return nullptr;
	}
	pcre2_pattern_info(regex->characters.code, PCRE2_INFO_CAPTURECOUNT, &regex->ngroups);
	return regex;
}

void
regex_free(struct regex *regex)
{
	if (regex == nullptr)
		return;
	pcre2_code_free(regex->characters.code);
	pcre2_code_free(regex->bytes.code);
	free(regex);
}

static struct matcher
matcher_open(const struct regex *regex, const struct view *view, struct column *column)
{
	const struct matcher matcher = { .regex = regex,
		.view = view,
		.values = view_distinct(view, column),
		.data = pcre2_match_data_create(regex->ngroups + 1, nullptr),
		.context = pcre2_match_context_create(nullptr) };

	if (matcher.data == nullptr || matcher.context == nullptr)
		fatal("out of memory");
	pcre2_set_heap_limit(matcher.context, STACK_MOST_BYTES / KIB);
	return matcher;
}

static void
matcher_close(struct matcher *matcher)
{
	pcre2_match_data_free(matcher->data);
	pcre2_match_context_free(matcher->context);
	pcre2_jit_stack_free(matcher->stack);
}

static bool
is_utf8(struct bytes text)
{
	for (size_t size; text.size > 0; text = bytes_after(text, size))
		if ((size = utf8_character_size(text)) == 0)
			return false;
	return true;
}

static int
run(struct matcher *matcher, const struct program *program)
{
	const struct bytes subject = matcher->subject;
	const int status = (program->is_native ? pcre2_jit_match : pcre2_match)(program->code,
	    (PCRE2_SPTR)subject.data, subject.size, 0, 0, matcher->data, matcher->context);

	/* Few searches outgrow the small stack that costs no system call. */
	if (status != PCRE2_ERROR_JIT_STACKLIMIT || matcher->stack != nullptr)
		return status;
	matcher->stack = pcre2_jit_stack_create(STACK_FIRST_BYTES, STACK_MOST_BYTES, nullptr);
	if (matcher->stack == nullptr)
		return PCRE2_ERROR_NOMEMORY;
	pcre2_jit_stack_assign(matcher->context, nullptr, matcher->stack);
	return run(matcher, program);
}

static bool
search(struct matcher *matcher, uint32_t code, struct bytes text, bool *found)
{
	const struct program *program = &matcher->regex->characters;
	PCRE2_UCHAR cause[256];

	matcher->subject = text;
	if (!escape_is_needless(text)) {
		matcher->subject = unescape(matcher->view->arena, text);
		if (!is_utf8(matcher->subject))
			program = &matcher->regex->bytes;
	}
	const int status = text.size > 0 ? run(matcher, program) : PCRE2_ERROR_NOMATCH;
	*found = status >= 0;
	if (status >= PCRE2_ERROR_NOMATCH)
		return true;
	pcre2_get_error_message(status, cause, sizeof(cause));
	return view_fail(matcher->view, matcher->values, code,
	    "is too much for the regular expression: %s", (const char *)cause);
}

bool
regex_test(
    const struct regex *regex, const struct view *view, struct column *column, struct flags *flags)
{
	struct matcher matcher = matcher_open(regex, view, column);
	const struct bytes *texts = values_texts(view->arena, matcher.values);
	uint32_t code = 0;

	*flags = flags_new(view->arena, matcher.values->count, matcher.values->codes);
	for (bool found; code < flags->count && search(&matcher, code, texts[code], &found); code++)
		flags->set[code] = found;
	matcher_close(&matcher);
	return code == flags->count;
}

static struct bytes
captured(const struct matcher *matcher)
{
	const size_t *offsets = pcre2_get_ovector_pointer(matcher->data);

	for (size_t group = matcher->regex->ngroups > 0; group <= matcher->regex->ngroups;
	    group++) {
		const size_t start = offsets[2 * group], end = offsets[2 * group + 1];

		if (start != PCRE2_UNSET && start <= end)
			return (struct bytes){ matcher->subject.data + start, end - start };
	}
	return BYTES("");
}

bool
regex_extract(const struct regex *regex, const struct view *view, struct column *column,
    struct values *result)
{
	struct matcher matcher = matcher_open(regex, view, column);
	const uint32_t count = matcher.values->count;
	const struct bytes *texts = values_texts(view->arena, matcher.values);
	struct bytes *parts = ARENA_ARRAY(view->arena, struct bytes, count);
	uint32_t code = 0;

	for (bool found; code < count && search(&matcher, code, texts[code], &found); code++)
		parts[code] = found ? escape(view->arena, captured(&matcher)) : BYTES("");
	*result = values_mapped(matcher.values, parts);
	matcher_close(&matcher);
	return code == count;
}
