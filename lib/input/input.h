/* Sources for what users name as inputs. Each borrows its request. */
#ifndef LOGCOL_INPUT_INPUT_H
#define LOGCOL_INPUT_INPUT_H

#include "base/listing.h"
#include "input/source.h"
#include "stream/dictfile.h"
#include "stream/reader.h"

/* One after another, matched by column name. Opens each only when it is needed. "-" is stdin. */
struct source *input_sequence(char *const *paths, size_t count, const struct request *);
/* A stream, text, a directory or a store. Null on error. */
struct source *input_open(const char *path, const struct request *, struct error *);
struct source *input_directory(const char *path, const struct request *, struct error *);
struct source *input_store(const char *path, const struct request *, struct error *);
/* Of these files in a directory, the first nours are in its list. */
struct source *input_column_files(
    const char *path, const struct listing *files, size_t nours, const struct request *);
/* Surveyed. Null for a file with no columns, and for one that cannot be read. */
struct source *input_look_into(const char *directory, const char *file, const struct request *);

/* Each takes over the reader. */
struct source *input_file(struct reader *, const struct request *, struct error *);
struct source *input_stream(struct reader *, bool inflated, const struct request *);
struct source *input_text(struct reader *, const struct request *);
/* Whether any text might have this column though its first line does not. */
bool text_may_gain(const struct request *, const char *name);

/* Sources side by side. Their requests must be unsplit. */
struct source *paste_new(void);

struct paste_part {
	struct source *source; /* taken over */
	const char *label; /* for messages */
	const char *name; /* if not null, the source has one column, which is to be called this */
	struct dictfile *dictionary; /* if not null, that column holds its ids; taken over */
};

void paste_add(struct source *, struct paste_part);

#endif
