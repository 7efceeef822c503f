#include "log/catalog.h"

#include "log/format.h"

struct catalog {
	const struct format *format;
};

struct catalog *
catalog_new(struct format_options options, struct error *error)
{
	const struct format *format =
	    options.format != NULL ? format_find(options.format, error) : &format_combined;

	if (format == NULL)
		return NULL;
	struct catalog *catalog = NEW(struct catalog);
	catalog->format = format;
	return catalog;
}

void
catalog_free(struct catalog *catalog)
{
	free(catalog);
}

char *
catalog_list(void)
{
	return memory_printf("combined\n");
}

size_t
catalog_recognize(struct catalog *catalog, struct recognition *known, struct bytes lines)
{
	known->format = catalog->format;
	return lines.size;
}
