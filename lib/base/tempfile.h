/* Temporary files that do not outlive the process, whether it fails or is signalled. */
#ifndef LOGCOL_BASE_TEMPFILE_H
#define LOGCOL_BASE_TEMPFILE_H

struct tempfile;

/* A hidden file beside the target, to be renamed onto it. Gives null, with errno, on failure. */
struct tempfile *tempfile_beside(const char *target, int *fd);
/* Makes a directory that goes again, once empty, unless kept. Null, with errno, on failure. */
struct tempfile *tempfile_make_directory(const char *path);
/* Likewise for a file that the caller is about to make. Takes over the path. */
struct tempfile *tempfile_enlist(char *path);
void tempfile_keep(struct tempfile *);
/* Gives 0, or -1 with errno. */
int tempfile_rename(struct tempfile *, const char *target);
void tempfile_remove(struct tempfile *);
/* For a process that is ending. */
void tempfile_remove_all(void);

/* A file in TMPDIR that has no name, so not even SIGKILL leaves it behind. */
int tempfile_scratch(void);
const char *tempfile_directory(void);

#endif
