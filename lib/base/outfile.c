#include "base/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/listing.h"
#include "base/tempfile.h"

[[noreturn]] static void
give_up(const char *name)
{
	/* A closed pipe ends the program quietly, even if the parent ignores SIGPIPE. */
	if (errno == EPIPE) {
		tempfile_remove_all();
		_exit(128 + SIGPIPE);
	}
	fatal("%s: %s", name, strerror(errno));
}

struct outfile *
outfile_adopt(int fd, const char *name)
{
	struct outfile *file = NEW(struct outfile);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0)
		give_up(name);
	file->name = memory_string(bytes_of(name));
	file->fd = fd;
	file->is_pipe = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
	file->is_terminal = S_ISCHR(status.st_mode) && isatty(fd);
	return file;
}

/* The shell has opened such a file, perhaps to append to it. */
static bool
names_a_descriptor(struct bytes path)
{
	return bytes_starts(path, BYTES("/dev/fd/")) || bytes_starts(path, BYTES("/dev/std")) ||
	    bytes_starts(path, BYTES("/proc/"));
}

struct outfile *
outfile_open(const char *path)
{
	struct stat old;
	int fd;

	if (path == nullptr || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
		return outfile_adopt(STDOUT_FILENO, "standard output");
	const bool exists = stat(path, &old) == 0;
	if (exists && (!S_ISREG(old.st_mode) || names_a_descriptor(bytes_of(path))))
		return outfile_adopt(open(path, O_WRONLY | O_APPEND | O_CLOEXEC), path);
	/* A symbolic link stays, and a private file stays private. */
	char *target = exists ? realpath(path, nullptr) : memory_string(bytes_of(path));
	struct tempfile *temporary = target != nullptr ? tempfile_beside(target, &fd) : nullptr;
	if (temporary == nullptr || (exists && fchmod(fd, old.st_mode & ACCESSPERMS) != 0))
		give_up(path);
	struct outfile *file = outfile_adopt(fd, path);
	file->target = target;
	file->temporary = temporary;
	return file;
}

bool
outfile_would_replace(const struct outfile *output, const char *path)
{
	return output->target != nullptr && paths_are_one(output->target, path);
}

bool
write_fully(int fd, struct bytes data)
{
	while (data.size > 0) {
		const ssize_t written = write(fd, data.data, data.size);

		if (written >= 0)
			data = bytes_after(data, (size_t)written);
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return false;
	}
	return true;
}

void
outfile_write(struct outfile *file, struct bytes data)
{
	if (!write_fully(file->fd, data))
		give_up(file->name);
}

void
outfile_close(struct outfile *file)
{
	if (file->fd >= 0 && close(file->fd) != 0)
		give_up(file->name);
	file->fd = -1;
}

void
outfile_commit(struct outfile *file)
{
	outfile_close(file);
	if (file->temporary != nullptr && tempfile_rename(file->temporary, file->target) != 0)
		give_up(file->name);
	outfile_abandon(file);
}

void
outfile_abandon(struct outfile *file)
{
	if (file == nullptr)
		return;
	if (file->fd >= 0)
		close(file->fd);
	if (file->temporary != nullptr)
		tempfile_remove(file->temporary);
	free(file->name);
	free(file->target);
	free(file);
}

void
sync_parent_directory(const char *path)
{
	char *copy = memory_string(bytes_of(path));
	const char *parent = dirname(copy);
	const int fd = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || fsync(fd) != 0 || close(fd) != 0)
		give_up(parent);
	free(copy);
}
