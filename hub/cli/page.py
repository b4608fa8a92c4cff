"""Opening the control page, and looking after the hub."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

from hub.cli.client import HubClient
from hub.cli.common import ConfigOption, JsonOption, print_json
from hub.core.errors import ConfigError, HubError
from hub.core.escaping import visible
from hub.core.home import Home

app = typer.Typer()
config_app = typer.Typer(no_args_is_help=True)
app.add_typer(config_app, name="config", help="Read or change the config, keeping its comments.")
KeyArgument = Annotated[str, typer.Argument(metavar="KEY", help="Such as tools.exec.mode.")]


@app.command("open")
def open_page(
    browser: Annotated[bool, typer.Option(help="Open the link if there is a screen.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Print a fresh sign-in link and QR code for the control page."""
    link = HubClient().post("/api/page/links")
    if as_json:
        return print_json(link)
    import webbrowser

    import segno

    segno.make_qr(link["url"], error="l").terminal(compact=True, border=2)
    print(f"On this machine:   {link['localUrl']}")
    if link["url"] != link["localUrl"]:
        print(f"On another device: {link['url']}")
    else:
        print('For other devices, set gateway.bind to "lan", or forward the port with ssh -L.')
    print(f"It signs in one browser, within {link['expiresInSeconds'] // 60} minutes.")
    desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if browser and desktop and sys.stdout.isatty() and "SSH_CONNECTION" not in os.environ:
        # A link of its own, so that the printed one still works on a phone.
        webbrowser.open(HubClient().post("/api/page/links")["localUrl"])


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


@app.command()
def backup(
    file: Annotated[
        str | None,
        typer.Argument(
            help="A new file, or a folder (a new one ends in /). Default: the home's backups/."
        ),
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Save the config, keys, database, workspaces and media in one file. The hub may be running."""
    from hub.features.backup.archive import create, places_outside

    home = Home.locate()
    try:
        outside = places_outside(home, config or home.config)
    except ConfigError as error:
        print(f"{error}\nSo only {home.root} is saved, no workspace outside it.", file=sys.stderr)
        outside = []
    saved = create(home, file, outside)
    size = saved.stat().st_size
    if as_json:
        return print_json({"path": str(saved), "bytes": size})
    print(f"Saved {saved} ({size / 1000:,.0f} kB). It holds your keys: keep it private.")


@app.command()
def restore(
    file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="Made by `nodehub backup`.")
    ],
    outside: Annotated[
        bool | None,
        typer.Option(
            help="Whether to replace the backup's files outside the home. Needed if it has any "
            "and was made in another home."
        ),
    ] = None,
) -> None:
    """Bring a backup back, with the hub stopped. What it replaces is kept."""
    from hub.features.backup.restore import restore

    home = Home.locate()
    done = restore(home, file, outside=outside)
    print(f"Restored into {home.root}. Start the hub with `nodehub`.")
    for title, lines in (
        ("Also restored", done.outside),
        ("Left as they are, though the restored config may name them", done.left_alone),
        ("Jobs that came due since the backup, and are not caught up", done.jobs_passed_over),
        ("What was there before is in", done.kept_in),
    ):
        if lines:
            print(f"{title}:", *(f"  {visible(str(line))}" for line in lines), sep="\n")


@app.command()
def service(
    action: Annotated[
        Literal["install", "uninstall", "status", "show"],
        typer.Argument(help="`show` prints the service's definition and changes nothing."),
    ] = "install",
    config: ConfigOption = None,
) -> None:
    """Keep the hub running as a user service: systemd, launchd or a Windows logon task."""
    from hub.features.operations.system_service import manage_hub

    print(manage_hub(action, Home.locate(), config and config.expanduser().absolute()))


@config_app.command("get")
def get_value(key: KeyArgument, config: ConfigOption = None) -> None:
    """Print a value as JSON, as the file has it: ${ENV} is not expanded."""
    from hub.features.operations.config_file import parse_key, written

    path = config or Home.locate().config
    if (value := written(path, parse_key(key))) is None:
        raise HubError(f"{key} is not set in {path}.")
    print_json(value)


@config_app.command("set", context_settings={"ignore_unknown_options": True})
def set_value(
    key: KeyArgument,
    value: Annotated[str, typer.Argument(metavar="VALUE", help="JSON5, or else plain text.")],
    config: ConfigOption = None,
) -> None:
    """Set a value, if the config is valid with it. Says if a running hub needs a restart."""
    from hub.features.operations import config_file

    home = Home.locate()
    path = config or config_file.ensure(home)
    config_file.change(path, home.env, {config_file.parse_key(key): config_file.parse_value(value)})
    print(f"Set {key} in {path}")
    _mention_restart(home)


@config_app.command("unset")
def unset_value(key: KeyArgument, config: ConfigOption = None) -> None:
    """Remove a key, so that its default applies."""
    from hub.features.operations import config_file

    home = Home.locate()
    config_file.remove(config or home.config, home.env, config_file.parse_key(key))
    print(f"Removed {key} from {config or home.config}")
    _mention_restart(home)


def _mention_restart(home: Home) -> None:
    """Only the running hub knows which values it started with."""
    with suppress(HubError):
        for part in HubClient(home, timeout=5).get("/api/status")["parts"]:
            if part["name"] == "Config" and part["summary"].startswith("Restart"):
                print(part["summary"])
