/* Any text, in any format, comes back from its columns. A first line "-f FORMAT" gives one. */
#include "support.h"

static enum flow
check(void *has_failed, struct block *block, struct error *error)
{
	size_t count;
	const struct log_part *parts = log_parts(block, &count);

	for (size_t i = 0; i < count; i++) {
		const struct line_counts *counts = &parts[i].counts;

		if (counts->lines != counts->rows + counts->rejected + counts->comments)
			abort();
		*(bool *)has_failed |= parts[i].failure != nullptr;
	}
	return flow_if(fuzz_check_block(block, error));
}

static struct catalog *
new_catalog(const char *format, int32_t offset)
{
	static struct dict wanted;
	struct error error;

	dict_intern(&wanted, BYTES("client_ip"));
	return catalog_new(
	    (struct format_options){ .format = format, .zone.offset = offset, .wanted = &wanted },
	    &error);
}

static void
round_trip(struct catalog *catalog, struct bytes log)
{
	struct bytes unread = log;
	struct source *source =
	    fuzz_log_source(catalog, &unread, log.size % 3 == 0 ? 3 : BLOCK_ROWS);
	struct buffer lines = { 0 };
	bool has_failed = false;

	source_add_step(source, (struct step){ .run = check, .context = &has_failed });
	if (!fuzz_join(source, &lines) || !(has_failed || bytes_equal(buffer_bytes(&lines), log)))
		abort();
	buffer_free(&lines);
}

/* A stencil is learned only from a run of like lines, which a short input lacks. */
static void
round_trip_after_a_run(struct catalog *catalog, struct bytes log)
{
	enum { RUN = 70, LONGEST_LINE = 1000 };
	struct bytes rest = log;
	const struct bytes first = bytes_cut(&rest, '\n');
	struct buffer longer = { 0 };

	for (size_t i = 0; i < RUN && first.size <= LONGEST_LINE; i++)
		buffer_add_line(&longer, first);
	buffer_add(&longer, log);
	round_trip(catalog, buffer_bytes(&longer));
	buffer_free(&longer);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* Compiling the built-in formats costs more than a run. W3C formats would pile up in it. */
	static struct catalog *lasting;
	struct bytes log = { (const char *)data, size };
	char *format = bytes_starts(log, BYTES("-f "))
	    ? memory_string(bytes_after(bytes_cut(&log, '\n'), 3))
	    : nullptr;

	if (lasting == nullptr)
		lasting = new_catalog(nullptr, 19800);
	struct catalog *catalog = format != nullptr || memmem(data, size, "#Fields", 7) != nullptr
	    ? new_catalog(format, 0)
	    : lasting;
	if (catalog != nullptr)
		(log.size % 3 == 1 ? round_trip_after_a_run : round_trip)(catalog, log);
	if (catalog != nullptr && catalog != lasting)
		catalog_free(catalog);
	free(format);
	return 0;
}
