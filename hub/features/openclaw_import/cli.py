"""`nodehub import`."""

from pathlib import Path
from typing import Annotated

import typer

from hub.core.cli_support.common import ConfigOption, JsonOption, print_json
from hub.core.escaping import visible
from hub.core.home import Home

app = typer.Typer()


@app.command("import")
def import_openclaw(
    file: Annotated[Path, typer.Argument(help="Usually ~/.openclaw/openclaw.json.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, but write nothing.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Bring over an OpenClaw config and workspace, and list what was left out."""
    from dataclasses import asdict

    from pydantic.alias_generators import to_camel

    from hub.features.openclaw_import.importing import bring_over

    home = Home.locate()
    report = bring_over(file.expanduser(), home, config or home.config, dry_run=dry_run)
    if as_json:
        return print_json({to_camel(name): lines for name, lines in asdict(report).items()})
    for title, lines in (
        ("Would bring over" if dry_run else "Brought over", report.imported),
        ("Left out", report.left_out),
        ("Made stricter, so that no rule is loosened", report.tightened),
        ("Next", report.next_steps),
    ):
        if lines:
            print(f"{title}:", *(f"  {visible(line)}" for line in lines), "", sep="\n")
