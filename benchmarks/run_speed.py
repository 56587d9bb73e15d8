"""`umore run`, with its lexicon, metrics and page, beside `classify`: file to file.

    python benchmarks/run_speed.py DATA [--posts 1000000]

The held-out tweets of DATA are repeated under new ids up to --posts. While `run` works, its page
is fetched every two seconds and /metrics every ten.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path
from threading import Event, Thread
from time import perf_counter
from typing import NamedTuple

from files_speed import create, json_lines, rows

from umore.model.training.datasets import unlabelled

COMMANDS = {
    "classify --jobs 1": ["classify", "--jobs", "1"],
    "classify": ["classify"],
    "run": ["run", "--port", "0"],
}


class Speed(NamedTuple):
    """Start-up and exit are included."""

    per_second: float
    per_cpu_second: float
    peak_megabytes: float


def measure(texts: list[str], posts: int) -> dict[str, Speed]:
    """By the names in COMMANDS."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The small file has the kernels compiled before anything is timed.
        for size, path in ((100, folder / "warm.jsonl"), (posts, folder / "posts.jsonl")):
            with create(path) as file:
                json_lines(file, rows(texts, size))
        _timed([*COMMANDS["run"], "warm.jsonl", "--state", "warm"], folder, 100)
        return {
            label: _timed([*arguments, "posts.jsonl"], folder, posts)
            for label, arguments in COMMANDS.items()
        }


def _timed(arguments: list[str], folder: Path, posts: int) -> Speed:
    command = [sys.executable, "-m", "umore.cli", *arguments, "-o", "out.jsonl"]
    log, ended, started = folder / "log", Event(), perf_counter()
    with log.open("w") as errors:
        child = subprocess.Popen(command, cwd=folder, stderr=errors)
    Thread(target=_watch, args=[log, ended], daemon=True).start()
    _, status, usage = os.wait4(child.pid, 0)
    seconds = perf_counter() - started
    ended.set()
    if status:
        sys.exit(log.read_text())
    return Speed(posts / seconds, posts / (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024)


def _watch(log: Path, ended: Event) -> None:
    for turn in count():
        if ended.wait(2):
            return
        with suppress(OSError, HTTPException):
            if found := re.search(r"http://127\.0\.0\.1:(\d+)", log.read_text()):
                with closing(HTTPConnection("127.0.0.1", int(found[1]))) as connection:
                    for path in ["/api/view", "/api/posts", *["/metrics"] * (turn % 5 == 0)]:
                        connection.request("GET", path)
                        connection.getresponse().read()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=1_000_000)
    arguments = parser.parse_args()
    held_out = unlabelled(arguments.data, held_out=True)
    texts = [text for name, some in held_out.items() if "nontweet" not in name for text in some]
    speeds = measure(texts, arguments.posts)
    print(f"{arguments.posts:,} posts from {len(set(texts)):,} distinct texts")
    for label, speed in speeds.items():
        print(
            f"{label:<18} {speed.per_second:>8,.0f} a second {speed.per_cpu_second:>8,.0f} a"
            f" CPU-second {speed.peak_megabytes:>5.0f} MB"
        )
    run, alone, default = speeds["run"], speeds["classify --jobs 1"], speeds["classify"]
    print(f"classify / --jobs 1, by the clock: {default.per_second / alone.per_second:.2f}x")
    print(f"run / classify --jobs 1, by CPU time: {run.per_cpu_second / alone.per_cpu_second:.0%}")
    print(f"run / classify, by the clock: {run.per_second / default.per_second:.0%}")


if __name__ == "__main__":
    main()
