#include "pages.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/escape.h"
#include "query/function.h"
#include "query/lexer.h"
#include "stream/lines.h"
#include "stream/unpack.h"

enum { MOST_PAGES = 100000, PAGE_MOST_BYTES = 8192 };

/* The URL less any scheme, host and fragment. */
static struct bytes
path_and_query(struct arena *arena, struct bytes url)
{
	const struct bytes path = map_path(nullptr, arena, url),
			   query = map_query(nullptr, arena, url);

	if (query.size == 0)
		return path;
	char *to = mempcpy(arena_reserve(arena, path.size + 1 + query.size), path.data, path.size);
	*to = '?';
	return arena_keep(arena, mempcpy(to + 1, query.data, query.size));
}

static bool
check_line(struct bytes line, struct error *error)
{
	if (line.data[0] == '<')
		return fail(error,
		    "this looks like XML; man logreport shows how to list the pages of a sitemap");
	if (line.size > PAGE_MOST_BYTES)
		return fail(error, "a page has at most %d bytes", PAGE_MOST_BYTES);
	for (size_t i = 0; i < line.size; i++)
		if (iscntrl((uint8_t)line.data[i]))
			return fail(error,
			    "has the control byte 0x%02x; give one page a line, in UTF-8",
			    line.data[i]);
	return line.data[0] == '/' ||
	    (line.size > 7 && strncasecmp(line.data, "http://", 7) == 0) ||
	    (line.size > 8 && strncasecmp(line.data, "https://", 8) == 0) ||
	    fail(error,
		"'%.*s' is no page: a path starts with /, and a URL with http:// or https://",
		BYTES_SHOWN(line));
}

static bool
add_line(struct pages *pages, struct arena *scratch, struct bytes line, struct error *error)
{
	/* On any line, since lists get joined. */
	if (bytes_starts(line, BYTE_ORDER_MARK))
		line = bytes_after(line, BYTE_ORDER_MARK.size);
	line = without_blanks(line);
	if (line.size == 0)
		return true;
	if (!check_line(line, error))
		return false;
	const struct bytes name = path_and_query(scratch, line);
	if (dict_intern(&pages->addresses, map_urldecode(nullptr, scratch, name)) == pages->count)
		APPEND(pages->names, pages->count) =
		    arena_copy(&pages->copies, escape(scratch, name));
	return pages->count <= MOST_PAGES ||
	    fail(error, "a report takes at most %d pages", MOST_PAGES);
}

bool
pages_read(struct pages *pages, const char *path, struct error *error)
{
	struct line_reader lines = { .reader = reader_open(path, error) };
	struct buffer run = { 0 };
	struct arena scratch = { 0 };
	enum content content;
	bool good = lines.reader != nullptr && reader_unpack(&lines.reader, false, &content, error);

	pages->addresses.copies = &pages->copies;
	for (uint64_t number = 1; good && !lines.ended;) {
		run.size = 0;
		good = lines_read(&lines, &run, MIB, UINT32_MAX, error);
		for (struct bytes rest = buffer_bytes(&run); good && rest.size > 0; number++) {
			arena_clear(&scratch);
			good = add_line(pages, &scratch, bytes_cut(&rest, '\n'), error);
			if (!good)
				error_locate(
				    error, "%s: line %" PRIu64, lines.reader->name, number);
		}
	}
	reader_close(lines.reader);
	buffer_free(&run);
	arena_free(&scratch);
	return good;
}

/* A page that is listed with the very query comes before one that is listed with none. */
static int64_t
page_of(const struct pages *pages, struct arena *arena, struct bytes url)
{
	uint32_t page =
	    dict_find(&pages->addresses, map_urldecode(nullptr, arena, path_and_query(arena, url)));

	if (page == DICT_ABSENT && bytes_has(url, '?'))
		page = dict_find(&pages->addresses,
		    map_urldecode(nullptr, arena, map_path(nullptr, arena, url)));
	return page != DICT_ABSENT ? page : NUMBER_MISSING;
}

static enum flow
add_page_column(void *pages, struct block *block, struct error *error)
{
	struct arena *arena = &block->arena;
	const struct column *url = block_column(block, "url", error);

	if (url == nullptr)
		return FLOW_FAILED;
	const struct bytes *texts = values_texts(arena, &url->values);
	int64_t *numbers = ARENA_ARRAY(arena, int64_t, url->values.count);
	for (uint32_t code = 0; code < url->values.count; code++)
		numbers[code] = page_of(pages, arena, unescape(arena, texts[code]));
	block_add_column(block, PAGE_COLUMN, TYPE_NUMBER)->values =
	    (struct values){ .form = FORM_NUMBER,
		    .count = url->values.count,
		    .numbers = numbers,
		    .codes = url->values.codes };
	return FLOW_ON;
}

struct step
pages_step(const struct pages *pages)
{
	return (struct step){ .run = add_page_column, .context = (void *)pages };
}

void
pages_free(struct pages *pages)
{
	dict_free(&pages->addresses);
	arena_free(&pages->copies);
	free(pages->names);
}
