/* What a caller that feeds logs to a source learns of each. */
#include <sys/mman.h>
#include <unistd.h>

#include "log/logs.h"
#include "query/drain.h"
#include "support.h"

#define LINE "192.0.2.1 - - [05/Mar/2024:10:00:00 +0000] \"GET / HTTP/1.1\" 200 5\n"

struct input {
	const char *text;
	uint64_t skipped_lines;

	struct line_counts counts;
	size_t nasides, nlasts;
	bool has_failed;
	char reason[256], first_time[VALUE_MOST_BYTES];
};

struct run {
	struct sink sink;
	struct input *next, *end;
};

static enum flow
feed(void *context, struct log_input *input, struct error *error)
{
	struct run *run = context;

	if (run->next == run->end)
		return FLOW_END;
	const int fd = memfd_create("log", 0);
	assert_true(pwrite(fd, run->next->text, strlen(run->next->text), 0) >= 0);
	*input = (struct log_input){ .reader = reader_adopt(fd, "log"),
		.file = "log",
		.cookie = run->next,
		.skipped_lines = run->next->skipped_lines };
	run->next++;
	return FLOW_ON;
}

static enum flow
take_parts(void *sink, struct block *block, struct error *error)
{
	size_t count;
	const struct log_part *parts = log_parts(block, &count);
	char room[VALUE_MOST_BYTES];

	for (const struct log_part *part = parts; part < parts + count; part++) {
		struct input *input = part->cookie;

		if (part->rows > 0 && input->counts.rows == 0) {
			const struct values *times = &block_column(block, "time", error)->values;
			const struct bytes time =
			    value_text(times, values_code(times, part->first_row), room);

			memcpy(input->first_time, time.data, time.size);
		}
		if (part->counts.rejected > 0)
			strncpy(
			    input->reason, part->counts.first_rejected, sizeof(input->reason) - 1);
		input->counts = part->counts;
		input->nasides += part->nasides;
		input->nlasts += part->is_last;
		input->has_failed |= part->failure != nullptr;
	}
	return FLOW_ON;
}

static void
check_inputs(uint32_t block_lines)
{
	struct input inputs[] = {
		{ .text = LINE LINE "torn\n" LINE, .skipped_lines = 1 },
		{ .text = "" },
		{ .text = "a\rb\r" },
		{ .text = "no log\n" },
		{ .text =
			"#Date: 2024-03-06 00:00:00\n#Fields: time c-ip\n01:00:00 a\n02:00:00 b\n",
		    .skipped_lines = 3 },
	};
	struct error error;
	struct catalog *catalog = catalog_new((struct format_options){ 0 }, &error);
	struct run run = { { .write = take_parts }, inputs, inputs + COUNT_OF(inputs) };
	struct source *source = log_source_fed((struct log_feed){ feed, &run, nullptr },
	    (struct log_options){ .catalog = catalog, .block_lines = block_lines });

	assert_true(drain(source, &run.sink, &error));
	source_free(source);
	catalog_free(catalog);
	for (size_t i = 0; i < COUNT_OF(inputs); i++) {
		assert_int_equal(inputs[i].nlasts, 1);
		assert_int_equal(inputs[i].has_failed, i == 2);
	}
	assert_int_equal(inputs[0].counts.lines, 3);
	assert_int_equal(inputs[0].counts.rows, 2);
	assert_int_equal(inputs[0].nasides, 1);
	assert_non_null(strstr(inputs[0].reason, "log: line 3: "));
	assert_int_equal(inputs[1].counts.lines, 0);
	assert_non_null(strstr(inputs[3].reason, "no known format fits"));
	assert_int_equal(inputs[4].counts.lines, 1);
	assert_int_equal(inputs[4].nasides, 0);
	assert_string_equal(inputs[4].first_time, "2024-03-06T02:00:00Z");
}

static void
inputs_share_a_block(void **state)
{
	check_inputs(BLOCK_ROWS);
}

static void
inputs_span_blocks(void **state)
{
	check_inputs(1);
}

int
main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(inputs_share_a_block),
		cmocka_unit_test(inputs_span_blocks) };

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
