"""Config keys of the control page."""

from pydantic import Field

from hub.core.config.models import WebAddress
from hub.core.config_section import (
    GatewayKeys,
    Section,
)


class ControlUi(Section):
    enabled: bool = True
    allowed_origins: tuple[WebAddress, ...] = ()


class ControlPageKeys(GatewayKeys):
    control_ui: ControlUi = Field(default_factory=ControlUi)
