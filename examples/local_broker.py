"""Runs an umore command against a stand-in Kafka broker that lasts as long as the command.

    python examples/local_broker.py run examples/posts.jsonl -o labels.jsonl

The stand-in is librdkafka's mock cluster, from the `broker` extra. It speaks Kafka's protocol on
loopback, stores nothing on disk, and keeps the last 5 MB of a partition: enough for a demo.
"""

import os
import signal
import subprocess
import sys


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    try:
        from confluent_kafka import Producer
    except ImportError:
        sys.exit("The stand-in broker is not installed: pip install '.[broker]'")
    # The cluster lives inside this client.
    host = Producer({"test.mock.num.brokers": 1, "log_level": 0})
    [broker] = host.list_topics(timeout=30).brokers.values()
    address = f"{broker.host}:{broker.port}"
    print(f"A stand-in Kafka broker is at {address}.", file=sys.stderr)
    # A real cluster's TLS and SASL settings do not apply to it.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("UMORE_KAFKA")}
    # kafka-python cannot negotiate a version with it.
    environment |= {"UMORE_KAFKA": address, "UMORE_KAFKA_API_VERSION": "2.1"}
    command = subprocess.Popen([sys.executable, "-m", "umore.cli", *sys.argv[1:]], env=environment)
    # The command needs the broker in order to drain. Ctrl-C reaches it from the terminal.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: command.terminate())
    return command.wait()


if __name__ == "__main__":
    sys.exit(main())
