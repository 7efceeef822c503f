/* Writing pieces as data files, on all threads and one file at a time. */
#ifndef LOGCOL_STORE_DATAFILE_H
#define LOGCOL_STORE_DATAFILE_H

#include "store/piece.h"
#include "store/store.h"

/* A data file is closed once it has this size, and is never merged again. */
constexpr size_t DATA_FILE_FULL_BYTES = 256 * MIB;

/* Those of a partition must be together. Appends the files to the manifest. */
[[nodiscard]] bool datafile_write(
    struct store *, const struct pieces *, int scratch, struct error *);

#endif
