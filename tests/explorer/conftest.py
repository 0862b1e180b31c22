import os

import pytest

from browser import MISSING, firefox, with_explorer


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session")
def driver(downloads):
    if MISSING:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(MISSING)
    with firefox(downloads) as started:
        started.set_window_size(1100, 900)
        yield started


@pytest.fixture
def opened(driver, tmp_path):
    """Shows an explorer on a page of its own, and gives the browser."""

    def show(explorer):
        driver.get(explorer.save(tmp_path / "explorer.html").as_uri())
        with_explorer(driver, "")  # Waits until it has started.
        return driver

    return show
