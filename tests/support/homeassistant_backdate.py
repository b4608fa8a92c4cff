"""An integration for the tests' Home Assistant: `backdate.set` reports states in the past."""


async def async_setup(hass, config):
    from homeassistant.components.recorder import get_instance

    async def report(call):
        for at, state, attributes in call.data["states"]:
            hass.states.async_set(call.data["entity_id"], state, attributes, timestamp=at)
        recorder = get_instance(hass)
        await recorder.async_block_till_done()
        # The recorder takes its first row for its oldest, and would not look before that.
        recorder.states_manager._oldest_ts = 1.0

    hass.services.async_register("backdate", "set", report)
    return True
