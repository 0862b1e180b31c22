"""A headless Firefox, for the explorer's tests and its benchmark. `make test` installs it in .browser/."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver

HOME = Path(os.environ.get("MIXWRIGHT_BROWSER") or Path(__file__).parents[1] / ".browser")
MISSING = "" if (HOME / "bin" / "geckodriver").exists() else f"{HOME} has no browser. Run: make browser"


@contextmanager
def firefox(downloads: Path) -> Iterator[webdriver.Firefox]:
    options = webdriver.FirefoxOptions()
    # Given both programs, Selenium downloads nothing. bin/firefox is a script, which the driver refuses.
    options.binary_location = str(next(path for path in HOME.glob("bin/*/**/firefox") if path.is_file()))
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    # The pages are files, so the browser has no name to look up, for them or for itself.
    options.set_preference("network.dns.disabled", True)
    libraries = {"LD_LIBRARY_PATH": str(HOME / "lib")} if sys.platform == "linux" else {}
    service = webdriver.FirefoxService(str(HOME / "bin" / "geckodriver"), env=os.environ | libraries)
    with webdriver.Firefox(options, service) as driver:
        driver.set_script_timeout(300)
        yield driver


def with_explorer(driver: webdriver.Firefox, body: str, *values: object, which: int = 0) -> object:
    """Runs a script in which `explorer` is one of the page's, once it has started, and `values` are given."""
    script = f"""
        const [which, ...values] = arguments;
        const root = document.querySelectorAll(".mw-explorer")[which];
        return root.explorer.then(async (explorer) => {{ {body} }});
    """
    return driver.execute_script(script, which, *values)
