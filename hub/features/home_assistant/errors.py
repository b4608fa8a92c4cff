"""Home Assistant's own refusals, as apart from a connection that fails."""

from collections.abc import Mapping
from typing import Any

from tools.contract import ToolError


class Rejected(ToolError):
    def __init__(self, error: Mapping[str, Any]) -> None:
        super().__init__(f"Home Assistant: {error['message']}")
        self.reason = str(error.get("code"))
