import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["support.broker_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def classifier():
    from umore.model import Classifier

    return Classifier.load()


@pytest.fixture
def umore(tmp_path):
    """Runs the command to its end, in a scratch folder."""

    def run(*arguments, stdin=None, env=None, timeout=200):
        return subprocess.run(
            [sys.executable, "-m", "umore.cli", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | (env or {}),
            timeout=timeout,
        )

    return run
