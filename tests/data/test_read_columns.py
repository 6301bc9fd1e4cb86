import math

import pandas as pd
import pytest
from histories import save

from effortdb.data import DataError, read_columns


def columns(file):
    return read_columns(file, ["method", "predicted"], ["predicted", "repeat"], ["repeat", "fold"])


def test_text_stays_text_and_numbers_keep_every_digit(tmp_path):
    content = (
        "Predicted;METHOD;repeat\n0,30000000000000004;NA;1\n-inf;1.0;1\n1.200;None;2\n;007;2\n"
    )
    read = columns(save(tmp_path, content))
    assert read.keys() == {"method", "predicted", "repeat"}
    assert read["method"] == ["NA", "1.0", "None", "007"]
    assert read["predicted"][:3] == [0.1 + 0.2, -math.inf, 1200]
    assert math.isnan(read["predicted"][3])
    assert read["repeat"] == [1, 1, 2, 2]


def test_a_frame_is_read_alike():
    frame = pd.DataFrame({"method": ["NA", 1], "predicted": [1e-300 / 3, math.inf]})
    assert columns(frame) == {"method": ["NA", "1"], "predicted": [1e-300 / 3, math.inf]}


def test_mistakes_are_named(tmp_path):
    with pytest.raises(DataError, match='row 3, column "predicted": "failed" is not a number'):
        columns(save(tmp_path, "method,predicted\na,1\nb,failed\n"))
    with pytest.raises(DataError, match=r'no column "predicted". Did you mean "prediction"'):
        columns(save(tmp_path, "method,prediction\na,1\n"))


def test_predictions_rounded_to_three_decimals_may_stand_beside_whole_ones(tmp_path):
    path = save(tmp_path, "method,predicted\na,110\na,190.333\n")
    assert columns(path)["predicted"] == [110, 190.333]


@pytest.mark.parametrize("content", ["method,predicted\na,1.200", "method;predicted\na;1.234"])
def test_predictions_whose_point_may_group_thousands_need_the_option(tmp_path, content):
    path = save(tmp_path, f"{content}\n{content[-7:-5]}400\n")
    with pytest.raises(DataError, match=r"row 2, .* could be"):
        columns(path)
    assert read_columns(path, ["predicted"], ["predicted"], decimal=",")["predicted"][0] > 1000
