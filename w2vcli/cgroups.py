"""The limits of this process's control groups: of both versions, and of the groups above them."""

import math
from collections.abc import Iterator
from pathlib import Path

MEMBERSHIP = Path("/proc/self/cgroup")


def cpu_quotas(root: Path) -> Iterator[int]:
    """In whole CPUs, rounded up."""
    for group in _groups(root, "cpu"):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            if len(numbers := [n for file in files for n in _numbers(group / file)]) == 2:
                yield math.ceil(numbers[0] / numbers[1])


def memory_limits(root: Path) -> Iterator[int]:
    for group in _groups(root, "memory"):
        yield from _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")


def _groups(root: Path, controller: str) -> Iterator[Path]:
    """In a container, a group's own folder may be missing, and the top one stands for it."""
    yield root
    for line in _text(MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            path = Path(group.lstrip("/"))
            for top in {controllers, controllers and controller}:
                yield from (root / top / folder for folder in (path, *path.parents))


def _numbers(file: Path) -> list[int]:
    """Without `max` and -1, which mean no limit."""
    return [int(word) for word in _text(file).split() if word.isdigit()]


def _text(file: Path) -> str:
    try:
        return file.read_text()
    except OSError:
        return ""
