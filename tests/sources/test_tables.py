import csv
import io
import json
import re
import tracemalloc
from dataclasses import asdict

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from aeneas_db.errors import AeneasError
from aeneas_db.sources import reading
from aeneas_db.sources.reading import read_paths
from aeneas_db.sources.records import Record
from sources.samples import Read

HEADER = ["identifier", "leiden", "province", "not_before", "not_after", "source"]
ROWS = [
    ["1", 'Iovi, Iunoni; "Minervae"\n〚Getae〛 |(centuria)', "GeS", "-27", "14", "Köln, CIL"],
    ["2", "", "", "", "", ""],
]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([int(cell) if cell.lstrip("-").isdigit() else cell for cell in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


CLEAN = delimited([HEADER, *ROWS])
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SAVED_AGAIN = {
    "byte-order mark.csv": "\ufeff" + CLEAN,
    "Windows.CSV": CLEAN.replace("\n", "\r\n"),
    "old Mac.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"),
    "tabs.txt": delimited([HEADER, *ROWS], delimiter="\t"),
    "spaced.csv": delimited([HEADER, *ROWS], quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "title.csv": delimited([["Stones; all, by id"], [], HEADER, ROWS[0], [""] * 6, ROWS[1]]),
    "words.csv": delimited(
        [["ID", "Text ", "PROVINCE", "Not before", "notAfter", "source"], *ROWS]
    ),
    "reversed.csv": delimited([[*row[::-1], ""] for row in (HEADER, *ROWS)]),
    "total.csv": CLEAN + "Total,,,-27,14,",
    "decomposed.csv": CLEAN.replace("ö", "o\u0308"),
    "joined.csv": delimited([HEADER, ROWS[0], HEADER, ROWS[1][:2]]),
    "sheets.xlsx": workbook([["Notes"]], [["Stones"], [], HEADER, ROWS[0]], [HEADER, ROWS[1]]),
    "array.json": "\ufeff" + json.dumps(OBJECTS, indent=1),
    "lines.jsonl": "\n\n".join(map(json.dumps, OBJECTS)),
}


def test_a_plain_csv_gives_records_named_after_the_file(write):
    path = write("stones.csv", CLEAN)
    first, second = Read(path).records
    assert (first.source, first.identifier, first.leiden) == ("stones", "1", ROWS[0][1])
    assert (first.province, first.not_before, first.not_after) == ("Germania superior", -27, 14)
    assert first.metadata == {"source": "Köln, CIL"}
    assert (second.leiden, second.location) == ("", f"{path}, line 4")


@pytest.mark.parametrize("name", SAVED_AGAIN)
def test_a_table_saved_another_way_gives_the_same_records(write, name):
    read = Read(write(name, SAVED_AGAIN[name]), source="stones")
    assert read.refusals == []
    assert read.contents == Read(write("stones.csv", CLEAN)).contents


UNREADABLE = {
    "empty.csv": ("", "empty"),
    "blank.csv": ("\n,,\n", "no rows"),
    "header.csv": ("identifier,leiden\n", "no rows"),
    "latin.csv": ("identifier,leiden\n1,Köln".encode("cp1252"), "not in UTF-8"),
    "wide.csv": (CLEAN.encode("utf-16"), "not in UTF-8"),
    "italian.csv": ("id;Testo\n1;Silvano", "'id', 'Testo'; name it with --column leiden=NAME"),
    "long.csv": ("x" * 4_000_001, "limit"),
    "renamed.xlsx": (CLEAN, "not a readable .xlsx"),
    "method.xlsx": (
        re.sub(rb"(?s)(PK\x01\x02.{6})\x08", rb"\1c", workbook([HEADER])),
        "not a readable .xlsx",
    ),
    "notes.xlsx": (workbook([["Notes"]]), "no identifier column among 'Notes'"),
    "cut.json": ('[{"id": 1, "te', "not valid JSON"),
    "object.json": ('{"name": "x"}', "not a JSON array"),
    "keys.jsonl": ('{"id": 1}\n' * 100, "no leiden column"),
    "deep.json": ('[{"id": 1, "text": "a", "x": ' + "[" * 9999 + "]" * 9999 + "}]", "limit"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_table_is_refused_once_with_its_cause(write, name):
    content, cause = UNREADABLE[name]
    read = Read(write(name, content))
    assert cause in read.cause
    assert read.items == read.refusals


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("t.csv", "2,Iovi, Iunoni", "3 cells"),
        ("t.csv", "2", "1 cells"),
        ("t.csv", ",Iovi", "no identifier"),
        ("t.csv", '2,"Iovi', "quotation mark"),
        ("t.csv", '2,"Iovi" Iunoni', "quotation mark"),
        ("t.jsonl", '{"id": 2', "not valid JSON"),
        ("t.jsonl", "[2]", "not a JSON object"),
        ("t.jsonl", '{"id": 2, "text": {}}', "holds an object"),
    ],
)
def test_a_bad_row_stops_nothing_else(write, name, bad, cause):
    top, row = ("id,text", "%d,a") if name == "t.csv" else ("", '{"id": %d, "text": "a"}')
    path = write(name, "\n".join([top, row % 1, bad, row % 3, row % 4]))
    read = Read(path)
    assert cause in read.cause
    assert read.refusals[0].location == f"{path}, line 3"
    assert read.identifiers == ["1", "3", "4"]
    assert read.records[-1].location == f"{path}, line 5"


def test_columns_can_be_named(write):
    path = write("t.csv", "Numero,Testo,text,Banca\n7,Silvano,a remark,edr")
    columns = {"identifier": "numero", "leiden": "Testo", "source": "Banca"}
    record = Read(path, columns=columns).record
    assert (record.source, record.identifier, record.leiden) == ("edr", "7", "Silvano")
    assert record.metadata == {"text": "a remark"}
    assert "no column is named 'Anno'" in Read(path, columns=columns | {"date": "Anno"}).cause
    with pytest.raises(AeneasError, match="'testo' is not a field"):
        read_paths([path], columns={"testo": "leiden"})


def test_unnamed_and_repeated_columns_are_kept(write):
    record = Read(write("t.csv", "id,text,note,,note\n1,a,b,c,d")).record
    assert record.metadata == {"note": "b", "column 4": "c", "note 5": "d"}


def test_nothing_that_postgresql_refuses_is_left_in_a_record(write):
    line = r'{"id": "1\u0000", "text": "a\u0000\ud800", "k\u0000": [NaN, {"x": "\u0000"}]}'
    record = Read(write("t.jsonl", line)).record
    assert (record.identifier, record.leiden) == ("1", "a?")
    assert record.metadata == {"k": [None, {"x": ""}]}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text('a1,;"\n\r\0 <', max_size=40))
def test_any_text_under_a_header_gives_records_or_refusals(write, body):
    read = Read(write("t.csv", "id,text\n" + body))
    assert read.records or read.refusals
    assert "\\u0000" not in json.dumps([asdict(record) for record in read.contents])


@pytest.mark.parametrize("name", ["t.csv", "t.json"])
def test_memory_is_flat_in_the_number_of_rows(write, monkeypatch, name):
    monkeypatch.setattr(reading, "PART_BYTES", 10_000)

    def peak(count):
        rows = [{"id": number, "text": "Silvano " * 100} for number in range(count)]
        table = delimited([["id", "text"], *(row.values() for row in rows)])
        path = write(name, table if name == "t.csv" else json.dumps(rows))
        tracemalloc.start()
        try:
            assert sum(isinstance(item, Record) for item in read_paths([path])) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(200) * 1.5 > peak(2000)
