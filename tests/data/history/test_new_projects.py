import numpy as np
import pandas as pd
import pytest
from histories import ROWS, changed, read, save, text

from effortdb.data import DataError, Source, load, load_new


@pytest.fixture
def history(tmp_path):
    return read(save(tmp_path, text()))


def new(history, folder, content, **options):
    return load_new(history, Source(name="new", path=save(folder, content, "new.csv"), **options))


def test_columns_and_codes_follow_the_history(history, tmp_path):
    projects = new(
        history,
        tmp_path,
        "Plans for next year\n\nCPLX;reuse; language ;TEAM;size;Name\n"
        "xh;Y;JAVA;4;1.200,5;Atlas\n1,15;0;Rust;?;80;Borealis\n",
    )
    np.testing.assert_array_equal(projects.x, [[1200.5, 4, 1, 1, 1.65], [80, np.nan, 3, 0, 1.15]])
    assert projects.labels == ("Atlas", "Borealis")
    assert '"Team" is missing in row 5.' in projects.notes
    assert any('No past project has "Language" = "Rust"' in note for note in projects.notes)


def test_the_historys_own_file_gives_its_unfinished_rows(tmp_path):
    content = text(changed(5, "Effort", "")) + "Source: our timesheets\n"
    projects = new(read(save(tmp_path, content)), tmp_path, content)
    assert projects.labels == (ROWS[3][0],)
    assert projects.x[0, :2].tolist() == ROWS[3][1:3]


def test_estimating_the_history_itself_is_called_optimistic(history, tmp_path):
    assert "optimistic" in new(history, tmp_path, text()).notes[0]


def test_efforts_in_another_file_do_not_hide_its_projects(history, tmp_path):
    projects = new(history, tmp_path, text(changed(2, "Effort", "")[:3]))
    np.testing.assert_array_equal(projects.x, history.x[:3])


def test_ratings_in_words_meet_a_history_of_multipliers():
    frame = pd.DataFrame(
        [[10, "high", "n", "n", "vl", 1, "Very Low"]],
        columns=["KLOC", "rely", "cplx", "time", "acap", "pcap", "tool"],
    )
    projects = load_new(load(Source(name="demo_organic")), Source(name="new", frame=frame))
    assert projects.x.tolist() == [[10, 1.15, 1, 1, 1.46, 1, 1.24]]
    assert projects.labels == ("row 1",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Size,Language,Reuse,cplx\n1,Java,no,h\n", 'has no column "Team"'),
        (text(changed(2, "Size", "big")[:1]), 'row 2, column "Size": "big" is not a number'),
        (text(changed(3, "Reuse", "some")), 'row 3, column "Reuse": "some" is not one of no, yes'),
        (text([*ROWS[:3], ["Total", 900, 9, "", "", "", "", ""]]), "totals row"),
        (text([]), "no project to estimate"),
    ],
    ids=range(5),
)
def test_mistakes_are_named(history, tmp_path, content, message):
    with pytest.raises(DataError, match=message):
        new(history, tmp_path, content)


@pytest.fixture
def sizes(tmp_path):
    return read(save(tmp_path, "Size,Team,Effort\n300,2,700\n2500,5,4100\n900,4,2600\n"))


def test_planned_sizes_may_happen_to_add_up(sizes, tmp_path):
    content = "Name,Size,Team\nA,100,2\nB,200,2\nC,300,3\nD,600,\n"
    assert new(sizes, tmp_path, content).labels == ("A", "B", "C", "D")


def test_the_history_shows_up_a_thousands_mark(sizes, tmp_path):
    with pytest.raises(DataError, match=r"reads as 1.2, but the history suggests 1200"):
        new(sizes, tmp_path, "Size,Team\n1.200,3\n")
    assert new(sizes, tmp_path, 'Size,Team\n"1,200",3\n').x.tolist() == [[1200, 3]]
    assert new(sizes, tmp_path, "Size,Team\n1200,3.125\n").x.tolist() == [[1200, 3.125]]
