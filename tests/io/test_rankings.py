import io

import pytest

import chainwalk as cw
from chainwalk.io.rankings import read_ranking


def read(last_row):
    return read_ranking(io.StringIO(f"page,score\na,0.75\nb,0.25\n{last_row}\n")).to_dict()


def test_a_spreadsheets_total_is_no_state_but_a_page_of_that_name_is():
    assert read("Total,1.00") == {"a": 0.75, "b": 0.25}
    assert read("Total,0.1") == {"a": 0.75, "b": 0.25, "Total": 0.1}


@pytest.mark.parametrize(("row", "cause"), [("c,NaN", "missing"), ("a,0.1", "listed twice")])
def test_a_faulty_row_is_named(row, cause):
    with pytest.raises(cw.InputError, match=f"line 4: .*{cause}"):
        read(row)
