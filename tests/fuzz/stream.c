/*
 * Any bytes are refused or read as a stream, and their shapes filled in, with no harm done.
 * With --seed, it writes the log on stdin as a stream that is stored and has no checksums.
 */
#include "input/input.h"
#include "output/output.h"
#include "query/drain.h"
#include "support.h"

int
LLVMFuzzerInitialize(const int *argc, char ***argv)
{
	struct listing paths = { 0 };
	struct error error;

	if (*argc != 2 || strcmp((*argv)[1], "--seed") != 0)
		return 0;
	struct outfile *out = outfile_open(NULL);
	const struct log_options options = { .catalog =
						 catalog_new((struct format_options){ 0 }, &error),
		.keep_going = true,
		.block_lines = BLOCK_ROWS };
	listing_add(&paths, BYTES("-"));
	output_start_stream(out);
	if (!drain(log_source(paths, options), output_stream(out, 0), &error))
		fatal_error(&error);
	_Exit(0);
}

static enum flow
load(void *context, struct block *block, struct error *error)
{
	if (!block_load_all(block, error))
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

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct request request = { .all_columns = true, .hidden = true };
	struct error error;
	struct source *source =
	    input_file(fuzz_reader((struct bytes){ (const char *)data, size }), &request, &error);
	struct buffer lines = { 0 };

	if (source == NULL)
		return 0;
	source_add_step(source, (struct step){ .run = load });
	fuzz_join(source, &lines);
	buffer_free(&lines);
	return 0;
}
