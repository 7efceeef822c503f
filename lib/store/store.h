/*
 * A store that is open for writing. Nothing shows to readers until it is committed, and what a
 * writer that fails leaves behind, the next one removes. Failed writes are fatal.
 */
#ifndef LOGCOL_STORE_STORE_H
#define LOGCOL_STORE_STORE_H

#include "base/outfile.h"
#include "input/snapshot.h"

enum { SYNCED_TOGETHER = 16 };

struct store {
	const char *path;
	int lock, level;
	struct manifest manifest; /* as it will be committed */
	struct store_files retired; /* left the manifest since the last commit */
	struct dict unsynced; /* the directories that lead to files made since then */
	size_t nuncommitted;
	struct tempfile **uncommitted; /* those files, which go if the process fails */
	size_t nfinished;
	struct outfile *finished[SYNCED_TOGETHER]; /* files that are yet to be synced */
	bool is_marked; /* as untidy, on the disk */
	bool has_leftovers; /* that readers still need */
	bool sets_aside; /* the files that go are moved, and not removed */
};

/* Waits for other writers. If there is no store, makes one by new_period, unless PERIOD_COUNT. */
struct store *store_open(const char *path, enum period new_period, int level, struct error *);
/* Sweeps if an earlier writer left the store untidy. All but a repair start with it. */
[[nodiscard]] bool store_tidy(struct store *, struct error *);
void store_commit(struct store *);
/* Whether those of the manifest are there, with their sizes. */
[[nodiscard]] bool store_has_all_files(const struct store *, struct error *);
/* Removes the files that neither the manifest nor a reader has, if all that it names are there. */
[[nodiscard]] bool store_sweep(struct store *, struct error *);
void store_close(struct store *);

/* A file on its way into the manifest. */
struct new_file {
	struct outfile *out; /* null once it is finished */
	struct tempfile *listed; /* among the uncommitted */
	struct store_file facts;
};

struct new_file store_new_file(struct store *, const char *directory, const char *ending);
void new_file_write(struct new_file *, struct bytes);
/* Appends it to one of the manifest's lists. */
void store_finish_file(struct store *, struct new_file *, struct store_files *);
/* Removes it, unless it is finished or was never begun. No commit may come before either. */
void store_abandon_file(struct store *, struct new_file *);
/* Has the commit remove a file. The caller takes it off the manifest. */
void store_retire(struct store *, const struct store_file *);

/* Opens a file, having read all of it to see that it has the manifest's checksum. */
struct reader *store_file_verify(const char *store, const struct store_file *, struct error *);
[[nodiscard]] bool store_file_is_sound(
    const char *store, const struct store_file *, struct error *);

#endif
