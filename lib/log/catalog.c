#include "log/catalog.h"

#include <strings.h>

#include "log/match.h"
#include "log/template.h"
#include "log/time_pattern.h"

#define REGEX_PREFIX "regex:"

struct catalog {
	struct arena arena;
	struct format_options options;
	struct vocabulary vocabulary;
	struct time_reading time;
	const struct format *forced; /* for a W3C log, until it has said its fields */
	enum vendor forced_vendor;
	struct format *builtins[BUILTIN_COUNT]; /* each null until it is needed */
	struct line_regex *regex;

	/* Of W3C logs. */
	struct dict fields, keys;
	struct format **by_key;
};

static struct format *
new_format(struct catalog *catalog)
{
	struct format *format = ARENA_ZEROS(&catalog->arena, struct format, 1);

	format->dialect = (struct dialect){ &catalog->vocabulary, &notation_backslash,
		&catalog->time, VENDOR_NONE, false };
	format->wanted = catalog->options.wanted;
	return format;
}

const struct format *
catalog_builtin(struct catalog *catalog, size_t id)
{
	if (catalog->builtins[id] == nullptr) {
		catalog->builtins[id] = new_format(catalog);
		format_compile_builtin(catalog->builtins[id], &catalog->arena, id);
	}
	return catalog->builtins[id];
}

const struct format *
catalog_usual(const struct catalog *catalog)
{
	return catalog->forced != nullptr && catalog->forced->npatterns > 0
	    ? catalog->forced
	    : catalog->builtins[BUILTIN_COMBINED];
}

static bool
force_named(struct catalog *catalog, const char *name)
{
	if (strcasecmp(name, "common") == 0 || strcasecmp(name, "vhost_combined") == 0)
		name = builtin_name(BUILTIN_COMBINED);
	if (strcasecmp(name, "ingress-nginx") == 0)
		name = builtin_name(BUILTIN_INGRESS);
	for (size_t id = 0; id < BUILTIN_COUNT; id++)
		if (strcasecmp(name, builtin_name(id)) == 0)
			catalog->forced = catalog_builtin(catalog, id);
	for (enum vendor vendor = VENDOR_W3C; vendor <= VENDOR_IIS; vendor++)
		if (strcasecmp(name, w3c_name(vendor)) == 0)
			catalog->forced_vendor = vendor;
	return catalog->forced != nullptr || catalog->forced_vendor != VENDOR_NONE;
}

static bool
force(struct catalog *catalog, const char *text, struct error *error)
{
	struct format *format = new_format(catalog);

	if (force_named(catalog, text) && catalog->forced != nullptr)
		return true;
	catalog->forced = format;
	format->name = catalog->forced_vendor != VENDOR_NONE ? text : "the format";
	format->dialect.vendor = catalog->forced_vendor;
	if (catalog->forced_vendor != VENDOR_NONE)
		return true;
	if (bytes_starts(bytes_of(text), BYTES(REGEX_PREFIX))) {
		format->family = FORMAT_REGEX;
		format->dialect.texts = &notation_verbatim;
		format->regex = catalog->regex = line_regex_compile(
		    &catalog->arena, &format->dialect, text + strlen(REGEX_PREFIX), error);
		return format->regex != nullptr;
	}
	return strpbrk(text, "$%") != nullptr
	    ? format_compile_pasted(format, &catalog->arena, text, error)
	    : fail_misuse(error, "unknown format '%s'; logsplit --formats lists them", text);
}

struct catalog *
catalog_new(struct format_options options, struct error *error)
{
	struct catalog *catalog = NEW(struct catalog);

	catalog->options = options;
	catalog->time.zone = options.zone;
	catalog->fields.copies = catalog->keys.copies = &catalog->arena;
	vocabulary_init(&catalog->vocabulary, &catalog->arena);
	catalog_builtin(catalog, BUILTIN_COMBINED);
	if (options.time_format != nullptr)
		catalog->time.pattern =
		    time_pattern_compile(&catalog->arena, bytes_of(options.time_format), error);
	if (catalog->time.pattern != nullptr)
		time_pattern_halve(&catalog->arena, catalog->time.pattern, &catalog->time.date,
		    &catalog->time.clock);
	if ((options.time_format == nullptr || catalog->time.pattern != nullptr) &&
	    (options.format == nullptr || force(catalog, options.format, error)))
		return catalog;
	catalog_free(catalog);
	return nullptr;
}

void
catalog_free(struct catalog *catalog)
{
	vocabulary_free(&catalog->vocabulary);
	line_regex_free(catalog->regex);
	dict_free(&catalog->fields);
	dict_free(&catalog->keys);
	free(catalog->by_key);
	arena_free(&catalog->arena);
	free(catalog);
}

char *
catalog_list(void)
{
	struct buffer list = { 0 };

	for (size_t i = 0; i < BUILTIN_COUNT; i++) {
		const size_t id = i <= BUILTIN_COMBINED ? BUILTIN_COMBINED - i : i;

		buffer_printf(&list, "%-12s%s\n", builtin_name(id), builtin_summary(id));
	}
	for (enum vendor vendor = VENDOR_W3C; vendor <= VENDOR_IIS; vendor++)
		buffer_printf(
		    &list, "%-12s%s with a #Fields line\n", w3c_name(vendor), w3c_summary(vendor));
	return list.data;
}

const struct format *
catalog_forced(const struct catalog *catalog)
{
	return catalog->forced;
}

static struct bytes
spell_header(struct catalog *catalog, struct w3c_header header)
{
	struct buffer text = { 0 };

	buffer_add(&text, BYTES("#Version: 1.0\n"));
	if (header.has_software)
		buffer_printf(
		    &text, "#Software: %s\n", header.is_iis ? "Microsoft IIS" : "unknown");
	buffer_add(&text, BYTES("#Fields:"));
	buffer_add_line(&text, catalog->fields.values[header.fields]);
	const struct bytes kept = arena_copy(&catalog->arena, buffer_bytes(&text));
	buffer_free(&text);
	return kept;
}

const struct format *
catalog_w3c(struct catalog *catalog, struct w3c_header header)
{
	const uint32_t key[] = { header.fields, header.has_software, header.is_iis,
		header.has_day };
	size_t count = catalog->keys.count;
	const uint32_t id =
	    dict_intern(&catalog->keys, (struct bytes){ (const char *)key, sizeof(key) });

	if (id < count)
		return catalog->by_key[id];
	struct format *format = APPEND(catalog->by_key, count) = new_format(catalog);

	format->dialect.vendor = catalog->forced_vendor;
	format_compile_w3c(format, &catalog->arena, catalog->fields.values[header.fields], header);
	format->header = spell_header(catalog, header);
	/* Whoever writes the lines back does not know --time-format, and cannot follow the days. */
	format->header_needs_date =
	    format->day != nullptr && catalog->options.time_format == nullptr;
	return format;
}

uint32_t
catalog_number_fields(struct catalog *catalog, struct bytes names)
{
	return dict_intern(&catalog->fields, names);
}
