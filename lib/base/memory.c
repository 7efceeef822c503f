#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/cgroup.h"

static void *
checked(void *memory)
{
	if (memory == nullptr)
		fatal("out of memory");
	return memory;
}

/*
 * Faulting in small pages costs a quarter of a query's time. So all threads share one heap that
 * grows in large steps, is never trimmed, and has huge pages beyond what a tiny job uses.
 */
enum { HEAP_STEP = 64 << 20, LARGEST_ON_HEAP = 32 << 20, SMALL_JOB_BYTES = 1 << 20 };

static char *_Atomic heap_advised;

[[gnu::constructor]] static void
shape_heap(void)
{
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_TOP_PAD, HEAP_STEP);
	mallopt(M_MMAP_THRESHOLD, LARGEST_ON_HEAP);
	mallopt(M_TRIM_THRESHOLD, -1);
	heap_advised = (char *)sbrk(0) + SMALL_JOB_BYTES;
}

static void
advise_huge_pages(char *start, const char *end)
{
	start -= (uintptr_t)start % (size_t)getpagesize();
	madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
}

static void *
prefer_huge_pages(char *memory, size_t size)
{
	char *heap_end = sbrk(0);

	if (heap_end > heap_advised)
		advise_huge_pages(atomic_exchange(&heap_advised, heap_end), heap_end);
	if (size >= LARGEST_ON_HEAP)
		advise_huge_pages(memory, memory + size);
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
		text = nullptr;
	va_end(arguments);
	return checked(text);
}

void *
memory_room_for_one(void *array, size_t count, size_t size)
{
	if (array != nullptr && (count & (count - 1)) != 0)
		return array;
	return memory_resize(array, 2 * count, size);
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
