#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

#include "query/drain.h"

/* NOLINTNEXTLINE(misc-use-internal-linkage): the linker puts it in place of libdeflate's. */
uint32_t no_checksum(uint32_t, const void *, size_t) __asm__("__wrap_libdeflate_crc32");

uint32_t
no_checksum(uint32_t so_far, const void *data, size_t size)
{
	return 0;
}

struct reader *
fuzz_reader(struct bytes data)
{
	const int fd = memfd_create("input", 0);

	if (fd < 0 || pwrite(fd, data.data, data.size, 0) != (ssize_t)data.size)
		abort();
	return reader_adopt(fd, "input");
}

static enum flow
feed_once(void *context, struct log_input *input, struct error *error)
{
	struct bytes *log = context;

	if (log->data == nullptr)
		return FLOW_END;
	*input = (struct log_input){ .reader = fuzz_reader(*log), .file = "input" };
	log->data = nullptr;
	return FLOW_ON;
}

struct source *
fuzz_log_source(struct catalog *catalog, struct bytes *log, uint32_t block_lines)
{
	return log_source_fed((struct log_feed){ feed_once, log, nullptr },
	    (struct log_options){ .catalog = catalog, .block_lines = block_lines });
}

static void
check_column(struct block *block, const struct column *column)
{
	const struct values *values = &column->values;
	const struct bytes *texts = values_texts(&block->arena, values);
	struct dict seen = { 0 };
	uint32_t used = 0;

	for (uint32_t row = 0; row < block->rows; row++) {
		if (values_code(values, row) > used)
			abort();
		used += values_code(values, row) == used;
	}
	for (uint32_t code = 0; code < values->count; code++)
		if (bytes_has(texts[code], '\n') || bytes_has(texts[code], '\t') ||
		    (values->distinct && dict_intern(&seen, texts[code]) != code))
			abort();
	dict_free(&seen);
	if (used != values->count || (!column->hidden && block_find(block, column->name) != column))
		abort();
}

bool
fuzz_check_block(struct block *block, struct error *error)
{
	if (!block_load_all(block, error))
		return false;
	for (size_t i = 0; i < block->ncolumns; i++)
		check_column(block, block->columns[i]);
	return true;
}

struct collector {
	struct sink sink, *joiner;
	struct buffer *lines;
};

static enum flow
collect(void *sink, struct block *block, struct error *error)
{
	const struct collector *self = sink;
	const enum flow flow = self->joiner->prepare(self->joiner, block, error);

	buffer_add(self->lines, buffer_bytes(&block->output));
	return flow;
}

bool
fuzz_join(struct source *source, struct buffer *lines)
{
	struct collector collector = { { .write = collect }, log_sink(nullptr, false), lines };
	struct error error;
	const bool joined = drain(source, &collector.sink, &error);

	collector.joiner->free(collector.joiner);
	source_free(source);
	return joined;
}
