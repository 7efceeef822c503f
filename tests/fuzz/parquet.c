/* Any bytes are refused or printed as Parquet, and what is printed is whole lines of objects. */
#include "../../cmd/colparquet/print.h"
#include "support.h"

/* A few bytes can rightly stand for more rows than there is time to print. */
static bool
take_some(void *context, struct bytes lines)
{
	if (lines.size > 0 && !(bytes_starts(lines, BYTES("{")) && bytes_ends(lines, BYTES("}\n"))))
		abort();
	for (size_t i = 0; i < lines.size; i++)
		if ((uint8_t)lines.data[i] < ' ' &&
		    (lines.data[i] != '\n' || lines.data[i - 1] != '}'))
			abort();
	return false;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct reader *reader = fuzz_reader((struct bytes){ (const char *)data, size });
	struct error error;

	if (!print_parquet(reader, take_some, nullptr, &error) && error.text[0] == '\0')
		abort();
	reader_close(reader);
	return 0;
}
