"""Commands for the browser's logins."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from hub.core.cli_support.common import ConfigOption, JsonOption, print_json, print_table
from hub.core.errors import HubError
from hub.core.home import Home

app = typer.Typer()
secret = typer.Typer(help="Store passwords that the browser types but the model never sees.")
browser = typer.Typer(help="Use the agent's browser by hand.")
app.add_typer(secret, name="secret", no_args_is_help=True)
app.add_typer(browser, name="browser", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The model types it as {{secret:NAME}}.")]


@contextmanager
def _web_folder() -> Iterator[Path]:
    """Also shows a tool's error as any other mistake, with no traceback."""
    from tools.contract import ToolError

    home = Home.locate()
    home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        yield home.root / "web"
    except ToolError as error:
        raise HubError(str(error)) from None


@secret.command("set")
def set_secret(
    name: Name,
    hosts: Annotated[
        list[str],
        typer.Option("--host", metavar="HOST", help="Where it may be typed. May be repeated."),
    ],
    any_field: Annotated[
        bool, typer.Option("--any-field", help="Allow fields that are not password fields.")
    ] = False,
) -> None:
    """Store a secret for a site. Asks for the value, or reads it from standard input."""
    from tools.ui.browser.secrets import SecretStore

    if sys.stdin.isatty():
        value = typer.prompt("Value", hide_input=True, confirmation_prompt=True)
    else:
        try:
            value = sys.stdin.buffer.read().decode("utf-8-sig").strip("\r\n")
        except UnicodeDecodeError:
            raise HubError("Standard input is not UTF-8. Save the file as UTF-8.") from None
    with _web_folder() as folder:
        stored = SecretStore(folder).put(name, value, hosts, any_field)
    print(f"Stored {stored.placeholder} for {', '.join(map(str, stored.sites))}.")
    if value != value.strip():
        print("The value begins or ends with a space, which was kept.")


@secret.command("list")
def list_secrets(as_json: JsonOption = False) -> None:
    """List the secrets' names and hosts, never their values."""
    from tools.ui.browser.secrets import SecretStore

    with _web_folder() as folder:
        stored = [(s.name, [*map(str, s.sites)], s.any_field) for s in SecretStore(folder).load()]
    if as_json:
        keys = ("name", "hosts", "anyField")
        print_json({"secrets": [dict(zip(keys, row, strict=True)) for row in stored]})
    elif stored:
        rows = [(name, " ".join(at), "any" if wide else "password") for name, at, wide in stored]
        print_table(["Name", "Hosts", "Fields"], rows)
    else:
        print("No secrets yet. Store one with `nodehub secret set NAME --host HOST`.")


@secret.command("remove")
def remove_secret(name: Name) -> None:
    """Forget a secret. A profile that logged in with it stays logged in."""
    from tools.ui.browser.secrets import SecretStore

    with _web_folder() as folder:
        SecretStore(folder).remove(name)
    print(f"Removed {name}.")


@browser.command("open")
def open_window(
    url: Annotated[str | None, typer.Argument(help="The page to start on.")] = None,
    profile: Annotated[
        str | None, typer.Option("--profile", metavar="NAME", help="Other than the default.")
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Open a profile in a visible window, to log in by hand. Ends when you close the window."""
    import asyncio

    from hub.core.cli_support.hub_client import HubClient
    from hub.core.config.loading import load
    from hub.features.web.settings import web_settings
    from tools.ui.browser.window import show_window
    from tools.web.settings import PROFILE_NAME, WebSettings

    home = Home.locate()
    path = config or home.config
    known = config or path.exists()
    settings = web_settings(load(path, home.env).config) if known else WebSettings()
    name = (profile or settings.browser.default_profile).lower()
    if not PROFILE_NAME.match(name):
        raise typer.BadParameter(
            "use up to 40 letters, digits, spaces, '_' and '-'.", param_hint="--profile"
        )
    if name in settings.browser.attached:
        raise HubError(f'The profile "{name}" attaches to your own Chrome. Log in there.')
    # If the hub is down or may not use the browser, it has no profile to let go of.
    with suppress(HubError):
        stop = {"tool": "browser", "args": {"action": "stop", "profile": name}}
        HubClient(home).post("/tools/invoke", stop)

    def opened() -> None:
        print(f'The profile "{name}" is open. Log in, then close the window.', flush=True)

    with _web_folder() as folder, suppress(KeyboardInterrupt):
        asyncio.run(show_window(settings, folder, name, url, opened))
    print("The agent can use this profile again, with its logins.")
