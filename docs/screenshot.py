"""Replays a file through `umore run`, and photographs the live page for the README."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parent
PATIENCE_MS = 300_000


def photograph(url: str, out: Path, posts: int, width: int, theme: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(
            viewport={"width": width, "height": 900},
            device_scale_factor=1.5,
            color_scheme="dark" if theme == "dark" else "light",
            timezone_id="Europe/Rome",
        )
        page.set_default_timeout(PATIENCE_MS)
        page.goto(url)
        shown, ended = page.locator("#figures dd").first, page.locator("[data-state=finished]")
        while int(shown.inner_text().replace(",", "")) < posts and not ended.count():
            page.wait_for_timeout(200)
        page.wait_for_selector(".post")
        page.screenshot(path=out, full_page=True)
        browser.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", default=DOCS.parent / "examples" / "posts.jsonl")
    parser.add_argument("-o", "--out", type=Path, default=DOCS / "page.png")
    parser.add_argument("--posts", type=int, default=240, help="how many to wait for")
    parser.add_argument("--width", type=int, default=1440)
    parser.add_argument("--theme", choices=["dark", "light"], default="dark")
    arguments = parser.parse_args()
    screen = arguments.width, arguments.theme
    with tempfile.TemporaryDirectory() as state:
        command = [sys.executable, "-m", "umore.cli", "run", arguments.file, "--keep-serving"]
        command += ["--rate", "8", "--snapshot-seconds", "1", "--port", "0", "--state", state]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as run:
            try:
                for line in run.stderr or []:
                    print(line, end="", file=sys.stderr)
                    if url := re.search(r"http://[\d.:]+", line):
                        photograph(url[0], arguments.out, arguments.posts, *screen)
                        return
                sys.exit("umore run ended before it served the page.")
            finally:
                run.terminate()


if __name__ == "__main__":
    main()
