"""The stated limits (docs/limits.md), and what this process may use of the machine."""

import os
import resource
from pathlib import Path

from w2vcli import cgroups
from w2vcli.errors import W2VError

MOST_WORDS = 1_000_000_000
MOST_SOFTMAX_WORDS = 20_000
LARGEST_SIZE = 100_000
WIDEST_WINDOW = 10_000
MOST_NOISE = 10_000
LONGEST_NGRAM = 50
MOST_BUCKETS = 1_000_000_000
MOST_THREADS = 1024
MOST_SYNCS = 10_000
MOST_LABELS = 500
LONGEST_RECORD = 1 << 24  # bytes, in a table
LONGEST_LINE = 1 << 24  # characters, in any file but a corpus

CGROUP_MEMORY = Path("/sys/fs/cgroup/memory.max")


def usable_cpu_numbers() -> set[int]:
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def usable_cpus() -> int:
    """The CPUs that the process may run on, or its container's quota if that is less."""
    return min([len(usable_cpu_numbers()), *cgroups.cpu_quotas(CGROUP_MEMORY.parent)])


def usable_memory() -> int:
    """The least of the machine's memory, `ulimit -v` and the container's limit, in bytes."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append(address_space)
    return min([*limits, *cgroups.memory_limits(CGROUP_MEMORY.parent)])


def require_memory(needed: int, what: str, cure: str) -> None:
    if needed > (usable := usable_memory()):
        raise W2VError(
            f"{what} would need {in_units(needed)} of memory, "
            f"and this process may use {in_units(usable)}; {cure}"
        )


def in_units(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
