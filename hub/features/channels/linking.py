"""Linking an account with a one-time code, and keeping track of the owner's own chat."""

import logging

from hub.core.bus.events import Events
from hub.core.config.settings import Settings
from hub.core.errors import HubError, suggest
from hub.core.escaping import code_span
from hub.core.policy.revocation import AccessEnded
from hub.core.rate_limit import RateLimit
from hub.core.store.outbox import Outbox
from hub.features.channels.access_rules import Access
from hub.features.channels.bridge import Incoming
from hub.features.channels.config import ChannelKeys
from hub.features.channels.contacts import Contacts
from hub.features.channels.linked_accounts import Invitation, LinkedAccounts, Person, code_in
from hub.features.channels.names_and_ids import clean_id, config_path, platform_of
from hub.features.channels.senders import Senders
from hub.features.channels.store import ChatStore
from tools.caller import LOCAL
from tools.translation import Strings

STRINGS = Strings(__file__)
log = logging.getLogger(__name__)

GUESSES_AN_HOUR = 20


class Linking:
    def __init__(
        self,
        settings: Settings,
        events: Events,
        people: LinkedAccounts,
        chat_store: ChatStore,
        outbox: Outbox,
        access: Access,
        callers: Senders,
        contacts: Contacts,
    ) -> None:
        self._settings = settings
        self._events = events
        self._people = people
        self._chat_store = chat_store
        self._outbox = outbox
        self._access = access
        self._callers = callers
        self._contacts = contacts
        self._guesses = RateLimit(GUESSES_AN_HOUR, 3600)

    def expects_someone(self, channel: str) -> bool:
        return self.takes_codes(channel) and self._people.expects_someone()

    def advice(self) -> str:
        """For the start-up text, while the chat apps have no owner."""
        can_link = any(
            map(self.takes_codes, ChannelKeys.of(self._settings.current).channels.active)
        )
        if can_link and self._outbox.owner().address.channel == LOCAL:
            return "No chat account is an owner yet. For a code to send to the bot: nodehub link"
        return ""

    def takes_codes(self, channel: str) -> bool:
        # Whoever can reach a broker can read a code on it, and claim any name.
        account = self._access.account(channel)
        return bool(account and account.dm_policy != "disabled" and platform_of(channel) != "mqtt")

    def why_no_codes(self) -> str:
        """What to do when no channel takes a code."""
        active = ChannelKeys.of(self._settings.current).channels.active
        if closed := next((name for name in active if platform_of(name) != "mqtt"), None):
            return (
                f"A code is sent in a private chat, but {config_path(closed)}.dmPolicy is "
                '"disabled". Remove that, or name your account in commands.ownerAllowFrom.'
            )
        if active:
            return (
                "Link codes do not work over MQTT, where others on the broker could read one. "
                'Let a script in by its name, as in channels: { mqtt: { allowFrom: ["doorbell"] } }'
                ', or make it an owner with commands: { ownerAllowFrom: ["mqtt:doorbell"] }.'
            )
        return (
            "No chat app is set up. Add one under `channels` in the config, "
            'such as channels: { telegram: { botToken: "${TELEGRAM_BOT_TOKEN}" } }.'
        )

    def redeem(self, channel: str, message: Incoming) -> bool:
        """Whether the message was a code. A wrong guess gets no answer."""
        code, account = code_in(message.text), self._access.account(channel)
        if not (code and account and self.takes_codes(channel)):
            return False
        is_stranger = bool(self._access.judge(channel, message).refusal)
        if is_stranger and account.dm_policy == "allowlist":
            return False
        if self._guesses.is_spent(guesser := f"{channel}:{message.sender}"):
            return False
        invitation = self._people.spend(code)
        if not (invitation and invitation.live):
            self._guesses.allow(guesser)
        if invitation is None:
            return False
        caller = self._callers.of(channel, message)
        if invitation.live and not message.group:
            self._link(channel, message, invitation)
        elif not (message.group and is_stranger):
            notice = caller.principal.say(STRINGS["link.invalid"])
            self._outbox.tell(caller.address, notice)
        return True

    def _link(self, channel: str, message: Incoming, invitation: Invitation) -> None:
        earlier = self._people.find(platform_of(channel), message.sender)
        name = invitation.name or self._callers.of(channel, message).principal.name
        owner = invitation.owner or bool(earlier and earlier.owner)
        person = Person(channel, message.sender, name, owner)
        self._people.link(person)
        self._chat_store.note_request(channel, message)
        log.info("Linked %s as %s", person.id, "an owner" if owner else "a member")

        caller, reader = self._callers.of(channel, message), self._outbox.owner()
        say = caller.principal.say
        welcome = say(STRINGS["link.owner"]) if owner else say(STRINGS["link.member"])
        self._outbox.tell(caller.address, welcome + say(STRINGS["link.see_help"]))
        if reader.address.channel != LOCAL and reader.principal.id != person.id:
            who = code_span(f"{name} ({person.id})")
            self._outbox.tell_owner(reader.principal.say(STRINGS["link.used"], who=who))
        self.find_owner()

    def unlink(self, who: str) -> Person:
        linked = self._people.linked()
        found = [
            one for one in linked if who.casefold() in (one.id.casefold(), one.name.casefold())
        ]
        if len(found) != 1:
            choices = suggest(who, [one.id for one in found or linked])
            raise HubError(f'"{who}" is not one linked account. {choices}')
        self._people.unlink(found[0])
        self.find_owner()
        self._events.publish(AccessEnded(found[0].id))
        return found[0]

    def find_owner(self) -> None:
        """Keeps notices and approval requests going to someone who is an owner today."""
        now = self._outbox.owner()
        channel = now.address.channel
        if self._access.account(channel) and self._access.is_still_owner(now.principal):
            return
        candidates = [(one.channel, one.sender) for one in self._people.linked() if one.owner]
        candidates += [
            (name, clean_id(platform_of(name), entry))
            for name in ChannelKeys.of(self._settings.current).channels.active
            for entry in self._access.owners(platform_of(name))
        ]
        for name, sender in candidates:
            if self._access.account(name) and platform_of(name) != "mqtt":
                chat = self._contacts.person(name, sender).chat
                message = Incoming(id="", key="", chat=chat, sender=sender)
                return self._outbox.note_owner(self._callers.of(name, message))
        if channel != LOCAL:
            self._outbox.note_owner(None)
