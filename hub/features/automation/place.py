"""Where the home is."""

from hub.core.config.settings import Settings
from hub.features.automation.config import AutomationKeys
from hub.features.home_assistant.api import HomeAssistantApi
from tools.automation.sun import Place

HOME_ZONE = "zone.home"


def home_place(settings: Settings, house: HomeAssistantApi) -> Place | None:
    """From the config, or else from the zone that Home Assistant keeps for its own location."""
    if location := AutomationKeys.of(settings.current).location:
        return Place(latitude=location.latitude, longitude=location.longitude)
    zone = house.entities.get(HOME_ZONE)
    found = {name: zone.attributes.get(name) if zone else None for name in Place.model_fields}
    is_known = all(isinstance(value, int | float) for value in found.values())
    # One that was never told where it is says 0, 0.
    return Place.model_validate(found) if is_known and any(found.values()) else None
