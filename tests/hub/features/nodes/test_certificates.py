from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.x509.verification import PolicyBuilder, Store, VerificationError

from hub.features.nodes import certificate_issuing
from hub.features.nodes.certificates import Authority


def served(authority):
    return x509.load_pem_x509_certificate(authority.server_path.read_bytes())


def verify(authority, name):
    store = Store([x509.load_pem_x509_certificate(authority.ca_pem.encode())])
    return PolicyBuilder().store(store).build_server_verifier(name).verify(served(authority), [])


def test_the_certificate_covers_local_names_and_leaves_out_public_ones(tmp_path):
    authority = Authority(tmp_path, "abcdef")
    authority.cover(["hub.local", "100.64.0.7", "8.8.8.8", "example.org", "客厅.local"])

    assert verify(authority, x509.DNSName("hub.local"))
    assert verify(authority, x509.IPAddress(ip_address("100.64.0.7")))
    with pytest.raises(VerificationError):
        verify(authority, x509.DNSName("example.org"))


def test_even_with_its_key_the_ca_cannot_vouch_for_a_public_site(tmp_path, monkeypatch):
    authority = Authority(tmp_path, "abcdef")
    monkeypatch.setattr(certificate_issuing, "LOCAL_DOMAINS", ("org",))
    authority.cover(["example.org"])

    with pytest.raises(VerificationError, match="constraint"):
        verify(authority, x509.DNSName("example.org"))


def test_it_is_reissued_only_for_a_new_address_or_near_its_end(tmp_path):
    Authority(tmp_path, "abcdef").cover(["10.0.0.2"])
    authority = Authority(tmp_path, "abcdef")
    first = served(authority)

    authority.cover(["10.0.0.2"])
    assert served(authority) == first
    authority.cover(["10.0.0.3"])
    assert verify(authority, x509.IPAddress(ip_address("10.0.0.3")))
    moved = served(authority)
    authority.cover(["10.0.0.3"], now=datetime.now(UTC) + timedelta(days=380))
    assert served(authority).not_valid_after_utc > moved.not_valid_after_utc
    assert moved.not_valid_after_utc - moved.not_valid_before_utc < timedelta(days=398)
    assert {path.stat().st_mode & 0o777 for path in tmp_path.glob("*.pem")} == {0o600}
