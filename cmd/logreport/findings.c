#include "findings.h"

#include "cli/ordering.h"
#include "inquiry.h"
#include "query/drain.h"

/* All that the questions use, worked out once for each block. An absent column is all missing. */
#define FACTS                                                                                      \
	"time,ip,url,status,bytes,referer,agent,duration,cache,country,"                           \
	"success=(status >= 100 and status < 400),"                                                \
	"client_error=(status >= 400 and status < 500),"                                           \
	"server_error=(status >= 500 and status < 600),"                                           \
	"cached=(cache ~* 'hit|^(stale|updating|revalidated)$')"

#define HITS "hits=count"
#define TRAFFIC HITS ",bytes=sum:bytes"
#define VISITORS "visitors=distinct:ip"
#define MEASURES                                                                                   \
	TRAFFIC "," VISITORS ",successes=sum:success,client_errors=sum:client_error,"              \
		"server_errors=sum:server_error,cache_hits=sum:cached,cache_results=count:cache,"  \
		"p50=p50:duration,p95=p95:duration,p99=p99:duration"
#define EXTENT "first=min:time,last=max:time,sizes=count:bytes,not_found=sum:(status == 404)"

/* The last two are more than a page has room for, and only bound the memory. */
enum { TABLE_ROWS = 50, MOST_BUCKETS = 200000, MOST_PAGE_DAYS = 2000000 };

#define TIMED "time != ''"
#define LISTED PAGE_COLUMN " != ''"

static const struct topic {
	const char *name;
	struct inquiry inquiry;
} topics[] = {
	{ "total", { nullptr, nullptr, MEASURES "," EXTENT, nullptr, 1 } },
	{ "hour", { TIMED, "time=hour(time)", MEASURES, "time", MOST_BUCKETS } },
	{ "day", { TIMED, "time=day(time)", MEASURES, "time", MOST_BUCKETS } },
	{ "month", { TIMED, "time=month(time)", MEASURES, "time", MOST_BUCKETS } },
	{ "year", { TIMED, "time=year(time)", MEASURES, "time", MOST_BUCKETS } },
	{ "paths", { nullptr, "key=path(url)", TRAFFIC, "hits", TABLE_ROWS } },
	{ "statuses", { nullptr, "key=status", TRAFFIC, "hits", TABLE_ROWS } },
	{ "countries", { nullptr, "key=country", TRAFFIC, "hits", TABLE_ROWS } },
	{ "devices", { nullptr, "key=device(agent)", TRAFFIC, "hits", TABLE_ROWS } },
	{ "referrers", { nullptr, "key=domain(referer)", TRAFFIC, "hits", TABLE_ROWS } },
	{ "clients", { nullptr, "key=ip", TRAFFIC, "hits", TABLE_ROWS } },
	{ "agents", { nullptr, "key=agent", TRAFFIC, "hits", TABLE_ROWS } },
	{ "not_found", { "status == 404", "key=path(url)", HITS, "hits", TABLE_ROWS } },
	{ "failures",
	    { "server_error == 1", "key=url,status", HITS ",last=max:time", "hits", TABLE_ROWS } },
	/* Only with a list of pages. */
	{ "page_totals", { LISTED, PAGE_COLUMN, HITS "," VISITORS, nullptr, INT32_MAX } },
	{ "page_days",
	    { LISTED " and " TIMED, "day(time)," PAGE_COLUMN, HITS, "day", MOST_PAGE_DAYS } },
};

enum { PAGE_TOPICS = 2, PAGE_DAYS = COUNT_OF(topics) - 1 };

struct looking {
	struct cli *cli;
	bool has_found;
};

static void
look_for_column(void *context, const char *name, struct excerpt place)
{
	struct looking *looking = context;

	looking->has_found |= schema_find(&looking->cli->input->schema, name) != nullptr;
}

static void
open_input(struct cli *cli, const struct terms *facts, const struct pages *pages)
{
	struct looking looking = { .cli = cli };

	cli_open(cli);
	for (size_t i = 0; i < facts->count; i++)
		expr_visit_columns(facts->list[i].expr, look_for_column, &looking);
	/* Insisting on a column has the input refused with the usual advice, as a raw log is. */
	if (!looking.has_found || pages != nullptr) {
		const char *needed = pages != nullptr ? "url" : "time";

		cli_add_key(cli, needed, needed);
		cli_want(cli, cli->keys.list[0].expr);
	}
	cli->optional = facts;
	cli_prepare_input(cli);
	source_add_step(cli->input, step_project(facts));
	if (pages != nullptr)
		source_add_step(cli->input, pages_step(pages));
}

static struct section *
add_section(struct findings *findings, const char *name)
{
	struct section *section = &APPEND(findings->sections, findings->count);

	*section = (struct section){ .name = name };
	return section;
}

/* So that the page can say what it is a report of. */
static void
add_option_values(struct findings *findings, const struct cli *cli)
{
	static const struct {
		const char *name;
		enum option_id id;
	} told[] = { { "title", OPTION_TITLE }, { "zone", OPTION_ZONE }, { "where", OPTION_WHERE },
		{ "variables", OPTION_VARIABLE }, { "since", OPTION_SINCE },
		{ "until", OPTION_UNTIL } };
	struct bytes *values = memory_zeroed(cli->line.noptions + 1, sizeof(*values));

	for (size_t i = 0; i < COUNT_OF(told); i++) {
		size_t count = 0;

		for (size_t given = 0; given < cli->line.noptions; given++)
			if (cli->line.options[given].id == told[i].id)
				values[count++] = bytes_of(cli->line.options[given].value);
		section_fill(add_section(findings, told[i].name), values, count);
	}
	free(values);
}

void
findings_gather(struct findings *findings, struct cli *cli, const struct pages *pages)
{
	const size_t count = COUNT_OF(topics) - (pages != nullptr ? 0 : PAGE_TOPICS);
	struct inquiry list[COUNT_OF(topics)];
	struct terms facts = { 0 };
	struct error error;

	/* One row more shows whether there are more. */
	for (size_t i = 0; i < count; i++) {
		list[i] = topics[i].inquiry;
		list[i].limit++;
	}
	struct inquiries *inquiries = inquiries_new(list, count, &cli->scope, cli_memory(cli));
	cli_insist(terms_parse(&facts, FACTS, &cli->scope, &error), &error);
	open_input(cli, &facts, pages);
	cli_insist(drain(cli->input, inquiries_sink(inquiries), &error), &error);
	source_free(cli->input);
	add_option_values(findings, cli);
	for (size_t i = 0; i < count; i++) {
		section_reader *read = i == PAGE_DAYS ? section_read_days : section_read;
		struct source *answer = inquiries_answer(inquiries, i, &error);

		cli_insist(answer != nullptr &&
			read(add_section(findings, topics[i].name), answer, topics[i].inquiry.limit,
			    cli->scope.zone, &error),
		    &error);
	}
	if (pages != nullptr)
		section_fill(add_section(findings, "pages"), pages->names, pages->count);
	inquiries_free(inquiries);
	terms_free(&facts);
}

void
findings_free(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		section_free(&findings->sections[i]);
	free(findings->sections);
}
