/* The names in a directory of one-column files, and the list of those that we wrote. */
#ifndef LOGCOL_STREAM_COLDIR_H
#define LOGCOL_STREAM_COLDIR_H

#include "base/listing.h"

/* A packed stream of the hidden columns and the lines that are not rows. */
#define COLDIR_HIDDEN ".shape.gz"
#define COLDIR_LIST ".columns"

#define COLDIR_VALUES ".gz"
#define COLDIR_IDS ".id.gz"
#define COLDIR_DICTIONARY ".dict.gz"
/* Marks a name that was too long for a file. Only the stream within has it whole. */
#define COLDIR_CUT "%%"

/* Each to be freed. A column's name comes back from a file's name less its ending. */
char *coldir_file_name(const char *column, const char *ending);
char *coldir_column_name(struct bytes stem);

/* Holds off, or waits for, a writer that replaces the files. Close the result to unlock. */
int coldir_lock(const char *directory, bool to_write, struct error *);
/* Without a list, no files. replacing says that a writer was stopped halfway through them. */
[[nodiscard]] bool coldir_read_list(
    const char *directory, struct listing *, bool *replacing, struct error *);
/* For readers: refuses what a stopped writer left. */
[[nodiscard]] bool coldir_read_whole_list(const char *path, struct listing *, struct error *);
void coldir_write_list(const char *directory, const struct listing *, bool replacing);

#endif
