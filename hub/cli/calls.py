"""Talking to the agent, and calling a tool without it."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from hub.cli.approvals import answer_and_wait, describe_request, print_outcome
from hub.core.cli_support.common import WAITING_FOR_APPROVAL, AgentOption, JsonOption, print_json
from hub.core.cli_support.hub_client import HubClient, Rejected

app = typer.Typer()
SessionOption = Annotated[
    str | None, typer.Option(metavar="NAME", help='A conversation other than "main".')
]


@app.command()
def chat(
    text: Annotated[
        list[str] | None, typer.Argument(help="One message; without it, a conversation.")
    ] = None,
    agent: AgentOption = None,
    session: SessionOption = None,
    file: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, help="Attach a file to the first message."),
    ] = None,
) -> None:
    """Chat with the agent. Ctrl-C stops a turn, Ctrl-D leaves, /help lists the commands."""
    from hub.cli.terminal.conversation import Conversation

    conversation = Conversation(HubClient(), agent, session, file or [])
    succeeded = conversation.say(" ".join(text)) if text else conversation.converse()
    raise typer.Exit(1 if not succeeded else WAITING_FOR_APPROVAL if conversation.waits else 0)


@app.command()
def call(
    tool: Annotated[str, typer.Argument(help="`nodehub policy` lists the tools.")],
    arguments: Annotated[
        str, typer.Argument(metavar="[JSON]", help="Its arguments; - reads them from stdin.")
    ] = "{}",
    agent: AgentOption = None,
    session: SessionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Call one tool, with no model. Exits with 3 if the call waits for approval.

    For example: nodehub call exec '{"command": "uptime"}'
    """
    hub = HubClient()
    body = {"tool": tool, "args": _parse(arguments), "agentId": agent, "sessionKey": session}
    try:
        reply = hub.post("/tools/invoke", body)
    except Rejected as rejected:
        reply = rejected.reply
    if request := reply.get("error", {}).get("approvalId"):
        if as_json:
            print_json(reply)
            raise typer.Exit(WAITING_FOR_APPROVAL)
        approval = hub.get(f"/approvals/{request}")
        print(describe_request(approval))
        answer = None
        if sys.stdin.isatty() and sys.stdout.isatty():
            from hub.cli.terminal.input import ask_approval

            answer = ask_approval(can_remember=approval["canRemember"])
        if answer is None:
            print(f"Answer with `nodehub approve {request}` or `nodehub deny {request}`.")
            raise typer.Exit(WAITING_FOR_APPROVAL)
        reply = answer_and_wait(hub, request, answer)
    print_outcome(reply, as_json=as_json)


def _parse(text: str) -> Any:
    import json

    import json5

    text = (sys.stdin.read() if text == "-" else text).lstrip("\ufeff")
    try:
        # json5 is the friendlier of the two, but too slow for a file's worth of content.
        arguments = (json5.loads if len(text) < 4000 else json.loads)(text)
    except (ValueError, RecursionError) as error:
        problem = f"are not JSON ({str(error).replace('<string>:', 'line ')})"
    else:
        if isinstance(arguments, dict):
            return arguments
        problem = "must be a JSON object"
    raise typer.BadParameter(f"""the arguments {problem}. Write them like '{{"command": "ls"}}'.""")
