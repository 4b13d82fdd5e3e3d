"""A spaCy component that sets `doc.ents`: `nlp.add_pipe("ieum", config={"linker": "folder"})`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ._text import Linker, Mention, Name, names


class Component:
    """Gives each name its type as `label_` and, with a linker, its entity or `NIL` as `kb_id_`."""

    def __init__(self, linker: Linker | None = None) -> None:
        self.linker = linker

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            texts = [doc.text for doc in batch]
            rows: Sequence[Sequence[Name | Mention]] = (
                names(texts, progress=False)
                if self.linker is None
                else self.linker.link(texts, progress=False)
            )
            for doc, found in zip(batch, rows, strict=True):
                _mark(doc, found)
                yield doc


@Language.factory("ieum", default_config={"linker": None}, assigns=["doc.ents"], retokenizes=True)
def make_component(nlp: Language, name: str, linker: str | None) -> Component:
    """Without a linker's folder, it only finds names."""
    return Component(None if linker is None else Linker.open(linker))


def _mark(doc: Doc, found: Sequence[Name | Mention]) -> None:
    _split_tokens(doc, {edge for name in found for edge in (name.start, name.end)})
    spans = (
        doc.char_span(
            name.start,
            name.end,
            label=name.type,
            kb_id=(name.entity or "NIL") if isinstance(name, Mention) else "",
            alignment_mode="contract",
        )
        for name in found
    )
    doc.set_ents([span for span in spans if span])


def _split_tokens(doc: Doc, edges: set[int]) -> None:
    """An entity is made of whole tokens, and a Korean name ends before its particle."""
    with doc.retokenize() as retokenizer:
        for token in doc:
            cuts = [at for at in range(1, len(token)) if token.idx + at in edges]
            if cuts:
                pieces = [token.text[a:b] for a, b in pairwise([0, *cuts, len(token)])]
                first = (token, 0)
                heads = [first if token.head == token else token.head, *[first] * len(cuts)]
                retokenizer.split(token, pieces, heads=heads)
