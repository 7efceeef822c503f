/* Logs that are named by their paths, and are judged as one. */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/stats.h"
#include "log/parse.h"
#include "stream/lines.h"
#include "stream/unpack.h"

struct files {
	struct log_options options;
	struct listing paths;
	size_t nopened;

	/* For the step that judges. */
	struct line_counts ended, all; /* of the inputs that have, and with the one at hand */
	char *first_rejected;
	struct schema columns;
};

static bool
is_link(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

void
log_paths_add(struct listing *paths, const char *path)
{
	struct listing names = { 0 };
	struct error ignored;

	if (strcmp(path, "-") == 0 || !path_is_directory(path) ||
	    !listing_read_directory(&names, path, &ignored))
		listing_add(paths, bytes_of(path));
	for (size_t i = 0; i < names.count; i++) {
		char *below = path_join(path, names.names[i]);

		/* A link to a directory could lead in a circle, and a pipe could wait for ever. */
		if (path_is_file(below) || (access(below, F_OK) != 0 && errno == EACCES))
			listing_add(paths, bytes_of(below));
		else if (path_is_directory(below) && !is_link(below))
			log_paths_add(paths, below);
		free(below);
	}
	listing_free(&names);
}

bool
log_paths_add_listed(struct listing *paths, const char *list, struct error *error)
{
	struct line_reader lines = { .reader = reader_open(list, error) };
	struct buffer text = { 0 };
	bool good = lines.reader != nullptr;

	while (good && !lines.ended)
		good = lines_read(&lines, &text, text.size + MIB, UINT32_MAX, error);
	/* As from find -print0. */
	const char separator = bytes_has(buffer_bytes(&text), '\0') ? '\0' : '\n';
	for (struct bytes rest = buffer_bytes(&text); good && rest.size > 0;) {
		struct bytes line = bytes_cut(&rest, separator);

		line.size -= separator == '\n' && bytes_ends(line, BYTES("\r"));
		char *path = memory_string(line);
		if (line.size > 0)
			log_paths_add(paths, path);
		free(path);
	}
	reader_close(lines.reader);
	buffer_free(&text);
	return good;
}

static enum flow
open_next(void *context, struct log_input *input, struct error *error)
{
	struct files *self = context;
	enum content content;

	if (self->nopened == self->paths.count)
		return FLOW_END;
	const char *path = self->paths.names[self->nopened++];
	input->file = strcmp(path, "-") == 0 ? "" : path;
	input->is_only = self->paths.count == 1;
	input->reader = reader_open(path, error);
	stats.files++;
	if (input->reader != nullptr && reader_unpack(&input->reader, false, &content, error) &&
	    (content == CONTENT_TEXT ||
		fail(error,
		    "%s: is a column stream already; colcat prints it, and logjoin gives the log",
		    input->reader->name)))
		return FLOW_ON;
	reader_close(input->reader);
	return FLOW_FAILED;
}

static bool
judge_part(struct files *self, const struct log_part *part, struct error *error)
{
	if (part->failure != nullptr)
		return fail(error, "%s", part->failure);
	if (self->first_rejected == nullptr && part->counts.rejected > 0) {
		self->first_rejected = memory_string(bytes_of(part->counts.first_rejected));
		if (self->options.strict && !log_judge(&self->options, &part->counts, error))
			return false;
		/* A live run may never come to its report. */
		if (self->options.live)
			notice("rejected: %s", self->first_rejected);
	}
	self->all = self->ended;
	line_counts_add(&self->all, part->counts);
	self->all.first_rejected = self->first_rejected;
	if (part->is_last)
		self->ended = self->all;
	return true;
}

static enum flow
judge_block(void *context, struct block *block, struct error *error)
{
	struct files *self = context;
	size_t count;
	const struct log_part *parts = log_parts(block, &count);

	for (size_t i = 0; i < count; i++)
		if (!judge_part(self, &parts[i], error))
			return FLOW_FAILED;
	if (!self->options.is_narrowed)
		schema_add_block(&self->columns, block);
	return flow_if(self->columns.nvisible <= BLOCK_MOST_COLUMNS ||
	    fail(error, "the logs have " TOO_MANY_COLUMNS ", or choose columns with -c"));
}

static bool
judge_all(void *context, struct error *error)
{
	const struct files *self = context;
	const struct line_counts *counts = &self->all;

	if (!log_judge(&self->options, counts, error))
		return false;
	if (counts->rejected > 0)
		notice("%" PRIu64 " of %" PRIu64 " lines rejected; the first: %s", counts->rejected,
		    counts->lines, counts->first_rejected);
	return true;
}

static void
free_files(void *context)
{
	struct files *self = context;

	listing_free(&self->paths);
	free(self->first_rejected);
	schema_free(&self->columns);
	free(self);
}

struct source *
log_source(struct listing paths, struct log_options options)
{
	struct files *self = NEW(struct files);
	struct source *source =
	    log_source_fed((struct log_feed){ open_next, self, free_files }, options);

	*self = (struct files){ .options = options, .paths = paths };
	source_add_step(source,
	    (struct step){
		.run = judge_block, .context = self, .in_order = true, .finish = judge_all });
	return source;
}
