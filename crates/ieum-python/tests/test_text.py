import json
import pickle
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import spacy
from conftest import Command

import ieum


def test_offsets_index_python_strings_and_a_missing_text_has_no_names() -> None:
    text = "😀𠮷 김민지 교수는 부산에서 일한다."
    for texts in ([text, None], pd.Series([text, None]), pl.Series([text, None])):
        found, none = ieum.names(texts)
        assert [text[name.start : name.end] for name in found] == ["김민지", "부산"]
        assert none == [] and found == ieum.names(text)


def test_text_jobs_give_the_commands_results(linker: ieum.Linker, command: Command) -> None:
    texts = Path("news.txt").read_text(encoding="utf-8").splitlines()
    for found, printed in [
        (ieum.names(texts), command("names", "news.txt")),
        (linker.link(texts), command("link", "--linker", linker.path, "news.txt")),
    ]:
        for row, line in zip(found, printed.splitlines(), strict=True):
            expected = json.loads(line)["mentions"]
            assert expected and len(row) == len(expected)
            for mention, fields in zip(row, expected, strict=True):
                assert fields.items() <= mention._asdict().items()


def test_a_linker_trains_on_a_frame_links_given_spans_and_pickles_by_its_path() -> None:
    linker = ieum.Linker.train(pd.read_csv("entities.csv"), out="linker")
    pickled = pickle.dumps(linker)
    assert len(pickled) < 1000
    (mention,) = pickle.loads(pickled).link("가수 이승철이 노래했다.", [(3, 6)], top=2)
    assert [it.entity for it in mention.candidates] == ["singer", "founder"]
    with pytest.raises(ieum.InputError):
        linker.link("짧다", [(0, 9)])


def test_spacy_gets_entities_also_where_a_name_ends_inside_a_token(linker: ieum.Linker) -> None:
    nlp = spacy.blank("xx")
    nlp.add_pipe("ieum", config={"linker": str(linker.path)})
    text = "가수 이승철이 박지훈 씨와 부산에서 노래를 불렀다."
    doc = nlp(text)
    assert doc.text == text
    assert [(it.text, it.label_, it.kb_id_) for it in doc.ents] == [
        ("이승철", "person", "singer"),
        ("박지훈", "person", "NIL"),
        ("부산", "place", "busan"),
    ]
    assert "singer" in spacy.displacy.render(doc, style="ent", jupyter=False)
