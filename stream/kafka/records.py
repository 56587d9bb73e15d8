"""The records on the posts topic: one JSON post, or an array of them."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Raw

from ..posts import MAX_ID_CHARS, MAX_TEXT_CHARS, Post, Rejected

Headers = Sequence[tuple[str, bytes | None]]

VERSION_HEADER = "umore-schema"
VERSION = b"1"
HEADERS = [(VERSION_HEADER, VERSION)]
# Well under the megabyte that a broker takes by default, so that a post's label fits as well.
MAX_POST_BYTES = 256_000
MAX_RECORD_BYTES = 16_000_000

_encode = msgspec.json.Encoder().encode
_decode_posts = msgspec.json.Decoder(list[Post] | Post).decode
_decode_items = msgspec.json.Decoder(list[Raw]).decode
_decode_fields = msgspec.json.Decoder(dict[str, Any]).decode
_UNREADABLE = (ValueError, RecursionError)


class _Refusal(ValueError):
    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


def partition_of(key: bytes, partitions: int) -> int:
    """As librdkafka and kcat choose it, so that what they key by id joins our records."""
    return zlib.crc32(key) % partitions


def encode_records(posts: list[Post], partitions: int) -> Iterator[tuple[int, bytes]]:
    """Packs posts into (partition, value) pairs. Each partition keeps the order of `posts`."""
    shares: defaultdict[int, list[Post]] = defaultdict(list)
    for post in posts:
        shares[partition_of(post.id.encode(), partitions)].append(post)
    for partition, share in shares.items():
        for value in _packed(share):
            yield partition, value


def _packed(posts: list[Post]) -> Iterator[bytes]:
    value = _encode(posts)
    if len(value) <= MAX_POST_BYTES or len(posts) == 1:
        yield value
    else:
        yield from _packed(posts[: len(posts) // 2])
        yield from _packed(posts[len(posts) // 2 :])


def unknown_version(headers: Headers | None) -> str | None:
    """What is wrong with a record's version, on any of our topics. No header means 1."""
    for name, version in headers or ():
        if name == VERSION_HEADER and version != VERSION:
            shown = (version or b"")[:20].decode(errors="replace")
            return f"its schema is version {shown!r} and this umore reads 1; upgrade umore"
    return None


def decode_record(
    value: bytes | None, headers: Headers | None, origin: str
) -> tuple[list[Post], list[Rejected]]:
    """Never raises. A bad post inside an array costs no other post."""
    value = value or b""
    if problem := unknown_version(headers):
        return [], [Rejected(origin, "version", problem, value)]
    if len(value) <= MAX_POST_BYTES:
        try:
            decoded = _decode_posts(value)
        except _UNREADABLE:
            pass
        else:
            posts = decoded if isinstance(decoded, list) else [decoded]
            if posts and all(map(_is_sound, posts)):
                return posts, []
    return _decode_one_by_one(value, origin)


def _is_sound(post: Post) -> bool:
    return 0 < len(post.id) <= MAX_ID_CHARS and (
        0 < len(post.text) <= MAX_TEXT_CHARS or post.deleted
    )


def _decode_one_by_one(value: bytes, origin: str) -> tuple[list[Post], list[Rejected]]:
    try:
        items = _items(value, origin)
    except _UNREADABLE as error:
        return [], [_rejected(origin, error, value)]
    posts, rejected = [], []
    for place, item in items:
        try:
            posts.append(_post(item))
        except _UNREADABLE as error:
            rejected.append(_rejected(place, error, item))
    return posts, rejected


def _items(value: bytes, origin: str) -> list[tuple[str, bytes]]:
    if len(value) > MAX_RECORD_BYTES:
        raise _Refusal("size", f"a record may have {MAX_RECORD_BYTES:,} bytes at most")
    if not value:
        raise _Refusal("shape", 'the value is null or empty; send {"id": "...", "text": "..."}')
    if not value.lstrip().startswith(b"["):
        return [(origin, value)]
    items = _decode_items(value)
    if not items:
        raise _Refusal("shape", "the array holds no post")
    return [(f"{origin}[{index}]", bytes(item)) for index, item in enumerate(items)]


def _post(item: bytes) -> Post:
    """Allows what other clients naturally write: a whole number as id, and null for absent."""
    if len(item) > MAX_POST_BYTES:
        raise _Refusal("size", f"a post may have {MAX_POST_BYTES:,} bytes at most")
    fields = {name: value for name, value in _decode_fields(item).items() if value is not None}
    if type(fields.get("id")) is int:
        fields["id"] = str(fields["id"])
    post = msgspec.convert(fields, Post)
    if not post.id:
        raise _Refusal("shape", "the id is empty")
    if "text" not in fields and not post.deleted:
        raise _Refusal("shape", "the post has no `text`")
    if len(post.id) > MAX_ID_CHARS or len(post.text) > MAX_TEXT_CHARS:
        limits = f"an id may have {MAX_ID_CHARS} characters, and a text {MAX_TEXT_CHARS:,}"
        raise _Refusal("size", limits)
    return post


def _rejected(origin: str, error: Exception, raw: bytes) -> Rejected:
    match error:
        case _Refusal():
            return Rejected(origin, error.reason, str(error), raw)
        case RecursionError():
            return Rejected(origin, "size", "the JSON is nested too deeply", raw)
        case UnicodeError():
            return Rejected(origin, "encoding", "the value is not UTF-8", raw)
        case msgspec.ValidationError():
            return Rejected(origin, "shape", str(error), raw)
    return Rejected(origin, "json", str(error), raw)
