"""The limits that docs/limits.md states, and the CPUs and memory that this process may use."""

import math
import os
import resource
from collections.abc import Iterator
from pathlib import Path

from w2vcli.errors import W2VError

MOST_WORDS = 1_000_000_000
MOST_SOFTMAX_WORDS = 20_000
LARGEST_SIZE = 100_000
WIDEST_WINDOW = 10_000
MOST_NOISE = 10_000
LONGEST_NGRAM = 50
MOST_BUCKETS = 1_000_000_000
MOST_EPOCHS = 1_000_000_000
MOST_THREADS = 1024
MOST_SYNCS = 10_000
MOST_WALKS = 1_000_000
LONGEST_WALK = 1_000_000
WALK_BIASES = (1e-9, 1e9)  # The range of node2vec's p and q.
MOST_SLICES = 100
MOST_CUTS = 1000
MOST_LABELS = 500
LONGEST_RECORD = 1 << 24  # The limit for one record of a table, in bytes.
LONGEST_LINE = 1 << 24  # The limit for one line of any file but a corpus, in characters.

CGROUP_MEMORY = Path("/sys/fs/cgroup/memory.max")
CGROUP_MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cpu_numbers() -> set[int]:
    """Returns the ids of the CPUs in the process's affinity mask, or of all CPUs."""
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def usable_cpus() -> int:
    """Returns how many CPUs the process may run on, or its container's quota if that is less."""
    return min([len(usable_cpu_numbers()), *_cpu_quotas(CGROUP_MEMORY.parent)])


def usable_memory() -> int:
    """Returns the least of the physical memory, `ulimit -v` and the container's limit, in bytes."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append(address_space)
    return min([*limits, *_memory_limits(CGROUP_MEMORY.parent)])


def memory_in_use() -> int:
    """Returns how many bytes of `usable_memory` the process has taken, or 0 if that is unknown.

    This is the virtual memory if `ulimit -v` is the tightest limit, and otherwise the resident
    memory.
    """
    counts_addresses = resource.getrlimit(resource.RLIMIT_AS)[0] == usable_memory()
    return _pages()[0 if counts_addresses else 1]


def require_memory(needed: int, what: str, fix: str) -> None:
    """Checks that an allocation is no larger than `usable_memory`.

    Args:
        needed: The number of bytes.
        what: What needs the memory. This is the subject of the error message.
        fix: The advice that ends the message.

    Raises:
        W2VError: The allocation is larger.
    """
    if needed > (usable := usable_memory()):
        raise W2VError(
            f"{what} would need {in_units(needed)} of memory, "
            f"and this process may use {in_units(usable)}; {fix}"
        )


def require_address_space(more: int, what: str) -> None:
    """Checks that `ulimit -v` allows the process to reserve `more` bytes of virtual memory.

    Raises:
        W2VError: The limit is too low. `what` is the subject of the message.
    """
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    if limit != resource.RLIM_INFINITY and (needed := _pages()[0] + more) > limit:
        raise W2VError(
            f"{what} would need {in_units(needed)} of virtual memory, and this process may use "
            f"{in_units(limit)}; raise ulimit -v"
        )


def in_units(size: int) -> str:
    """Formats a number of bytes as MB or GB, such as "1.5 GB"."""
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"


def _pages() -> list[int]:
    """Returns the process's virtual and resident memory in bytes, or zeros if they are unknown."""
    pages = _numbers(Path("/proc/self/statm")) or [0, 0]
    return [count * os.sysconf("SC_PAGE_SIZE") for count in pages[:2]]


def _cpu_quotas(root: Path) -> Iterator[int]:
    """Yields the quota of each control group that holds the process, rounded up to whole CPUs."""
    for group in _groups(root, "cpu"):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            if len(numbers := [n for file in files for n in _numbers(group / file)]) == 2:
                yield math.ceil(numbers[0] / numbers[1])


def _memory_limits(root: Path) -> Iterator[int]:
    for group in _groups(root, "memory"):
        yield from _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")


def _groups(root: Path, controller: str) -> Iterator[Path]:
    """Yields the folders of the process's control groups (version 1 or 2) and of their ancestors.

    In a container, a group's own folder may be missing. The root folder then holds the group's
    limits.
    """
    yield root
    for line in _text(CGROUP_MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            path = Path(group.lstrip("/"))
            for top in {controllers, controllers and controller}:
                yield from (root / top / folder for folder in (path, *path.parents))


def _numbers(file: Path) -> list[int]:
    """Returns the numbers in the file, without `max` and -1, which mean no limit."""
    return [int(word) for word in _text(file).split() if word.isdigit()]


def _text(file: Path) -> str:
    try:
        return file.read_text()
    except OSError:
        return ""
