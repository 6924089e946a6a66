import datetime
import io

import polars as pl
import pytest

import chainwalk as cw

from samples import arcs

SKY = ["sun", "sun", "rain", "sun", "fog"]
STEPS = {("sun", "sun"): 1, ("sun", "rain"): 1, ("rain", "sun"): 1, ("sun", "fog"): 1}


def counts(text, **options):
    return arcs(cw.fit(cw.read_sequences(io.StringIO(text), **options)).chain)


@pytest.mark.parametrize(
    "text",
    [
        "sun sun rain sun fog",
        "sun,sun,rain\n\nrain,sun,fog,\n",
        "sun;sun;;sun;rain;sun;NaN;sun;fog",
        "sun\nsun\n\nrain\nsun\nfog\n",
        "Weather\nsun\nsun\nrain\nsun\nfog\n",
        "My diary\n\nDay; State ;mm\n2;sun;0,5\n1;sun;1,5\n3;rain;7\n4;sun;0\n5;fog;0\n",
        "session\tpage\nb\train\na\tsun\na\tsun\nb\tsun\na\train\nb\tfog\n",
        "id,2022,2021,2020\n1,rain,sun,sun\n2,fog,sun,rain\n",
        "page,time_spent\nsun,9\nsun,5\nrain,7\nsun,1\nfog,2\n",
        "time,date,state\n9:00,2024-01-02,sun\n9:10,2024-01-02,fog\n"
        "8:00,2024-01-01,sun\n9:00,2024-01-01,sun\n9:07,2024-01-01,rain\n",
        "id,t1,t2,t3\n1,sun,sun,rain\n2,rain,sun,fog\n3,,fog,\n",
        "2024-01-01,sun\n2024-01-02,sun\n2024-01-03,rain\n2024-01-04,sun\n2024-01-05,fog\n",
    ],
)
def test_layouts(text):
    assert counts(text) == STEPS


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y%m%d", "%d-%b-%y", '"%B %d, %Y"',
        '"%a, %d %b %Y %H:%M:%S GMT"', "%Y-%m-%dT%H:%M:%S.5+05:30", "%m/%d/%Y %I:%M %p",
    ],
)  # fmt: skip
def test_dates_order_the_rows_and_a_skipped_day_is_a_gap(spelling):
    days = [datetime.date(2023, 12, 29) + datetime.timedelta(n) for n in (0, 1, 2, 3, 4, 6)]
    rows = [f"{day:{spelling}},{sky}" for day, sky in zip(days, [*SKY, "rain"], strict=True)]
    assert counts("\n".join(["date,sky", *rows[::-1]])) == STEPS


@pytest.mark.parametrize(
    "times",
    [
        "2023-10-31 2023-11-30 2023-12-31 2024-01-31 2024-02-29",
        "202310 202311 202312 202401 202402",
        "2023Q3 2023Q4 2024Q1 2024Q2 2024Q3",
        "2024-01-04 2024-01-05 2024-01-08 2024-01-09 2024-01-10",
        "9:59:58 10:00:01 10:00:01 10:02:00 13:00",
        "2024-1-1T12:00+02:00 2024-1-1T10:31Z 2024-1-1T07:10-03:30 2024-1-1T11:00Z 2024-1-2",
        "0.1 0.2 0.3 0.4 0.5",
    ],
)
def test_months_weekdays_and_events_have_no_false_gaps(times):
    rows = map(",".join, zip(times.split(), SKY, strict=True))
    assert counts("\n".join(["time,state", *rows])) == STEPS


def test_labels():
    assert counts("1.0 2.0 NA 2 1") == {(1, 2): 1, (2, 1): 1}
    assert counts("007 7 NA") == {("007", "7"): 1, ("7", "NA"): 1}
    assert counts("id,state\n9,1\n9,2\n9,9.0\n", missing=[9]) == {(1, 2): 1}
    assert counts("a b NA a", missing="NA") == {("a", "b"): 1}


@pytest.mark.parametrize(
    ("text", "fault", "options"),
    [
        ("date,state\n01/02/2024,a\n02/02/2024,b\n", "line 2.*day_first", {"day_first": True}),
        ("date,state\n2024-01-01,a\nsoon,b\n", "line 3.*'soon'", {"time": "none"}),
        ("day,state\n1,a\n1,b\n", "line 3.*twice", {"regular": False}),
        ("time,state\n23:59,a\n0:00,b\n", "midnight", {"time": "none"}),
        ("a b\nSun\nsun", "ignore_case", {"ignore_case": True}),
        ("start\na\nb\n", "header=", {"header": True}),
        ("t,x,y\n1,5,a\n2,6,b\n", "state=", {"state": "y"}),
        ("1,a\n2,b\n3,\n4,\n", "layout=", {"state": 1}),
    ],
)
def test_an_ambiguous_file_names_its_option(text, fault, options):
    with pytest.raises(cw.InputError, match=fault):
        counts(text)
    assert counts(text, **options) == {("a", "b"): 1}


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_workbooks_and_parquet(tmp_path, suffix):
    frame = pl.DataFrame(
        {"date": [datetime.date(2024, 1, day) for day in range(5, 0, -1)], "sky": SKY[::-1]}
    )
    path = tmp_path / f"diary.{suffix}"
    (frame.write_excel if suffix == "xlsx" else frame.write_parquet)(path)
    assert arcs(cw.fit(cw.read_sequences(path)).chain) == STEPS


def test_a_comma_that_may_group_thousands_is_not_taken_for_a_decimal(tmp_path):
    (path := tmp_path / "log.tsv").write_text("time\tstate\n900\ta\n1,500\tb\n2,100\tc\n")
    with pytest.raises(cw.InputError, match=r"line 3.*decimals or thousands"):
        cw.read_sequences(path)
