"""How a group of settings is declared, and the groups that several parts share.

A group is a frozen struct. A field `rate` is the flag `--rate`, the variable `UMORE_RATE` and
the TOML key `rate`. Modules that declare groups import nothing heavy: `--help` reads them.
"""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct


def setting(description: str, *, flag: str = "", short: str = "", **limits: Any) -> Meta:
    """`flag` replaces the flag made from the field's name; `limits` are msgspec's, such as ge."""
    return Meta(description=description, extra={"flag": flag, "short": short}, **limits)


class Secret:
    """A setting that is never a flag, and that prints as stars."""

    def __init__(self, value: str) -> None:
        self._value = value

    def reveal(self) -> str:
        return self._value

    def __repr__(self) -> str:
        return "********"


class ModelSettings(Struct, frozen=True):
    model: Annotated[
        Path | None, setting("A model folder from `umore train`, in place of the shipped model.")
    ] = None
    language_check: Annotated[bool, setting("Skip posts in another language.")] = True


class StateSettings(Struct, frozen=True):
    state: Annotated[Path, setting("The folder for cursors, budgets and the lexicon.")] = Path(
        ".umore"
    )


class WebSettings(Struct, frozen=True):
    port: Annotated[
        Annotated[int, Meta(ge=0, le=65535)] | None,
        setting(
            "The port of the page, /metrics, /healthz and /readyz; 0 picks a free one."
            " By default 8016, or a free one if that is taken."
        ),
    ] = None
    host: Annotated[str, setting("The address to bind.")] = "127.0.0.1"
