/*
 * A dictionary file: a gzip list of distinct values, each of which has its line number for an id.
 * It only grows, so any number of processes may share it. One thread at a time.
 */
#ifndef LOGCOL_STREAM_DICTFILE_H
#define LOGCOL_STREAM_DICTFILE_H

#include "base/dict.h"
#include "block/block.h"

struct dictfile;

/* One that is to be extended is made if it is absent. */
struct dictfile *dictfile_open(const char *path, bool to_extend, struct error *);
void dictfile_close(struct dictfile *);

/* Turns a loaded column's values into ids. New values are on the disk before it returns. */
[[nodiscard]] bool dictfile_encode(
    struct dictfile *, struct block *, struct column *, struct error *);
/* A file that is still empty becomes gzip with no lines. */
[[nodiscard]] bool dictfile_make_whole(struct dictfile *, struct error *);
/* Turns ids into values. Unless it may reread the file for newer ids, threads can share it. */
[[nodiscard]] bool dictfile_decode(
    struct dictfile *, struct block *, struct column *, bool may_reread, struct error *);

/* Its values so far, by id. */
const struct dict *dictfile_values(const struct dictfile *);

/* The same encoding with no file, in two halves. */
void ids_from_values(struct dict *, struct block *, struct column *);
/* The values from this id on, as a column to append to a file. */
struct column *dictionary_column(const struct dict *, uint32_t known, struct block *);

#endif
