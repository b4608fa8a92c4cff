"""Config keys of the control page."""

from pydantic import Field

from hub.core.config.base import Section
from hub.core.config.models import WebAddress


class ControlUi(Section):
    enabled: bool = True
    allowed_origins: tuple[WebAddress, ...] = ()


class GatewayKeys(Section):
    control_ui: ControlUi = Field(default_factory=ControlUi)
