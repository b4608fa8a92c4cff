"""Regenerates the reference of config keys, commands and tool arguments from the source."""

import sys

from tests.manual.pages import GENERATED, REFERENCE, fresh
from tests.manual.tables import MeaningsError

problems = []
for name in GENERATED:
    try:
        (REFERENCE / name).write_text(fresh(name), encoding="utf-8")
    except MeaningsError as error:
        problems.append(str(error))
sys.exit("\n\n".join(problems) or 0)
