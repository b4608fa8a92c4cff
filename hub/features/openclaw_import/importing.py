"""The whole import. Everything is worked out and checked before anything is written."""

import os
from pathlib import Path

from pydantic import ValidationError

from hub.core.config import loading
from hub.core.config.schema import Config
from hub.core.errors import HubError
from hub.core.home import Home
from hub.features.backup.archive import stamp
from hub.features.channels.config import ChannelKeys
from hub.features.config_editor import config_file
from hub.features.config_editor.json5_edit import set_values
from hub.features.openclaw_import import (
    credentials,
    merging,
    providers,
    source,
    widening_check,
    workspaces,
)
from hub.features.openclaw_import.draft import ConfigDraft, Report
from hub.features.openclaw_import.pruning import prune, validate, variables_used
from hub.features.openclaw_import.translating import translate

_NOT_IMPORTED = {
    "cron": "scheduled jobs; ask the agent to make them again",
    "agents": "past chats and stored model logins",
    "credentials": "linked accounts; link WhatsApp and pair senders again",
    "devices": "paired devices; pair them with `nodehub pair`",
    "skills": "shared skills; to use them, add the folder to skills.load.extraDirs",
    "extensions": "plugins",
}


def bring_over(file: Path, home: Home, path: Path, *, dry_run: bool) -> Report:
    file = (file / "openclaw.json" if file.is_dir() else file).absolute()
    draft = ConfigDraft(source.read_config(file), report := Report())
    own_variables = loading.read_env(home.env)
    variables = source.take_variables(draft, file.parent)
    env = {**variables, **own_variables, **os.environ}
    credentials.write_out(draft, variables)
    translate(draft, file.parent)
    providers.translate(draft, env)
    imported = prune(draft, env)
    folders = workspaces.take_locations(draft, imported, file.parent)

    before = loading.read_text(path) if path.exists() else config_file.template()
    own = loading.parse(before, path)
    text = set_values(before, dict(merging.changes(own, draft.data, report)))
    try:
        merged = validate(loading.parse(text, path), env)
        widening_check.refuse_widening(merged, imported, validate(own, env))
    except ValidationError as error:
        problem = loading.describe_problem(error.errors()[0])
        raise HubError(
            f"{path} and the import do not fit: {problem} Nothing was changed."
        ) from None

    new_variables = {name: value for name, value in variables.items() if name not in own_variables}
    copies = {
        target: folder
        for name, folder in folders.items()
        if (target := (home.root / Path(merged.agent(name).workspace).expanduser()).resolve())
        != folder
    }
    if inside := next((copies[target] for target in copies if copies[target] in target.parents), 0):
        raise HubError(
            f"The workspace {inside} holds the hub's own. Name a narrower one in {file}."
        )
    report.imported.append(f"{', '.join(sorted(draft.data))} into {path}")
    if new_variables:
        report.imported.append(f"{', '.join(new_variables)} into {home.env}")
    report.imported += [f"{folder} as {target}" for target, folder in copies.items()]
    report.left_out += [
        f"{file.parent / name}: {what}"
        for name, what in _NOT_IMPORTED.items()
        if (file.parent / name).is_dir()
    ]
    if unset := sorted(variables_used(draft.data) - env.keys()):
        report.next_steps.append(f"The hub cannot start until {home.env} sets {', '.join(unset)}.")
    if keys := providers.missing_keys(merged, env):
        report.next_steps.append(f"For the models, set {', '.join(keys)} in {home.env}.")
    _advise(merged, report)
    if not dry_run:
        _write(home, path, text, new_variables, copies, report)
    return report


def _advise(config: Config, report: Report) -> None:
    if config.gateway.bind == "loopback":
        report.next_steps.append(
            "From its next start the hub is closed to other machines, paired ones too. "
            "To pair phones and computers, or keep them: nodehub config set gateway.bind lan"
        )
    if unasked := [a.id for a in config.all_agents.values() if widening_check.runs_unasked(a)]:
        report.next_steps.append(
            f'Commands of {", ".join(unasked)} run unasked. To be asked, set tools.exec.mode "ask".'
        )
    if ChannelKeys.of(config).channels.active:
        report.next_steps.append(
            "Stop OpenClaw before starting the hub: they would share ports and bot tokens."
        )
        if not config.commands.owner_allow_from:
            report.next_steps.append(
                "Only owners get every tool. Make your chat account one with `nodehub link`."
            )
    report.next_steps.append("Review the result with `nodehub policy` and `nodehub doctor`.")


def _write(
    home: Home,
    path: Path,
    text: str,
    variables: dict[str, str],
    copies: dict[Path, Path],
    report: Report,
) -> None:
    aside = home.backups / f"before-import-{stamp()}"
    try:
        home.create()
        for target, folder in copies.items():
            workspaces.copy(folder, target, aside / target.name)
        if path.exists() and (before := loading.read_text(path)) != text:
            aside.mkdir(parents=True, exist_ok=True)
            config_file.write(aside / path.name, before)
    except OSError as error:
        raise HubError(f"Copying failed: {error}. The config is unchanged; try again.") from error
    if variables:
        config_file.set_variables(home.env, variables)
    config_file.write(path, text)
    if aside.exists():
        report.next_steps.append(f"What the import replaced is in {aside}")
