"""Programs that report on the machine, and version checks."""

import re
from collections.abc import Sequence

from tools.fs.approval_reasons import ReasonKind
from tools.runtime.shell.effects import Effect, ProjectFile, Reader, ShowsEnvironment
from tools.runtime.shell.options import Unsafe, split
from tools.runtime.shell.words import ApproximateWord

HARMLESS = frozenset(
    "echo true false : pwd whoami id groups uname arch nproc uptime basename dirname seq sleep "
    "yes tr which whereis type tty logname cal locale getconf expr realpath readlink stat df free "
    "w users pgrep pidof lscpu lsusb lsmod lsb_release sw_vers vm_stat vmstat exit".split()
)
"""No argument makes these write, run a program or show what is in a file."""

_UNITS = r"( (--no-pager|--user|--failed|--all|-[al]|--(type|state)=\S+|-n \d+|\w[\w@.:*-]*))*"
_NAMES = r"( \w[\w@./:=-]*)*"
_DOCKER = (
    r"(ps|images|(container|image|volume|network) ls|compose (ps|ls))"
    r"( (-[aqs]+|--all|--no-trunc|--(format|filter)[ =][^-]+))*"
    r"|version|info|system df|stats --no-stream"
    r"|logs( (-[ft]|(--tail|-n|--since)[ =]\S+|\w[\w.-]*))+"
)
# BSD's flag "e" prints each process's environment, which for the hub holds its keys. And ps takes
# "-e" for that flag whenever it cannot read a line the usual way, so only whole forms are listed.
_COLUMNS = r"(?!\S*environ)[\w%,=]+"
_PS = (
    rf"([auxwfj]+|-(aux|ax|A|e|ef|eF|elf|eLf|f)|(-e -o|-eo|-Ao|-?axo|-o) {_COLUMNS}|-f?u [^e\W]+"
    rf"|-fC \w+|-fp [\d,]+|(-p [\d,]+|-C \w+)( -o {_COLUMNS})?|-o {_COLUMNS} -p [\d,]+)?"
    r"( ?--sort[ =][\w%,+-]+| --no-headers)*"
)
_FORMS = {
    "ps": _PS,
    "hostname": r"(-[fsiIdA]|--fqdn)?",
    "hostnamectl": r"(status)?",
    "timedatectl": r"(status|show)?",
    "mount": "",
    "set": r"-[eux]+|-[eux]*o pipefail",
    "who": r"(-[abHqru]+|am i)?",
    "last": r"(-n \d+|-\d+)?( ?reboot)?",
    "ifconfig": r"(-a|\w+)?",
    "ip": r"(-(4|6|br|brief|c|s|j|o) )*(a|addr|address|r|route|l|link|n|neigh)"
    r"( (show|list)( [\w.]+)*)?",
    "ss": r"(-[tulpnaxs46H]+ ?)*",
    "netstat": r"(-[tulpnarise46]+ ?)*",
    "lsof": r"(-[nP]+ |-t )*-t?i ?[\w:]*( -[nP]+| -sTCP:LISTEN)*",
    "lsblk": r"(-[abdfJlmnpt]+ ?|-o [\w,%+-]++ ?)*",
    "findmnt": r"(/\S*)?",
    "lspci": r"(-[vnk]+ ?)*",
    "sensors": r"(-[fjuA])?",
    "dmesg": r"(-[THkx]+)?",
    "top": r"-b ?-?n ?\d+|-l \d+",
    "nvidia-smi": r"(-L|-q|--query-gpu=[\w.,]+ --format=[\w,]+)?",
    "vcgencmd": r"measure_temp|get_throttled",
    "crontab": "-l",
    "systemctl": r"(--user |--no-pager )*(--failed|status|is-active|is-enabled|is-failed"
    rf"|list-units|list-timers|list-unit-files){_UNITS}",
    "docker": _DOCKER,
    "podman": _DOCKER,
    "dpkg": rf"(-l|-s|-L|--list|--print-architecture){_NAMES}",
    "apt": rf"list( --installed| --upgradable)?{_NAMES}",
    "npm": rf"(ls|list)( -g| --global| --json| --depth[ =]\d+)*{_NAMES}",
    **dict.fromkeys(("pip", "pip3"), rf"list|freeze|show{_NAMES}"),
    "ollama": "list|ps",
}
_JOURNAL = (
    "-bfrkxeqa -unpSUogt= --no-pager --user --follow --reverse --boot --dmesg --disk-usage "
    "--list-boots --unit= --lines= --priority= --since= --until= --output= --grep="
)
_VERSION_FLAGS = {
    **dict.fromkeys(
        "git gcc g++ cc clang make cmake curl wget bash zsh uv pipx conda pytest ruff mypy tsc "
        "psql sqlite3 redis-server mysql chromium google-chrome code gh ollama brew apt dpkg "
        "systemctl jq rg tar grep sed awk ls vim nano rustup nodehub nodehub-node bwrap".split(),
        "--version",
    ),
    **dict.fromkeys(
        "node nodejs npm npx yarn pnpm bun deno ruby gem perl php docker podman".split(),
        "--version -v",
    ),
    **dict.fromkeys("python python2 python3 pip pip3 cargo rustc".split(), "--version -V"),
    **dict.fromkeys("java javac".split(), "--version -version"),
    **dict.fromkeys("ffmpeg ffprobe".split(), "-version"),
    **dict.fromkeys("go openssl".split(), "version"),
    **dict.fromkeys("ssh tmux".split(), "-V"),
    "nginx": "-v -V",
}
_TOOLCHAIN = ("rust-toolchain", "rust-toolchain.toml")
_PROJECT_FILES = {
    "yarn": (".yarnrc", ".yarnrc.yml", ".corepack.env"),
    "pnpm": (".npmrc", ".pnpmfile.cjs", "pnpm-workspace.yaml", ".corepack.env"),
    "pytest": ("conftest.py", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"),
    "go": ("go.mod", "go.work"),
    **dict.fromkeys(("cargo", "rustc", "rustup"), _TOOLCHAIN),
}


def version_check(program: str, args: Sequence[str]) -> list[Effect] | None:
    """Only of known programs: an unknown one may ignore the flag and do its work."""
    name = re.sub(r"^(python3|pip3)\.\d+$", r"\1", program)
    if len(args) == 1 and type(args[0]) is str and args[0] in _VERSION_FLAGS.get(name, "").split():
        return [ProjectFile(file) for file in _PROJECT_FILES.get(name, ())]
    return None


def _form(program: str, args: Sequence[str]) -> list[Effect]:
    inexact = any(isinstance(arg, ApproximateWord) for arg in args)
    if inexact or not re.fullmatch(_FORMS[program], " ".join(args)):
        raise Unsafe(ReasonKind.NOT_READ_ONLY.of(" ".join([program, *args[:2]])))
    return [ProjectFile(".npmrc")] if program == "npm" else []


def _date(program: str, args: Sequence[str]) -> list[Effect]:
    plain = [arg for arg in args if not re.fullmatch(r"-I[a-z]*", arg)]
    spec = "-uR -dr= --utc --date= --iso-8601 --rfc-3339= --rfc-email"
    for operand in split(program, plain, spec).operands:
        if not operand.startswith("+"):  # Any other operand sets the clock.
            raise Unsafe(ReasonKind.OPTION.of(f"date {operand}"))
    return []


def _printf(program: str, args: Sequence[str]) -> list[Effect]:
    # In bash both -v and %n assign to a variable, which could be PATH.
    assigns = r"^-|%[^a-zA-Z%]*+[hjlLtz]*n"
    if args and (isinstance(args[0], ApproximateWord) or re.search(assigns, args[0])):
        raise Unsafe(ReasonKind.OPTION.of(f"printf {args[0]}"))
    return []


def _journalctl(program: str, args: Sequence[str]) -> list[Effect]:
    # The count after -n is optional, so a "value" may be an option of its own.
    for value in split(program, args, _JOURNAL).values("-n --lines"):
        if not value.isdigit():
            raise Unsafe(ReasonKind.OPTION.of(f"journalctl {value}"))
    return []


def _printenv(program: str, args: Sequence[str]) -> list[Effect]:
    return [ShowsEnvironment(tuple(split(program, args, "-0").operands))]


SYSTEM_READERS: dict[str, Reader] = {
    **dict.fromkeys(_FORMS, _form),
    "date": _date,
    "printf": _printf,
    "journalctl": _journalctl,
    "printenv": _printenv,
}
