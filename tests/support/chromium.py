"""Makes every Chromium in the suite cheaper to start, the hub's own included."""

import os
import shlex
import shutil

import pytest

# Each window, even a headless one, renders the address bar's pop-ups as web pages. That takes
# a second of CPU, three times as much as the rest of the window.
UNUSED_FEATURES = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup"
# Chromium reads only the last --disable-features, so these join Playwright's own list.
LAUNCHER = """#!/bin/sh
for argument; do
  shift
  case $argument in --disable-features=*) argument="$argument,{features}" ;; esac
  set -- "$@" "$argument"
done
exec {program} "$@"
"""


@pytest.fixture(scope="session", autouse=True)
def quick_chromium(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # Playwright's driver is a large Node.js program that starts with each browser.
        patch.setenv("NODE_COMPILE_CACHE", str(tmp_path_factory.mktemp("node-cache")))
        if os.name == "posix" and (program := shutil.which("chromium")):
            launcher = tmp_path_factory.mktemp("launcher") / "chromium"
            launcher.write_text(
                LAUNCHER.format(features=UNUSED_FEATURES, program=shlex.quote(program))
            )
            launcher.chmod(0o755)
            patch.setenv("PATH", str(launcher.parent), prepend=os.pathsep)
        yield
