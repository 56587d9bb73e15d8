"""How many cores this process may really use."""

import math
import os
from contextlib import suppress
from pathlib import Path


def available_cpus(root: Path = Path("/")) -> int:
    """The smallest of the affinity mask and the CPU quotas of the container and its parents."""
    affinity = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    limits = [len(affinity) or os.cpu_count() or 1]
    groups = root / "sys/fs/cgroup"
    own = Path("/")
    with suppress(OSError):
        own = Path((root / "proc/self/cgroup").read_text().rpartition("0::")[2].strip())
    version_2 = [[groups / str(group).lstrip("/") / "cpu.max"] for group in (own, *own.parents)]
    version_1 = [groups / "cpu/cpu.cfs_quota_us", groups / "cpu/cpu.cfs_period_us"]
    for files in (*version_2, version_1):
        # No limit is written `max` in version 2, and -1 in version 1.
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
            limits += [math.ceil(quota / period)] if quota > 0 else []
    return min(limits)
