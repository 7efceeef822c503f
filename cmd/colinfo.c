/* colinfo: what an input holds. */
#include "block/numbers.h"
#include "block/verify.h"
#include "cli/cli.h"
#include "query/drain.h"

static const struct program colinfo = {
	.name = "colinfo",
	.operands = "[INPUT]...",
	.summary = "Print each column's name, type, rows, stored bytes, least and greatest value.",
	.examples = "colinfo -H access.col.gz\n"
		    "colinfo --check cols\n",
	.options = TAKES(CHECK) | TAKES(ZONE) | TAKES_TEXT_IN | TAKES_FORMATS,
	.output = WRITES_TEXT,
};

struct facts {
	uint64_t rows, bytes;
	struct summary range;
	bool is_unbounded; /* some block had values and no summary of them */
};

/* A sink that gathers the facts, and then a source of one block that tells them. */
struct report {
	struct source source;
	struct sink sink;
	struct zone zone;
	bool checks, is_told;
	struct schema columns;
	size_t count;
	struct facts *facts, total;
};

static enum flow
look(void *sink, struct block *block, struct error *error)
{
	const struct report *report = CONTAINER_OF(sink, struct report, sink);

	if (report->checks && !block_verify(block, error))
		return FLOW_FAILED;
	for (size_t i = 0; i < block->ncolumns; i++) {
		struct column *column = block->columns[i];
		const bool lacks_range = column->summary.form == FORM_TEXT &&
		    (column->type == TYPE_TIME || column->type == TYPE_NUMBER);

		if (lacks_range && !block_load(block, column, error))
			return FLOW_FAILED;
		if (lacks_range)
			column->summary = values_summarize(&column->values, column->type);
	}
	return FLOW_ON;
}

static void
widen(struct facts *facts, const struct column *column)
{
	struct summary *range = &facts->range;
	const struct summary *more = &column->summary;

	facts->is_unbounded |= more->form == FORM_TEXT
	    ? column->type == TYPE_FOREIGN
	    : range->form != FORM_TEXT && range->form != more->form;
	if (more->form == FORM_TEXT)
		return;
	summary_widen(range, more->form, more->least);
	summary_widen(range, more->form, more->greatest);
}

static enum flow
note(void *sink, struct block *block, struct error *error)
{
	struct report *report = CONTAINER_OF(sink, struct report, sink);

	for (size_t i = 0; i < block->ncolumns; i++) {
		const struct column *column = block->columns[i];
		const size_t place = schema_add_column(&report->columns, column);

		if (place == report->count)
			APPEND(report->facts, report->count) = (struct facts){ 0 };
		report->facts[place].rows += block->rows;
		report->facts[place].bytes += column->stored_bytes;
		report->total.bytes += column->stored_bytes;
		if (block->rows > 0)
			widen(&report->facts[place], column);
	}
	report->total.rows += block->rows;
	return FLOW_ON;
}

static struct bytes
spell(struct arena *arena, struct decimal number, enum column_form form, struct zone zone)
{
	char *to = arena_reserve(arena, VALUE_MOST_BYTES);

	return arena_keep(arena,
	    form == FORM_TEXT ? to
			      : form_write(to, form, number, 0, &(struct clock){ .zone = zone }));
}

static enum flow
tell(struct source *source, struct block *block, struct error *error)
{
	static const struct schema_column headings[] = { { "column", TYPE_TEXT, false },
		{ "type", TYPE_TEXT, false }, { "rows", TYPE_NUMBER, false },
		{ "bytes", TYPE_NUMBER, false }, { "min", TYPE_FOREIGN, false },
		{ "max", TYPE_FOREIGN, false } };
	struct report *report = (struct report *)source;
	struct arena *arena = &block->arena;

	if (report->is_told)
		return FLOW_END;
	report->is_told = true;
	block->rows = (uint32_t)report->count + 1;
	struct bytes *cells = ARENA_ARRAY(arena, struct bytes, COUNT_OF(headings) * block->rows);
	for (size_t row = 0; row < block->rows; row++) {
		const struct schema_column *column =
		    row < report->count ? &report->columns.columns[row] : nullptr;
		const struct facts *facts =
		    column != nullptr ? &report->facts[row] : &report->total;
		const enum column_form form = facts->is_unbounded ? FORM_TEXT : facts->range.form;
		const struct bytes line[] = { bytes_of(column != nullptr ? column->name : "(all)"),
			bytes_of(column == nullptr ? ""
				: column->hidden   ? "hidden"
						   : column_type_name(column->type)),
			spell(arena, (struct decimal){ facts->rows, 0 }, FORM_NUMBER, report->zone),
			spell(arena, (struct decimal){ facts->bytes, 0 },
			    facts->bytes > 0 ? FORM_NUMBER : FORM_TEXT, report->zone),
			spell(arena, facts->range.least, form, report->zone),
			spell(arena, facts->range.greatest, form, report->zone) };

		for (size_t i = 0; i < COUNT_OF(headings); i++)
			cells[i * block->rows + row] = line[i];
	}
	for (size_t i = 0; i < COUNT_OF(headings); i++)
		block_add_column(block, headings[i].name, headings[i].type)->values =
		    (struct values){ .count = block->rows, .texts = cells + i * block->rows };
	return FLOW_ON;
}

static void
free_report(struct source *source)
{
	schema_free(&((struct report *)source)->columns);
	free(((struct report *)source)->facts);
}

int
main(int argc, char *argv[])
{
	struct cli *cli = cli_start(&colinfo, argc, argv);
	struct report report = { .source = { .next = tell, .free = free_report },
		.sink = { .prepare = look, .write = note },
		.zone = cli->scope.zone,
		.checks = cli_option(cli, OPTION_CHECK) != nullptr };
	struct error error;

	cli->request.all_columns = cli->request.hidden = true;
	cli_open(cli);
	cli_prepare_input(cli);
	cli_insist(drain(cli->input, &report.sink, &error), &error);
	return cli_finish(cli, &report.source, nullptr);
}
