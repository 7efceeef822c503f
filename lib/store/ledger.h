/* The files that record what was taken. Only writers read them. logcol-store(5) has the layout. */
#ifndef LOGCOL_STORE_LEDGER_H
#define LOGCOL_STORE_LEDGER_H

#include "store/store.h"
#include "store/trace.h"

constexpr uint64_t NO_ROW = UINT64_MAX;

/*
 * An entry's end is one of these, or else a pause: the generation, always greater, that committed a
 * log up to there. A pause serves as an end only until some log has resumed from it.
 */
enum { END_NONE, END_OF_LOG };

/* The bits of a stamp that depend only on which file it is, and not on its state. */
constexpr uint64_t STAMP_FILE_BITS = 0xffff;

/* Says that the first lines of some log are in the store. Files hold these numbers, in order. */
struct entry {
	uint64_t lines, digest, early[EARLY_LINES]; /* as in their trace; 0 for no early digest */
	uint64_t first_row; /* how many lines precede it, or NO_ROW */
	int64_t latest; /* of their seconds; TIME_NEVER if a row is undated */
	int64_t surplus; /* of rows over rejected lines */
	uint64_t end, resumes; /* the latter is a pause, or 0 */
	uint64_t stamp; /* of a file that has just these lines, or 0 */
	uint64_t nmarks, marks_at; /* the last lines that have marks, and where in the file */
};

/* Starts as all zeros. */
struct entries {
	size_t count;
	struct entry *list;
};

/* Appends a file's entries. */
[[nodiscard]] bool ledger_read(
    const char *store, const struct store_file *, struct entries *, struct error *);
/* The trace's marks after one of the lines that the entry has marks for. */
[[nodiscard]] bool ledger_read_marks(const char *store, const struct store_file *,
    const struct entry *, uint64_t lines, uint64_t *marks, struct error *);

/* Set the store, and leave the rest zero. The caller appends the entries. */
struct ledger_writer {
	struct store *store;
	struct entries entries;
	struct new_file file;
	struct buffer unwritten;
};

/* Starts an entry's marks with those of the lines before, and gives their place. */
uint64_t ledger_start_marks(struct ledger_writer *, const struct trace *);
void ledger_add_mark(struct ledger_writer *, const struct trace *);
/* Takes in the newest files if they are small beside this one, and retires them. */
[[nodiscard]] bool ledger_absorb(struct ledger_writer *, struct error *);
/* Adds the file to the manifest if it has entries. Leaves the writer ready for another. */
void ledger_finish(struct ledger_writer *);
void ledger_writer_free(struct ledger_writer *);

/* Drops the marks of lines before the horizon, which could not come back anyway. */
[[nodiscard]] bool ledger_expire(struct store *, struct error *);
/* Writes a file anew, marks as they are, if its entries pass their own checksum. Retires it. */
[[nodiscard]] bool ledger_salvage(struct store *, const struct store_file *, struct error *);

#endif
