"""Inputs and outputs of `umore run`."""

import csv
import json
from pathlib import Path

from xopen import xopen

from support.lexicons import seeded_texts

EXAMPLES = Path(__file__).parents[2] / "examples"
POSTS = EXAMPLES / "posts.jsonl"


def write_posts(path, count):
    """Returns their ids. The first post comes again at the end."""
    posts = [{"id": f"p{n}", "text": t, "lang": "it"} for n, t in enumerate(seeded_texts(count))]
    path.write_text("".join(json.dumps(post) + "\n" for post in [*posts, posts[0]]))
    return [post["id"] for post in posts]


def rows(path):
    with xopen(path, encoding="utf-8-sig", threads=0) as lines:
        return list(csv.DictReader(lines) if ".csv" in path.name else map(json.loads, lines))


def ids(path):
    return [row["id"] for row in rows(path)]


def holds(path, text):
    return path.exists() and text in path.read_text(errors="replace")


def sample(process, series):
    lines = process.get("/metrics")[1].splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(series + " "))
