/* A file that is written whole or not at all. Every failure is fatal, and names the file. */
#ifndef LOGCOL_BASE_OUTFILE_H
#define LOGCOL_BASE_OUTFILE_H

#include "base/bytes.h"

struct outfile {
	char *name; /* for messages */
	int fd; /* -1 once closed */
	char *target; /* what the temporary file becomes; null if written in place */
	struct tempfile *temporary;
	bool is_pipe, is_terminal;
};

/* Null and "-" are stdout. That, a device and a FIFO are written in place. */
struct outfile *outfile_open(const char *path);
/* Takes over an open file. */
struct outfile *outfile_adopt(int fd, const char *name);
bool outfile_would_replace(const struct outfile *, const char *path);
void outfile_write(struct outfile *, struct bytes);
/* Optional, so that several files can all be known good before any is renamed. */
void outfile_close(struct outfile *);
/* Closes, renames and frees. */
void outfile_commit(struct outfile *);
/* Frees, leaving the target as it was. */
void outfile_abandon(struct outfile *);

/* Gives false, with errno, on failure. */
bool write_fully(int fd, struct bytes);
/* Makes the names in the directory that holds path durable. */
void sync_parent_directory(const char *path);

#endif
