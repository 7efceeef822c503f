/* What the process's control group allows. Without a limit, UINT64_MAX. */
#ifndef LOGCOL_BASE_CGROUP_H
#define LOGCOL_BASE_CGROUP_H

#include <stdint.h>

uint64_t cgroup_memory_limit(void);
/* The quota, rounded up to whole CPUs. */
uint64_t cgroup_cpu_limit(void);

#endif
