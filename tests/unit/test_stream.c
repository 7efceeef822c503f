/* Whole streams: what is written is read, and nothing else ever is. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/outfile.h"
#include "input/input.h"
#include "stream/directory.h"
#include "stream/encode.h"
#include "stream/unpack.h"
#include "support.h"

/* A stream, and its cells a column after another. */
struct sample {
	struct buffer stream, cells;
};

static struct bytes
random_cell(struct arena *arena, enum column_type type, size_t kinds)
{
	static const char *const odd[] = { "", "-", "007", "1.50", "-0", "1e3",
		"9223372036854775808", "-9223372036854775808", "0.0000000000000000001",
		"2024-03-05T10:00:00.50Z", "2024-03-05T10:00:00+01:00" };
	const unsigned kind = (unsigned)below(kinds);
	char text[64];

	if (type == TYPE_TIME)
		snprintf(text, sizeof(text), "2024-03-05T10:%02u:%02uZ", kind / 60 % 60, kind % 60);
	else if (type == TYPE_TEXT && kinds % 2 == 0)
		snprintf(text, sizeof(text), "10.0.%u.%u", kind / 256 % 256, kind % 256);
	else
		snprintf(text, sizeof(text),
		    type == TYPE_TEXT    ? "/some/long/path/to/page/%u"
			: kinds % 2 == 0 ? "%u"
					 : "%u.5",
		    kind);
	return arena_copy(arena, bytes_of(kinds % 3 == 0 && below(50) == 0 ? PICK(odd) : text));
}

static void
add_cells(struct buffer *cells, struct block *block)
{
	char scratch[VALUE_MOST_BYTES];

	for (size_t i = 0; i < block->ncolumns; i++) {
		const struct values *values = &block->columns[i]->values;

		buffer_add_line(cells, bytes_of(block->columns[i]->name));
		for (size_t row = 0; row < block->rows; row++)
			buffer_add_line(
			    cells, value_text(values, values_code(values, row), scratch));
	}
}

static void
add_random_columns(struct block *block, size_t count)
{
	static const char *const names[] = { "ip", "url", "status", "agent", "time", "other" };

	for (size_t i = 0; i < count; i++) {
		const enum column_type type = below(TYPE_ID);
		const size_t kinds = 1 + below(1 << below(14));
		struct bytes *texts = ARENA_ARRAY(&block->arena, struct bytes, block->rows);

		for (size_t row = 0; row < block->rows; row++)
			texts[row] = random_cell(&block->arena, type, kinds);
		/* A copy of another column can be predicted from it. */
		const struct values values = i > 0 && below(4) == 0
		    ? block->columns[0]->values
		    : (struct values){ .count = block->rows, .texts = texts };
		block_add_column(block, names[i], type)->values = values;
	}
}

/* Of two blocks. */
static struct sample
random_sample(uint32_t rows, size_t ncolumns, int level)
{
	struct sample sample = { 0 };
	struct block *block = block_new();

	member_add_start(&sample.stream);
	for (int i = 0; i < 2; i++, block_clear(block)) {
		block->rows = rows;
		add_random_columns(block, ncolumns);
		add_cells(&sample.cells, block);
		if (ncolumns == 1)
			encode_lines(&sample.stream, block, block->columns[0], rows, level);
		else
			encode_packed(&sample.stream, block, level);
	}
	encode_end(&sample.stream, 2 * (uint64_t)rows, ncolumns > 1);
	block_free(block);
	return sample;
}

static void
sample_free(struct sample *sample)
{
	buffer_free(&sample->stream);
	buffer_free(&sample->cells);
}

/* A pipe holds only a small stream. */
static struct reader *
reader_of(struct bytes data, bool is_pipe)
{
	int ends[2];

	if (is_pipe) {
		assert_int_equal(pipe(ends), 0);
	} else {
		ends[0] = memfd_create("stream", 0);
		ends[1] = dup(ends[0]);
	}
	assert_true(write_fully(ends[1], data));
	close(ends[1]);
	lseek(ends[0], 0, SEEK_SET);
	return reader_adopt(ends[0], "sample");
}

/* False if it is refused. If it is not, it must hold just the sample's cells. */
static bool
is_taken(const struct sample *sample, struct bytes data, bool is_pipe, struct error *error)
{
	const struct request request = { .all_columns = true, .hidden = true };
	struct source *source = input_file(reader_of(data, is_pipe), &request, error);
	enum flow flow = flow_if(source != nullptr);
	struct block *block = block_new();
	struct buffer cells = { 0 };

	for (; flow == FLOW_ON; block_clear(block)) {
		flow = source->next(source, block, error);
		if (flow == FLOW_ON && block->fill != nullptr)
			flow = block->fill(block, error);
		if (flow == FLOW_ON)
			flow = flow_if(block_load_all(block, error));
		if (flow == FLOW_ON)
			add_cells(&cells, block);
	}
	if (flow == FLOW_END)
		assert_bytes_equal(buffer_bytes(&cells), buffer_bytes(&sample->cells));
	else
		assert_true(bytes_starts(bytes_of(error->text), BYTES("sample: ")));
	block_free(block);
	source_free(source);
	buffer_free(&cells);
	return flow == FLOW_END;
}

static void
gunzip_sample(struct sample *sample)
{
	struct reader *reader = reader_gunzip(reader_of(buffer_bytes(&sample->stream), false));
	struct error error;
	struct bytes all;

	assert_true(reader_peek(reader, 0, MEMBER_MOST_CONTENT, &all, &error));
	sample->stream.size = 0;
	buffer_add(&sample->stream, all);
	reader_close(reader);
}

static void
any_block_comes_back(void **state)
{
	static const uint32_t sizes[] = { 0, 1, 2, 40, 300, 5000 };
	struct error error;

	for (size_t round = 0; round < 120; round++) {
		const size_t ncolumns = 1 + below(6);
		const uint32_t rows = PICK(sizes);
		struct sample sample = random_sample(rows, ncolumns, (int)below(8));

		if (ncolumns > 1 && below(3) == 0)
			gunzip_sample(&sample);
		if (!is_taken(&sample, buffer_bytes(&sample.stream), false, &error))
			fail_test("%s", error.text);
		sample_free(&sample);
	}
}

/* Damage within the magic bytes makes it text, as it would for any reader of gzip. */
static void
check_damage(struct sample *sample, size_t magic_bytes)
{
	char *data = sample->stream.data;
	struct error error;

	assert_true(is_taken(sample, buffer_bytes(&sample->stream), true, &error));
	for (size_t size = 1; size < sample->stream.size; size++)
		if (is_taken(sample, (struct bytes){ data, size }, size % 2 == 0, &error))
			fail_test("the first %zu bytes were taken", size);
	for (size_t place = magic_bytes; place < sample->stream.size; place++) {
		const char original = data[place];

		for (int is_pipe = 0; is_pipe < 2; is_pipe++) {
			data[place] =
			    (char)(original ^ (int)(is_pipe ? 1 + below(255) : 1U << below(8)));
			is_taken(sample, buffer_bytes(&sample->stream), is_pipe, &error);
		}
		data[place] = original;
	}
	sample_free(sample);
}

static void
damage_to_a_packed_stream_is_refused_or_harmless(void **state)
{
	struct sample sample = random_sample(100, 4, LEVEL_FOR_FILES);

	check_damage(&sample, GZIP_MAGIC.size);
}

static void
so_is_damage_to_a_gunzipped_one(void **state)
{
	struct sample sample = random_sample(100, 3, LEVEL_FOR_FILES);

	gunzip_sample(&sample);
	check_damage(&sample, RECORD_MAGIC.size);
}

/* Without the magic of its first member it is other people's gzip: the same lines, unnamed. */
static void
so_is_damage_to_plain_lines(void **state)
{
	struct sample sample = random_sample(100, 1, LEVEL_FOR_FILES);

	check_damage(&sample, MEMBER_MAGIC_BYTES);
}

static void
a_newer_version_is_refused_by_name(void **state)
{
	enum { VERSION_AT = 16, CHECKSUM_AT = 22 };
	struct sample sample = random_sample(1, 2, 1);
	char *start = sample.stream.data;
	struct error error;

	start[VERSION_AT] = 99;
	store_u32(start + CHECKSUM_AT, checksum((struct bytes){ start, CHECKSUM_AT }));
	assert_false(is_taken(&sample, buffer_bytes(&sample.stream), false, &error));
	assert_non_null(strstr(error.text, "version 99"));
	sample_free(&sample);
}

/* One row of one column, which has a summary of a kind that is yet to be invented. */
static bool
is_future_block_taken(unsigned list_encoding, struct error *error)
{
	const struct layout layout = { .values.count = 1,
		.list_encoding = list_encoding,
		.list = { .size = 2, .inline_data = "x\n" },
		.codes = { { .inline_data = "" }, { .inline_data = "" }, { .inline_data = "" } },
		.counts.inline_data = "" };
	struct buffer body = { 0 };
	struct sample sample = { 0 };

	directory_add_rows(&body, 1, false);
	wire_add_varint(&body, 1);
	directory_add_column(&body, &(struct column){ .name = "a" });
	body.data[body.size - 1] = 1;
	wire_add_varint(&body, 99);
	wire_add_string(&body, BYTES("unheard of"));
	directory_add_layout(&body, &layout);
	wire_add_varint(&body, 0);
	directory_add_part(&body, &layout.counts);
	wire_add_varint(&body, 0);
	record_add(&sample.stream, MEMBER_DIRECTORY, buffer_bytes(&body));
	record_add(&sample.stream, MEMBER_END, BYTES("\1"));
	buffer_add(&sample.cells, BYTES("a\nx\n"));
	const bool taken = is_taken(&sample, buffer_bytes(&sample.stream), false, error);
	buffer_free(&body);
	sample_free(&sample);
	return taken;
}

static void
an_unknown_summary_is_skipped_and_an_unknown_encoding_named(void **state)
{
	struct error error;

	if (!is_future_block_taken(LIST_LINES, &error))
		fail_test("%s", error.text);
	assert_false(is_future_block_taken(99, &error));
	assert_non_null(strstr(error.text, "encoding"));
	assert_non_null(strstr(error.text, "99"));
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_block_comes_back),
		cmocka_unit_test(damage_to_a_packed_stream_is_refused_or_harmless),
		cmocka_unit_test(so_is_damage_to_a_gunzipped_one),
		cmocka_unit_test(so_is_damage_to_plain_lines),
		cmocka_unit_test(a_newer_version_is_refused_by_name),
		cmocka_unit_test(an_unknown_summary_is_skipped_and_an_unknown_encoding_named),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
