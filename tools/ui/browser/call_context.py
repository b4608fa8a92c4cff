"""Everything that one call of the tool works with."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Page

from tools.caller import Call
from tools.contract import File, Refused, State
from tools.protocols import Media
from tools.ui.browser.logins import Logins
from tools.ui.browser.profile import Profile
from tools.ui.browser.tab import Tab
from tools.web.addresses import AddressRule
from tools.web.settings import BrowserSettings


@dataclass
class CallContext:
    call: Call
    config: BrowserSettings
    rule: AddressRule
    logins: Logins
    media: Media
    profile: Profile
    tab: Tab
    paths: list[Path]
    """The call's paths, as the file rules resolved them."""
    patience: float
    """Seconds that a page may take."""
    state: State = "done"
    said: list[str] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def page(self) -> Page:
        return self.tab.page

    def show(self, tab: Tab) -> None:
        self.tab = self.profile.current[self.call.session] = tab

    async def check_page(self) -> None:
        """An attached browser may already show a file or a private page."""
        address = urlsplit(self.page.url)
        if address.scheme not in ("http", "https", "about", "blob", "chrome-error", ""):
            raise Refused(f"Tab {self.tab.id} shows a {address.scheme}: page, which is off limits.")
        if self.profile.attached and address.scheme.startswith("http"):
            await self.rule.check_for_proxy(address.hostname or "")
