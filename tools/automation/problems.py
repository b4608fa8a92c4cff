"""Mistakes in a job or a rule, worded for whoever made them."""

from tools.caller import Principal
from tools.translation import Text


class Problem(ValueError):
    """Reads as English where the reader is not known, as in an error about the config."""

    def __init__(self, text: Text, /, **values: object) -> None:
        super().__init__(text.render("en", **values))
        self.text = text
        self.values = values


def worded(error: BaseException, reader: Principal) -> str:
    return reader.say(error.text, **error.values) if isinstance(error, Problem) else str(error)
