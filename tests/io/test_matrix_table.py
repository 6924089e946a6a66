import numpy as np
import pandas as pd
import pytest

import chainwalk as cw

from samples import assert_close

OZ = [[0.5, 0.25, 0.25], [0.5, 0, 0.5], [0.25, 0.25, 0.5]]


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("0.5,0.25,0.25\n0.5,0,0.5\n0.25,0.25,0.5\n", [0, 1, 2]),
        ("1/2 1/4 1/4\n1/2  0  1/2\n1/4 1/4 1/2\n", [0, 1, 2]),
        ("0,1,2\n.5,.25,.25\n.5,0,.5\n.25,.25,.5\n", [0, 1, 2]),
        ("R,N,S\n50%,25%,25%\n50%,0%,50%\n25%,25%,50%\n", ["R", "N", "S"]),
        ("R;0,5;0,25;0,25\nN;0,5;0;0,5\nS;0,25;0,25;0,5\n", ["R", "N", "S"]),
        ('"R" "N" "S"\n"R" .5 .25 .25\n"N" .5 0 .5\n"S" .25 .25 .5\n', ["R", "N", "S"]),
        ("Weather\n\nfrom,S,R,N\nR,25,50,25\nN,50,50,\nS,50,25,25\n", ["R", "N", "S"]),
        (",1,2,9\n1,2,1,1\n2,1,0,1\n9,1,1,2\n", [1, 2, 9]),
        ("state,1,2,9\n1,2,1,1\n2,1,0,1\n9,1,1,2\n", [1, 2, 9]),
    ],
)
def test_one_matrix_in_many_layouts(read_text, text, states):
    chain = read_text(text)
    assert chain.states == states
    assert_close(chain.matrix.toarray(), OZ)


@pytest.mark.parametrize("n", [2, 4, 5, 30, 700])
@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("index", [False, True])
def test_what_pandas_saves(read_text, n, header, index):
    names = [f"s{state}" for state in range(n)]
    frame = pd.DataFrame(np.random.default_rng(n).dirichlet(np.ones(n), n), names, names)
    chain = read_text(frame.to_csv(header=header, index=index))
    assert chain.states == (names if header or index else range(n))
    assert np.array_equal(chain.weights.toarray(), frame)


def test_rounded_rows_are_accepted(read_text):
    assert read_text(".33,.33,.33\n.5,.25,.25\n0,0,1\n").n_states == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b,c\na,.5,.5,0\nb,.2,.2,.5\nc,0,0,1\n", r"line 3: row 'b' sums to 0\.9,"),
        ("a,50,50,0\nb,20,20,50\nc,0,0,100\n", "row 'b' sums to 90, where others sum to 100"),
        (".5,.1\n.5,.9\n", "each column sums to 1.*columns=True"),
        ("0 1 1\n1 2 1\n2 0 1\n", "format='matrix' or format='edgelist'"),
        (",a,b,c\na,.5,.5,0\nb,.5,.5,0\n", "must be square"),
        (",a,b\na,.5,.5\nb,.5,x\n", "line 3: 'x' is not a number"),
        (",a,b\na,.5,.5\nc,.5,.5\n", "no column for 'c'"),
        (",a,b\na,.5,.5\nb,1.5,-.5\n", "line 3: weight -0.5 on the edge 'b' -> 'b'"),
    ],
)
def test_doubtful_matrices_get_a_message(read_text, text, message):
    with pytest.raises(cw.InputError, match=message):
        read_text(text)


def test_options_settle_them(read_text):
    assert read_text(".5,.1\n.5,.9\n", columns=True).weights[1, 0] == 0.1
    assert read_text(".5,.1\n.5,.9\n", format="adjacency").weights[1, 0] == 0.5
    assert read_text("0 1 1\n1 2 1\n2 0 1\n", format="matrix").weights.nnz == 7
    assert read_text("0 1 1\n1 2 1\n2 0 1\n", format="edgelist").weights.nnz == 3
