"""A loopback stand-in for a Bluesky Jetstream host, speaking both versions of the protocol."""

import json
import time
from contextlib import suppress
from datetime import UTC, datetime
from threading import Thread
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

V1, V2 = "/subscribe", "/xrpc/network.bsky.jetstream.subscribeEvents"
POSTS = "app.bsky.feed.post"
WINDOW_US = 36 * 3600 * 10**6
_TYPE = "network.bsky.jetstream.subscribeEvents"


def timestamp(time_us):
    moment = datetime.fromtimestamp(time_us // 10**6, UTC).replace(microsecond=time_us % 10**6)
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z")


class Network:
    """The events that every host relays: v1 frames as dicts, or text to send as it is."""

    def __init__(self):
        self.events = []

    def add(self, event, age=0):
        time_us = time.time_ns() // 1000 - int(age * 10**6)
        self.events.append((time_us, event))

    def post(self, text, *, langs=("it",), did="did:plc:anna", rkey=None, age=0, **record):
        rkey = rkey or f"3k{len(self.events):011}"
        record |= {"$type": POSTS, "text": text, "createdAt": timestamp(time.time_ns() // 1000)}
        record |= {"langs": list(langs)} if langs else {}
        commit = {"operation": "create", "collection": POSTS, "rkey": rkey, "cid": "bafy" + rkey}
        self.add({"did": did, "kind": "commit", "commit": commit | {"record": record}}, age)
        return f"at://{did}/{POSTS}/{rkey}"

    def delete(self, post_id):
        did, collection, rkey = post_id.removeprefix("at://").split("/")
        commit = {"operation": "delete", "collection": collection, "rkey": rkey}
        self.add({"did": did, "kind": "commit", "commit": commit})

    def close_account(self, did, status="deleted"):
        account = {"did": did, "active": False, "status": status}
        self.add({"did": did, "kind": "account", "account": account})


class JetstreamServer:
    """`skew` is the seconds by which this host's clock is ahead."""

    def __init__(self, network=None, path=V1, skew=0):
        self.network, self.skew_us = network or Network(), int(skew * 10**6)
        self.queries, self.connections = [], set()
        self.refusing = self.silent = False
        self._server = serve(self._relay, "127.0.0.1", 0, process_request=self._admit)
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}{path}"
        self.env = {"UMORE_BLUESKY_URL": self.url}

    def __enter__(self):
        Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.disconnect()
        self._server.shutdown()

    def disconnect(self):
        for connection in list(self.connections):
            connection.close()

    def _admit(self, connection, request):
        url = urlsplit(request.path)
        query = parse_qs(url.query)
        self.queries.append(query)
        if self.refusing or url.path not in (V1, V2):
            return connection.respond(503 if self.refusing else 404, "No\n")
        if url.path == V2 and "wantedCollections" in query:
            return connection.respond(400, '{"error":"InvalidRequest"}')
        connection.first_live = len(self.network.events)
        return None

    def _relay(self, connection):
        url = urlsplit(connection.request.path)
        query, events, v2 = parse_qs(url.query), self.network.events, url.path == V2
        wanted = query.get("collections" if v2 else "wantedCollections")
        largest = int(query.get("maxMessageSizeBytes", [2**62])[0])
        cursor = int(query.get("cursor", [0])[0])
        position = 0 if cursor else connection.first_live
        oldest = time.time_ns() // 1000 - WINDOW_US
        self.connections.add(connection)
        with suppress(ConnectionClosed):
            if v2 and 0 < cursor < oldest:
                info = {"$type": f"{_TYPE}#info", "name": "OutdatedCursor"}
                connection.send(json.dumps({"$type": "message", "payload": info}))
            while True:
                if self.silent or position == len(events):
                    with suppress(TimeoutError):
                        connection.recv(0.01)
                    continue
                time_us, event = events[position]
                position += 1
                time_us += self.skew_us
                if time_us < max(cursor, oldest) or not _passes(event, wanted):
                    continue
                frame = event if isinstance(event, str) else _frame(event, time_us, position, v2)
                if len(frame) <= largest:
                    connection.send(frame)
        self.connections.discard(connection)


def _passes(event, wanted):
    commit = isinstance(event, dict) and event.get("commit")
    return not commit or not wanted or commit["collection"] in wanted


def _frame(event, time_us, sequence, v2):
    frame = event | {"time_us": time_us}
    if v2:
        kind = event["kind"]
        head = {"$type": f"{_TYPE}#{kind}", "seq": sequence, "did": event["did"]}
        body = event["commit"] if kind == "commit" else {kind: event[kind]}
        frame = {"$type": "message", "payload": head | {"time": timestamp(time_us)} | body}
    return json.dumps(frame, ensure_ascii=False)
