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
		*(bool *)has_failed |= parts[i].failure != NULL;
	}
	return flow_if(fuzz_check_block(block, error));
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes log = { (const char *)data, size };
	char *format = bytes_starts(log, BYTES("-f "))
	    ? memory_string(bytes_after(bytes_cut(&log, '\n'), 3))
	    : NULL;
	struct dict wanted = { 0 };
	struct error error;

	dict_intern(&wanted, BYTES("client_ip"));
	struct catalog *catalog = catalog_new(
	    (struct format_options){
		.format = format, .zone.offset = size % 2 == 0 ? 0 : 19800, .wanted = &wanted },
	    &error);
	if (catalog != NULL) {
		struct bytes unread = log;
		struct source *source =
		    fuzz_log_source(catalog, &unread, size % 3 == 0 ? 3 : BLOCK_ROWS);
		struct buffer lines = { 0 };
		bool has_failed = false;

		source_add_step(source, (struct step){ .run = check, .context = &has_failed });
		if (!fuzz_join(source, &lines) ||
		    !(has_failed || bytes_equal(buffer_bytes(&lines), log)))
			abort();
		buffer_free(&lines);
		catalog_free(catalog);
	}
	dict_free(&wanted);
	free(format);
	return 0;
}
