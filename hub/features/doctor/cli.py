"""`nodehub doctor`."""

import typer

from hub.core.cli_support.common import ConfigOption, JsonOption, print_json
from hub.core.escaping import visible
from hub.core.home import Home

app = typer.Typer()


@app.command()
def doctor(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Check the set-up and give the fix for each problem. Changes nothing.

    It sends each agent's model one small request. Exits with 1 if a check fails.
    """
    import asyncio
    from dataclasses import asdict

    from hub.features.doctor.checks import examine

    findings = asyncio.run(examine(Home.locate(), config))
    failed = any(finding.level == "fail" for finding in findings)
    if as_json:
        print_json({"ok": not failed, "checks": [asdict(finding) for finding in findings]})
    else:
        colours = {"ok": "green", "warn": "yellow", "fail": "red", "skip": None}
        for finding in findings:
            level = typer.style(f"{finding.level:5}", fg=colours[finding.level])
            text = visible(finding.text).replace("\n", "\n" + " " * 22)
            typer.echo(f"{level} {finding.check:15} {text}")
    raise typer.Exit(failed)
