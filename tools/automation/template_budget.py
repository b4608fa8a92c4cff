"""Bounds how much data one template may work through, since it runs on the event loop."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

from jinja2 import nodes
from jinja2.visitor import NodeTransformer

MAX_WORK = 4_000_000
"""In characters. Other things are counted as the characters that take as long."""
_ITEM = 20
_BIT = 10
_TIMES_SLOWER = {"title": 12, "max": 12, "min": 12}
_FREE_FILTERS = {"count", "d", "default", "first", "last", "length"}
_left: ContextVar[int] = ContextVar("template_budget")
T = TypeVar("T")


@contextmanager
def budget() -> Iterator[None]:
    token = _left.set(MAX_WORK)
    try:
        yield
    finally:
        _left.reset(token)


def _charge(work: int) -> None:
    _left.set(_left.get() - work)
    if _left.get() < 0:
        raise OverflowError(
            f"the template works through more than {MAX_WORK:,} characters; "
            "use less of the value, as in payload.text[:1000]"
        )


def spend(value: T, times: int = 1) -> T:
    """Charges for going through all of `value`."""
    level: list[Any] = [value]
    while level:
        work = 0
        below: list[Any] = []
        for each in level:
            if isinstance(each, str):
                work += len(each) * times
            elif isinstance(each, int):
                work += each.bit_length() * _BIT if each.bit_length() > 64 else 0
            elif isinstance(each, list | tuple | dict):
                _charge(len(each) * _ITEM)
                below += [*each, *each.values()] if isinstance(each, dict) else each
        _charge(work)
        level = below
    return value


def _spend_on_search(value: T) -> T:
    return value if isinstance(value, Mapping) else spend(value)


def _metered(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def charged(*args: Any, **options: Any) -> Any:
        given = spend([*args, *options.values()], _TIMES_SLOWER.get(name, 1))
        if name == "trim" and len(given) == 2:  # Each character is looked for among the others.
            _charge(len(str(given[0])) * len(str(given[1])) // 100)
        return function(*args, **options)

    return charged


def metered_filters(filters: Mapping[str, Callable[..., Any]]) -> dict[str, Callable[..., Any]]:
    charged = {name: _metered(name, filters[name]) for name in filters.keys() - _FREE_FILTERS}
    return {**filters, **charged, "_spend": spend, "_spend_on_search": _spend_on_search}


class MeteredOperands(NodeTransformer):
    """Charges for what Jinja leaves to Python itself: comparing, joining, testing and slicing."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        super().generic_visit(node)
        match node:
            case nodes.Operand(op="in" | "notin"):
                node.expr = _through("_spend_on_search", node.expr)
            case nodes.Operand() | nodes.Compare():
                node.expr = _through("_spend", node.expr)
            case nodes.Concat():
                node.nodes = [_through("_spend", each) for each in node.nodes]
            case nodes.Test() if node.name not in ("defined", "undefined", "none", "mapping"):
                node.node = _through("_spend", node.node)
                node.args = [_through("_spend", each) for each in node.args]
            case nodes.Getitem(arg=nodes.Slice()) | nodes.List() | nodes.Tuple() | nodes.Dict():
                return _through("_spend", node)
        return node


def _through(name: str, value: nodes.Expr) -> nodes.Expr:
    if isinstance(value, nodes.Const):
        return value
    return nodes.Filter(
        value, name, [], [], None, None, lineno=value.lineno, environment=value.environment
    )
