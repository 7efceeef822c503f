#include "output/replacement.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/tempfile.h"
#include "stream/coldir.h"

struct replacement {
	char *path;
	struct tempfile *made; /* the directory, if it was not there before */
	struct listing old_names, names;
	size_t nfiles;
	struct outfile **files; /* as the names */
};

struct replacement *
replacement_begin(const char *path, struct error *error)
{
	struct replacement *self = NEW(struct replacement);
	bool replacing;

	self->path = memory_string(bytes_of(path));
	self->made = tempfile_make_directory(path);
	if ((self->made != nullptr || (errno == EEXIST && path_is_directory(path)) ||
		fail(error, "%s: %s", path, strerror(errno == EEXIST ? ENOTDIR : errno))) &&
	    coldir_read_list(path, &self->old_names, &replacing, error))
		return self;
	replacement_free(self);
	return nullptr;
}

/* Another run may have written it since this one began. */
static bool
is_ours(struct replacement *self, const char *name)
{
	struct error ignored;
	bool replacing;

	if (listing_has(&self->old_names, name))
		return true;
	listing_free(&self->old_names);
	return coldir_read_list(self->path, &self->old_names, &replacing, &ignored) &&
	    listing_has(&self->old_names, name);
}

struct outfile *
replacement_add(struct replacement *self, char *name, struct error *error)
{
	char *path = path_join(self->path, name);
	struct outfile *file = nullptr;
	struct stat status;

	APPEND(self->names.names, self->names.count) = name;
	const bool exists = lstat(path, &status) == 0;
	if (!exists && errno != ENOENT) {
		error_format(error, 1, "%s: %s", path, strerror(errno));
	} else if (exists && !is_ours(self, name)) {
		error_format(error, 1,
		    "%s: is in the way, and was not written with -d; remove it first", path);
	} else {
		file = outfile_open(path);
		APPEND(self->files, self->nfiles) = file;
	}
	free(path);
	return file;
}

/* While files are renamed the list says so, and readers refuse what a kill would leave. */
static bool
replace_files(struct replacement *self, struct error *error)
{
	struct listing both = { 0 };
	bool replacing;

	if (!coldir_read_list(self->path, &both, &replacing, error))
		return false;
	for (size_t i = 0; i < self->names.count; i++)
		if (!listing_has(&both, self->names.names[i]))
			listing_add(&both, bytes_of(self->names.names[i]));
	coldir_write_list(self->path, &both, true);
	for (size_t i = 0; i < self->nfiles; i++) {
		outfile_commit(self->files[i]);
		self->files[i] = nullptr;
	}
	for (size_t i = 0; i < both.count; i++) {
		char *path = path_join(self->path, both.names[i]);

		if (!listing_has(&self->names, both.names[i]) && unlink(path) != 0 &&
		    errno != ENOENT)
			fatal("%s: %s", path, strerror(errno));
		free(path);
	}
	coldir_write_list(self->path, &self->names, false);
	listing_free(&both);
	return true;
}

bool
replacement_commit(struct replacement *self, struct error *error)
{
	sigset_t all, before;

	for (size_t i = 0; i < self->nfiles; i++)
		outfile_close(self->files[i]);
	const int lock = coldir_lock(self->path, true, error);
	if (lock < 0)
		return false;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	const bool replaced = replace_files(self, error);
	if (replaced && self->made != nullptr)
		tempfile_keep(self->made);
	pthread_sigmask(SIG_SETMASK, &before, nullptr);
	close(lock);
	return replaced;
}

void
replacement_free(struct replacement *self)
{
	for (size_t i = 0; i < self->nfiles; i++)
		outfile_abandon(self->files[i]);
	if (self->made != nullptr)
		tempfile_remove(self->made);
	listing_free(&self->old_names);
	listing_free(&self->names);
	free(self->files);
	free(self->path);
	free(self);
}
