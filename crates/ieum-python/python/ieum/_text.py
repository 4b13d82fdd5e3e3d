"""The jobs on text."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self, overload

from . import _native
from ._frames import Data, PathLike, source
from ._progress import Listener
from ._records import checked_top
from .errors import InputError

Span = tuple[int, int]


class Name(NamedTuple):
    """A name in a text, such that `text[name.start : name.end] == name.text`."""

    start: int
    end: int
    text: str
    type: str
    """`person`, `place` or `organisation`."""
    confidence: float
    """The chance that both the span and the type are right."""


class Candidate(NamedTuple):
    """An entity that a mention may mean."""

    entity: str
    title: str
    confidence: float


class Mention(NamedTuple):
    """A name and its entity, such that `text[mention.start : mention.end] == mention.text`."""

    start: int
    end: int
    text: str
    type: str
    """`person`, `place`, `organisation`, `other`, or a type of your own."""
    confidence: float
    """The chance that the span is a mention and that `entity` is right."""
    entity: str | None
    """The entity's id, or `None` for something that the linker does not know."""
    title: str | None
    mention_probability: float
    nil_probability: float
    url: str | None
    wikidata: str | None
    same_as: str | None
    candidates: Sequence[Candidate]
    """The likeliest entities, if `top` asked for them."""


def _listed(texts: Any) -> list[str]:
    """A missing text, as a frame's column may have, is an empty one."""
    if isinstance(texts, str):
        return [texts]
    if hasattr(texts, "to_pylist"):
        texts = texts.to_pylist()
    elif hasattr(texts, "fillna"):
        texts = texts.astype(object).fillna("")
    if hasattr(texts, "columns"):
        raise TypeError("texts must be one column of a frame, not all of it")
    return ["" if text is None else text for text in texts]


@overload
def names(  # type: ignore[overload-overlap]
    texts: str, language: str | None = None, *, progress: bool | None = None
) -> list[Name]: ...
@overload
def names(
    texts: Iterable[str | None], language: str | None = None, *, progress: bool | None = None
) -> list[list[Name]]: ...
def names(
    texts: str | Iterable[str | None], language: str | None = None, *, progress: bool | None = None
) -> list[Name] | list[list[Name]]:
    """Finds the people, places and organisations in Korean or Chinese text.

    Args:
        texts: Texts, or one.
        language: `ko` or `zh`. By default each sentence goes by its script.
        progress: Whether to show it. By default a notebook and a terminal do.

    Returns:
        The names of each text, or of the one.
    """
    with Listener(progress) as listener:
        rows = _native.names(_listed(texts), language, listener)
    found = [[Name._make(name) for name in row] for row in rows]
    return found[0] if isinstance(texts, str) else found


class Linker:
    """Links the names in text to the entities of a knowledge base.

    Threads may share one. It pickles by its path, so another process opens the same folder.
    """

    def __init__(
        self, path: PathLike, threshold: float | None = None, same_as: PathLike | None = None
    ) -> None:
        """The same as `open`."""
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError("threshold must be from 0 to 1")
        self.path = Path(path).absolute()
        self._choices = (threshold, None if same_as is None else Path(same_as).absolute())
        self._native = _native.Linker(self.path, *self._choices, Listener(False))

    @classmethod
    def open(
        cls, path: PathLike, *, threshold: float | None = None, same_as: PathLike | None = None
    ) -> Self:
        """Opens a folder that `train` or `ieum linker train` made.

        Args:
            path: The folder.
            threshold: Report the spans whose chance of being a mention is above this.
            same_as: A file of matches, which gives each entity its counterpart.
        """
        return cls(path, threshold, same_as)

    @classmethod
    def train(
        cls,
        entities: Data,
        out: PathLike,
        *,
        corpus: PathLike | Iterable[PathLike] = (),
        triples: PathLike | None = None,
        language: str | None = None,
        encoding: str = "utf-8",
        seed: int = 0,
        progress: bool | None = None,
    ) -> Self:
        """Makes a linker in the folder `out`, replacing any that is there, and opens it.

        Args:
            entities: A frame or a file with `id`, and perhaps `title`, `aliases` and `description`.
            out: The folder.
            corpus: Files of documents with their mentions marked. There need be none.
            triples: A file with a graph over the entities' ids.
            language: `ko` or `zh`. By default the entities show it.
            encoding: Of text files.
            seed: Of all random choices.
            progress: Whether to show it. By default a notebook and a terminal do.
        """
        files = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
        with Listener(progress) as listener:
            _native.train(
                source(entities, "entities", encoding),
                Path(out),
                [Path(file) for file in files],
                None if triples is None else Path(triples),
                language,
                seed,
                listener,
            )
        return cls(out)

    @overload
    def link(  # type: ignore[overload-overlap]
        self,
        texts: str,
        spans: Iterable[Span] | None = None,
        *,
        top: int | None = None,
        progress: bool | None = None,
    ) -> list[Mention]: ...
    @overload
    def link(
        self,
        texts: Iterable[str | None],
        spans: Iterable[Iterable[Span]] | None = None,
        *,
        top: int | None = None,
        progress: bool | None = None,
    ) -> list[list[Mention]]: ...
    def link(
        self,
        texts: str | Iterable[str | None],
        spans: Iterable[Any] | None = None,
        *,
        top: int | None = None,
        progress: bool | None = None,
    ) -> list[Mention] | list[list[Mention]]:
        """Finds every name and says which entity it is, if any.

        Args:
            texts: Texts, or one.
            spans: For each text, the starts and ends to link, in place of those it would find.
            top: List so many of each mention's likeliest entities.
            progress: Whether to show it. By default a notebook and a terminal do.

        Returns:
            The mentions of each text, or of the one.
        """
        listed = _listed(texts)
        given: list[list[Span] | None] = [None] * len(listed)
        if spans is not None:
            rows = [spans] if isinstance(texts, str) else spans
            given = [[(span[0], span[1]) for span in row] for row in rows]
        if len(given) != len(listed):
            raise InputError(f"there are {len(listed)} texts, and spans for {len(given)}")
        with Listener(progress) as listener:
            found = self._native.link(
                list(zip(listed, given, strict=True)), checked_top(top), listener
            )
        linked = [[_mention(fields) for fields in row] for row in found]
        return linked[0] if isinstance(texts, str) else linked

    def __len__(self) -> int:
        """The number of entities."""
        return len(self._native)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path, *self._choices)

    def __repr__(self) -> str:
        return f"<Linker of {len(self):,} entities in {self.path}>"


def _mention(fields: tuple[Any, ...]) -> Mention:
    mention = Mention._make(fields)
    if not mention.candidates:
        return mention
    return mention._replace(candidates=[Candidate._make(it) for it in mention.candidates])
