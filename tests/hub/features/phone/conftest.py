import pytest


@pytest.fixture
async def hub(start_hub):
    return await start_hub()


@pytest.fixture
async def phone(hub, pair_phone):
    return await pair_phone(hub)
