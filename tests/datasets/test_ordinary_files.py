import gzip
import json
import re
import subprocess
import sys
from datetime import date

import numpy as np
import pandas as pd
import pytest
import xlwt
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from clusterbook.datasets import open_table, read_table, write_labelled
from clusterbook.datasets.files import delimited, formats
from clusterbook.datasets.files.text import decode

HEADER = "shop,length,mass\n"
ROWS = ["Café,1.5,10\n", "Bo,2.25,30\n", "Cy,4,20\n", "Di,8.5,70\n"]
BODY = "".join(ROWS)
SHOPS = pd.DataFrame(
    {
        "shop": ["Café", "Bo", "Cy", "Di"],
        "length": [1.5, 2.25, 4, 8.5],
        "mass": [10, 30, 20, 70],
    }
)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    file = tmp_path_factory.mktemp("files") / "table.csv"

    def opened(content, **options):
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return open_table(file, **options)

    return opened


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_one_odd_letter_is_decoded_wherever_it_is(encoding):
    for word in [
        "Café",
        "£12",
        "€5",
        "O’Brien",
        "°C",
        "Søren",
        "Muñoz",
        "É",
        "½",
        "Šárka",
    ]:
        for rows in (0, 30_000):
            text = "a,b\r\n" + "x,1.25\r\n" * rows + f"{word},2\r\n"
            assert decode(text.encode(encoding)) == text


def test_decoding_loads_neither_pandas_nor_scikit_learn():
    code = "import sys, clusterbook.datasets.files.text; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "chardet" in loaded and not {"pandas", "sklearn"} & set(loaded)


SURVEY = "Your shop?,How long?,How heavy?\n" + ",".join(
    f'"{{""ImportId"":""QID{i}""}}"' for i in range(3)
)
FORMS = {
    "windows": ((HEADER + BODY).encode("cp1252"), [2, 3, 4, 5]),
    "gzip": (gzip.compress((HEADER + BODY).encode()), [2, 3, 4, 5]),
    "spaces": ((HEADER + BODY).replace(",", " "), [2, 3, 4, 5]),
    "aligned": (SHOPS.to_string(index=False), [2, 3, 4, 5]),
    "spaces, commas": (SHOPS.to_csv(index=False, sep=" ", decimal=","), [2, 3, 4, 5]),
    "units": (HEADER + ",mm,(kg)\n" + BODY, [3, 4, 5, 6]),
    "survey": (f"{HEADER}{SURVEY}\n{BODY}", [4, 5, 6, 7]),
    "title, gap": (f"Shops\n\n{HEADER}{ROWS[0]}\n{''.join(ROWS[1:])}", [4, 6, 7, 8]),
    "split footnote": (f"{HEADER}{BODY}\nSource: the till, May\n", [2, 3, 4, 5]),
    "total first": (HEADER + "Total,16.25,130\n" + BODY, [3, 4, 5, 6]),
    "total and mean": (f"{HEADER}{BODY}TOTAL:,16.25,130\nMean,4.06,32.5", [2, 3, 4, 5]),
    "subtotals": (
        HEADER
        + "".join([*ROWS[:2], "North total,3.75,40\n", *ROWS[2:]])
        + "South total,12.5,90\nGrand Total,16.25,130\n",
        [2, 3, 5, 6],
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_file_needs_no_argument(opened, form):
    content, rows = FORMS[form]
    source = opened(content)
    assert_frame_equal(source.table, SHOPS)
    assert source.rows.tolist() == rows


def test_what_is_skipped_is_named_by_its_row(opened):
    assert "rows 4, 7, 8" in opened(FORMS["subtotals"][0]).notes[0]
    source = opened(FORMS["units"][0])
    assert "row 2" in source.notes[0] and source.units == {"length": "mm", "mass": "kg"}


@pytest.mark.parametrize("sep", ", \t")
def test_row_names_as_r_writes_them(opened, sep):
    table = opened(("length,mass\n" + BODY).replace(",", sep)).table
    assert_frame_equal(table, SHOPS.rename(columns={"shop": "column_1"}))


def test_a_short_row_is_not_taken_for_the_header_above_row_names(opened):
    with pytest.raises(ValueError, match="row 3.*2 cells, not 3"):
        opened(HEADER + ROWS[0] + "see,below\n" + "".join(ROWS[1:]))


def test_unquoted_decimal_commas_are_not_taken_for_row_names(opened):
    with pytest.raises(ValueError, match="row 2"):
        opened("shop,length\n1,1,5\n2,2,25\n3,4,5\n4,8,5\n")


def test_text_with_spaces_is_one_column(opened):
    assert opened("address\n1 High St\n2 Low St\n3 Mill Rd\n").table.shape == (3, 1)


def test_older_and_open_workbooks_and_parquet(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("shops")
    for i, row in enumerate([list(SHOPS), *SHOPS.to_numpy().tolist()]):
        for j, value in enumerate(row):
            sheet.write(i + 2, j + 1, value)
    book.save(tmp_path / "a.xls")
    SHOPS.to_excel(tmp_path / "a.ods", index=False, startrow=2, startcol=1)
    types = [DataType.string(), DataType.float64(), DataType.int64()]
    columns = {name: Array(SHOPS[name].tolist(), t) for name, t in zip(SHOPS, types)}
    write_parquet(Table.from_pydict(columns), tmp_path / "a.parquet")
    for name, first in {"a.xls": 4, "a.ods": 4, "a.parquet": 2}.items():
        source = open_table(tmp_path / name)
        assert_frame_equal(source.table, SHOPS)
        assert source.rows[0] == first


def test_a_far_cell_or_a_gzip_that_swells_is_refused(tmp_path, opened, monkeypatch):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as writer:
        SHOPS.to_excel(writer)
        writer.sheets["Sheet1"].write("XFD1048576", "stray")
    with pytest.raises(ValueError, match="17,179,869,184 cells"):
        read_table(tmp_path / "a.xlsx")
    monkeypatch.setattr(formats, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="once unpacked"):
        opened(gzip.compress(b"a\n" * 1000))
    with pytest.raises(ValueError, match="damaged gzip"):
        opened(FORMS["gzip"][0][:-9])


def test_a_firm_called_total_and_a_rating_of_average_are_data(opened):
    firms = opened(HEADER + "".join([*ROWS[:2], "Total,3,9\n", *ROWS[2:]]))
    assert len(firms.table) == 5 and "Row 4" in firms.notes[0]
    ratings = "rating,age\nAverage,30\nGood,20\nPoor,40\nAverage,30\n"
    assert len(opened(ratings).table) == 4
    remarks = "said,stars\na,2\nb,3\ntotal mess,5\nc,1\nd,1\ntotal joy,4\ne,1\n"
    assert len(opened(remarks).table) == 7
    first = HEADER + "Total,3,9\n" + BODY
    with pytest.raises(ValueError, match="row 2.*totals=True"):
        opened(first)
    assert [len(opened(first, totals=t).table) for t in (True, False)] == [4, 5]
    assert len(opened(f"{HEADER}{BODY}Total,16.25,130", last_row=6).table) == 5


@pytest.mark.parametrize("filler", [0, 300], ids=["short", "long"])
@pytest.mark.parametrize(
    ("name", "cells", "is_code"),
    [
        ("a", ["447138162000", "+447138162072"], True),
        ("a", ["1.2", "1.1", "1.10"], True),
        ("a", ["12", "1E2"], True),
        ("a", ["12", "007"], True),
        ("a", ["12", "00"], True),
        ("customer_id", ["12", "1.20"], True),
        ("customer_id", ["12", "3.00"], True),
        ("customer_id", ["12", "1000000000000000"], True),
        ("customer_id", ["12", "3.0", "-4"], False),
        ("a", ["12", "12345678901234567"], True),
        ("Mobile no.", ["7138162072"], True),
        ("productCode", ["1.20", "3.5"], True),
        ("a", ["-3", "+5"], False),
        ("a", ["2.05", "1.1", "1.10"], False),
        ("a", ["1.5", "1E2", "2e-3"], False),
        ("mobile minutes", ["120", "3000000"], False),
        ("cross section", ["1.20", "3.5"], False),
    ],
)
def test_codes_stay_text_and_measurements_do_not(opened, filler, name, cells, is_code):
    cells = cells[:1] * filler + cells
    column = opened(f"{name},b\n" + "".join(f"{c},x\n" for c in cells)).table[name]
    assert column.tolist() == (cells if is_code else list(map(float, cells)))


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("spelling", ["{}", '"{}"', "\t{}", '" {}"', "{} "])
@pytest.mark.parametrize(
    ("usual", "code"), [("12", "007"), ("12", "1E2"), ("1.1", "1.10")]
)
def test_a_late_code_keeps_only_its_own_column_text(
    opened, place, spelling, usual, code
):
    last = [spelling.format(code) if i == place else usual for i in range(3)]
    rows = [[*"abc", "d"], *[[usual] * 3 + ['"x,\ny"']] * 300, [*last, "z"]]
    table = opened("\r\n".join(map(",".join, rows))).table
    expected = [code if i == place else float(usual) for i in range(3)]
    assert table.iloc[-1, :3].tolist() == expected


def test_section_numbers_do_not_settle_the_decimal_mark(opened):
    table = opened("part;x\n" + "1.1;2,5\n1.10;3\n" * 150).table
    assert table[:2].to_numpy().tolist() == [["1.1", 2.5], ["1.10", 3]]


@pytest.mark.parametrize("rows", [3, 300])
def test_a_decimal_comma_in_one_column_makes_thousands_in_another(opened, rows):
    table = opened("sold,price\n" + "1.234,7\n" * rows + '12,"1.000,5"\n').table
    assert table["sold"].tolist() == [1234] * rows + [12]


def test_a_short_wide_file_keeps_its_codes_and_gaps(opened):
    rows = [[f"g{i}" for i in range(250)], ["1.5"] * 250, ["007", "NA", *["2"] * 248]]
    source = opened("\n".join(map(",".join, rows)))
    assert source.table["g0"].tolist() == ["1.5", "007"]
    assert source.table["g1"].isna().tolist() == [False, True]
    assert source.table["g249"].tolist() == [1.5, 2] and len(source.notes) == 2


@pytest.mark.parametrize(
    ("cells", "times"),
    [
        (["1/2/2024 9:05", "25/12/2024 9:05"], ["2024-02-01 9:05", "2024-12-25 9:05"]),
        (["2/1/2024 1:05 PM", "12/25/2024"], ["2024-02-01 13:05", "2024-12-25 0:00"]),
        (
            ["2024-02-01T09:05:00+02:00", "2024-02-01T09:05:00Z"],
            ["2024-02-01 7:05Z", "2024-02-01 9:05Z"],
        ),
        (
            ["2024-02-01T09:05:00+02:00", "2024-02-01T09:05:00"],
            ["2024-02-01 7:05Z", "2024-02-01 9:05Z"],
        ),
    ],
)
def test_times_keep_their_day_hour_and_zone(opened, cells, times):
    table = opened("a,b\n" + "".join(f"{cell},1\n" for cell in cells)).table
    assert table["a"].tolist() == list(map(pd.Timestamp, times))


@pytest.mark.parametrize("content", ["a\n", "a\n\n", "a,b"])
def test_a_header_alone_is_refused(opened, content):
    with pytest.raises(ValueError, match="no rows of data"):
        opened(content)


def test_a_question_mark_among_categories_is_a_gap(opened):
    source = opened("job,age\nnurse,30\n?,40\n")
    assert source.table["job"].isna().tolist() == [False, True]
    assert source.notes == ["In 'job', read ['?'] as missing."]


def test_next_months_single_row_gets_the_types_of_the_first(opened):
    first = opened(
        "code;land;spend;joined;kind;age\n"
        "007;DE;1,5;25/01/2024;a;3\nA12;NA;2,5;26/01/2024;b;lost\n",
        missing=["lost"],
    )
    like = json.loads(json.dumps(first.schema))
    row = "May\nCode;land;spend;joined;kind;age\n12;NA;1,234;01/02/2024;;lost\n"
    table = opened(row, like=like).table
    assert table.iloc[0, :4].to_dict() == {
        "code": "12",
        "land": "NA",
        "spend": 1.234,
        "joined": pd.Timestamp(date(2024, 2, 1)),
    }
    assert table.iloc[0, 4:].isna().all()
    assert table.dtypes.tolist() == first.table.dtypes.tolist()
    with pytest.raises(ValueError, match="'spend' should hold numbers, but row 3"):
        opened(row.replace("1,234", "lots"), like=like)
    with pytest.raises(ValueError, match="version 2"):
        opened(row, like=like | {"version": 2})


def test_a_column_of_numbers_stays_one_when_it_has_only_gaps(opened):
    source = opened("a,b\nx,-\n", like=opened("a,b\nx,1\n").schema)
    assert source.table["b"].dtype == float
    assert source.notes == ["In 'b', read ['-'] as missing."]


def test_amounts_of_every_shape_keep_their_sign_and_size(opened):
    amounts = {"$1,234.50": 1234.5, "($9,876.05)": -9876.05, "-$0.25": -0.25}
    amounts |= {"$-7": -7, "$2.5e-3": 0.0025, "12-": -12, "−$３.５": -3.5}
    table = opened("a\tb\n" + "".join(f"{cell}\tx\n" for cell in amounts)).table
    assert table["a"].tolist() == list(amounts.values())


LATE_CELLS = [
    *("", "NA", "?", "7", "-0.5", "007", "+44", "1E2", "1e+02", "1.1", "1.10", "inf"),
    *(
        " 3",
        "3 ",
        '"4"',
        '"1,500"',
        "1.500",
        "2,5",
        "$3",
        "x",
        "-999",
        '5" pipe',
        "TRUE",
    ),
    *("12345678901234567", '"a\nb"'),
]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.sampled_from([3, 3, 3, 3, 3, 0, 2]).flatmap(
            lambda n: st.lists(st.sampled_from(LATE_CELLS), min_size=n, max_size=n)
        ),
        max_size=3,
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["2", "2.5", "NA"]),
)
def test_the_shortcut_for_long_files_changes_nothing(opened, late, sep, end, early):
    rows = [[*"abc"], *[[str(i), "1", "3"] for i in range(210)], *late, [*"123"]]
    rows[5][1:] = [early, early]
    content = end.join(sep.join(row) for row in rows)

    def outcome():
        try:
            source = opened(content, missing=["-999"])
        except ValueError as error:
            return re.sub(r"\(.*?\) has", "has", str(error))  # less the row's cells
        table = source.table
        return table.to_csv(), table.dtypes.tolist(), list(source.rows), source.notes

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_find_plain", lambda *_: None)
        careful = outcome()
    assert outcome() == careful


def test_rows_of_a_long_file_keep_their_numbers(opened):
    rows = [f"{i + 2},{'NA' if i % 7 else 1.5}" for i in range(400)]
    rows[300:303] = ["", ",", "1,2"]
    source = opened("\n".join(["row,x", *rows]))
    wrong = source.rows[source.rows != source.table["row"]]
    assert wrong.tolist() == [304] and len(source.table) == 398
    assert np.nansum(source.table["x"]) == 1.5 * 57 + 2


LONG = "a,b\n" + "".join(f"{i},{i % 9}.5\n" for i in range(300))


@pytest.mark.parametrize(
    ("end", "message"),
    [
        ("7", "row 302.*1 cells, not 2"),
        ("7,1,2\n8\n", "row 302.*3 cells, not 2"),
        ('7,"1\n8,"2\n', "row 302.*quotation mark"),
        ('7,"1"2\n', "row 302.*quotation mark"),
    ],
)
def test_damage_at_the_end_of_a_long_file_is_found(opened, end, message):
    with pytest.raises(ValueError, match=message):
        opened(LONG + end)


@pytest.mark.parametrize("start", ["a,b\n0,0.5\n", LONG], ids=["short", "long"])
@pytest.mark.parametrize(
    ("sep", "cell", "mark"), [(",.", "-999.0", "-999"), (";,", "-9,9", "-9,9")]
)
def test_a_number_that_marks_a_gap_does_so_in_any_spelling(
    opened, start, sep, cell, mark
):
    content = start.translate(str.maketrans(",.", sep)) + f"7{sep[0]}{cell}\n"
    source = opened(content, missing=[mark])
    assert source.table["b"].isna().tolist()[-2:] == [False, True]
    assert source.notes == [f"In 'b', read [{mark!r}] as missing."]


def test_a_row_of_no_break_spaces_is_empty(opened):
    assert opened("a,b\n1,2\n\xa0,\xa0\n3,4\n").rows.tolist() == [2, 4]


def towns(names):
    return "town,size\n" + "".join(f"{name},{i}\n" for i, name in enumerate(names))


@pytest.mark.parametrize(
    "encoding, names",
    [
        ("cp1251", "Москва Oslo"),
        ("cp1251", "да нет"),
        ("cp932", "東京 大阪"),
        ("cp932", "男 女"),
        ("cp932", "サトウ Oslo"),
        ("gbk", "北京 上海"),
        ("big5", "台北 高雄"),
        ("cp949", "서울 부산"),
        ("cp1253", "Αθήνα Oslo"),
        ("cp1255", "חיפה Oslo"),
        ("cp1256", "القاهرة Oslo"),
        ("cp1250", "Łódź Kraków Wrocław"),
        ("cp1250", "Dvořák Jiří Brno"),
        ("cp1254", "Çağrı İstanbul"),
        ("mac_roman", "Müller Größe José"),
    ],
)
def test_another_encoding_is_refused_until_it_is_named(opened, encoding, names):
    names = names.split()
    content = towns(names).encode(encoding)
    with pytest.raises(ValueError, match="CSV UTF-8.*encoding="):
        opened(content)
    with pytest.raises(ValueError):
        decode(content)
    first = opened(content, encoding=encoding)
    for later in content, towns(names).encode():
        assert opened(later, like=first.schema).table["town"].tolist() == names


WESTERN = (
    "Conceição Þórður Jyväskylä agréée Größe Œuvre L’Haÿ Paral·lel ¿Qué? «Été» à Å €€€ "
    "m² 20°C µg/m³ Nº5 3×4 Zürich–Genève Šárka Sønderjylland ACME™ “É” „Süß“"
)


@pytest.mark.parametrize("name", WESTERN.split())
def test_western_text_is_not_taken_for_garbled(opened, name):
    assert opened(towns([name, "Oslo"]).encode("cp1252")).table["town"][0] == name


COMMENTS = ["Fine", "Late, cold, and dear", "Good; thanks", "Cost 1,200, sadly", "No"]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.permutations(COMMENTS), st.integers(0, 20))
def test_commas_in_one_column_of_comments_are_punctuation(opened, comments, plain):
    comments = [*comments[:2], *["All well"] * plain, *comments[2:]]
    source = opened("\n".join(["comment", *comments]))
    assert source.table.to_dict("list") == {"comment": comments}
    assert not source.notes


def test_a_labelled_column_of_comments_is_an_ordinary_csv(opened, tmp_path):
    source = opened("\n".join(["comment", *COMMENTS]))
    copy = write_labelled(source, pd.Series(range(5), name="n"), tmp_path / "a.csv")
    assert pd.read_csv(copy).to_dict("list") == {"comment": COMMENTS, "n": [*range(5)]}


def test_a_title_does_not_make_a_spaced_table_one_column(opened):
    spaced = (HEADER + BODY).replace(",", ", ")
    assert_frame_equal(opened(f"Shops\n{spaced}").table, SHOPS)
