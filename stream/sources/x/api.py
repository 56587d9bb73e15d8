"""The calls that we make to X."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
import tweepy

from ..backoff import Setback
from ..settings import SourceSettings
from .refusals import BadRequest
from .transport import Transport

RULES = "/2/tweets/search/stream/rules"
SEARCH = "/2/tweets/search/recent"

# X is renaming "tweet" to "post", one endpoint at a time.
_OLD_FIELDS = {
    "tweet.fields": "created_at,lang,author_id,note_tweet,referenced_tweets",
    "expansions": "referenced_tweets.id",
}
# The new naming gives an author only with a user object, which costs twice what the post does.
_NEW_FIELDS = {"post.fields": "created_at,lang,note_post", "expansions": "referenced_posts"}

Reply = TypeVar("Reply")


class _Client(tweepy.StreamingClient):
    """Hands over raw lines, and the error that ended them."""

    heard: Callable[[bytes], None]
    opened: Callable[[], None]

    def on_connect(self) -> None:
        self.opened()

    def on_data(self, raw_data: bytes) -> None:
        self.heard(raw_data)

    def on_keep_alive(self) -> None:
        self.heard(b"")

    def on_exception(self, exception: Exception) -> None:
        raise exception


class XApi:
    """For one thread, `hang_up` aside. Raises `Setback` or another `UmoreError`."""

    def __init__(self, settings: SourceSettings) -> None:
        self._transport = Transport(settings)
        self._client = _Client("added-by-the-transport")
        self._client.session.mount("https://", self._transport)
        self._fields = _OLD_FIELDS

    def rules(self, reply: type[Reply], body: Any = None, **query: Any) -> Reply:
        """Lists the rules or, given a body, changes them."""
        response = self._client.request("POST" if body else "GET", RULES, query, body)
        return decoded(response.content, reply)

    def search(self, **query: Any) -> bytes:
        return self._in_either_naming(
            lambda fields: self._client.request("GET", SEARCH, query | fields).content
        )

    def stream(self, opened: Callable[[], None], heard: Callable[[bytes], None]) -> None:
        """One connection, which returns only after `hang_up`. A heartbeat is an empty line."""
        self._client.opened, self._client.heard = opened, heard
        # `filter` would warn of every parameter in the new naming.
        self._in_either_naming(lambda fields: self._client._connect("GET", "search", params=fields))

    def hang_up(self) -> None:
        self._client.disconnect()
        self._transport.hang_up()

    def _in_either_naming(self, call: Callable[[dict[str, str]], Reply]) -> Reply:
        try:
            return call(self._fields)
        except BadRequest as error:
            if not error.names(*self._fields):
                raise
        self._fields = _NEW_FIELDS if self._fields is _OLD_FIELDS else _OLD_FIELDS
        return call(self._fields)


def decoded(body: bytes, reply: type[Reply]) -> Reply:
    try:
        return msgspec.json.decode(body, type=reply)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Setback("http", f"X's answer cannot be read ({error}).") from None
