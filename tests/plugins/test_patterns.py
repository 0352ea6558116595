import numpy as np
import pandas as pd
import pytest
from support import ROOT, cli, refused

import assim
from assim.plugins.factorial.design import training_set

EXAMPLE = ROOT / "docs" / "examples" / "patterns.csv"


def save(inputs, targets):
    columns = {f"in{n}": column for n, column in enumerate(inputs.T * 1)}
    pd.DataFrame(columns | {f"out{n}": column for n, column in enumerate(targets.T)}).to_csv(
        "set.csv"
    )
    return "set.csv"


def test_each_dont_care_stands_beside_both_predictions(workspace):
    (workspace / "t.csv").write_text(
        "name,in1,in2,in3,out1,out2,out3\na,1,1,0,1,1,*\nb,1,1,1,0,0,0\nc,0,0,1,1,1,1\n"
    )
    answer = cli("run", "patterns", "t.csv")
    assert "3 patterns and 1 don't-care." in answer.prose
    run = assim.load()
    (row,) = run.tables["assimilation"]
    assert (row["pattern"], row["unit"], row["n"]) == ("a", "out3", 50)
    assert (row["input_similarity_predicts"], row["nearest_input"]) == (0, "b")
    assert (row["target_similarity_predicts"], row["nearest_target"]) == (1, "c")
    assert row["mean"] == pytest.approx(run.rows["a / out3"].mean())
    assert (run.rows["error"] <= 0.01).all()

    assert "own input" in refused("export", "last", "--out", "t.csv")
    (workspace / "t.csv").unlink()
    assert cli("show", "last").out == answer.out
    assert "is gone" in refused("show", "last", "--trial", 0)


@pytest.mark.parametrize("seed", range(6))
def test_in_a_factorial_set_with_high_similarities_the_key_comes_first(seed):
    file = save(*training_set(np.random.default_rng(seed), 1, 1, 4 + seed % 3, 10, 5))
    first, second, *_ = assim.run("patterns", file=file, explain=True, trials=32).tables[
        "influence"
    ]
    assert (first["left_out"], first["input_distance"], first["target_distance"]) == (
        "pattern 2",
        1,
        1,
    )
    assert first["low"] > abs(second["shift"])


def test_explaining_changes_no_network_and_starts_from_the_same_weights():
    plain, explained = (
        assim.run("patterns", file=EXAMPLE, explain=x, trials=8) for x in (False, True)
    )
    assert list(plain.rows) == list(explained.rows)
    assert explained.tables["course"][-1]["mean"] == pytest.approx(
        plain.tables["assimilation"][0]["mean"]
    )
    frozen = assim.run(
        "patterns", file=EXAMPLE, explain=True, trials=8, learning_rate=0, criterion=0, epochs=2
    )
    assert not frozen.rows["shifts"].any()


def test_conflicting_rows_are_named_before_training_with_the_lowest_error(workspace):
    (workspace / "t.csv").write_text("name,in,out1,out2\na,1,0,*\nb,1,1,1\nc,0,0,0\nd,0,*,0\n")
    answer = cli("run", "patterns", "t.csv", "--epochs", 3000, "--update", "batch", "--trials", 4)
    assert answer.status == 0
    assert answer.err.startswith(
        "These rows have the same input but conflicting targets: a and b. "
    )
    assert (
        "The lowest error they allow is 0.125, so the criterion of 0.01 cannot be reached"
        in answer.err
    )
    assert assim.load().rows["error"].min() == pytest.approx(0.125, abs=0.001)
    assert "no mean to show" in answer.prose


def test_wrong_files_leave_no_run():
    assert "cannot be read" in refused("run", "patterns", "missing.csv")
    assert "needs FILE" in refused("run", "patterns")
    assert "weights in one network" in refused("run", "patterns", EXAMPLE, "--hidden", "9000,9000")
    many = save(np.eye(500, 9), np.where(np.eye(500, 2) == 0, np.nan, 1))
    assert "--explain takes up to" in refused("run", "patterns", many, "--explain")
