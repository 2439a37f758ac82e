"""The system's own Chromium and Firefox under Playwright, with no way to any other host."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

PROGRAMS = {"chromium": "chromium", "firefox": "firefox-esr"}  # as Debian names them
CHROMIUM_FLAGS = (
    *("--disable-gpu", "--disable-quic", "--disable-sync", "--disable-background-networking"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "dom.push.connection.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "security.fileuri.strict_origin_policy": True,  # as people have it; Playwright turns it off
}


def program(name: str) -> str | None:
    """CHROMIUM or FIREFOX in the environment names another."""
    return shutil.which(os.environ.get(name.upper(), PROGRAMS[name]))


@contextmanager
def started(name: str) -> Iterator[Any]:
    """Firefox is a stock build, which Playwright drives over WebDriver BiDi."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        if name == "chromium":
            browser = driver.chromium.launch(executable_path=program(name), args=CHROMIUM_FLAGS)
        else:
            browser = driver.firefox.launch(
                channel="moz-firefox",
                executable_path=program(name),
                firefox_user_prefs=FIREFOX_SETTINGS,
                # Without this, a release build ignores the setting of its settings server.
                env={**os.environ, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
            )
        with closing(browser):
            yield browser
