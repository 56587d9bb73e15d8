"""Fixtures for every test folder. A broker has `.address`, `.settings` and `.env`."""

from contextlib import closing

import pytest

from support.broker import DiskBroker, MockBroker, any_broker


@pytest.fixture
def broker():
    with closing(any_broker()) as started:
        yield started


@pytest.fixture
def mock_broker():
    """For a test that makes the broker fail."""
    with closing(MockBroker()) as started:
        yield started


@pytest.fixture
def disk_broker(tmp_path):
    with closing(DiskBroker(tmp_path / "broker")) as started:
        yield started
