"""Making certificates. Loaded only when one is due, as X.509 is slow to import."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

LOCAL_DOMAINS = ("localhost", "local", "lan", "internal", "home.arpa")
PRIVATE_NETWORKS = tuple(
    ip_network(network)
    for network in (
        *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10"),
        *("127.0.0.0/8", "169.254.0.0/16", "::1/128", "fc00::/7", "fe80::/10"),
    )
)
CA_LIFETIME = timedelta(days=20 * 365)
SERVER_LIFETIME = timedelta(days=396)
"""With a day of backdating, well within the 825 days that Apple's devices accept."""


def issue_authority(name: str) -> bytes:
    """A CA that can vouch for nothing on the public internet, and its key, as PEM."""
    key, subject = ec.generate_private_key(ec.SECP256R1()), _subject(name)
    permitted: list[x509.GeneralName] = [x509.DNSName(domain) for domain in LOCAL_DOMAINS]
    permitted += [x509.IPAddress(network) for network in PRIVATE_NETWORKS]
    # A board with no battery clock may make its CA believing that it is 1970, or years ahead.
    start = datetime(2026, 1, 1, tzinfo=UTC)
    lifetime = max(datetime.now(UTC), start) - start + CA_LIFETIME
    certificate = (
        _draft(subject, subject, key, start, lifetime)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(x509.NameConstraints(permitted, None), critical=True)
        .add_extension(_usage(signs_certificates=True), critical=True)
        .sign(key, hashes.SHA256())
    )
    return _pem(certificate, key)


def issue_server(name: str, hosts: Iterable[str], authority: bytes, now: datetime) -> bytes:
    """A server's certificate and its key, as PEM. Raises ValueError for a damaged authority."""
    issuer = x509.load_pem_x509_certificate(authority).subject
    signer = serialization.load_pem_private_key(authority, password=None)
    if not isinstance(signer, ec.EllipticCurvePrivateKey):
        raise ValueError("The CA's key is not an elliptic-curve key.")
    key = ec.generate_private_key(ec.SECP256R1())
    names = dict.fromkeys(filter(None, map(_permitted, hosts)))
    signer_id = x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key())
    certificate = (
        _draft(_subject(name), issuer, key, now, SERVER_LIFETIME)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(_usage(signs_certificates=False), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(signer_id, critical=False)
        .sign(signer, hashes.SHA256())
    )
    return _pem(certificate, key)


def first_name(pem: bytes) -> str | None:
    """The first name of a certificate that is not a wildcard. Raises ValueError."""
    names = (
        name
        for extension in x509.load_pem_x509_certificates(pem)[0].extensions
        if isinstance(extension.value, x509.SubjectAlternativeName)
        for name in extension.value.get_values_for_type(x509.DNSName)
    )
    return next((name for name in names if "*" not in name), None)


def _subject(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _permitted(host: str) -> x509.GeneralName | None:
    """One name outside the CA's constraints would void the whole certificate."""
    try:
        address = ip_address(host)
    except ValueError:
        name = host.lower()
        local = any(f".{name}".endswith(f".{domain}") for domain in LOCAL_DOMAINS)
        plain = name.isascii() and name.replace("-", "").replace(".", "").isalnum()
        return x509.DNSName(name) if local and plain else None
    return x509.IPAddress(address) if any(address in net for net in PRIVATE_NETWORKS) else None


def _draft(
    subject: x509.Name,
    issuer: x509.Name,
    key: ec.EllipticCurvePrivateKey,
    now: datetime,
    lifetime: timedelta,
) -> x509.CertificateBuilder:
    public, serial = key.public_key(), x509.random_serial_number()
    return x509.CertificateBuilder(
        issuer, subject, public, serial, now - timedelta(days=1), now + lifetime
    ).add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)


def _usage(*, signs_certificates: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=signs_certificates,
        crl_sign=signs_certificates,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )


def _pem(certificate: x509.Certificate, key: ec.EllipticCurvePrivateKey) -> bytes:
    pem, layout = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    secret = key.private_bytes(pem, layout, serialization.NoEncryption())
    return certificate.public_bytes(pem) + secret
