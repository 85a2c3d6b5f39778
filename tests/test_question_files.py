import csv
import io
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import groundmt as gmt

HEADER = ["question", "answer", "reference"]
ROWS = [
    ["Wie groß ist er?", "1234.5", "How big is it?"],
    ['"Dawn" ist; von wem, bitte?', '["Ada, Jr.", 7]', ""],
    ["Welche Postleitzahl?", "01067", "Which postcode?"],
]
EXPECTED = [
    (ROWS[0][0], 1234.5, ROWS[0][2]),
    (ROWS[1][0], ["Ada, Jr.", 7], ""),
    (ROWS[2][0], "01067", ROWS[2][2]),
]


def table(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def records():
    return [dict(zip(("Source", "answer", "reference"), row, strict=True)) for row in EXPECTED]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("questions") / "questions.csv"

    def read(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return gmt.read_questions(path, **options)

    return read


FORMS = {
    "plain": table(),
    "windows": table(lineterminator="\r\n").encode("utf-8-sig"),
    "old mac": table(lineterminator="\r"),
    "unicode text": table(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "german": table(delimiter=";").replace("1234.5", "1.234,5"),
    "thousands": table().replace("1234.5", '"1,234.50"'),
    "unquoted tsv": "\n".join(map("\t".join, [HEADER, *ROWS])),
    "title": "sep=;\nOur questions, 2026;;\n;;\n" + table(delimiter=";"),
    "header case": table([[" Question ", "ANSWER", "Translation"], *ROWS]),
    "plural": "Questions\n" + table([["Questions", "Answers", "Translations"], *ROWS]),
    "empty rows": table([HEADER, [], ROWS[0], ["", " ", ""], *ROWS[1:], [], []]),
    "margins": table([["", *row, ""] for row in (HEADER, *ROWS)], quoting=csv.QUOTE_ALL),
    "joined files": table([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "line break": table().replace("Wie groß ist er?", '"Wie groß\nist  er?"'),
    "fenced": f"```csv\n{table()}```\n",
    "json lines": "\n\n".join(map(json.dumps, records())),
    "json": json.dumps(records(), indent=2),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_questions(read, form):
    assert [(row.source, row.answer, row.reference) for row in read(FORMS[form])] == EXPECTED


WORDS = st.text('ab,;|"\t\n é', max_size=8).map(lambda text: f"x{text}")


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1), st.sampled_from(",;\t"))
def test_any_text_survives_a_spreadsheet(read, rows, separator):
    found = read(table([("source", "reference"), *rows], delimiter=separator))
    assert [(row.source, row.reference) for row in found] == [
        tuple(" ".join(cell.split()) for cell in row) for row in rows
    ]


@pytest.mark.parametrize(
    ("cells", "decimal", "answers"),
    [
        (["1,500", "2,5"], None, [1.5, 2.5]),
        (["1,500", "2.5"], None, [1500, 2.5]),
        (["1.500", "1.000.000"], None, [1500, 1000000]),
        (["1,500"], ",", [1.5]),
        (["0,125", "1 500", "−3", "1,2E+3", "2; 3,5"], None, [0.125, 1500, -3, 1200, [2, 3.5]]),
        (["nan", "1e999", "3.4.2026", "a; b"], None, ["nan", "1e999", "3.4.2026", "a; b"]),
    ],
)
def test_numbers_are_read_as_the_column_writes_them(read, cells, decimal, answers):
    rows = read(table([HEADER[:2], *(["q", cell] for cell in cells)]), decimal=decimal)
    assert [row.answer for row in rows] == answers


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("question,answer\n", "found none"),
        ("Frage;Antwort\nWer?;Ada", "column named source or question.*Frage;Antwort"),
        ("question,answer\nWer?,Ada\nWer, bitte?,Ada", "line 3: expected 2 cells, found 3"),
        ('question,answer\n"a\nb",1\n"Wer?,Ada\nWo?,Rom', "line 4: a quoted cell"),
        ("question;answer\nWie viele?;1,500", r"line 2: the answer 1,500 may be 1\.5 or 1500"),
        ("question,answer\nWer?,Ada\n,Bo", "line 3: the question is missing"),
        ("question,answer\nWer?,#N/A", "line 2: #N/A is a spreadsheet's error"),
        ("question,answer\nWer?,['Ada']", "line 2: expected a JSON list"),
        ("question,split\nWer?,dev", "line 2: expected train or test"),
        ("question,source\nWer?,web", "both source and question"),
        ("question,answer,Answer\nWer?,a,b", "two columns named answer"),
        ('{"source": "a"}\n{"source": 5}', "line 2: expected text as the source"),
        ('{"source": "a"}\n{"source": "b"', "line 2: expected a JSON object"),
        ("question\nWie groß?".encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(gmt.InputError, match=f"questions.csv: .*{message}"):
        read(content)


def test_columns_can_have_other_headings_and_unused_ones_are_named(read, caplog):
    columns = {"source": "Frage", "reference": "question"}
    (row,) = read("frage,question,refrence,split\nWer?,Who?,x,Test", columns=columns)
    assert row == replace(row, line=2, source="Wer?", reference="Who?", split="test")
    assert "ignored the columns refrence" in caplog.text


def test_examples_leave_out_test_rows_and_run_their_queries(tmp_path, caplog):
    task = gmt.QueryTask(str, gmt.Database.load(gmt.load_demo().database))
    count = "answer(count(state(all)))"
    rows = [["a", "", count], ["b", "Askwold, BR; 5", ""], ["c", "13", count], ["d", 1, "", "test"]]
    (tmp_path / "q.csv").write_text(table([["source", "answer", "query", "split"], *rows]))
    examples = gmt.read_examples(tmp_path / "q.csv", task)
    assert [example.answer.answer for example in examples] == [(12,), ("Askwold, BR", "5"), (12,)]
    assert "the first on line 4, differ" in caplog.text
