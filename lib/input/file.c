/* Choosing the source for one operand. */
#include "base/listing.h"
#include "input/input.h"
#include "input/manifest.h"
#include "stream/unpack.h"

struct source *
input_file(struct reader *reader, const struct request *request, struct error *error)
{
	enum content content;

	if (!reader_unpack(&reader, true, &content, error)) {
		reader_close(reader);
		return nullptr;
	}
	if (content == CONTENT_TEXT)
		return input_text(reader, request);
	return input_stream(reader, content == CONTENT_INFLATED_STREAM, request);
}

struct source *
input_open(const char *path, const struct request *request, struct error *error)
{
	if (strcmp(path, "-") != 0 && path_is_directory(path))
		return (path_is_store(path) ? input_store : input_directory)(path, request, error);
	struct reader *reader = reader_open(path, error);
	return reader != nullptr ? input_file(reader, request, error) : nullptr;
}

struct source *
input_look_into(const char *directory, const char *file, const struct request *request)
{
	char *path = path_join(directory, file);
	struct error ignored;
	struct source *source = input_open(path, request, &ignored);

	free(path);
	if (source != nullptr && source_survey(source, SURVEY_FIRST, &ignored) &&
	    source->schema.count > 0)
		return source;
	source_free(source);
	return nullptr;
}
