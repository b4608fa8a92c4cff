"""mDNS against a stub responder, so nothing is sent. tests/e2e has it on a real network."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from zeroconf import NonUniqueNameException

from hub.features.nodes.mdns import Announcer
from node_client.discovery import NAME_ATTEMPTS, label
from tests.support.programs import eventually


class Responder:
    def __init__(self):
        self.announced, self.clashes, self.zeroconf = [], False, None

    async def async_register_service(self, info):
        self.announced.append(info)
        if self.clashes:
            raise NonUniqueNameException

    async def async_close(self):
        pass

    async_cancel = async_close


class Links:
    mdns, mdns_host, hub_name, port = True, "nodehub-abcdef", "客厅" * 12, 18790
    given_address = None
    addresses = now = ["192.168.1.20"]

    def find_addresses(self):
        return self.now

    def refresh(self, addresses):
        self.addresses = addresses


@pytest.fixture
async def advertising(monkeypatch):
    responder, links = Responder(), Links()
    for name in ("AsyncZeroconf", "AsyncServiceBrowser"):
        monkeypatch.setattr(f"node_client.discovery.{name}", lambda *_, **__: responder)
    monkeypatch.setattr("hub.features.nodes.mdns.CHECK_SECONDS", 0.01)
    tasks = []
    yield responder, links, lambda: tasks.append(asyncio.create_task(Announcer(links, "id").run()))
    assert not tasks[0].done()
    tasks[0].cancel()


async def test_a_long_name_that_always_clashes_is_cut_and_tried_a_few_times(advertising, caplog):
    responder, _, start = advertising
    responder.clashes = True
    start()

    await eventually(lambda: "keeps claiming" in caplog.text)

    labels = {info.name.partition(".")[0] for info in responder.announced}
    assert len(responder.announced) == len(labels) == NAME_ATTEMPTS
    assert all(each.startswith("客厅客厅") and len(each.encode()) <= 63 for each in labels)


async def test_a_new_address_is_advertised(advertising):
    responder, links, start = advertising
    start()
    await eventually(lambda: responder.announced)

    links.now = ["192.168.1.99"]

    await eventually(lambda: len(responder.announced) == 2)
    addresses = [info.parsed_addresses() for info in responder.announced]
    assert addresses == [["192.168.1.20"], ["192.168.1.99"]]


async def test_an_address_given_by_hand_is_the_one_advertised(advertising):
    responder, links, start = advertising
    links.given_address = "10.0.0.5"
    start()

    assert (await eventually(lambda: responder.announced))[0].parsed_addresses() == ["10.0.0.5"]


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=100))
def test_any_name_makes_one_valid_label(name):
    made = label(name, "abcdef")

    assert len(made.encode()) <= 63 and made.isprintable() and "." not in made
