"""The certificates that the hub serves: one from its own CA, or the owner's."""

import hashlib
import json
import logging
import ssl
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hub.core.config.settings import Settings
from hub.core.errors import HubError
from hub.features.nodes.config import NodeGatewayKeys
from node_client.atomic_files import write_private

log = logging.getLogger(__name__)

RENEW_AFTER = timedelta(days=366)


def configured_path(settings: Settings, written: str) -> Path:
    """A relative path starts at the config file's folder."""
    return settings.path.parent / Path(written).expanduser()


class Authority:
    """Keeps the CA and the server's certificate in `folder`, each in one file with its key."""

    def __init__(self, folder: Path, hub_id: str) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._name = f"nodehub {hub_id[:6]}"
        self.ca_path, self.server_path = folder / "ca.pem", folder / "server.pem"
        if not self.ca_path.exists():
            from hub.features.nodes.certificate_issuing import issue_authority

            write_private(self.ca_path, issue_authority(f"{self._name} CA"))
        try:
            [certificate] = authorities_in(self.ca_path)
        except (ssl.SSLError, ValueError):
            raise self._damaged() from None
        self.ca_pem = ssl.DER_cert_to_PEM_cert(certificate)
        self.fingerprint = hashlib.sha256(certificate).digest().hex(" ").upper()
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        """Serves the current certificate once `cover` has been called."""
        self._loaded = False

    def cover(self, hosts: Iterable[str], now: datetime | None = None) -> None:
        """Reissues the server's certificate unless it is fresh and was made for these hosts."""
        now = now or datetime.now(UTC)
        wanted = {"ca": self.fingerprint, "hosts": sorted(set(hosts))}
        if not self._is_current(wanted, now):
            from hub.features.nodes.certificate_issuing import issue_server

            try:
                ca = self.ca_path.read_bytes()
                pem = issue_server(f"{self._name} server", wanted["hosts"], ca, now)
            except ValueError:
                raise self._damaged() from None
            # PEM allows text before it. This line spares each start from parsing the rest.
            note = json.dumps({"for": wanted, "issued": now.isoformat()})
            write_private(self.server_path, f"{note}\n".encode() + pem)
            self._loaded = False
        if not self._loaded:
            self.context.load_cert_chain(self.server_path)
            self._loaded = True

    def _is_current(self, wanted: object, now: datetime) -> bool:
        try:
            note = json.loads(self.server_path.read_bytes().partition(b"\n")[0])
        except (FileNotFoundError, ValueError):
            return False
        age = now - datetime.fromisoformat(note["issued"])
        return bool(note["for"] == wanted) and -timedelta(days=1) < age < RENEW_AFTER

    def _damaged(self) -> HubError:
        return HubError(
            f"{self.ca_path} is damaged. Restore it from a backup, or delete it; "
            "phones must then trust the new certificate."
        )


def authorities_in(path: Path) -> list[bytes]:
    """The CA certificates of a PEM file as DER, and so without any key. Raises OSError."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(path)
    return context.get_ca_certs(binary_form=True)


class OwnersCertificate:
    """gateway.tls, read again when a renewal replaces the files."""

    def __init__(self, settings: Settings) -> None:
        tls = NodeGatewayKeys.of(settings.current.gateway).tls
        written = (tls.cert_path or "", tls.key_path or tls.cert_path or "")
        self.paths = [configured_path(settings, each) for each in written]
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._stamps = self._read_stamps()
        self.host = self._load()

    def reload_if_changed(self) -> None:
        if (stamps := self._read_stamps()) != self._stamps:
            self._stamps = stamps
            try:
                self.host = self._load()
            except HubError as error:
                log.warning("%s The last good certificate stays in use.", error)

    def _read_stamps(self) -> list[int | None]:
        return [path.stat().st_mtime_ns if path.exists() else None for path in self.paths]

    def _load(self) -> str | None:
        """Returns the first plain name that the certificate is for."""
        from hub.features.nodes.certificate_issuing import first_name

        certificate, key = self.paths
        try:
            host = first_name(certificate.read_bytes())
            key.stat()
            # The trial comes first because a failed load would spoil the context in use.
            for context in (ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), self.context):
                context.load_cert_chain(certificate, key, password="")
        except (ssl.SSLError, ValueError):
            raise HubError(
                f"gateway.tls: {certificate} must hold a PEM certificate, and {key} "
                "its own key as PEM, with no passphrase."
            ) from None
        except OSError as error:
            raise HubError(f"gateway.tls: {error.filename}: {error.strerror}.") from None
        return host
