"""A worker's resident memory, in megabytes, after each tenth of a long run under backlog."""

import json

import psutil
from kafka_rig import WINDOW, arguments, make_posts, read_texts, rig


def memory(texts: list[str], posts: int) -> dict[int, int]:
    """By posts labelled: the most seen during that tenth."""
    peaks, tenth = {}, posts // 10
    with rig() as bench:
        worker = psutil.Process(bench.processes.umore("worker").ready().popen.pid)
        for end in range(tenth, posts + 1, tenth):
            peaks[end] = 0
            for start in range(end - tenth, end, WINDOW):
                bench.label(make_posts(texts, start, min(WINDOW, end - start)), packed=True)
                peaks[end] = max(peaks[end], worker.memory_info().rss // 10**6)
                bench.verifier.history.clear()
                bench.verifier.first_seen.clear()
    return peaks


if __name__ == "__main__":
    options = arguments(__doc__, posts=2_000_000).parse_args()
    print(json.dumps(memory(read_texts(options.texts, options.posts), options.posts)))
