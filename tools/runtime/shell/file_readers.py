"""Programs that read files, and the options with which they do nothing else."""

import re
from collections.abc import Sequence

from tools.fs.access import Access
from tools.fs.approval_reasons import ReasonKind
from tools.runtime.shell.effects import Effect, Reader, ShowsEnvironment, looks
from tools.runtime.shell.options import Arguments, Unsafe, forbid, mentions, operands, split
from tools.runtime.shell.words import ApproximateWord

_COUNTS = "-0123456789 -qvz -nc= --lines= --bytes= --quiet --verbose"
_PRINTERS = {
    "cat": "-AbeEnstTuv --number --show-all --squeeze-blank",
    "head": _COUNTS,
    "tail": f"{_COUNTS} -fFr -s= --follow --retry --pid=",
    "wc": "-cmlLw --bytes --chars --lines --words --max-line-length",
    "tac": "-br -s=",
    "nl": "-p -bnswvi=",
    "rev": "",
    "cut": "-snz -bcdf= --delimiter= --fields= --characters= --complement --output-delimiter=",
    "sort": "-bdfgiMhnRrVcCmsuz -kt= --key= --field-separator= --reverse --unique --numeric-sort "
    "--human-numeric-sort --version-sort --ignore-case --stable",
    "paste": "-sz -d=",
    "comm": "-123z",
    "join": "-iz -12aejotv=",
    "cmp": "-bls -in=",
    "column": "-txne -sco=",
    "fold": "-bs -w=",
    "expand": "-i -t=",
    "od": "-abcdfilosvx -AjNtw=",
    "hexdump": "-bcCdovx -ns=",
    "base64": "-dD -w= --decode",
    "file": "-bhikLNsz --brief --mime --mime-type --mime-encoding",
    "zcat": "-f",
    "shasum": "-bt -a=",
    **dict.fromkeys("md5sum sha1sum sha256sum sha512sum b2sum cksum".split(), "-btz --tag"),
}
# A second operand is the file that these write.
_ONE_INPUT = {"uniq": "-cdDiuz -fsw= --count --repeated --unique", "xxd": "-abeipu -cgls="}
_SEARCH = (
    "-efmABC= --regexp= --file= --max-count= --after-context= --before-context= --context= "
    "--ignore-case --invert-match --word-regexp --line-regexp --count --line-number --text "
    "--files-with-matches --files-without-match --only-matching --quiet --fixed-strings --null "
    "--with-filename --no-filename --no-messages --line-buffered --version"
)
_GREP = (
    f"{_SEARCH} -0123456789EFGPivwxcLloqsbHhnTZzaIrRU --color --colour --include= --exclude= "
    "--exclude-dir= --binary-files= --recursive --dereference-recursive --extended-regexp "
    "--perl-regexp"
)
_RIPGREP = (
    f"{_SEARCH} -FPivwxcloqsSbHInNaLuUp0 -gtTMrdj= --color= --glob= --iglob= --type= --type-not= "
    "--files --hidden --no-ignore --follow --smart-case --case-sensitive --heading --no-heading "
    "--json --column --multiline --max-depth= --max-columns= --sort= --replace= --stats --pcre2"
)
_DIFF = (
    "-qsuyrNabBwiEZtpc -UCWx= --brief --unified --recursive --side-by-side --color --new-file "
    "--exclude= --ignore-all-space --strip-trailing-cr --suppress-common-lines"
)
_FIND_FLAGS = {
    *"-print -print0 -ls -prune -quit -empty -depth -xdev -mount -readable -writable".split(),
    *"-executable -true -false -not -and -or -a -o ! ( ) , -daystart -nouser -nogroup".split(),
}
_FIND_TESTS = {
    *"-name -iname -path -ipath -wholename -regex -iregex -regextype -type -xtype -size".split(),
    *"-maxdepth -mindepth -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -perm".split(),
    *"-user -group -uid -gid -links -inum -lname -fstype -printf".split(),
}


def _until(delimiter: str) -> str:
    """A sed regex. A delimiter within brackets would not end it, so none is accepted there."""
    bracket = rf"\[\^?+\]?+(?:\[:\w+:\]|[^\]\[\n{delimiter}])*+\]"
    return rf"(?:[^\\\[\n{delimiter}]|\\.|{bracket})*+[{delimiter}]"


_ADDRESS = rf"(?:\d+(?:~\d+)?|\$|\+\d+|/{_until('/')})"
_SUBSTITUTE = "|".join(rf"s[{d}]{_until(d)}(?:[^\\\n{d}]|\\.)*+[{d}][gpiI\d]*+" for d in "/|#,:@")
_SED_STEP = rf" *+(?:{_ADDRESS}(?:,{_ADDRESS})?+)?+ *+!?(?:[pdq=]|{_SUBSTITUTE}) *+"
_SED_SCRIPT = rf"{_SED_STEP}(?:;{_SED_STEP})*+;?"
_AWK_ACTS = r"system|getline|ENVIRON|ARG[VC]|SYMTAB|@|\\\n|(?<!\|)\|(?!\|)"


def _printer(program: str, args: Sequence[str]) -> list[Effect]:
    return looks(split(program, args, _PRINTERS[program]).operands, Access.READ)


def _one_input(program: str, args: Sequence[str]) -> list[Effect]:
    files = split(program, args, _ONE_INPUT[program], in_order=True).operands
    if len(files) > 1 or any(isinstance(file, ApproximateWord) for file in files):
        raise Unsafe(ReasonKind.OPTION.of(f"{program} {files[-1]}"))
    return looks(files, Access.READ)


def _script(program: str, found: Arguments) -> str:
    """Takes the leading operand, which is a pattern or a program and not a file."""
    if not found.operands:
        return ""
    if isinstance(found.operands[0], ApproximateWord):
        raise Unsafe(ReasonKind.UNCLEAR.of(f"{program} {found.operands[0]}"))
    return found.operands.pop(0)


def _grep(program: str, args: Sequence[str]) -> list[Effect]:
    ripgrep = program == "rg"
    found = split(program, args, _RIPGREP if ripgrep else _GREP)
    if not found.has("-e --regexp -f --file --files"):
        _script(program, found)
    patterns = looks(found.values("-f --file"), Access.READ)
    follows = found.has("-L --follow" if ripgrep else "-R --dereference-recursive")
    if not (ripgrep or follows or found.has("-r --recursive")):
        return patterns + looks(found.operands, Access.READ)
    access = Access.LIST_TREE if found.has("--files") else Access.READ_TREE
    return patterns + looks(found.operands or ["."], access, follows)


def _diff(program: str, args: Sequence[str]) -> list[Effect]:
    # Even without -r, it compares the files inside a folder.
    return looks(split(program, args, _DIFF).operands, Access.READ_TREE, follows_links=True)


def _sed(program: str, args: Sequence[str]) -> list[Effect]:
    found = split(program, args, "-nErsuz -e= --quiet --silent --expression= --regexp-extended")
    for script in found.values("-e --expression") or [_script(program, found)]:
        if not re.fullmatch(_SED_SCRIPT, script):
            raise Unsafe(ReasonKind.OPTION.of(f"sed {script}"))
    return looks(found.operands, Access.READ)


def _awk(program: str, args: Sequence[str]) -> list[Effect]:
    found = split(program, args, "-Fv=", in_order=True)
    script = _script(program, found)
    if re.search(_AWK_ACTS, script) or ">" in script.partition("print")[2]:
        raise Unsafe(ReasonKind.OPTION.of(f"awk {script}"))
    if any(name.startswith("/inet") for name in found.operands):  # gawk opens a connection.
        raise Unsafe(ReasonKind.OPTION.of("awk /inet"))
    return looks(found.operands, Access.READ)


def _jq(program: str, args: Sequence[str]) -> list[Effect]:
    spec = "-rcnsSeCMjaR --raw-output --compact-output --slurp --sort-keys --tab --version"
    found = split(program, args, spec)
    script = _script(program, found)
    if re.search(r"(?<![.\w])(import|include|modulemeta)\b", script):
        raise Unsafe(ReasonKind.OPTION.of(f"jq {script}"))
    shown = [ShowsEnvironment()] if re.search(r"(?<!\.)\b(env|ENV)\b", script) else []
    return [*shown, *looks(found.operands, Access.READ)]


def _ls(program: str, args: Sequence[str]) -> list[Effect]:
    access = Access.LIST_TREE if mentions(args, "-R --recursive") else Access.LIST
    paths = operands(args)
    # The value of such an option looks like an operand, while the working folder is listed.
    valued = "-I -w -T --ignore --hide --width --tabsize --sort --time-style --format --block-size"
    if not paths or mentions(args, f"{valued} --quoting-style --indicator-style"):
        paths.append(".")
    elif access is Access.LIST and "-d" in args[:1]:
        access = Access.STAT
    return looks(paths, access, bool(mentions(args, "-L --dereference")))


def _tree(program: str, args: Sequence[str]) -> list[Effect]:
    found = split(program, args, "-adfFhistrpugDCn -LIP= --dirsfirst --noreport --du --gitignore")
    return looks(found.operands or ["."], Access.LIST_TREE)


def _du(program: str, args: Sequence[str]) -> list[Effect]:
    spec = (
        "-abchkmsSx -dBt= --all --total --human-readable --summarize --apparent-size --si "
        "--max-depth= --exclude= --threshold= --time --inodes --one-file-system"
    )
    found = split(program, args, spec)
    access = Access.LIST_TREE if found.has("-a --all") else Access.STAT
    return looks(found.operands or ["."], access)


def find_roots(args: Sequence[str]) -> list[str]:
    start = 1 if args[:1] in (["-L"], ["-H"], ["-P"]) else 0
    ends = (at for at in range(start, len(args)) if args[at][:1] == "-" or args[at] in ("(", "!"))
    return list(args[start : next(ends, len(args))])


def _find(program: str, args: Sequence[str]) -> list[Effect]:
    """Its -exec parts were taken out and judged as commands of their own."""
    roots = find_roots(args)
    rest = list(args[len(roots) + (args[:1] in (["-L"], ["-H"], ["-P"])) :])
    depths = []
    while rest:
        word = rest.pop(0)
        if word in _FIND_TESTS and rest:
            value = rest.pop(0)
            depths += [value] if word == "-maxdepth" else []
        elif word not in _FIND_FLAGS:
            raise Unsafe(ReasonKind.OPTION.of(f"find {word}"))
    access = Access.LIST if depths in (["0"], ["1"]) else Access.LIST_TREE
    return looks(roots or ["."], access, "-L" in args[:1])


def _tar(program: str, args: Sequence[str]) -> list[Effect]:
    # "host:file" would reach another machine.
    if len(args) != 2 or not re.fullmatch(r"-?[vz]?t[vzjJ]*f", args[0]) or ":" in args[1]:
        raise Unsafe(ReasonKind.NOT_READ_ONLY.of("tar"))
    return looks(args[1:], Access.READ)


def _unzip(program: str, args: Sequence[str]) -> list[Effect]:
    if len(args) != 2 or args[0] != "-l" or args[1].startswith("-"):
        raise Unsafe(ReasonKind.NOT_READ_ONLY.of("unzip"))
    return looks(args[1:], Access.READ)


def _test(program: str, args: Sequence[str]) -> list[Effect]:
    forbid(program, args, "-v -R")  # bash evaluates an index in the variable's name.
    return []


FILE_READERS: dict[str, Reader] = {
    **dict.fromkeys(_PRINTERS, _printer),
    **dict.fromkeys(_ONE_INPUT, _one_input),
    **dict.fromkeys(("grep", "egrep", "fgrep", "rg"), _grep),
    **dict.fromkeys(("awk", "gawk", "mawk"), _awk),
    **dict.fromkeys(("test", "[", "[["), _test),
    "diff": _diff,
    "sed": _sed,
    "jq": _jq,
    "ls": _ls,
    "tree": _tree,
    "du": _du,
    "find": _find,
    "tar": _tar,
    "unzip": _unzip,
}
