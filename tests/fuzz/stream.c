/*
 * Any bytes are refused or read as a stream, and their shapes filled in, with no harm done.
 * With --seed LEVEL [COLUMN], it writes the log on stdin as a stream that has no checksums.
 */
#include <bsd/stdlib.h>

#include "block/verify.h"
#include "input/input.h"
#include "output/output.h"
#include "query/drain.h"
#include "query/select.h"
#include "stream/member.h"
#include "support.h"

int
LLVMFuzzerInitialize(const int *argc, char ***argv)
{
	struct listing paths = { 0 };
	struct error error;

	if (*argc < 3 || strcmp((*argv)[1], "--seed") != 0)
		return 0;
	struct outfile *out = outfile_open(nullptr);
	const struct log_options options = { .catalog =
						 catalog_new((struct format_options){ 0 }, &error),
		.keep_going = true,
		.block_lines = BLOCK_ROWS };
	const int level = (int)strtonum((*argv)[2], 0, LEVEL_MOST, nullptr);
	listing_add(&paths, BYTES("-"));
	struct source *log = log_source(paths, options);
	struct term only = { (*argv)[3], *argc > 3 ? expr_column((*argv)[3]) : nullptr };
	const struct terms columns = { .count = 1, .list = &only };
	if (only.expr != nullptr)
		source_add_step(log, step_project(&columns));
	output_start_stream(out);
	if (!drain(log, output_stream(out, level), &error))
		fatal_error(&error);
	_Exit(0);
}

/* Where rows were dropped, only some of the codes and values are decoded. */
static enum flow
select_some_rows(void *context, struct block *block, struct error *error)
{
	const uint32_t count = MIN(block->rows / 2, 20);

	block_select(block, block_row_range(block, block->rows / 2, count), count);
	return FLOW_ON;
}

static enum flow
load(void *context, struct block *block, struct error *error)
{
	if (!block_verify(block, error))
		return FLOW_FAILED;
	for (size_t i = 0; i < block->ncolumns; i++) {
		struct values values = block->columns[i]->values;

		values_make_distinct(&block->arena, &values, block->rows);
		values_texts(&block->arena, &values);
	}
	/* A few bytes can rightly stand for more lines than there is time to write. */
	if (block->rows > 1000)
		block_select(block, block_row_range(block, block->rows - 1000, 1000), 1000);
	return FLOW_ON;
}

static void
read_stream(struct bytes stream, struct step first)
{
	static const struct request request = { .all_columns = true, .hidden = true };
	struct error error;
	struct source *source = input_file(fuzz_reader(stream), &request, &error);
	struct buffer lines = { 0 };

	if (source == nullptr)
		return;
	source_add_step(source, first);
	source_add_step(source, (struct step){ .run = load });
	fuzz_join(source, &lines);
	buffer_free(&lines);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct bytes stream = { (const char *)data, size };

	read_stream(stream, (struct step){ 0 });
	read_stream(stream, (struct step){ .run = select_some_rows });
	return 0;
}
