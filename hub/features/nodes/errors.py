"""What a caller is told when a node cannot be reached, or stops answering."""

from hub.features.nodes.calls import NoAnswer
from hub.features.nodes.registry import Peer
from tools.nodes.link import NodeError

_ADVICE = {
    "computer": "Check that it is on, and that nodehub-node is running there.",
    "worker": "Check that it is on, and that `nodehub worker` is running there.",
    # A browser cannot be relied on to say goodbye, so these all look alike from here.
    "phone": "Its page is closed, or the phone is asleep or off the network. Open the page there.",
}


def unreachable(peer: Peer, broker_problem: str | None) -> NodeError:
    if broker_problem:
        return NodeError(f"The call expired and nothing ran. {broker_problem}", "EXPIRED")
    if peer.present and peer.said == "background":
        return _locked(peer, "The call expired and nothing ran.")
    return NodeError(
        f"{peer.name} is offline, so the call expired and nothing ran. {_ADVICE[peer.kind]}",
        "NODE_OFFLINE",
    )


def unanswered(peer: Peer, command: str, silence: NoAnswer, waited: float) -> NodeError:
    if peer.removed:
        what = f"{peer.name} was removed during {command}"
    elif not peer.present:
        what = f"{peer.name} went offline during {command}"
    elif peer.said == "background":
        return _locked(peer, f"{command} did not finish.")
    else:
        did = f"began {command} but gave no result" if silence.began else "did not answer"
        what = f"Timed out after {waited:.0f} s: {peer.name} {did}"
    return NodeError(f"{what}; outcome unknown. Check before trying again.", "OUTCOME_UNKNOWN")


def _locked(peer: Peer, outcome: str) -> NodeError:
    return NodeError(
        f"{peer.name} is locked, or its page is not on screen. {outcome} "
        "Unlock it, open the page and try again.",
        "NODE_BACKGROUND_UNAVAILABLE",
    )
