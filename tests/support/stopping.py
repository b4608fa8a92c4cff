"""Command lines that write `ready`, and then write `ran` if a stop lets them go on."""

_WAIT = "echo > ready; sleep 61; echo > ran"
# Each of these shells is a chance for a child to be signalled before its parent.
_CROWD = "for i in $(seq 30); do (sleep 61; echo > ran) & done"

LINES = {
    "plain": _WAIT,
    "30 children": f"{_CROWD}; {_WAIT}",
    "trap": f"trap : TERM; {_WAIT}",
    "job control": f"set -m; trap : TERM HUP; (trap : TERM HUP; {_WAIT}); echo > ran",
    "own session": f"(setsid sh -c 'trap : TERM; {_WAIT}' &); sleep 61; echo > ran",
}
HARD_LINES = {name: line for name, line in LINES.items() if name != "plain"}
