"""Today's programs and each release's, behind one interface."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import unavailable

RECORDS = Path(__file__).parent / "releases"
RELEASES = sorted(folder.name for folder in RECORDS.iterdir() if folder.is_dir())
INSTALLED = Path(
    os.environ.get("NODEHUB_TEST_RELEASES") or Path.home() / ".cache/nodehub-tests/releases"
)


@dataclass(frozen=True)
class Version:
    python: Path

    def command(self, name):
        return str(self.python.with_name(name))

    async def start_hub(self, hub_process, **config):
        hub = await hub_process(start=False, **config)
        hub.command = self.command("nodehub")
        await hub.start()
        return hub

    async def join(self, program, hub, folder, *options):
        """Pairs a node that is named after its folder, and leaves it running."""
        invitation = (await hub.cli("pair", "--json")).json()
        address = f"127.0.0.1:{hub.port + 1}"
        line = ["join", invitation["code"], "--hub", address, "--name", folder.name, *options]
        node = program(NODEHUB_NODE_HOME=folder).start(self.command("nodehub-node"), *line)
        await node.says("Connected")
        return node


TODAY = Version(Path(sys.executable))


def installed_release(name):
    if not (INSTALLED / name / "ready").exists():
        unavailable(f"the release {name} is missing: bash .ci/install-release")
    return Version(INSTALLED / name / "venv/bin/python")


def recorded(release, name):
    return json.loads((RECORDS / release / f"{name}.json").read_text(encoding="utf-8"))
