"""Joins the fields of models with their meanings, and lays them out as tables.

A file of meanings is a list of sections. Each has a `title`, an optional `about`, the paths `at`
which its `keys` stand, and optionally `rare` keys, which are named below its table. A word in
capitals in a path matches any name. A key that holds an object needs no entry of its own; if it
has one, its contents may be described in another section.
"""

import re
from dataclasses import dataclass

import yaml
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo

from tests.manual import fields


class MeaningsError(Exception):
    """The meanings and the source disagree."""


@dataclass
class Row:
    key: str
    meaning: str
    paths: list[str]
    is_rare: bool
    field: FieldInfo | None = None

    def __post_init__(self):
        patterns = (re.sub(r"\b[A-Z]{2,}\b", r"\\w+", re.escape(path)) for path in self.paths)
        self.pattern = re.compile("|".join(patterns))


def render(roots, file, heading, late_defaults=None):
    """`roots` maps a path to the model there. Raises unless every key has exactly one meaning."""
    sections = yaml.safe_load(file.read_text(encoding="utf-8"))
    tables = [(section, list(_rows(section))) for section in sections]
    if problems := _fill([row for _, rows in tables for row in rows], roots):
        raise MeaningsError("\n".join([f"Correct {file.name}:", *problems]))
    defaults = {
        f"{prefix}.{to_camel(name)}": fields.default(field)
        for prefix, model in (late_defaults or {}).items()
        for name, field in model.model_fields.items()
    }
    return "\n\n".join(part for table in tables for part in _section(*table, heading, defaults))


def _rows(section):
    for group in ("keys", "rare"):
        for key, meaning in section.get(group, {}).items():
            paths = [f"{prefix}.{key}".lstrip(".") for prefix in section["at"]]
            yield Row(key, meaning, paths, group == "rare")


def _fill(rows, roots):
    """Gives each row its field, and lists what is missing or left over."""
    missing, described, borrowed = [], set(), {}

    def visit(model, prefix, above):
        for name, field, origin in fields.fields_of(model):
            path = f"{prefix}.{name}".lstrip(".")
            row = next((row for row in rows if row.pattern.fullmatch(path)), None)
            inner = list(fields.models_in(field.annotation))
            if row:
                row.field = row.field or field
            elif not inner or model in above:
                missing.append(path)
                continue
            described.add(origin)
            for child, step in inner:
                start = f"{path}{step}."
                if not row or any(p.startswith(start) for each in rows for p in each.paths):
                    visit(child, path + step, {*above, model})
                else:
                    borrowed.update({o: start + n for n, _, o in fields.fields_of(child)})

    for prefix, model in roots.items():
        visit(model, prefix, set())
    missing += [path for origin, path in borrowed.items() if origin not in described]
    return [f"{path} has no meaning" for path in missing] + [
        f"{row.paths[0]} does not exist" for row in rows if not row.field
    ]


def _section(section, rows, heading, defaults):
    yield f"## {section['title']}"
    if "about" in section:
        yield section["about"]
    lines = [f"| {heading} | Takes | Default | Meaning |", "|---|---|---|---|"]
    # Config keys that have one place are written out in full, so that a search finds them.
    in_full = heading == "Key" and len(section["at"]) == 1
    for row in rows:
        if not row.is_rare:
            name = row.paths[0] if in_full else row.key
            default = fields.default(row.field) or defaults.get(row.paths[0], "")
            cells = f"`{name}`", fields.takes(row.field), default, _meaning(row)
            lines.append(table_row(cells))
    yield "\n".join(lines)
    if rare := [f"- `{row.key}`: {_meaning(row)}" for row in rows if row.is_rare]:
        yield "These are also accepted:"
        yield "\n".join(rare)


def _meaning(row):
    others = fields.other_names(row.key.rpartition(".")[2], row.field)
    also = f" Also written {', '.join(f'`{name}`' for name in others)}." if others else ""
    return row.meaning + also


def table_row(cells):
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
