/* Any expression is refused or gives an answer, and summaries never rule out a row that passes. */
#include "query/expr.h"
#include "block/numbers.h"
#include "support.h"

static const char log_text[] =
    "{\"time\":\"2024-03-05T10:00:00.5Z\",\"ip\":\"192.0.2.1\",\"url\":\"/a/"
    "7?q=%20\",\"status\":200,"
    "\"bytes\":5,\"agent\":\"t/1 "
    "\\u00e9\",\"duration\":0.25,\"referer\":\"http://a.org/\",\"x\":1}\n"
    "{\"time\":\"2024-10-27T01:30:00Z\",\"ip\":\"2001:db8::7\",\"url\":\"\\xff\",\"status\":503,"
    "\"x\":\"y\"}\n"
    "{}\n";

struct trial {
	const struct expr *value, *condition;
};

static enum flow
evaluate(void *context, struct block *block, struct error *error)
{
	const struct trial *trial = context;

	for (size_t i = 0; i < block->ncolumns; i++)
		block->columns[i]->summary =
		    values_summarize(&block->columns[i]->values, block->columns[i]->type);
	const struct column *column =
	    trial->value != nullptr ? expr_evaluate(trial->value, block, error) : nullptr;
	if (column != nullptr)
		values_texts(&block->arena, &column->values);
	if (trial->condition == nullptr)
		return FLOW_ON;
	const bool may_match = expr_may_match(trial->condition, block);
	if (!expr_filter(trial->condition, block, error))
		return FLOW_FAILED;
	if (block->rows > 0 && !may_match)
		abort();
	return flow_if(fuzz_check_block(block, error));
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *variables[] = { "v=200" };
	static const struct scope scope = {
		.zone.offset = 19800, .nvariables = 1, .variables = variables
	};
	static struct catalog *catalog;
	struct error error;

	/* That would open whatever file the input names. */
	if (memchr(data, '@', size) != nullptr)
		return -1;
	if (catalog == nullptr)
		catalog = catalog_new((struct format_options){ .format = "json" }, &error);
	char *text = memory_string((struct bytes){ (const char *)data, size });
	struct expr *value = expr_parse_value(excerpt_of(text), &scope, &error);
	struct expr *condition = expr_parse_condition(excerpt_of(text), &scope, &error);
	if (value != nullptr || condition != nullptr) {
		struct bytes log = bytes_of(log_text);
		struct source *source = fuzz_log_source(catalog, &log, BLOCK_ROWS);
		struct buffer lines = { 0 };

		source_add_step(source,
		    (struct step){
			.run = evaluate, .context = &(struct trial){ value, condition } });
		if (fuzz_join(source, &lines) && condition == nullptr &&
		    !bytes_is(buffer_bytes(&lines), log_text))
			abort();
		buffer_free(&lines);
	}
	expr_free(value);
	expr_free(condition);
	free(text);
	return 0;
}
