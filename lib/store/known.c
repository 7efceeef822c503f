#include "store/known.h"

/* Gives the entry that it displaces, or null. */
static const struct entry *
index_add(struct entry_index *index, const uint64_t *digest, const struct entry *entry)
{
	size_t count = index->digests.count;
	const uint32_t id = dict_intern(&index->digests, digest_key(digest));

	if (id == count)
		APPEND(index->entries, count) = nullptr;
	const struct entry *before = index->entries[id];
	index->entries[id] = entry;
	return before;
}

static const struct entry *
index_find(const struct entry_index *index, uint64_t digest)
{
	const uint32_t id = dict_find(&index->digests, digest_key(&digest));

	return id != DICT_ABSENT ? index->entries[id] : nullptr;
}

bool
known_load(struct known *known, const struct store *store, struct error *error)
{
	const struct store_files *files = &store->manifest.ledger;

	known->store = store->path;
	known->is_verified = memory_zeroed(files->count + 1, sizeof(*known->is_verified));
	for (size_t i = 0; i < files->count; i++) {
		APPEND(known->files.list, known->files.count) = files->list[i];
		if (!ledger_read(store->path, &files->list[i], &known->entries, error))
			return false;
	}
	for (size_t i = 0; i < known->entries.count; i++)
		if (known->entries.list[i].stamp != 0)
			index_add(
			    &known->stamps, &known->entries.list[i].stamp, &known->entries.list[i]);
	return true;
}

void
known_index(struct known *known)
{
	struct dict resumed = { 0 };

	known->relatives = memory_zeroed(known->entries.count + 1, sizeof(const struct entry *));
	for (size_t i = 0; i < known->entries.count; i++)
		dict_intern(&resumed, digest_key(&known->entries.list[i].resumes));
	for (size_t i = 0; i < known->entries.count; i++) {
		const struct entry *entry = &known->entries.list[i];

		if (entry->end != END_NONE &&
		    dict_find(&resumed, digest_key(&entry->end)) == DICT_ABSENT)
			index_add(&known->ends, &entry->digest, entry);
		for (size_t k = 0; k < EARLY_LINES && entry->early[k] != 0; k++)
			known->relatives[i] =
			    index_add(&known->beginnings, &entry->early[k], entry);
	}
	dict_free(&resumed);
}

void
known_free(struct known *known)
{
	struct entry_index *const indexes[] = { &known->stamps, &known->ends, &known->beginnings };

	for (size_t i = 0; i < COUNT_OF(indexes); i++) {
		dict_free(&indexes[i]->digests);
		free(indexes[i]->entries);
	}
	free(known->files.list);
	free((void *)known->is_verified);
	free(known->entries.list);
	free(known->relatives);
	*known = (struct known){ 0 };
}

bool
known_has_stamp(const struct known *known, uint64_t stamp)
{
	return index_find(&known->stamps, stamp) != nullptr;
}

const struct entry *
known_end(const struct known *known, const struct trace *trace)
{
	const struct entry *entry = index_find(&known->ends, trace->digest);

	return entry != nullptr && entry->lines == trace->lines ? entry : nullptr;
}

bool
known_may_go_on(const struct known *known, const struct trace *trace)
{
	return trace->nearly == 0 ||
	    index_find(&known->beginnings, trace->early[trace->nearly - 1]) != nullptr;
}

static const struct store_file *
file_of(const struct known *known, const struct entry *entry)
{
	const struct store_file *file = known->files.list;

	for (size_t place = (size_t)(entry - known->entries.list); place >= file->rows; file++)
		place -= file->rows;
	return file;
}

/* Damaged marks would have a log taken twice, so a mismatch counts only if the file is sound. */
static bool
has_marks(const struct known *known, const struct entry *entry, const struct trace *trace,
    bool *matches, struct error *error)
{
	const struct store_file *file = file_of(known, entry);
	_Atomic bool *is_verified = &known->is_verified[file - known->files.list];
	uint64_t marks;

	*matches = entry->digest == trace->digest;
	if (entry->lines == trace->lines)
		return true;
	if (!ledger_read_marks(known->store, file, entry, trace->lines, &marks, error))
		return false;
	*matches = marks == trace->marks;
	if (*matches || *is_verified)
		return true;
	if (!store_file_is_sound(known->store, file, error))
		return false;
	*is_verified = true;
	return true;
}

bool
known_longer(const struct known *known, const struct trace *trace, const struct entry **found,
    struct error *error)
{
	const uint64_t last_early = trace->nearly > 0 ? trace->early[trace->nearly - 1] : 0;
	const struct entry *entry = index_find(&known->beginnings, last_early);
	bool matches = last_early == trace->digest;

	for (; entry != nullptr && !matches;
	    entry = known->relatives[entry - known->entries.list]) {
		if (trace->lines <= entry->lines && trace->lines > entry->lines - entry->nmarks &&
		    !has_marks(known, entry, trace, &matches, error))
			return false;
		if (matches)
			break;
	}
	*found = entry != nullptr && entry->first_row < trace->lines ? entry : nullptr;
	return true;
}
