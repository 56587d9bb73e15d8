"""Rewrites the table at the end of settings.md: python docs/list_settings.py"""

from pathlib import Path
from typing import get_args

import umore.cli.main  # noqa: F401 (declares every command's settings)
from umore.cli.options import flag, known_settings

HEADER = "| Key | Flag | Default | Meaning |\n|---|---|---|---|\n"

rows = []
for name, field in sorted(known_settings.items()):
    typed = "none" if "Secret" in str(field.type) else f"`{flag(field)}`"
    default = "" if field.default in (None, (), "") else f"`{field.default}`"
    default = default.lower() if isinstance(field.default, bool) else default
    meaning = get_args(field.type)[1].description.replace("<", "&lt;")
    rows.append(f"| `{name}` | {typed} | {default} | {meaning} |\n")
page = Path(__file__).with_name("settings.md")
page.write_text(page.read_text("utf-8").partition(HEADER)[0] + HEADER + "".join(rows), "utf-8")
