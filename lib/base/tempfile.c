#include "base/tempfile.h"

#include <bsd/stdlib.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

/* Entries are never freed, so a signal handler may walk the list at any moment. */
struct tempfile {
	struct tempfile *next;
	char *path;
	atomic_bool exists;
};

static struct tempfile *_Atomic tempfiles;

void
tempfile_remove(struct tempfile *file)
{
	if (atomic_exchange(&file->exists, false) && unlink(file->path) != 0)
		rmdir(file->path);
}

void
tempfile_remove_all(void)
{
	for (struct tempfile *file = tempfiles; file != nullptr; file = file->next)
		tempfile_remove(file);
}

static void
die_of_signal(int number)
{
	tempfile_remove_all();
	signal(number, SIG_DFL);
	raise(number);
}

static void
catch_signals(void)
{
	static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU };

	/* One that is ignored, as under nohup, stays so. */
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		if (signal(numbers[i], die_of_signal) == SIG_IGN)
			signal(numbers[i], SIG_IGN);
}

/* Listed before it is made, so that no signal comes between. */
struct tempfile *
tempfile_enlist(char *path)
{
	struct tempfile *file = NEW(struct tempfile);

	file->path = path;
	file->exists = true;
	file->next = tempfiles;
	while (!atomic_compare_exchange_weak(&tempfiles, &file->next, file))
		continue;
	if (file->next == nullptr)
		catch_signals();
	return file;
}

struct tempfile *
tempfile_beside(const char *target, int *fd)
{
	const char *slash = strrchr(target, '/');
	const int directory_size = slash != nullptr ? (int)(slash + 1 - target) : 0;
	struct tempfile *file = tempfile_enlist(memory_printf(
	    "%.*s.logcol-%08x%08x.tmp", directory_size, target, arc4random(), arc4random()));

	*fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	file->exists = *fd >= 0;
	return *fd >= 0 ? file : nullptr;
}

struct tempfile *
tempfile_make_directory(const char *path)
{
	return mkdir(path, 0777) == 0 ? tempfile_enlist(memory_string(bytes_of(path))) : nullptr;
}

void
tempfile_keep(struct tempfile *file)
{
	file->exists = false;
}

int
tempfile_rename(struct tempfile *file, const char *target)
{
	const int result = rename(file->path, target);

	file->exists = result != 0;
	return result;
}

const char *
tempfile_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory != nullptr && directory[0] != '\0' ? directory : "/tmp";
}

int
tempfile_scratch(void)
{
	char *path = memory_printf("%s/logcol-XXXXXX", tempfile_directory());
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	const int fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0 || unlink(path) != 0)
		fatal(
		    "%s: cannot make a temporary file: %s", tempfile_directory(), strerror(errno));
	pthread_sigmask(SIG_SETMASK, &before, nullptr);
	free(path);
	return fd;
}
