#include "query/facts.h"

#include "base/escape.h"

static const char *const words[FACT_UNKNOWN] = {
	[FACT_ZONE] = "zone",
	[FACT_WHERE] = "where",
	[FACT_KEY] = "key",
	[FACT_AGGREGATE] = "aggregate",
	[FACT_VERSION] = "version",
	[FACT_STATE] = "state",
	[FACT_HOLDS] = "holds",
	[FACT_INPUT] = "input",
	[FACT_END] = "end",
};

void
facts_add(struct facts *facts, enum fact_kind kind, const char *name, const char *text)
{
	APPEND(facts->list, facts->count) =
	    (struct fact){ kind, arena_string(&facts->arena, bytes_of(name)),
		    arena_string(&facts->arena, bytes_of(text)) };
}

static bool
are_equal(const struct fact *a, const struct fact *b)
{
	return strcmp(a->name, b->name) == 0 && strcmp(a->text, b->text) == 0;
}

size_t
facts_place(const struct facts *facts, struct fact wanted)
{
	for (size_t i = 0, place = 0; i < facts->count; i++) {
		if (facts->list[i].kind != wanted.kind)
			continue;
		if (are_equal(&facts->list[i], &wanted))
			return place;
		place++;
	}
	return SIZE_MAX;
}

const struct fact *
facts_at(const struct facts *facts, enum fact_kind kind, size_t place)
{
	for (size_t i = 0; i < facts->count; i++)
		if (facts->list[i].kind == kind && place-- == 0)
			return &facts->list[i];
	return nullptr;
}

void
facts_free(struct facts *facts)
{
	free(facts->list);
	arena_free(&facts->arena);
	*facts = (struct facts){ 0 };
}

struct bytes
fact_to_value(struct arena *arena, struct fact fact)
{
	char *line = memory_printf("%s\t%s\t%s", words[fact.kind], fact.name, fact.text);
	const struct bytes value = arena_copy(arena, escape(arena, bytes_of(line)));

	free(line);
	return value;
}

struct fact
fact_of_value(struct arena *arena, struct bytes value)
{
	struct bytes rest = unescape(arena, value);
	const struct bytes word = bytes_cut(&rest, '\t'), name = bytes_cut(&rest, '\t');
	enum fact_kind kind = 0;

	while (kind < FACT_UNKNOWN && !bytes_is(word, words[kind]))
		kind++;
	return (struct fact){ kind, arena_string(arena, name), arena_string(arena, rest) };
}

/* As the option that would give them. To be freed. */
static char *
show(const struct facts *facts, enum fact_kind kind)
{
	static const char *const options[] = { [FACT_ZONE] = "--tz",
		[FACT_WHERE] = "-w",
		[FACT_KEY] = "-k",
		[FACT_AGGREGATE] = "-a" };
	struct buffer text = { 0 };
	const struct fact *fact;

	buffer_printf(
	    &text, "%s%s", facts_at(facts, kind, 0) == nullptr ? "no " : "", options[kind]);
	for (size_t i = 0; (fact = facts_at(facts, kind, i)) != nullptr; i++) {
		const bool is_named = *fact->name != '\0' && strcmp(fact->name, fact->text) != 0;

		buffer_printf(&text, "%s%s%s%s",
		    i == 0                   ? " "
			: kind == FACT_WHERE ? " -w "
					     : ",",
		    is_named ? fact->name : "", is_named ? "=" : "", fact->text);
	}
	return text.data;
}

static bool
agree_in(const struct facts *facts, const struct facts *other, enum fact_kind kind)
{
	for (size_t i = 0;; i++) {
		const struct fact *a = facts_at(facts, kind, i), *b = facts_at(other, kind, i);

		if (a == nullptr || b == nullptr)
			return a == b;
		if (!are_equal(a, b))
			return false;
	}
}

bool
facts_agree(const struct facts *facts, const char *file, const struct facts *other,
    const char *other_file, struct error *error)
{
	for (enum fact_kind kind = FACT_ZONE; kind <= FACT_AGGREGATE; kind++) {
		if (agree_in(facts, other, kind))
			continue;
		char *ours = show(facts, kind), *theirs = show(other, kind);
		error_format(error, EXIT_MISUSE,
		    "%s: a partial of a different %s: it has %.600s, and %s has %.600s", file,
		    kind == FACT_ZONE ? "zone" : "question", ours, other_file, theirs);
		free(ours);
		free(theirs);
		return false;
	}
	return true;
}

const char *
state_name(const struct collector *collector)
{
	static const char *const tallies[] = {
		[TALLY_SET] = "set", [TALLY_COUNTS] = "histogram", [TALLY_SKETCH] = "sketch"
	};

	return collector->kind != nullptr ? collector->kind->name : tallies[collector->tally];
}
