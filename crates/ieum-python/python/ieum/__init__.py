"""Ieum matches, deduplicates and merges records, and links Korean and Chinese text to entities.

>>> import ieum
>>> [(name.text, name.type) for name in ieum.names("他去年在上海工作。")]
[('上海', 'place')]
"""

import os

from . import _native
from ._records import align, dedupe, merge
from ._text import Candidate, Linker, Mention, Name, names
from .errors import Error, FileError, InputError

__all__ = [
    "Candidate",
    "Error",
    "FileError",
    "InputError",
    "Linker",
    "Mention",
    "Name",
    "align",
    "dedupe",
    "merge",
    "names",
]
__version__ = _native.VERSION

# Workers in candle's own pool would spin beside Ieum's, and a forked child would wait for them for
# ever. Only this variable sizes the pool, and it is read once, so it is set for that one call.
if "CANDLE_NUM_THREADS" not in os.environ:
    os.environ["CANDLE_NUM_THREADS"] = "1"
    try:
        _native.size_candle_pool()
    finally:
        del os.environ["CANDLE_NUM_THREADS"]
