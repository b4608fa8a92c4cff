"""The environment that commands get."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from node_client.process_tree import JOB_MARK
from tools.contract import Refused, ToolError

# Keys that the hub would use without being told to, and variables that make a shell run
# something other than the line that was judged.
_DROPPED = re.compile(
    r"(NODEHUB|OPENCLAW)_\w*(TOKEN|KEY|PASSWORD|SECRET)"
    r"|(ANTHROPIC|OPENAI|BRAVE|GEMINI|XAI|FIRECRAWL)_API_KEY"
    r"|BASH_ENV|ENV|BASH_FUNC_.*|SHELLOPTS|BASHOPTS|CDPATH|GLOBIGNORE|POSIXLY_CORRECT|OLDPWD|PWD"
)
_LOADER = re.compile(rf"PATH|LD_.*|DYLD_.*|{JOB_MARK}", re.IGNORECASE)
MAX_VARIABLES = 1000
UNATTENDED = {
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "SYSTEMD_PAGER": "cat",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "PYTHONUNBUFFERED": "1",
}


def host_environment(
    secrets: Iterable[str], given: Mapping[str, str], path_prepend: Iterable[str]
) -> dict[str, str]:
    known = [secret for secret in secrets if secret]

    def is_secret(name: str, value: str) -> bool:
        # A short secret such as "none" turns up inside other values by chance.
        held = any(value == secret or (len(secret) >= 8 and secret in value) for secret in known)
        return held and name not in ("PATH", "HOME")

    environment = {
        name: value
        for name, value in os.environ.items()
        if not _DROPPED.fullmatch(name) and not is_secret(name, value)
    }
    environment |= UNATTENDED | dict(given)
    # Otherwise a file named "ls" in the working folder would be run for "ls".
    search = [*path_prepend, *os.get_exec_path(environment)]
    folders = [folder for folder in search if Path(folder).is_absolute()]
    environment["PATH"] = os.pathsep.join(folders) or os.defpath
    if sys.platform == "win32":
        environment["NoDefaultCurrentDirectoryInExePath"] = "1"
    return environment


def check_variables(variables: Mapping[str, str], *, sandboxed: bool) -> None:
    if len(variables) > MAX_VARIABLES:
        raise ToolError(f"env may have {MAX_VARIABLES:,} variables.")
    for name, value in variables.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or "\0" in value:
            raise ToolError(f"env has a bad entry, {name!r}. Names are letters, digits and _.")
        if _LOADER.fullmatch(name) and (not sandboxed or name == JOB_MARK):
            raise Refused(
                f"env may not set {name}, which changes what programs are run. "
                "Name the program by its full path."
            )
