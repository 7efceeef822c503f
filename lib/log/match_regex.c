/* A regular expression as a format: its named groups are the fields. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "log/match.h"

enum { STACK_BYTES = 8 << 20 };

struct line_regex {
	pcre2_code *code;
	uint32_t count;
	struct name *names; /* in the order of their groups */
	uint32_t *groups;
};

struct regex_data {
	pcre2_match_data *match;
	pcre2_match_context *context;
	pcre2_jit_stack *stack;
};

static void
list_groups(struct line_regex *regex, struct arena *arena)
{
	uint32_t count, entry_size, ngroups;
	PCRE2_SPTR table;

	pcre2_pattern_info(regex->code, PCRE2_INFO_NAMECOUNT, &count);
	pcre2_pattern_info(regex->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
	pcre2_pattern_info(regex->code, PCRE2_INFO_NAMETABLE, &table);
	pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &ngroups);
	regex->names = ARENA_ZEROS(arena, struct name, count);
	regex->groups = ARENA_ARRAY(arena, uint32_t, count);
	for (uint32_t group = 1; group <= ngroups; group++) {
		for (PCRE2_SPTR entry = table; entry < table + (size_t)count * entry_size;
		    entry += entry_size) {
			if ((uint32_t)(entry[0] << 8 | entry[1]) != group)
				continue;
			regex->names[regex->count].text = bytes_of((const char *)entry + 2);
			regex->groups[regex->count++] = group;
		}
	}
}

/* The user chose the names, so only the common ones mean anything; and date, beside time. */
static void
keep_own_names(struct line_regex *regex)
{
	const size_t uncommon = vocabulary_column_place("");
	const bool has_time = pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR) "time") !=
	    PCRE2_ERROR_NOSUBSTRING;

	for (struct name *name = regex->names; name < regex->names + regex->count; name++)
		if (vocabulary_column_place(name->text.data) == uncommon &&
		    !(has_time && bytes_is(name->text, "date")))
			name->kind = KIND_ANY;
}

struct line_regex *
line_regex_compile(
    struct arena *arena, const struct dialect *dialect, const char *pattern, struct error *error)
{
	struct line_regex *regex = ARENA_ZEROS(arena, struct line_regex, 1);
	PCRE2_UCHAR message[256];
	PCRE2_SIZE offset;
	int problem;

	/* Logs hold bytes of any kind, which UTF mode would refuse. */
	regex->code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_NEVER_UTF,
	    &problem, &offset, nullptr);
	if (regex->code == nullptr) {
		pcre2_get_error_message(problem, message, sizeof(message));
		error_format(error, EXIT_MISUSE, "the format's regular expression, at byte %zu: %s",
		    offset + 1, message);
		return nullptr;
	}
	list_groups(regex, arena);
	if (regex->count == 0 || regex->count > MOST_PATTERN_ITEMS) {
		error_format(error, EXIT_MISUSE,
		    "the format's regular expression must have 1 to %d named groups, such as "
		    "(?<ip>\\S+)",
		    MOST_PATTERN_ITEMS);
		line_regex_free(regex);
		return nullptr;
	}
	pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
	keep_own_names(regex);
	naming_assign(arena, dialect, regex->names, regex->count);
	return regex;
}

void
line_regex_free(struct line_regex *regex)
{
	if (regex != nullptr)
		pcre2_code_free(regex->code);
}

static struct regex_data *
new_data(const struct line_regex *regex)
{
	struct regex_data *data = NEW(struct regex_data);

	*data = (struct regex_data){ pcre2_match_data_create_from_pattern(regex->code, nullptr),
		pcre2_match_context_create(nullptr),
		pcre2_jit_stack_create(32 * KIB, STACK_BYTES, nullptr) };
	if (data->match == nullptr || data->context == nullptr)
		fatal("out of memory");
	pcre2_jit_stack_assign(data->context, nullptr, data->stack);
	return data;
}

void
match_regex_free(void *held)
{
	struct regex_data *data = held;

	if (data == nullptr)
		return;
	pcre2_match_data_free(data->match);
	pcre2_match_context_free(data->context);
	pcre2_jit_stack_free(data->stack);
	free(data);
}

bool
match_regex(struct matcher *matcher, struct bytes line)
{
	const struct line_regex *regex = matcher->format->regex;
	struct cutter cutter = { matcher->spans, 0 };

	if (matcher->regex_data == nullptr)
		matcher->regex_data = new_data(regex);
	const struct regex_data *data = matcher->regex_data;
	const int found = pcre2_match(
	    regex->code, (PCRE2_SPTR)line.data, line.size, 0, 0, data->match, data->context);
	const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(data->match);

	matcher->failed_at = 0;
	matcher->expected = found == PCRE2_ERROR_NOMATCH ? "a match of the regular expression"
							 : "a match within PCRE2's limits";
	for (uint32_t i = 0; found > 0 && i < regex->count; i++) {
		const struct name *name = &regex->names[i];
		const PCRE2_SIZE *ends = &offsets[2 * (size_t)regex->groups[i]];
		const bool is_set = regex->groups[i] < (uint32_t)found && ends[0] != PCRE2_UNSET;
		/* A group that took no part still has its column. */
		const struct bytes text = is_set
		    ? bytes_between(line.data + ends[0], line.data + ends[1])
		    : (struct bytes){ line.data, 0 };

		if (text.size > 0 && name->fields->notation->accepts != nullptr &&
		    !matcher_accepts(matcher, name->fields, text)) {
			matcher->failed_at = ends[0];
			matcher->expected = name->fields->notation->expected;
			return false;
		}
		cutter_take(&cutter, name->cut, name->fields, text);
	}
	matcher->nspans = (size_t)(cutter.span - matcher->spans);
	matcher->pattern = regex;
	matcher->signature = 0;
	return found > 0;
}
