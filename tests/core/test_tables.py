"""Reading tables of patterns as people save them."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import assim
from assim.core.tables import reading

CLEAN = "name,in1,in_high,out1,out_nasal\npé,1,0.5,1,*\nbä,0,-1.5,0.25,1\nma,1,0,0,0\n"
INPUTS, TARGETS = [[1, 0.5], [0, -1.5], [1, 0]], [[1, np.nan], [0.25, 1], [0, 0]]
FRAME = pd.read_csv(io.StringIO(CLEAN), na_values="*")


def read(content, name="table.csv", **options):
    with open(name, "wb") as file:  # noqa: PTH123
        file.write(content.encode() if isinstance(content, str) else content)
    return assim.read_patterns(name, **options)


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def assert_clean(table):
    assert table.names == ["pé", "bä", "ma"]
    np.testing.assert_array_equal(table.inputs, INPUTS)
    np.testing.assert_array_equal(table.targets, TARGETS)


SAVED = {
    "clean": CLEAN,
    "Excel's UTF-8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "German Excel": CLEAN.replace(",", ";").replace(".", ",").encode("cp1252"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Input and target patterns, 2026\n,,,,\n" + CLEAN,
    "title with the words": "Input, output\n" + CLEAN,
    "blank rows and a source": CLEAN.replace("\n", "\n\n,,,,\n") + "Source: our notes\n",
    "capitals and spaces": CLEAN.replace(
        "name,in1,in_high,out1", "NAME , In1 , INPUT high , Target.1"
    ),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "two files joined": CLEAN.replace("ma,", "name,in1,in_high,out1,out_nasal\nma,"),
    "decomposed, with a real minus": CLEAN.replace("é", "e\u0301").replace("-", "−"),
    "pandas": FRAME.to_csv(),
    "pandas twice": pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(),
    "pandas with quoted commas": FRAME.to_csv(decimal=",", index=False),
    "R's write.csv": '"","in1","in2","out1","out2"\n'
    '"pé",TRUE,0.5,1,NA\n"bä",FALSE,-1.5,0.25,1\n"ma",TRUE,0,0,0\n',
    "R's write.table": '"name" "in1" "in2" "out1" "out2"\n'
    '"1" "pé" 1 0.5 1 NA\n"2" "bä" 0 -1.5 0.25 1\n"3" "ma" 1 0 0 0\n',
    "features": "name,in1,in2,out1,out2\npé,+,0.5,+,?\nbä,–,-1.5,0.25,+\nma,'+,0,-,-\n",
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_file_as_it_is_really_saved_reads_like_the_clean_one(saved):
    assert_clean(read(SAVED[saved]))


def test_a_workbook_reads_like_the_clean_file():
    rows = [
        ["My study"],
        [],
        list(FRAME.columns),
        *FRAME.astype(object).where(FRAME.notna(), None).values.tolist(),
    ]
    assert_clean(read(workbook([["notes"]], rows), "table.XLSX"))
    with pytest.raises(assim.InputError, match="Choose one with --sheet"):
        read(workbook(rows, rows), "two.xlsx")
    assert_clean(assim.read_patterns("two.xlsx", sheet="Sheet2"))


def test_merged_cells_and_uncalculated_formulas_never_pass_for_dont_cares():
    book = openpyxl.load_workbook(io.BytesIO(workbook([["in", "out"], [0, 1], [1, None]])))
    book["Sheet1"].merge_cells("B2:B3")
    book.save("merged.xlsx")
    assert assim.read_patterns("merged.xlsx").targets.tolist() == [[1], [1]]
    with pytest.raises(assim.InputError, match='row 2, column "out": "=1-0"'):
        read(workbook([["in", "out"], [0, "=1-0"]]), "formula.xlsx")


@settings(max_examples=60)
@given(
    seed=st.integers(0, 9999),
    style=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("|", ".")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    missing=st.sampled_from(["*", "?", "NA", "NaN", ""]),
    index=st.booleans(),
)
def test_any_table_survives_any_way_of_saving_it(seed, style, encoding, missing, index):
    rng = np.random.default_rng(seed)
    rows, ins, outs = rng.integers(1, 6, 3)
    inputs = rng.uniform(-9, 9, (rows, ins)).round(rng.integers(0, 5))
    targets = np.where(rng.random((rows, outs)) < 0.3, np.nan, rng.random((rows, outs)).round(3))
    columns = [f"in{n}" for n in range(ins)] + [f"out_é{n}" for n in range(outs)]
    frame = pd.DataFrame(np.hstack([inputs, targets]), columns=columns)
    table = read(
        frame.to_csv(sep=style[0], decimal=style[1], na_rep=missing, index=index).encode(encoding)
    )
    np.testing.assert_array_equal(table.inputs, inputs)
    np.testing.assert_array_equal(table.targets, targets)
    assert table.units == columns[ins:]


def test_columns_that_only_look_like_units_are_unused_and_named():
    table = read("index,in,outcome,out,info\n7,1,x,0,y\n")
    assert (table.inputs.tolist(), table.targets.tolist(), table.names) == (
        [[1]],
        [[0]],
        ["pattern 1"],
    )
    assert table.remarks == ['These columns are not used: "index", "outcome", "info".']


def test_flags_name_the_columns():
    table = read("Vowel,High,Back,in1\ni,1,*,5\n", inputs=["high"], targets=["BACK"])
    assert (table.inputs.tolist(), table.units) == ([[1]], ["Back"])
    with pytest.raises(assim.InputError, match='Did you mean "High"'):
        read("Vowel,High,Back\ni,1,*\n", inputs=["hihg"], targets=["Back"])


def test_sequences_carry_on_through_empty_cells_and_names_stay_distinct():
    table = read("sequence,name,out\nab,a,1\n,a,*\ncd,,0\n", sequences=True)
    assert (table.sequences, table.names) == (["ab", "ab", "cd"], ["ab 1 a", "ab 2 a", "cd 1"])
    assert read("name,in,out\na,0,0\na,1,1\n").names == ["a (1)", "a (2)"]
    with pytest.raises(assim.InputError, match='row 4, column "sequence": "a" comes back'):
        read("sequence,out\na,1\nb,1\na,0\n", sequences=True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("title\n\nin,out_back\n1,0\n1,o\n", 'row 5, column "out_back": "o" is not a number'),
        ("in,out\n1,-\n", "ambiguous in a file with no \\+"),
        ("in,out\n+,-\n+,0\n", "ambiguous in a column of \\+ and -"),
        ("in,out\n*,1\n", "Only a target can be a don't-care"),
        ("in,out\n,1\n", "an empty cell is not a number"),
        ("in,out\n1,2\n", "outside the range of logistic units"),
        ("in,out\n1,-1\n", "--units tanh"),
        ("in,out\ninf,1\n", "not a number"),
        ("in,out\n1e99,1\n", "beyond the limit"),
        ('in,out\n"1,200",1\n', "thousands mark"),
        ("in;out\n1.200;0,5\n", "one decimal mark"),
        ("in,out\n0,5,1\n", "row 2: it has 3 cells"),
        ("in,out1,out2\n1,0\n", "row 2: it has 2 cells"),
        ("in,IN,out\n1,1,1\n", 'two columns are called "in"'),
        ("a,b\n1,0\n", "no target column"),
        ("a;out\n1;0\n", r"header \(a, out\) has no input column"),
        ("in,out\n", "no patterns"),
        ("", "empty"),
        ("\n \n", "empty"),
        (bytes(range(256)) * 4, "binary"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place_and_cause(content, cause):
    with pytest.raises(assim.InputError, match=cause):
        read(content)


def test_other_formats_and_sizes_are_refused():
    with pytest.raises(assim.InputError, match="not an xlsx workbook"):
        read(CLEAN, "table.xlsx")
    with pytest.raises(assim.InputError, match=r"Save it as \.xlsx"):
        read(CLEAN, "table.ods")
    with pytest.raises(assim.InputError, match="the limit is 20,000 patterns"):
        read("in,out\n" + "1,0\n" * (reading.MAX_PATTERNS + 1))
