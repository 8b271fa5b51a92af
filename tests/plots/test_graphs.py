import itertools

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.patches import FancyBboxPatch

import bridge_lite as bl

NAMES = ["T", "self-efficacy", "$x$", "<b>", "a very long name for a short questionnaire (post)"]


def random_dag(size, seed, *, placed=False):
    rng = np.random.default_rng(seed)
    names = [*NAMES, *range(size)][:size]
    edges = [pair for pair in itertools.combinations(names, 2) if rng.random() < 3.5 / size]
    spots = rng.permutation(list(itertools.product(range(5), range(4))))
    return bl.DAG(
        edges, nodes=names, positions=dict(zip(names, spots, strict=False)) if placed else None
    )


@pytest.mark.parametrize("placed", [False, True])
@pytest.mark.parametrize(("size", "figure"), [(4, None), (7, (3, 2)), (12, None), (18, (6, 4))])
def test_no_edge_enters_a_box_and_no_label_leaves_one(size, figure, placed):
    dag = random_dag(size, size, placed=placed)
    ax = dag.plot(plt.subplots(figsize=figure)[1] if figure else None)
    ax.figure.canvas.draw()
    boxes = [p.get_window_extent() for p in ax.patches if isinstance(p, FancyBboxPatch)]
    assert len(ax.lines) == len(dag.edges) and len(boxes) == len(ax.texts) == size
    for box, text in zip(boxes, ax.texts, strict=True):
        assert box.count_contains(text.get_window_extent().corners()) == 4
        assert ax.figure.bbox.count_contains(box.corners()) == 4
        assert box.count_overlaps(boxes) == 1
        for line in ax.lines:
            assert not line.get_path().transformed(ax.transData).intersects_bbox(box, filled=False)


def test_causes_stand_to_the_left_unless_positions_say_otherwise():
    dag = random_dag(9, 0)
    x = {
        node: text.get_position()[0] for node, text in zip(dag.nodes, dag.plot().texts, strict=True)
    }
    assert all(x[cause] < x[effect] for cause, effect in dag.edges)
    a, b = (t.get_position() for t in bl.DAG('A [pos="1,0"]; B [pos="0,1"]; A -> B').plot().texts)
    assert a[0] > b[0] and a[1] > b[1]


@pytest.mark.parametrize("algorithm", ["exact", "fci"])
def test_every_result_draws_and_shows_names_as_typed(algorithm):
    trial = bl.simulate.weak_signal(200, rng=1)
    data = trial.data.rename(columns={"M1": "$x$", "M2": "<b>"})
    found = bl.discover(
        data,
        treatment="T",
        mediators=["$x$", "<b>"],
        outcome="Y",
        algorithm=algorithm,
        n_resamples=50,
        rng=1,
    )
    dag = bl.DAG('T -> "$x$" -> "<b>" -> Y')
    for result in (found, found.compare(dag), found.stress_noise(), dag.check(data)):
        ax = result.plot()
        ax.figure.canvas.draw()
        assert any(r"\$x\$" in text.get_text() for text in [*ax.texts, *ax.get_yticklabels()])
        assert "<b>" not in result._repr_html_()


@pytest.mark.parametrize("algorithm", ["exact", "fci"])
def test_every_result_prints_in_the_default_encoding_of_windows(algorithm):
    trial, dag = bl.simulate.weak_signal(200, rng=1), bl.DAG("T -> M1 -> M2 -> Y")
    found = bl.discover(trial.data, **trial.model.roles, algorithm=algorithm, n_resamples=20, rng=1)
    results = [found, found.compare(dag), found.stress_grid(bins=3), found.stress_noise(0.5)]
    results += [dag.identify("T", "Y")]
    results += [bl.effects_by_graph(trial.data, found, most=1, n_resamples=200)]
    text = str([(r, r.summary(), r.to_markdown(), r.to_latex(), r.to_csv()) for r in results])
    text += str(dag.implied_independencies())
    # Programs look claims up by their documented labels, so the check's own table keeps the sign.
    check = dag.check(trial.data)
    assert all("⊥" in label for label in check.summary().index)
    text += str([check, check.to_markdown(), check.to_latex()])
    assert text.encode("cp1252", "replace").decode("cp1252") == text
