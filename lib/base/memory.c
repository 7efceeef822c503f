#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/cgroup.h"

static void *
checked(void *memory)
{
	if (memory == NULL)
		fatal("out of memory");
	return memory;
}

/* Faulting in small pages costs more than most of the work that is then done on them. */
static void *
prefer_huge_pages(char *memory, size_t size)
{
	if (size >= 2 * MIB) {
		const size_t into_page = (uintptr_t)memory % (size_t)getpagesize();

		madvise(memory - into_page, size + into_page, MADV_HUGEPAGE);
	}
	return memory;
}

void *
memory_resize(void *old, size_t count, size_t size)
{
	return prefer_huge_pages(
	    checked(reallocarray(old, MAX(count, 1), MAX(size, 1))), count * size);
}

void *
memory_zeroed(size_t count, size_t size)
{
	return prefer_huge_pages(checked(calloc(MAX(count, 1), MAX(size, 1))), count * size);
}

char *
memory_string(struct bytes text)
{
	return memcpy(memory_zeroed(text.size + 1, 1), text.data, text.size);
}

char *
memory_printf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return checked(text);
}

void *
memory_room_for_one(void *array, size_t count, size_t size)
{
	if (array != NULL && (count & (count - 1)) != 0)
		return array;
	return memory_resize(array, 2 * count, size);
}

void
memory_give_back(void)
{
	malloc_trim(0);
}

uint64_t
memory_allowed(void)
{
	const uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
	const uint64_t cgroup = cgroup_memory_limit();
	struct rlimit space = { .rlim_cur = RLIM_INFINITY };

	getrlimit(RLIMIT_AS, &space);
	return MIN(MIN(machine, cgroup), space.rlim_cur);
}
