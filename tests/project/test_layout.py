import ast
import subprocess
import sys
import tomllib
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PARTS = ["model", "lexicon_builder", "stream", "cli"]


def package_of(path):
    return ".".join(["umore", *path.relative_to(ROOT).parent.parts])


@pytest.mark.parametrize("part", PARTS)
def test_imports_run_one_way(part):
    imported = {
        resolve_name("." * node.level + (node.module or ""), package_of(path)).split(".")[1]
        for path in (ROOT / part).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.level
    }
    assert imported <= set(PARTS[: PARTS.index(part) + 1])


def test_the_wheel_lists_every_package_and_data_file():
    config = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    files = {
        path
        for part in PARTS
        for path in (ROOT / part).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    folders = [ROOT.joinpath(*package.split(".")[1:]) for package in config["packages"]]
    patterns = ["*.py", *config["package-data"]["*"]]
    packed = {path for folder in folders for pattern in patterns for path in folder.glob(pattern)}
    assert files <= packed


def test_help_imports_nothing_heavy():
    script = (
        "import sys, umore.cli.main;"
        "print([*{'numpy', 'numba', 'faust', 'kafka', 'aiohttp', 'tweepy'} & sys.modules.keys()])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
