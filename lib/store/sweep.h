/* Removing the files that no manifest in use names. The store's own must be committed. */
#ifndef LOGCOL_STORE_SWEEP_H
#define LOGCOL_STORE_SWEEP_H

#include "store/store.h"

#define DATA_ENDING ".col.gz"
#define LEDGER_ENDING ".ledger"
#define STORE_SET_ASIDE "set-aside"

/* With the directories that it leaves empty. If a reader may need it, notes a leftover instead. */
void sweep_file(struct store *, const char *path);
/* Passes over whatever a writer would not have named so. */
void sweep_all(struct store *);

#endif
