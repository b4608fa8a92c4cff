"""Packs what a release stored into one text file, and unpacks it as if it were written just now.

Each line of the file is a JSON record: a file, a statement of a database's schema, or a row.
Only what belongs to the place and the moment changes on the way: paths, ports and times.
"""

import base64
import json
import re
import sqlite3
import time
from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

# Locks, SQLite's side files, and Chromium's own megabytes, which a backup leaves out too.
_LEFT_OUT = re.compile(r"(lock|-wal|-shm)$|/web/profiles/[^/]+/data/")
_EPOCH_TIME = re.compile(r"(?<![\w.-])(\d{10})(\d{3})?(?!\w)")
_DAY = 86400


def pack(target, folders, places, ports, notes):
    """`folders` are saved by name. Each of `places` and `ports` becomes its placeholder."""
    records = [{"written": int(time.time()), "notes": notes}]
    for top, folder in folders.items():
        for path in sorted(folder.rglob("*")):
            name = f"{top}/{path.relative_to(folder).as_posix()}"
            if path.is_file() and not _LEFT_OUT.search(name):
                records += _records(name, path, ports)
    text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    for placeholder, value in places.items():
        text = text.replace(str(value), placeholder)
    target.write_text(text, encoding="utf-8")


def _records(name, path, ports):
    content, file = path.read_bytes(), {"file": name, "mode": f"{path.stat().st_mode & 0o777:o}"}
    if content.startswith(b"SQLite format 3"):
        return [file | {"text": ""}, *({"database": name} | each for each in _dump(path))]
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return [file | {"base64": base64.b64encode(content).decode()}]
    for placeholder, port in ports.items():
        text = re.sub(rf"(?<![\w.]){port}\b", placeholder, text)
    return [file | {"text": text}]


def _dump(path):
    with closing(sqlite3.connect(path)) as db:
        schema = db.execute(
            "SELECT type, name, sql FROM sqlite_master WHERE sql NOTNULL"
        ).fetchall()
        yield from ({"sql": sql} for _, name, sql in schema if not name.startswith("sqlite_"))
        yield {"sql": f"PRAGMA user_version = {db.execute('PRAGMA user_version').fetchone()[0]}"}
        tables = [name for kind, name, _ in schema if kind == "table"]
        for table in sorted(tables, key=lambda name: name == "sqlite_sequence"):
            if table == "sqlite_sequence":
                yield {"sql": "DELETE FROM sqlite_sequence"}
            for row in db.execute(f"SELECT * FROM {table}"):
                values = [{"hex": v.hex()} if isinstance(v, bytes) else v for v in row]
                yield {"table": table, "row": values}


def unpack(source, folders, values, age=0):
    """Writes the named `folders` as if the release had stopped `age` seconds ago.

    `values` fills the placeholders. Returns the notes that were packed with them.
    """
    text = source.read_text(encoding="utf-8")
    written = json.loads(text.partition("\n")[0])["written"]
    text = _move_times(text, written, int(time.time()) - age - written)
    for placeholder, value in values.items():
        text = text.replace(placeholder, json.dumps(str(value))[1:-1])
    header, *records = map(json.loads, text.splitlines())
    _renew_authority(records)
    databases = defaultdict(list)
    for record in records:
        top, _, name = (record.get("file") or record["database"]).partition("/")
        if top not in folders:
            continue
        path = folders[top] / name
        if "database" in record:
            databases[path].append(record)
            continue
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        binary = "base64" in record
        path.write_bytes(base64.b64decode(record["base64"]) if binary else record["text"].encode())
        path.chmod(int(record["mode"], 8))
    for path, contents in databases.items():
        _load(path, contents)
    return header["notes"]


def _move_times(text, written, seconds):
    """Moves every time near `written`, in seconds or milliseconds, wherever it is stored."""

    def move(found):
        if not written - _DAY < int(found[1]) < written + 800 * _DAY:
            return found[0]
        return f"{int(found[1]) + seconds}{found[2] or ''}"

    return _EPOCH_TIME.sub(move, text)


def _renew_authority(records):
    """Gives the hub's CA new dates. Its key, name and extensions stay the release's."""
    pem = next(each for each in records if each.get("file") == "home/keys/ca.pem")["text"].encode()
    old, key = x509.load_pem_x509_certificate(pem), serialization.load_pem_private_key(pem, None)
    start = datetime.now(UTC) - timedelta(days=2)
    end = start + (old.not_valid_after_utc - old.not_valid_before_utc)
    new = x509.CertificateBuilder(
        old.issuer, old.subject, old.public_key(), old.serial_number, start, end, [*old.extensions]
    ).sign(key, hashes.SHA256())
    before, after = (each.public_bytes(serialization.Encoding.PEM).decode() for each in (old, new))
    for record in records:
        if "text" in record:
            text = record["text"].replace(before, after)
            record["text"] = text.replace(json.dumps(before), json.dumps(after))


def _load(path, records):
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; BEGIN")
        for record in records:
            if "sql" in record:
                db.execute(record["sql"])
                continue
            row = [bytes.fromhex(v["hex"]) if isinstance(v, dict) else v for v in record["row"]]
            db.execute(f"INSERT INTO {record['table']} VALUES ({', '.join('?' * len(row))})", row)
