"""What the process may use, on made-up trees of control groups."""

import resource
from pathlib import Path

import pytest

import w2vcli
from tests.support import refusal, write
from w2vcli.config import limits
from w2vcli.formats import text

V1 = "4:memory:/jobs/one\n3:cpu,cpuacct:/jobs/one\n1:name=systemd:/\n"
TREES = {
    "v2, in a container": ("0::/\n", {"cpu.max": "250000 100000", "memory.max": "5000"}),
    "v2, nested": (
        "0::/jobs/one\n",
        {
            "jobs/cpu.max": "300000 100000",
            "jobs/one/cpu.max": "max 100000",
            "jobs/memory.max": "9000",
            "jobs/one/memory.max": "5000",
            "other/memory.max": "1",
        },
    ),
    "v1, nested": (
        V1,
        {
            "cpu,cpuacct/jobs/cpu.cfs_quota_us": "150000",
            "cpu,cpuacct/jobs/cpu.cfs_period_us": "50000",
            "cpu,cpuacct/jobs/one/cpu.cfs_quota_us": "-1",
            "cpu,cpuacct/jobs/one/cpu.cfs_period_us": "100000",
            "memory/memory.limit_in_bytes": "9223372036854771712",
            "memory/jobs/one/memory.limit_in_bytes": "5000",
        },
    ),
    "v1, in a container": (
        V1,
        {
            "cpu/cpu.cfs_quota_us": "300000",
            "cpu/cpu.cfs_period_us": "100000",
            "memory/memory.limit_in_bytes": "5000",
        },
    ),
}


@pytest.mark.parametrize("tree", TREES)
def test_quotas_are_honoured(tree, monkeypatch):
    monkeypatch.setattr(limits, "usable_cpu_numbers", lambda: set(range(64)))
    monkeypatch.setattr(limits, "CGROUP_MEMORY", Path("cgroup/memory.max"))
    monkeypatch.setattr(limits, "CGROUP_MEMBERSHIP", write("membership", TREES[tree][0]))
    assert limits.usable_cpus() == 64 and limits.usable_memory() > 10**8
    for name, content in TREES[tree][1].items():
        Path("cgroup", name).parent.mkdir(parents=True, exist_ok=True)
        write(f"cgroup/{name}", content + "\n")
    assert (limits.usable_cpus(), limits.usable_memory()) == (3, 5000)


@pytest.mark.parametrize("header", ["", "1000 2\n"])
def test_text_vectors_get_the_memory_check(header, monkeypatch):
    write("v.txt", header + "".join(f"w{n} 1 2\n" for n in range(1000)))
    monkeypatch.setattr(text, "GROWTH_CELLS", 100)
    monkeypatch.setattr(limits, "usable_memory", lambda: 5000)
    with pytest.raises(w2vcli.W2VError, match=r"would need .* of memory"):
        w2vcli.load("v.txt")


def test_a_table_under_a_tight_ulimit_is_refused_for_memory():
    command = "build-vocab", write("t.csv", "text\na b\n"), "--field", "text", "-o", "v.txt"
    assert "virtual memory" in refusal(*command, limit=(resource.RLIMIT_AS, 400_000 * 1024))


@pytest.mark.parametrize("option", ["--iter", "--next-epochs"])
def test_endless_epochs_are_refused(corpus, option):
    assert "at most" in refusal("train", corpus, "-o", "v.bin", option, 10**23, status=2)
