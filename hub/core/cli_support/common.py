"""Options and output that the commands share."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from hub.core.escaping import visible

WAITING_FOR_APPROVAL = 3
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="Use this config, not the home's config.json5."),
]
AgentOption = Annotated[
    str | None, typer.Option("--agent", metavar="ID", help="An agent other than the default.")
]


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are shown as text: neither markup nor terminal codes in them have any effect."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(visible(str(cell))) for cell in row))
    console = Console()
    # Piped output is for grep, so its rows are not wrapped.
    (console if console.is_terminal else Console(width=10_000)).print(table)
