"""`cplib analyze`, on files as people save them."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.distance import pdist
from scipy.stats import ks_2samp

import cplib
from cplib import analysis, cli
from cplib.analysis import sheets, summary

LABELS = np.tile(["cat", "dog", "NA"], 10)
X = np.random.default_rng(0).normal(np.tile(np.eye(3, 4), (10, 1))).round(4)
UNITS = ["u1", "u2", "u3", "u4"]
TABLE = pd.DataFrame(X, columns=UNITS).assign(kind=LABELS)
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")


def by_scipy(x, labels):
    distances, same = pdist(x, "cosine"), pdist(pd.factorize(labels)[0][:, None]) == 0
    return ks_2samp(distances[same], distances[~same]).statistic


@pytest.fixture
def analyze(tmp_path, capsys):
    """Run the command on text or a path, and return its JSON, or its error."""

    def run(content, *options, name="data.csv"):
        path = content
        if isinstance(content, str | bytes):
            path = tmp_path / name
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        label = [] if "--images" in options else ["--label", "kind"]
        failed = cli.main(["analyze", str(path), "--json", *label, *map(str, options)])
        printed = capsys.readouterr()
        return printed.err if failed else json.loads(printed.out)

    return run


def with_cell(row, column, text):
    table = TABLE.astype(object)
    table.loc[row, column] = text
    return table.to_csv(index=False)


SAVED = {
    "clean": CLEAN,
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "title": 'Recordings, by kind,,,\n"a, b"\nkind,three\n\n' + CLEAN,
    "letter case": CLEAN.replace("kind", " KIND "),
    "spaces": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "pandas's index": TABLE.to_csv(),
    "shuffled row numbers": TABLE.assign(k=np.random.default_rng(0).permutation(30)).to_csv(
        index=False
    ),
    "ids": TABLE.assign(subjectID=7, Trial_No=np.arange(30) // 2, t=10 * np.arange(30)).to_csv(
        index=False
    ),
    "dates as numbers": TABLE.assign(on=46_000 + np.arange(30) // 7).to_csv(index=False),
    "times": TABLE.assign(
        **{"Time (s)": np.arange(30) // 2 / 3, "cue": np.sqrt(np.arange(30)), "trial#": 4}
    ).to_csv(index=False),
    "R's row names": TABLE.set_axis(np.arange(30) * 7 % 31).to_csv(sep="\t", index_label=False),
    "NumPy's header": "# " + TABLE[["kind", *UNITS]].to_csv(index=False),
    "a count in each category": TABLE.assign(k=np.arange(30) // 3).to_csv(index=False),
    "text and dates": TABLE.assign(note="s1", day="02.01.2027", on="2027-01-02").to_csv(
        index=False
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_gives_scipys_value_however_it_was_saved(analyze, name):
    found = analyze(SAVED[name])
    assert found["units"] == UNITS
    assert found["categories"] == {"cat": 10, "dog": 10, "NA": 10}
    assert found["categoricality"] == pytest.approx(by_scipy(X, LABELS))
    assert found["low"] < found["categoricality"] < found["high"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.text('ab,;"<0 é', min_size=1).map(lambda t: f"x{'_'.join(t.split())}"),
        min_size=3,
        max_size=3,
        unique=True,
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(".,"),
    st.permutations([*UNITS, "kind"]),
)
def test_what_pandas_writes_is_read_back(tmp_path, names, separator, decimal, order):
    table = TABLE.assign(kind=np.tile(names, 10))[order]
    table.to_csv(tmp_path / "t.csv", sep=separator, decimal=decimal, index=False)
    found = analysis.read_activity(tmp_path / "t.csv", "kind")
    assert found.labels.tolist() == names * 10
    assert found.x == pytest.approx(table[found.units].to_numpy())
    assert sorted(found.units) == UNITS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no table"),
        (CLEAN.replace("kind", "sort"), "The columns seem to be: u1, u2, u3, u4, sort"),
        (CLEAN.replace("u1", "Kind"), "2 columns are headed"),
        (CLEAN.splitlines()[0], "no rows"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("title\n" + with_cell(3, "u2", ""), "Row 6 of column 'u2' has no number"),
        (with_cell(3, "u2", "n/a"), "Row 5 of column 'u2' has no number"),
        (with_cell(3, "u2", "inf"), "Row 5 of column 'u2'"),
        (with_cell(3, "u2", "1,5"), "Row 5 of column 'u2' holds '1,5'"),
        (with_cell(3, "kind", ""), "Row 5 has no label"),
        (with_cell(3, "kind", "Cat"), "'cat' and 'Cat' differ only in letter case"),
        (TABLE.assign(u1="12%").to_csv(index=False), "holds '12%'"),
        (CLEAN + "1,2,3,4,cat,5\n", "Row 32 has more cells"),
        (
            TABLE.assign(note=["x", "y", "DITTO"] * 10).to_csv().replace("DITTO", '"'),
            'stray " in row 4',
        ),
        ("kind\ta\tb\nx\t1.234\t950\nx\t2.345\t3\ny\t7\t9", "1.234 could be a decimal"),
        (CLEAN + CLEAN, "Row 32 of column 'u1' holds 'u1'"),
        ("kind;a;b\nx;1,234;5\nx;2,345;3\ny;7;9", "1,234 could be a decimal"),
        (TABLE.assign(kind="cat").to_csv(index=False), "at least two categories"),
        (TABLE[["u1", "kind"]].to_csv(index=False), "--metric euclidean"),
        (TABLE[["kind"]].to_csv(), "No column looks like"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_doubtful_table_is_refused_with_its_cause(analyze, content, cause):
    assert cause in analyze(content)


def test_options_settle_what_is_ambiguous(analyze):
    text = "kind;trial;a;b\nx;9;1,234;5\nX;2;2,345;3\nx;4;7;9"
    found = analyze(
        text, "--decimal", ",", "--exact-labels", "--units", "TRIAL", "?", "--ignore", "b"
    )
    assert (found["units"], found["categories"]) == (["trial", "a"], {"x": 2, "X": 1})
    assert "No column matches 'u9'" in analyze(CLEAN, "--ignore", "u9")
    assert "--pixels does not apply" in analyze(CLEAN, "--pixels", "0-1")


def test_what_is_left_out_or_repeats_the_label_is_named(analyze):
    found = analyze(TABLE.assign(code=np.arange(30) % 3, note="x").to_csv())
    assert found["left_out"] == {"(column 1)": "counts the rows", "note": "text"}
    assert (found["like_the_label"], found["outweighing_the_rest"]) == (["code"], [])
    assert analyze(TABLE.assign(rt=500 + X[:, 0]).to_csv())["outweighing_the_rest"] == ["rt"]


def test_real_units_are_kept_whatever_their_names_or_order(analyze):
    names = ["time_cell", "stim_pre", "Selectivity index", "run_a"]
    assert analyze(TABLE.set_axis([*names, "kind"], axis=1).to_csv(index=False))["units"] == names
    continuum = pd.DataFrame(np.sort(X, axis=0), columns=UNITS).assign(kind=LABELS)
    assert analyze(continuum.to_csv(index=False))["units"] == UNITS


def test_a_workbook(analyze, tmp_path):
    def saved(*names):
        with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
            pd.DataFrame({"notes": ["none"]}).to_excel(writer, sheet_name="About")
            for name in names:
                TABLE.to_excel(writer, sheet_name=name, startrow=2, startcol=1)
        return tmp_path / "book.xlsx"

    assert analyze(saved("A"))["categoricality"] == analyze(CLEAN)["categoricality"]
    assert "A, B all have" in analyze(saved("A", "B"))
    assert analyze(saved("A", "B"), "--sheet", "B")["units"] == UNITS
    assert "not an .xlsx" in analyze(CLEAN, name="fake.xlsx")


def test_an_archive_of_arrays(analyze, tmp_path):
    def saved(**arrays):
        np.savez(tmp_path / "a.npz", **arrays)
        return tmp_path / "a.npz"

    found = analyze(saved(x=X.reshape(30, 2, 2), kind=LABELS, trial=np.arange(30), rate=100))
    assert found["categoricality"] == pytest.approx(by_scipy(X, LABELS))
    assert list(found["left_out"]) == ["trial"]
    assert "x, z could each be" in analyze(saved(x=X, z=X, kind=LABELS))
    assert len(analyze(saved(x=X, z=X, kind=LABELS), "--units", "z")["units"]) == 4
    found = analysis.read_activity(saved(x=X, raw=X, kind=LABELS), "kind", ignore="raw")
    assert len(found.units) == 4
    assert "x is (4, 30)" in analyze(saved(x=X.T, kind=LABELS))
    assert "x is (4, 30)" in analyze(saved(x=X.T, place=X[:, :2], kind=LABELS))
    assert "Pickled objects are never loaded" in analyze(saved(x=X, kind=LABELS.astype(object)))
    assert "Row 0 has no label" in analyze(saved(x=X, kind=np.r_[np.nan, np.arange(29) % 2]))


def test_limits_refuse_and_large_tables_are_sampled(analyze, monkeypatch, tmp_path):
    exact = analyze(CLEAN)
    monkeypatch.setattr(summary, "_BUDGET", 1000)
    sampled = analyze(CLEAN)
    assert (exact["n_sampled_pairs"], sampled["n_sampled_pairs"]) == (None, 200_000)
    assert sampled["categoricality"] == pytest.approx(exact["categoricality"], abs=0.01)
    monkeypatch.setattr(sheets, "MAX_NUMBERS", 100)
    assert "over 100 numbers" in analyze(CLEAN)
    monkeypatch.setitem(sheets.MAX_BYTES, "npz", 10**6)
    with zipfile.ZipFile(tmp_path / "big.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", bytes(3 * 10**6))
    assert "holds 3 MB" in analyze(tmp_path / "big.npz")


def test_a_subset_keeps_pairs_within_small_categories():
    codes = np.arange(3000) // 2
    assert set(np.bincount(codes[summary.subset(codes, 100, 0)])) == {0, 2}


def test_the_report_stands_alone_and_labels_stay_text(analyze, tmp_path):
    hostile = ["<script>alert(1)</script>", "$\\frac{$", "猫"]
    table = TABLE.assign(kind=np.tile(hostile, 10)).rename(columns={"u1": "<img src=x>"})
    for _ in range(2):  # an earlier report may be replaced
        analyze(table.to_csv(index=False), "--report", tmp_path / "out.html")
    page = BeautifulSoup((tmp_path / "out.html").read_text("utf-8"), "html.parser")
    assert all(text in page.text for text in [*hostile, "<img src=x>"])
    assert [one["src"][:15] for one in page.select("[src], [href], script")] == [
        "data:image/png;"
    ] * 2
    assert "is not a report" in analyze(CLEAN, "--report", tmp_path / "data.csv")
    assert (tmp_path / "data.csv").read_text() == CLEAN


@pytest.fixture
def photos(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 200, (12, 6, 8, 3), np.uint8)
    pixels[6:, :3] += 40
    for i, image in enumerate(pixels):
        (tmp_path / "photos" / "ab"[i // 6]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(tmp_path / "photos" / "ab"[i // 6] / f"{i:02}.png")
    (tmp_path / "photos/a/broken.jpg").touch()
    return tmp_path / "photos", pixels


@pytest.mark.parametrize("rescales", [False, True])
def test_a_model_gets_the_pixels_that_it_expects(analyze, photos, tmp_path, rescales):
    import keras

    start = keras.initializers.RandomNormal(stddev=0.2, seed=0)
    dense = keras.layers.Dense(9, "tanh", kernel_initializer=start, name="hidden")
    first = [keras.layers.Rescaling(1 / 255)] * rescales
    stack = [keras.Input((6, 8, 3)), *first, keras.layers.Flatten(), dense, keras.layers.Dense(2)]
    keras.Sequential(stack).save(tmp_path / "m.keras")
    found = analyze(tmp_path / "m.keras", "--images", photos[0], "--report", tmp_path / "r.html")
    hidden = np.tanh(photos[1].reshape(12, -1) / 255 @ dense.get_weights()[0])
    assert found["layers"][-1]["layer"] == "hidden"
    assert found["categoricality"] == pytest.approx(by_scipy(hidden, np.arange(12) // 6))
    assert (found["n_items"], len(found["skipped"])) == (12, 1)
    assert "hidden" in (tmp_path / "r.html").read_text("utf-8")


def test_a_model_that_holds_code_is_not_run(analyze, photos, tmp_path):
    import keras

    keras.Sequential([keras.Input((6, 8, 3)), keras.layers.Lambda(lambda x: x)]).save(
        tmp_path / "m.keras"
    )
    assert "safe mode" in analyze(tmp_path / "m.keras", "--images", photos[0])
    assert "Cannot load" in analyze(b"junk", "--images", photos[0], name="junk.keras")


def test_sorting_once_gives_each_shuffle_its_own_index():
    from cplib.seeds import stream

    random, codes = stream(0, "shuffles"), np.minimum(np.arange(30) // 4, 4)
    each = [cplib.categoricality(X.round(), random.permutation(codes)).value for _ in range(5)]
    assert cplib.shuffled_categoricality(X.round(), codes, n_shuffles=5).draws == pytest.approx(
        each
    )
