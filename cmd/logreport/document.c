#include "document.h"

#include <libdeflate.h>

enum {
	DOCUMENT_MOST_BYTES = 1000000,
	PLAIN_MOST_BYTES = 200000, /* more data than this is packed */
	PACKING_LEVEL = 6,
};

/* The script "assemble" makes it. */
static const unsigned char template_gzip[] = {
#embed "report.html.gz"
};

#define DATA_MARK "@data@"

/* What goes, in this order, until the file fits: a section's rows beyond so many. */
static const struct {
	const char *section;
	size_t kept;
} cuts[] = { { "hour", (size_t)24 * 366 }, { "day", (size_t)10 * 366 }, { "month", 1200 },
	{ "year", 100 }, { "hour", (size_t)24 * 92 }, { "page_days", 7 },
	{ "hour", (size_t)24 * 31 } };

static void
add_base64(struct buffer *text, struct bytes raw)
{
	static const char digits[] =
	    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < raw.size; at += 3) {
		const size_t size = MIN(raw.size - at, 3);
		uint32_t bits = 0;

		for (size_t i = 0; i < size; i++)
			bits |= (uint32_t)(uint8_t)raw.data[at + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			buffer_add_byte(text, i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=');
	}
}

static void
add_packed(struct buffer *text, struct bytes json)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(PACKING_LEVEL);

	if (compressor == nullptr)
		fatal("out of memory");
	const size_t room = libdeflate_gzip_compress_bound(compressor, json.size);
	char *packed = memory_resize(nullptr, room, 1);
	add_base64(text,
	    (struct bytes){
		packed, libdeflate_gzip_compress(compressor, json.data, json.size, packed, room) });
	free(packed);
	libdeflate_free_compressor(compressor);
}

/* With no "<" in it, nothing can end the script element or open a comment there. */
static void
add_plain(struct buffer *text, struct bytes json)
{
	for (size_t i = 0; i < json.size; i++)
		buffer_add(text,
		    json.data[i] == '<' ? BYTES("\\u003c") : (struct bytes){ json.data + i, 1 });
}

static void
add_data(struct buffer *text, const struct findings *findings)
{
	struct buffer json = { 0 };

	for (size_t i = 0; i < findings->count; i++) {
		buffer_add_byte(&json, i > 0 ? ',' : '{');
		section_write(&findings->sections[i], &json);
	}
	buffer_add_byte(&json, '}');
	const size_t start = text->size;
	if (json.size <= PLAIN_MOST_BYTES)
		add_plain(text, buffer_bytes(&json));
	if (json.size > PLAIN_MOST_BYTES || text->size - start > PLAIN_MOST_BYTES) {
		text->size = start;
		add_packed(text, buffer_bytes(&json));
	}
	buffer_free(&json);
}

/* False if nothing is left that may go. */
static bool
shed_detail(struct findings *findings)
{
	for (size_t i = 0; i < COUNT_OF(cuts); i++) {
		for (struct section *section = findings->sections;
		    section < findings->sections + findings->count; section++) {
			if (strcmp(section->name, cuts[i].section) == 0 &&
			    section->count > cuts[i].kept) {
				section_cut(section, MAX(section->count * 3 / 4, cuts[i].kept));
				return true;
			}
		}
	}
	return false;
}

/* To be freed. */
static char *
inflate_template(void)
{
	/* A gzip member ends with the size of what it holds. */
	const size_t size = load_u32(template_gzip + sizeof(template_gzip) - 4);
	struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
	char *template = memory_zeroed(size + 1, 1);

	if (decompressor == nullptr ||
	    libdeflate_gzip_decompress(decompressor, template_gzip, sizeof(template_gzip), template,
		size, nullptr) != LIBDEFLATE_SUCCESS)
		fatal("cannot unpack the page's template");
	libdeflate_free_decompressor(decompressor);
	return template;
}

void
document_write(struct outfile *out, struct findings *findings)
{
	char *template = inflate_template();
	const char *mark = strstr(template, DATA_MARK);
	struct buffer text = { 0 };

	do {
		text.size = 0;
		buffer_add(&text, bytes_between(template, mark));
		add_data(&text, findings);
		buffer_add(&text, bytes_of(mark + strlen(DATA_MARK)));
	} while (text.size >= DOCUMENT_MOST_BYTES && shed_detail(findings));
	if (text.size >= DOCUMENT_MOST_BYTES)
		notice("with so many pages listed, the report is over 1 MB: %zu bytes", text.size);
	outfile_write(out, buffer_bytes(&text));
	buffer_free(&text);
	free(template);
}
