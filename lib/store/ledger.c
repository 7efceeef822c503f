#include "store/ledger.h"

#include "base/wire.h"
#include "store/merge.h"
#include "store/sweep.h"
#include "stream/member.h"

enum { CHECKSUM_BYTES = 4, LEADING_BYTES = sizeof(uint64_t), WRITE_BYTES = 256 << 10 };

static_assert(sizeof(struct entry) == 112, "files hold entries as they are");

/* To or from the order of the file. */
static void
swap_bytes(struct entry *entries, size_t count)
{
	uint64_t *words = (uint64_t *)entries;

	for (size_t i = 0; i < count * sizeof(*entries) / sizeof(*words); i++)
		words[i] = htole64(words[i]);
}

static bool
read_entries(
    const struct reader *reader, size_t count, struct entries *entries, struct error *error)
{
	const size_t size = count * sizeof(struct entry), total = entries->count + count;
	char sum[CHECKSUM_BYTES];

	if (count == 0 || count > reader->size / sizeof(struct entry) ||
	    size + CHECKSUM_BYTES > reader->size)
		return fail(error, "%s: is damaged: it is too short", reader->name);
	const uint64_t start = reader->size - CHECKSUM_BYTES - size;
	entries->list = memory_resize(entries->list, total, sizeof(struct entry));
	struct entry *added = entries->list + entries->count;
	if (!reader_read_at(reader, start, (char *)added, size, error) ||
	    !reader_read_at(reader, start + size, sum, sizeof(sum), error))
		return false;
	bool good = checksum((struct bytes){ (const char *)added, size }) == load_u32(sum);
	swap_bytes(added, count);
	for (size_t i = 0; i < count; i++)
		good &= added[i].nmarks <= MIN(added[i].lines, start) && added[i].marks_at <= start;
	entries->count = total;
	return good || fail(error, "%s: is damaged: it fails its checksum", reader->name);
}

bool
ledger_read(
    const char *store, const struct store_file *file, struct entries *entries, struct error *error)
{
	struct reader *reader = store_file_open(store, file, error);
	const bool good = reader != nullptr && read_entries(reader, file->rows, entries, error);

	reader_close(reader);
	return good;
}

/* Of an entry's marks up to a line, less the leading ones. */
static uint64_t
size_through(const struct entry *entry, uint64_t lines)
{
	return MARK_BYTES * (lines - (entry->lines - entry->nmarks));
}

bool
ledger_read_marks(const char *store, const struct store_file *file, const struct entry *entry,
    uint64_t lines, uint64_t *marks, struct error *error)
{
	const uint64_t offset = entry->marks_at + size_through(entry, lines);
	struct reader *reader = store_file_open(store, file, error);
	char found[LEADING_BYTES] = { 0 };
	const bool good =
	    reader != nullptr && reader_read_at(reader, offset, found, sizeof(found), error);

	*marks = load_u64(found);
	reader_close(reader);
	return good;
}

static void
flush(struct ledger_writer *writer)
{
	if (writer->file.out == nullptr)
		writer->file = store_new_file(writer->store, STORE_LEDGER, LEDGER_ENDING);
	new_file_write(&writer->file, buffer_bytes(&writer->unwritten));
	writer->unwritten.size = 0;
}

/* The offset of what is added next. */
static uint64_t
make_room(struct ledger_writer *writer)
{
	if (writer->unwritten.size >= WRITE_BYTES)
		flush(writer);
	return writer->file.facts.size + writer->unwritten.size;
}

uint64_t
ledger_start_marks(struct ledger_writer *writer, const struct trace *trace)
{
	const uint64_t offset = make_room(writer), marks = htole64(trace->marks);

	buffer_add(&writer->unwritten, digest_key(&marks));
	return offset;
}

void
ledger_add_mark(struct ledger_writer *writer, const struct trace *trace)
{
	static_assert(MARK_BYTES == sizeof(uint32_t), "marks are written as such");
	wire_add_u32(&writer->unwritten, (uint32_t)trace->digest);
}

static bool
has_expired(const struct store *store, const struct entry *entry)
{
	return entry->latest < store->manifest.horizon;
}

static bool
copy_entry(
    struct ledger_writer *writer, struct reader *reader, struct entry entry, struct error *error)
{
	const size_t size = LEADING_BYTES + size_through(&entry, entry.lines);
	const uint64_t offset = entry.marks_at;
	struct bytes marks;

	if (has_expired(writer->store, &entry))
		entry.nmarks = 0;
	entry.marks_at = entry.nmarks > 0 ? make_room(writer) : 0;
	if (entry.nmarks > 0 && !reader_peek(reader, offset, size, &marks, error))
		return false;
	if (entry.nmarks > 0)
		buffer_add(&writer->unwritten, (struct bytes){ marks.data, MIN(size, marks.size) });
	if (entry.nmarks > 0 || entry.end != END_NONE)
		APPEND(writer->entries.list, writer->entries.count) = entry;
	return true;
}

/* Closes the reader, which is null if the file could not be opened. */
static bool
copy_file(struct ledger_writer *writer, struct reader *reader, const struct store_file *file,
    struct error *error)
{
	struct entries old = { 0 };
	bool good = reader != nullptr && read_entries(reader, file->rows, &old, error);

	for (size_t i = 0; good && i < old.count; i++)
		good = copy_entry(writer, reader, old.list[i], error);
	if (good)
		store_retire(writer->store, file);
	reader_close(reader);
	free(old.list);
	return good;
}

static bool
take_in(struct ledger_writer *writer, const struct store_file *file, struct error *error)
{
	return copy_file(writer, store_file_verify(writer->store->path, file, error), file, error);
}

/* Of the ends that one file has had with the same lines, only the first, the newest, tells more. */
static void
drop_superseded(struct entries *entries)
{
	struct arena keys = { 0 };
	struct dict seen = { .copies = &keys };
	size_t kept = 0;

	for (size_t i = 0; i < entries->count; i++) {
		const struct entry *entry = &entries->list[i];
		const uint64_t key = entry->digest ^ (entry->stamp & STAMP_FILE_BITS);
		const uint32_t nseen = seen.count;

		if (entry->end != END_OF_LOG || dict_intern(&seen, digest_key(&key)) == nseen ||
		    entry->nmarks > 0 || entry->resumes != 0)
			entries->list[kept++] = *entry;
	}
	entries->count = kept;
	dict_free(&seen);
	arena_free(&keys);
}

bool
ledger_absorb(struct ledger_writer *writer, struct error *error)
{
	struct store_files *files = &writer->store->manifest.ledger;
	const uint64_t size = make_room(writer) + writer->entries.count * sizeof(struct entry);

	for (size_t left = merge_count_newest(files->list, files->count, size); left > 0; left--)
		if (!take_in(writer, &files->list[--files->count], error))
			return false;
	drop_superseded(&writer->entries);
	return true;
}

void
ledger_finish(struct ledger_writer *writer)
{
	const size_t count = writer->entries.count;

	if (count > 0) {
		const struct bytes all = { (const char *)writer->entries.list,
			count * sizeof(struct entry) };

		swap_bytes(writer->entries.list, count);
		flush(writer);
		new_file_write(&writer->file, all);
		wire_add_u32(&writer->unwritten, checksum(all));
		flush(writer);
		writer->file.facts.rows = count;
		store_finish_file(writer->store, &writer->file, &writer->store->manifest.ledger);
	}
	ledger_writer_free(writer);
}

void
ledger_writer_free(struct ledger_writer *writer)
{
	store_abandon_file(writer->store, &writer->file);
	buffer_free(&writer->unwritten);
	free(writer->entries.list);
	*writer = (struct ledger_writer){ .store = writer->store };
}

bool
ledger_expire(struct store *store, struct error *error)
{
	const struct store_files old = store->manifest.ledger;
	struct store_files *files = &store->manifest.ledger;
	struct ledger_writer writer = { .store = store };
	bool good = true;

	*files = (struct store_files){ 0 };
	for (size_t i = 0; good && i < old.count; i++) {
		struct entries entries = { 0 };
		bool shrinks = false;

		good = ledger_read(store->path, &old.list[i], &entries, error);
		for (size_t k = 0; k < entries.count; k++)
			shrinks |=
			    entries.list[k].nmarks > 0 && has_expired(store, &entries.list[k]);
		if (!shrinks)
			APPEND(files->list, files->count) = old.list[i];
		good = good && (!shrinks || take_in(&writer, &old.list[i], error));
		(good ? ledger_finish : ledger_writer_free)(&writer);
		free(entries.list);
	}
	free(old.list);
	return good;
}

bool
ledger_salvage(struct store *store, const struct store_file *file, struct error *error)
{
	struct ledger_writer writer = { .store = store };
	const bool good =
	    copy_file(&writer, store_file_open(store->path, file, error), file, error);

	(good ? ledger_finish : ledger_writer_free)(&writer);
	return good;
}
