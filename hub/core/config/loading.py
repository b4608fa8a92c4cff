"""From a file that a person wrote to a checked config, or to an error that says how to mend it."""

import io
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import json5
from dotenv.parser import parse_stream
from pydantic import ValidationError

from hub.core.config.policy_warnings import advise
from hub.core.config.schema import Config
from hub.core.config.secrets import find_secrets
from hub.core.errors import ConfigError

MAX_BYTES = 256 * 1024
MAX_DEPTH = 20
_VARIABLE = re.compile(r"\$(\$?)\{([A-Za-z_][A-Za-z0-9_]*)\}")
_TOKENS = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?|[][{}]""", re.S
)
_SHAPES = {
    "model_type": "write an object: { key: value }",
    "dict_type": "write an object: { key: value }",
    "tuple_type": 'write a list: ["a", "b"]',
    "list_type": 'write a list: ["a", "b"]',
    "missing": "this key is needed; add it",
}


@dataclass(frozen=True)
class Loaded:
    config: Config
    env: Mapping[str, str]
    """The process's environment on top of the `.env` file."""
    secrets: frozenset[str]
    warnings: tuple[str, ...]


def load(path: Path, env_file: Path) -> Loaded:
    return check(parse(read_text(path), path), path, env_file)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ConfigError(f"{path} is larger than {MAX_BYTES // 1024} KB. Shorten it.")
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise ConfigError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}, line {line}: not UTF-8. Save the file as UTF-8.") from None


def parse(text: str, path: Path) -> Any:
    text = re.sub(r"\r\n?", "\n", text)
    _refuse_traps(text, path)
    try:
        return json5.loads(text, allow_duplicate_keys=False)
    except ValueError as error:
        raise ConfigError(_explain_syntax(str(error), text, path)) from None


def check(data: Any, path: Path, env_file: Path) -> Loaded:
    from_file = read_env(env_file)
    env = {**from_file, **os.environ}
    try:
        data = expand(data, env)
        config = Config.model_validate(data)
    except _Unset as unset:
        where, name = unset.args
        raise ConfigError(
            f"{path}: {where}: the variable {name} is not set. Add {name}=... to {env_file}, "
            f"or write $${{{name}}} for the text itself."
        ) from None
    except ValidationError as error:
        problems = (f"{path}: {describe_problem(problem)}" for problem in error.errors())
        raise ConfigError("\n".join(dict.fromkeys(problems))) from None
    return Loaded(config, env, find_secrets(data, env), tuple(advise(config)))


def read_env(path: Path) -> dict[str, str]:
    values = {}
    for entry in parse_stream(io.StringIO(read_text(path) if path.exists() else "", None)):
        if entry.error or (entry.key and entry.value is None):
            text = entry.original.string
            line = entry.original.line + text[: len(text) - len(text.lstrip())].count("\n")
            raise ConfigError(f"{path}, line {line}: write it as NAME=value.")
        if entry.key and entry.value:
            values[entry.key] = entry.value
    return values


def describe_problem(problem: Mapping[str, Any]) -> str:
    """A key path and what is wrong there. Never the value, which may be a secret."""
    steps = [step for step in problem["loc"] if step != "[key]"]
    where = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    what = _SHAPES.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return f"{where.lstrip('.')}: {what}" if where else what


def _refuse_traps(text: str, path: Path) -> None:
    """What JSON5 would choke on, or quietly read as something else."""
    depth = 0
    for token in _TOKENS.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_DEPTH:
            problem = f"nested deeper than {MAX_DEPTH} levels. Look for a missing }} or ]."
        elif re.match(r"""["']([A-Za-z]:|~|\.\.?)\\[^\\]""", token[0]):
            problem = "a single \\ is lost in a string. Write the path with / or with \\\\."
        else:
            continue
        line = text.count("\n", 0, token.start()) + 1
        raise ConfigError(f"{path}, line {line}: {problem}")


def _explain_syntax(error: str, text: str, path: Path) -> str:
    if re.fullmatch(r"(?://[^\n]*|/\*.*?\*/|\s)*+", text, re.S):
        return f"{path} holds no settings. For the defaults, write {{}} in it."
    if twice := re.search(r'Duplicate key "(.*)"', error):
        return f'{path}: the key "{twice[1]}" stands twice in one object. Merge the two.'
    found = re.match(r"<string>:(\d+) (.*)", error, re.S)
    if not found:
        return f"{path}: {error}"
    if "end of input" in found[2]:
        fix = "A closing }, ] or quote is missing."
    elif re.search('"[“”‘’，：｛｝［］]"', found[2]):
        fix = "Use plain quotes and punctuation, not curly or full-width ones."
    elif re.search(r"^[ \t]*#", text, re.M):
        fix = "Comments start with //."
    else:
        fix = "Look for a missing comma, quote or brace here or just above."
    return f"{path}, line {found[1]}: {found[2]}. {fix}"


class _Unset(Exception):
    pass


def expand(value: Any, env: Mapping[str, str], where: str = "") -> Any:
    def look_up(name: str) -> str:
        if name not in env:
            raise _Unset(where.lstrip("."), name)
        return env[name]

    if isinstance(value, str):
        return _VARIABLE.sub(lambda use: use[0][1:] if use[1] else look_up(use[2]), value)
    if isinstance(value, list):
        return [expand(item, env, f"{where}[{index}]") for index, item in enumerate(value)]
    if isinstance(value, dict):
        if value.get("source") == "env" and "id" in value:
            return look_up(str(value["id"]))
        return {key: expand(item, env, f"{where}.{key}") for key, item in value.items()}
    return value
