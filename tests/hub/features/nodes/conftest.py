import pytest

from tests.support.lossy import LossyBroker


@pytest.fixture
async def lossy(mosquitto):
    async with LossyBroker(mosquitto.port) as broker:
        yield broker


@pytest.fixture
async def lossy_hub(lossy, start_hub, monkeypatch):
    monkeypatch.setattr("hub.features.nodes.calls.RESEND_SECONDS", 0.2)
    return await start_hub(mqtt={"url": lossy.url})
