from contextlib import closing
from types import SimpleNamespace

import pytest
from support.broker_processes import Processes
from support.jetstream_server import JetstreamServer


@pytest.fixture
def jetstream(monkeypatch):
    with JetstreamServer() as server:
        for name, value in (server.env | {"NO_PROXY": "127.0.0.1"}).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def local(tmp_path):
    """Starts commands with no broker."""
    with closing(Processes(SimpleNamespace(env={}), tmp_path)) as started:
        yield started


@pytest.fixture
def brokered(broker, tmp_path):
    with closing(Processes(broker, tmp_path)) as started:
        yield started
