"""Posts per CPU-second of one worker, in both feeds, beside a Faust agent with no model."""

import json
from pathlib import Path

import psutil
from kafka_rig import Process, Rig, arguments, make_posts, read_texts, rig

WARM_UP_POSTS = 500
# The peer is slow enough that more would only take longer.
PEER_POSTS = 20_000


def worker_rate(texts: list[str], *, packed: bool) -> float:
    with rig() as bench:
        return _rate(bench, bench.processes.umore("worker").ready(), texts, packed)


def peer_rate(texts: list[str]) -> float:
    with rig() as bench:
        script = Path(__file__).resolve().with_name("kafka_peer.py")
        # Quiet, since its spinner would cost it a tenth of its speed.
        return _rate(bench, bench.processes.python(script, "-q", "worker"), texts, False)


def throughput(texts: list[str]) -> dict[str, float]:
    peer = peer_rate(texts[:PEER_POSTS])
    packed, single = worker_rate(texts, packed=True), worker_rate(texts, packed=False)
    return {
        "faust_no_model": round(peer),
        "worker_packed": round(packed),
        "worker_single": round(single),
        "packed_ratio": round(packed / peer, 2),
        "single_ratio": round(single / peer, 2),
    }


def _rate(bench: Rig, process: Process, texts: list[str], packed: bool) -> float:
    """Counts every thread of the process, from its first labels on."""
    bench.label(make_posts(texts, len(texts), WARM_UP_POSTS), packed=packed)
    watched = psutil.Process(process.popen.pid)
    posts = make_posts(texts, 0, len(texts))
    before = sum(watched.cpu_times()[:2])
    bench.label(posts, packed=packed)
    return len(posts) / (sum(watched.cpu_times()[:2]) - before)


if __name__ == "__main__":
    options = arguments(__doc__, posts=100_000).parse_args()
    print(json.dumps(throughput(read_texts(options.texts, options.posts))))
