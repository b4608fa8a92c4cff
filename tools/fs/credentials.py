"""Where computers keep keys and passwords."""

import re
from fnmatch import fnmatchcase
from pathlib import PurePath

IN_HOME = (
    *".ssh .gnupg .aws .azure .kube .docker .password-store .mozilla .thunderbird".split(),
    *".netrc .git-credentials .npmrc .pypirc .pgpass .my.cnf .vault-token".split(),
    *".bash_history .zsh_history .cargo/credentials.toml .m2/settings.xml".split(),
    *".nodehub .nodehub-node .nodehub-worker .openclaw .claude .codex".split(),
    *".config/gh .config/gcloud .config/rclone .config/op .config/sops".split(),
    *".config/git/credentials .config/google-chrome .config/chromium".split(),
    *".local/share/keyrings .cache/huggingface/token .homeassistant".split(),
    "Library/Keychains",
    "Library/Cookies",
    "Library/Application Support/Google/Chrome",
    "Library/Application Support/Firefox",
    "AppData/Local/Google/Chrome",
    "AppData/Local/Microsoft/Edge",
    "AppData/Roaming/Microsoft/Credentials",
    "AppData/Roaming/Mozilla",
)
IN_SYSTEM = (
    *"/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private".split(),
    *"/etc/wireguard /etc/letsencrypt /etc/NetworkManager/system-connections".split(),
    *"/etc/wpa_supplicant /etc/ssh /run/secrets /run/credentials /proc/kcore".split(),
)
_FILE_NAMES = (
    *".env .env.* *.pem *.key *.p12 *.pfx *.kdbx secrets.yaml credentials.json".split(),
    *"id_rsa id_dsa id_ecdsa id_ed25519".split(),
)
_SAMPLES = (".example", ".sample", ".template")
_IN_ANY_HOME = re.compile("/(" + "|".join(map(re.escape, IN_HOME)) + ")(/|$)", re.IGNORECASE)
# A process's folder shows its environment, its memory and its open files.
_PROCESS = re.compile(
    r"(?m)^(?:(?>.*?/proc/)(.*/)?(self|thread-self|\d+)(/|$)|(?>.*?/dev/)(.*/)?(fd(/|$)|std\w+/))"
)
HARMLESS_DEVICES = frozenset(
    f"/dev/{name}" for name in "null zero random urandom stdin stdout stderr".split()
)
_SECRET_NAME = re.compile(
    r"TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|API_?KEY|(^|_)(KEY|PASS|DSN)(_|$)|DATABASE_URL",
    re.IGNORECASE,
)


def named_like_credentials(path: PurePath) -> bool:
    """Whether the name alone marks the path, in whoever's home it is."""
    text = path.as_posix()
    if _IN_ANY_HOME.search(text) or is_process_folder(text):
        return True
    if text.startswith("/dev/") and not text.startswith("/dev/shm/"):
        return text not in HARMLESS_DEVICES
    return named_like_a_key_file(path)


def named_like_a_key_file(path: PurePath) -> bool:
    name = path.name.lower()
    return not name.endswith(_SAMPLES) and any(fnmatchcase(name, like) for like in _FILE_NAMES)


def is_process_folder(path: str) -> bool:
    return path.startswith("/") and _PROCESS.search(path) is not None


def named_like_a_secret(variable: str) -> bool:
    return _SECRET_NAME.search(variable) is not None
