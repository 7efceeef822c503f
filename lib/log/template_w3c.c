/* The #Fields directive of the W3C's extended format, as CloudFront, IIS and others write it. */
#include "log/template.h"

static struct bytes
take_word(struct bytes *text)
{
	struct bytes word;

	while (text->size > 0 && strchr(" \t,", *text->data) != NULL)
		*text = bytes_after(*text, 1);
	for (word = (struct bytes){ text->data, 0 }; word.size < text->size; word.size++)
		if (strchr(" \t,", word.data[word.size]) != NULL)
			break;
	*text = bytes_after(*text, word.size);
	return word;
}

static bool
add_pattern(struct format *format, struct arena *arena, struct draft *draft, struct bytes names,
    const char *separator)
{
	struct error error;

	*draft = (struct draft){ 0 };
	for (struct bytes name; (name = take_word(&names)).size > 0;) {
		draft->items[draft->count] = (struct item){
			.before = { separator, draft->count > 0 },
			.extent =
			    format->dialect.texts == &notation_doubled ? EXTENT_LOOSE : EXTENT_CELL,
			.separator = *separator,
			.may_be_empty = *separator != ' ',
		};
		if (!draft_add_name(draft, (struct name){ .text = name }, &error))
			return false;
	}
	return format_add_pattern(format, arena, draft, &error);
}

void
format_compile_w3c(
    struct format *format, struct arena *arena, struct bytes names, bool has_software)
{
	static const char separators[] = "\t ,";
	struct dialect *dialect = &format->dialect;
	struct draft *draft = NEW(struct draft);

	for (struct bytes rest = names; rest.size > 0 && dialect->vendor <= VENDOR_W3C;) {
		const enum vendor vendor = vocabulary_vendor(take_word(&rest));

		dialect->vendor = MAX(vendor, VENDOR_W3C);
	}
	format->name = dialect->vendor == VENDOR_CLOUDFRONT ? "cloudfront"
	    : dialect->vendor == VENDOR_IIS                 ? "iis"
							    : "w3c";
	for (const char *separator = separators; *separator != '\0'; separator++) {
		/* Whatever fields were chosen for it, CloudFront has tabs and does not name itself.
		 */
		const bool is_cloudfront = dialect->vendor == VENDOR_CLOUDFRONT ||
		    (dialect->vendor == VENDOR_W3C && !has_software && *separator == '\t');

		dialect->texts = is_cloudfront      ? &notation_percent
		    : dialect->vendor == VENDOR_IIS ? &notation_verbatim
						    : &notation_doubled;
		if (!add_pattern(format, arena, draft, names, separator))
			break;
	}
	free(draft);
}
