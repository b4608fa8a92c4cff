"""The node as a wheel, packed from the hub's own copy, so a computer joins with no checkout."""

import base64
import hashlib
import io
import tomllib
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import node_client

_SOURCE = Path(node_client.__file__).parent


@dataclass(frozen=True)
class Wheel:
    name: str
    content: bytes


def _metadata(project: dict[str, Any]) -> str:
    lines = [
        "Metadata-Version: 2.1",
        f"Name: {project['name']}",
        f"Version: {project['version']}",
        f"Requires-Python: {project['requires-python']}",
        *(f"Requires-Dist: {requirement}" for requirement in project["dependencies"]),
    ]
    for extra, requirements in project.get("optional-dependencies", {}).items():
        lines.append(f"Provides-Extra: {extra}")
        for requirement in requirements:
            package, _, marker = requirement.partition(";")
            condition = f"({marker.strip()}) and " if marker else ""
            lines.append(f'Requires-Dist: {package}; {condition}extra == "{extra}"')
    return "\n".join(lines) + "\n"


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


@cache
def wheel() -> Wheel:
    """The same bytes every time, so a line that was printed earlier keeps its hash."""
    project = tomllib.loads((_SOURCE / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    stem = f"{project['name'].replace('-', '_')}-{project['version']}"
    info = f"{stem}.dist-info"
    # A checkout may hold a virtual environment here too, so take only packages.
    files = {
        path.relative_to(_SOURCE.parent).as_posix(): path.read_bytes()
        for path in _package_files(_SOURCE)
    }
    scripts = "".join(f"{name} = {target}\n" for name, target in project["scripts"].items())
    files[f"{info}/METADATA"] = _metadata(project).encode()
    files[f"{info}/entry_points.txt"] = f"[console_scripts]\n{scripts}".encode()
    files[f"{info}/WHEEL"] = (
        b"Wheel-Version: 1.0\nGenerator: nodehub\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    )
    record = "".join(_record_line(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return Wheel(f"{stem}-py3-none-any.whl", packed.getvalue())


def _package_files(folder: Path) -> list[Path]:
    files = []
    for path in sorted(folder.iterdir()):
        if (path / "__init__.py").is_file():
            files += _package_files(path)
        elif path.is_file() and not path.name.startswith("."):
            files.append(path)
    return files


def join_line(base_url: str, code: str) -> str:
    """One shell line that installs the node from this hub and pairs it.

    The computer does not know the hub's CA yet, so the hash vouches for the download. pip makes
    that download because `uv tool install` ignores a hash in a URL. `--offline` keeps uv from
    looking the node's name up in a package index.
    """
    package = wheel()
    address = urlsplit(base_url)
    digest = hashlib.sha256(package.content).hexdigest()
    url = f"https://{address.netloc}/download/{package.name}#sha256={digest}"
    hub = address.netloc if address.port else f"{address.netloc}:443"
    return " && ".join(
        [
            f'uv tool run pip download -q --no-deps --trusted-host "{address.netloc}" "{url}"',
            f'uv tool install --force "./{package.name}[camera]"',
            f'uv tool run --offline nodehub-node join {code} --hub "{hub}"',
        ]
    )
