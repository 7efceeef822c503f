#include "store/repair.h"

#include <errno.h>
#include <unistd.h>

#include "base/listing.h"
#include "store/ledger.h"
#include "store/merge.h"
#include "store/sweep.h"

/* A file that is only out of reach, for lack of permission, is not to be given up. */
static bool
is_within_reach(const struct store *store, const struct store_files *files, struct error *error)
{
	bool good = true;

	for (size_t i = 0; good && i < files->count; i++) {
		char *path = path_join(store->path, files->list[i].path);

		good = access(path, R_OK) == 0 || errno == ENOENT ||
		    fail(error, "%s: %s", path, strerror(errno));
		free(path);
	}
	return good;
}

static void
repair_ledger(struct store *store, size_t *nlost)
{
	const struct store_files old = store->manifest.ledger;
	struct store_files *files = &store->manifest.ledger;
	struct error cause;

	*files = (struct store_files){ 0 };
	for (const struct store_file *file = old.list; file < old.list + old.count; file++) {
		if (store_file_is_sound(store->path, file, &cause)) {
			APPEND(files->list, files->count) = *file;
		} else if (ledger_salvage(store, file, &cause)) {
			notice("%s/%s: was damaged; all its entries are kept", store->path,
			    file->path);
		} else if (nlost == nullptr) {
			notice("%s; it is given up", cause.text);
			store_retire(store, file);
		} else {
			notice(
			    "%s; it cannot be repaired: see RECOVERY in logstore(1)", cause.text);
			APPEND(files->list, files->count) = *file;
			++*nlost;
		}
	}
	free(old.list);
}

bool
store_repair(struct store *store, size_t *nlost, struct error *error)
{
	if (!is_within_reach(store, &store->manifest.data, error) ||
	    !is_within_reach(store, &store->manifest.ledger, error))
		return false;
	/* In a torn copy, the files that the manifest lacks may be all that is left of the rows. */
	store->sets_aside = true;
	if (!store_has_all_files(store, error))
		sweep_all(store);
	if (!merge_damaged(store, error))
		return false;
	repair_ledger(store, nlost);
	if (store->retired.count > 0)
		store_commit(store);
	store->sets_aside = false;
	return (nlost != nullptr && *nlost > 0) || store_sweep(store, error);
}
