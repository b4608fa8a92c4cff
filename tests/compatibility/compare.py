"""Finds what a release offered and today's code does not. Additions are never reported.

An input's shape is a list of options, each with a `type` and any limits. A "choice" lists its
values in `of`, a "list" or "map" has `items`, and an "object" names an entry of `objects`. Those
names only link entries, so classes may be renamed, split or merged.
"""

from math import inf

# Their keys depend on the machine, or on what was called.
_FREE_FORM = (".args", ".battery", ".readings", ".withheld")


def missing_names(old, new):
    return [f"{name} is gone" for name in sorted(set(old) - set(new))]


def result_fields(value, path=""):
    """Each path in a JSON value, with its type. The items of a list share one path."""
    kinds = {dict: "object", list: "list", str: "text", bool: "boolean", type(None): "null"}
    yield path, kinds.get(type(value), "number")
    if isinstance(value, dict) and not path.endswith(_FREE_FORM):
        for key, item in value.items():
            yield from result_fields(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from result_fields(item, f"{path}[]")


def changed_results(old, new):
    """Each maps a call to its fields, and a field to the types that it was seen with."""
    problems = []
    for call, fields in old.items():
        for path, kinds in fields.items():
            now, known = new.get(call, {}).get(path), set(kinds) - {"null"}
            if now is None:
                problems.append(f"{call}: {path or 'the result'} is gone")
            elif known and set(now) - {"null"} != known:
                problems.append(f"{call}: {path} was {'/'.join(kinds)} and is {'/'.join(now)}")
    return problems


def narrowed_inputs(old, new):
    comparison = _Comparison(old["objects"], new["objects"])
    return list(comparison.fields(old["roots"], new["roots"], "", ()))


class _Comparison:
    def __init__(self, old_objects, new_objects):
        self.old, self.new = old_objects, new_objects

    def fields(self, old, new, path, entered):
        for key, shape in old.items():
            where = f"{path} > {key}" if path else key
            if key in new:
                yield from self._shape(shape, new[key], where, entered)
            else:
                yield f"{where} is gone"

    def _shape(self, old, new, path, entered):
        if any(option["type"] == "any" for option in new):
            return
        for option in old:
            if option["type"] == "choice":
                lost = [value for value in option["of"] if not _takes(new, value)]
                yield from (f"{path} no longer takes {value!r}" for value in lost)
                continue
            kinds = {option["type"], "float"} if option["type"] == "int" else {option["type"]}
            candidates = [each for each in new if each["type"] in kinds]
            found = [list(self._option(option, each, path, entered)) for each in candidates]
            yield from min(found, key=len, default=[f"{path} no longer takes any {option['type']}"])

    def _option(self, old, new, path, entered):
        if _lowest(new) > _lowest(old) or _highest(new) < _highest(old):
            yield f"{path} has a narrower range"
        if new.get("min_length", 0) > old.get("min_length", 0):
            yield f"{path} must be longer"
        if new.get("max_length", inf) < old.get("max_length", inf):
            yield f"{path} must be shorter"
        # Whether one pattern includes another cannot be told here, so any new one is reported.
        if new.get("pattern") not in (None, old.get("pattern")):
            yield f"{path} has another pattern"
        for part in ("keys", "items"):
            if part in old:
                yield from self._shape(old[part], new[part], f"{path} > ({part})", entered)
        if old["type"] == "object" and (pair := (old["name"], new["name"])) not in entered:
            yield from self._object(self.old[pair[0]], self.new[pair[1]], path, (*entered, pair))

    def _object(self, old, new, path, entered):
        yield from self.fields(old["fields"], new["fields"], path, entered)
        for spellings in new["required"]:
            if not any(set(spellings) & set(before) for before in old["required"]):
                yield f"{path} > {spellings[0]} is now required"
        if old["open"] and not new["open"]:
            yield f"{path} now refuses unknown keys"


def _takes(shape, value):
    return any(
        value in option.get("of", ()) or option == {"type": type(value).__name__}
        for option in shape
    )


def _lowest(option):
    return max((option.get("ge", -inf), 0), (option.get("gt", -inf), "gt" in option))


def _highest(option):
    return min((option.get("le", inf), 0), (option.get("lt", inf), -("lt" in option)))
