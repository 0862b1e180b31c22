import os
from itertools import count

import pytest

from browser import MISSING, firefox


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
    numbers = count()

    def show(explorer):
        driver.get(explorer.save(tmp_path / f"{next(numbers)}.html").as_uri())
        driver.execute_script("return document.querySelector('.mw-explorer').explorer.then(() => null)")
        return driver

    return show
