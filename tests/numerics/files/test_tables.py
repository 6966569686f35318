import numpy as np
import pytest
from numpy.testing import assert_allclose

from powerproof.errors import InputError
from powerproof.numerics.files import read_channels, read_powers, tables
from powerproof.numerics.instances import instances

EXPECTED = [[[4.5, 1.5], [0.25, 9.5]], [[1.5, 2e-10], [3.5, 0.125]]]
ROWS = "4.5,1.5,0.25,9.5\n1.5,2e-10,3.5,0.125\n"
HEADER = "g11,g12,g21,g22\n"
EUROPEAN = ROWS.replace(",", ";").replace(".", ",")


def with_cells(before, after):
    return "".join(f"{before.format(n)}{row}{after}\n" for n, row in enumerate(ROWS.split()))


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "h.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "h.csv"

    return save


ORDINARY = {
    "bare": ROWS,
    "header": HEADER + ROWS,
    "column-major header": "g11,g21,g12,g22\n" + ROWS,
    "header of digits": "1_1,1_2,2_1,2_2\n" + ROWS,
    "byte-order mark": "\ufeff" + ROWS,
    "Windows lines": ROWS.replace("\n", "\r\n"),
    "old Mac lines": ROWS.replace("\n", "\r"),
    "title": "Channels of run 3\n\n" + ROWS,
    "title with a year, padded": "Channels,2024,,\n,,,\n" + HEADER + ROWS + ",,,\n",
    "title that starts like a MAT file": "MATLAB export\n" + ROWS,
    "title in a Windows code page": "Dämpfung in µW\n".encode("cp1252") + ROWS.encode(),
    "decimal commas": EUROPEAN,
    "decimal commas, all dressed": "\ufeffsep=;\nKanäle, Lauf 3;;;\na;b;c;d\n" + EUROPEAN,
    "tabs with decimal commas": EUROPEAN.replace(";", "\t"),
    "semicolons with points": ROWS.replace(",", ";"),
    "aligned with spaces": with_cells("   ", " ").replace(",", "   "),
    "spaces after commas": ROWS.replace(",", ", "),
    "quoted": with_cells('"', '"').replace(",", '","'),
    "trailing separators": with_cells("", ","),
    "numpy comment": "# 2 samples, 2 users, seed 3, run 4\n" + ROWS,
    "pandas": ",0,1,2,3\n" + with_cells("{},", ""),
    "pandas with no index": "0,1,2,3\n" + ROWS,
    "named index": "sample," + HEADER + with_cells("s{},", ""),
    "numbered header after an index": "sample,11,12,21,22\n" + with_cells("{},", ""),
    "R": '"","1","2","3","4"\n' + with_cells('"{}",', ""),
    "units": HEADER + "W/W,W/W,W/W,W/W\n" + ROWS,
    "units and an index": "id," + HEADER + "[-],[lin],[lin],[lin],[lin]\n" + with_cells("{},", ""),
    "units, none for the index": HEADER.replace("\n", ",id\n-,-,-,-,\n") + with_cells("", ",7"),
    "units under numbers": ",0,1,2,3\n,lin,lin,lin,lin\n" + with_cells("{},", ""),
    "index last": HEADER.replace("\n", ",Sample ID\n") + with_cells("", ",7"),
    "index second": "site,index," + HEADER + with_cells("roof,{},", ""),
    "squares in the names": "|h11|^2,|h12|^2,|h21|^2,|h22|^2\n" + ROWS,
    "counted names": "g01,g02,g03,g04\n" + ROWS,
    "remarks": HEADER.replace("\n", ",remark\n") + ROWS.replace("9.5", "9.5,checked"),
}


@pytest.mark.parametrize("text", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_files_read_like_clean_ones(saved, plain, text):
    assert read_channels(saved(text), **plain).gains.tolist() == EXPECTED


@pytest.mark.parametrize("text", ["3+4i,1+0i,0-2i,1e1+0i", "(3+4j),(1+0j),(0-2j),(10+0j)"])
def test_complex_text_from_matlab_and_numpy(saved, text):
    assert_allclose(
        read_channels(saved(text), layout="rx-tx", noise=1).gains, [[[25, 1], [4, 100]]]
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROWS.replace("4.5", "4.5x"), r"line 1 \(sample 0\) has '4.5x'"),
        ("NA,NA,NA,NA\n" + ROWS, "sample 0 has nan"),
        (HEADER + ROWS.replace("3.5", ""), r"line 3 \(sample 1\) has an empty cell"),
        (HEADER + ROWS.replace("3.5", "(3.5)"), r"has '\(3.5\)'"),
        (ROWS + "1,2,3\n", r"line 3 \(sample 2\) has 3 values where 4"),
        (EUROPEAN + "1.234;1;1;1\n", "line 1 has a comma in a value and line 3 a point"),
        ("1.000,5;" * 4 + "\n" + EUROPEAN, "line 1 has a comma"),
        ('"1,234",2,3,4\n', "decimals or thousands"),
        ("0,1,2,3\n80,110,105,75\n", "could be column names or a sample"),
        *(
            (f"{names}\n{rows}", r"line 1 \(.*\) could be column names or a sample")
            for names in ("11,12,21,22", "00,10,01,11", "1,2,3,4", "1.1,1.2,2.1,2.2")
            for rows in (ROWS, "80,110,105,75\n")
        ),
        ("g11,g12,g21\n" + "1,2,3.5\n" * 3, r"header names 3 columns.*'g11', 'g12', 'g21'"),
        ("a,b,c\n" + "1,2,3.5\n" * 3, "missing column.*--sample-axis none"),
        ("g11,g12,g21\n" + "1,2,3.5\n" * 4, "missing column.*--sample-axis last"),
        ("trial," + HEADER + with_cells("{},", ""), "5 columns.*'trial'"),
        ("g11,g12,g21,snr\n" + ROWS, "'snr'.* does not name each entry"),
        ("g11,g12,g13,g21\n" + ROWS, "does not name each entry"),
        ("g11,g12,g12,g22\n" + ROWS, "does not name each entry"),
        ("g11,g22,g12,g21\ndB,dB,dB,dB\n" + ROWS, "out of order"),
        ("g22,g21,g12,g11\n" + ROWS, "out of order"),
        ("1,2,3,4,5\n" * 9, "not K\\*K for any K"),
        (HEADER, "no row of plain numbers"),
    ],
)
def test_doubtful_files_are_refused_with_the_place(saved, plain, text, cause):
    with pytest.raises(InputError, match=cause):
        read_channels(saved(text), **plain)


def test_a_header_shows_that_rows_are_samples(saved, plain):
    with pytest.raises(InputError, match="--sample-axis"):
        read_channels(saved(ROWS * 2), **plain)
    assert read_channels(saved(HEADER + ROWS * 2), **plain).gains.tolist() == EXPECTED * 2


@pytest.mark.parametrize("text", [HEADER + "1,2,3,4\n5,6,7,8", "1.0,2,3,4\n5,6,7,8"])
def test_a_sample_that_counts_can_be_told_from_a_header(saved, plain, text):
    assert read_channels(saved(text), **plain).gains.ravel().tolist() == [*range(1, 9)]


@pytest.mark.parametrize(("header", "axis"), [("tx1,tx2", None), ("0,1", None), ("a,b", "none")])
def test_one_matrix_may_have_a_header(saved, plain, header, axis):
    read = read_channels(saved(f"{header}\n4.5,1.5\n0.25,9.5"), sample_axis=axis, **plain)
    assert read.gains.tolist() == EXPECTED[:1]


@pytest.mark.parametrize("users", [3, 5, 9, 10, 12])
@pytest.mark.parametrize("name", ["g{k}{j}", "H_{k}_{j}", "rx{k}tx{j}", "g{flat}", "x{flat:03}"])
@pytest.mark.parametrize("first", [0, 1])
def test_whole_headers_are_accepted_for_any_number_of_users(saved, plain, users, name, first):
    names = [
        name.format(k=flat // users + first, j=flat % users + first, flat=flat + first)
        for flat in range(users**2)
    ]
    assert read_channels(saved(",".join(names) + "\n" + "1.5," * users**2), **plain).users == users


def test_on_off_powers_are_not_taken_for_a_header(saved):
    powers = read_powers(saved("0,1\n1,0\n0.5,1\n"), instances(np.ones((3, 2, 2))))
    assert powers.tolist() == [[0, 1], [1, 0], [0.5, 1]]


def test_users_sorted_as_text_are_refused(saved):
    names = sorted(f"p{user}" for user in range(1, 12))
    with pytest.raises(InputError, match="'p1', 'p10', 'p11', 'p2'"):
        read_powers(saved(",".join(names) + "\n" + "1," * 11), instances(np.ones((11, 11))))


def test_rows_below_those_examined_are_read(saved, plain):
    assert read_channels(saved(EUROPEAN * 101), **plain).gains.tolist() == EXPECTED * 101


def test_text_past_the_limit_is_refused(saved, plain, monkeypatch):
    monkeypatch.setattr(tables, "MAX_TEXT_BYTES", 10)
    with pytest.raises(InputError, match="limit of 10 bytes"):
        read_channels(saved(ROWS), **plain)
