/* A log on its way into a store: its file, its lines, and how many of them are in. */
#ifndef LOGCOL_STORE_ARRIVAL_H
#define LOGCOL_STORE_ARRIVAL_H

#include <sys/stat.h>

#include "store/ledger.h"
#include "stream/lines.h"

/* A file of this size is closed after its survey. */
enum { SMALL_LOG_BYTES = 8192 };

/* The lines of a log that are in the store. */
struct progress {
	struct trace trace;
	uint64_t first_row; /* these as in an entry */
	int64_t latest, surplus;
	uint64_t resumes;
};

/* Starts as all zeros. */
struct digests {
	size_t count;
	uint64_t *list;
};

struct arrival {
	const char *path;
	int fd; /* negative while closed */
	bool is_once; /* it cannot be opened again, as a pipe */
	off_t start;
	uint64_t size;

	/* What the survey finds. */
	char *failure;
	struct progress progress;
	struct trace surveyed; /* as far as it read */
	/* Both less a last line that has no end, unless that is all. */
	struct trace beginning, body; /* to the last early digest, and as far as it read */
	struct digests stops; /* the bodies of its family that begin it, shortest first */
	uint64_t stamp;
	uint64_t known_lines; /* that the store had before */
	int64_t known_surplus; /* among those; not negative */
	bool is_surveyed_whole;
	bool is_repeat; /* the ledger has exactly this log */
	bool has_waiting_line;

	/* For reading. */
	struct line_reader lines;
	bool is_final;
	struct buffer text;
	struct lock lock; /* guards the next two */
	struct buffer prints; /* of the new lines that were read */
	size_t prints_used; /* in bytes */
};

/* What tells a file from its other states; 0 if nothing can be trusted to. */
uint64_t arrival_stamp(const struct stat *, const char *source);

/* Borrows the path. */
struct arrival *arrival_new(const char *path);
const char *arrival_name(const struct arrival *);
[[nodiscard]] bool arrival_open(struct arrival *, const char *source, struct error *);
/* Starts reading the lines of the open file, from the first. */
[[nodiscard]] bool arrival_rewind(struct arrival *, struct error *);
/* Replaces the text with the next lines, and appends their prints. */
[[nodiscard]] bool arrival_read_run(struct arrival *, struct buffer *prints, struct error *);
void arrival_close_lines(struct arrival *);
void arrival_close_file(struct arrival *);
/* Lets go of all that can be had again. */
void arrival_put_off(struct arrival *);
void arrival_free(struct arrival *);

static inline uint64_t
print_at(const struct buffer *prints, size_t offset)
{
	uint64_t print;

	memcpy(&print, prints->data + offset, sizeof(print));
	return print;
}

static inline bool
arrival_is_known(const struct arrival *arrival)
{
	return arrival->is_surveyed_whole &&
	    arrival->progress.trace.lines == arrival->surveyed.lines;
}

struct entry progress_entry(const struct progress *);
/* Makes the last entry of a log that is all in the store its end. */
void arrival_end_entry(const struct arrival *, struct entry *);
/* Tells the user if the last line was left. */
void arrival_report_waiting(const struct arrival *);

#endif
