#include "base/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"

#define ROOT "/sys/fs/cgroup"

/* Reads "LIMIT" or "QUOTA PERIOD". No limit is spelled "max". */
static uint64_t
read_limit(const char *directory, const char *name)
{
	char path[2 * PATH_MAX], line[64] = "", *rest;

	snprintf(path, sizeof(path), ROOT "%s/%s", directory, name);
	FILE *file = fopen(path, "re");
	if (file == nullptr)
		return UINT64_MAX;
	const bool limited = fgets(line, sizeof(line), file) != nullptr && is_digit(line[0]);
	fclose(file);
	if (!limited)
		return UINT64_MAX;
	const uint64_t limit = strtoull(line, &rest, 10), period = strtoull(rest, nullptr, 10);
	return period > 0 ? howmany(limit, period) : limit;
}

/* A limit on any ancestor binds too. */
static uint64_t
tightest_limit(const char *name)
{
	char line[PATH_MAX], group[PATH_MAX] = "";
	uint64_t limit = UINT64_MAX;
	FILE *file = fopen("/proc/self/cgroup", "re");

	if (file == nullptr)
		return limit;
	while (fgets(line, sizeof(line), file) != nullptr)
		if (strncmp(line, "0::", 3) == 0)
			snprintf(
			    group, sizeof(group), "%.*s", (int)strcspn(line + 3, "\n"), line + 3);
	fclose(file);
	for (;;) {
		const uint64_t here = read_limit(group, name);
		char *slash = strrchr(group, '/');

		limit = MIN(limit, here);
		if (slash == nullptr)
			return limit;
		*slash = '\0';
	}
}

uint64_t
cgroup_memory_limit(void)
{
	const uint64_t version2 = tightest_limit("memory.max");
	const uint64_t version1 = read_limit("/memory", "memory.limit_in_bytes");

	return MIN(version1, version2);
}

uint64_t
cgroup_cpu_limit(void)
{
	return tightest_limit("cpu.max");
}
