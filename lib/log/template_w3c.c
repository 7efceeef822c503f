/* The #Fields directive of the W3C's extended format, as CloudFront, IIS and others write it. */
#include "log/template.h"

static const struct {
	char name[11], summary[16];
} vendors[] = {
	[VENDOR_W3C] = { "w3c", "any log" },
	[VENDOR_CLOUDFRONT] = { "cloudfront", "AWS CloudFront," },
	[VENDOR_IIS] = { "iis", "Microsoft IIS," },
};

const char *
w3c_name(enum vendor vendor)
{
	return vendors[vendor].name;
}

const char *
w3c_summary(enum vendor vendor)
{
	return vendors[vendor].summary;
}

static struct bytes
take_word(struct bytes *text)
{
	struct bytes word;

	while (text->size > 0 && strchr(" \t,", *text->data) != nullptr)
		*text = bytes_after(*text, 1);
	for (word = (struct bytes){ text->data, 0 }; word.size < text->size; word.size++)
		if (strchr(" \t,", word.data[word.size]) != nullptr)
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

/* Makes a time that has no date field the second half of one whose first is the format's day. */
static void
add_day(struct format *format, struct arena *arena, const struct draft *draft)
{
	for (const struct name *name = draft->names; name < draft->names + draft->count; name++) {
		if (name->fields->part != PART_WHOLE || !bytes_is(name->text, "time") ||
		    strcmp(name->fields->column, "time") != 0)
			continue;
		struct field *day = ARENA_ARRAY(arena, struct field, 1);

		*day = *name->fields;
		day->part = PART_DATE;
		name->fields->part = PART_CLOCK;
		format->day = day;
	}
}

void
format_compile_w3c(
    struct format *format, struct arena *arena, struct bytes names, struct w3c_header header)
{
	static const char separators[] = "\t ,";
	struct dialect *dialect = &format->dialect;
	struct draft *draft = NEW(struct draft);

	/* The names say more than #Software, which may be left over from another log. */
	for (struct bytes rest = names; rest.size > 0 && dialect->vendor <= VENDOR_W3C;)
		dialect->vendor = vocabulary_vendor(take_word(&rest));
	if (dialect->vendor <= VENDOR_W3C)
		dialect->vendor = header.is_iis ? VENDOR_IIS : VENDOR_W3C;
	if (dialect->vendor != VENDOR_W3C)
		dialect->time = &time_in_utc;
	format->name = w3c_name(dialect->vendor);
	for (const char *separator = separators; *separator != '\0'; separator++) {
		/* Whatever fields were chosen for it, CloudFront has tabs and does not name itself.
		 */
		const bool is_cloudfront = dialect->vendor == VENDOR_CLOUDFRONT ||
		    (dialect->vendor == VENDOR_W3C && !header.has_software && *separator == '\t');

		dialect->texts = is_cloudfront      ? &notation_percent
		    : dialect->vendor == VENDOR_IIS ? &notation_verbatim
						    : &notation_doubled;
		if (!add_pattern(format, arena, draft, names, separator))
			break;
		if (header.has_day)
			add_day(format, arena, draft);
	}
	free(draft);
}
