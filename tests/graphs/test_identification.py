import itertools
import subprocess
import sys
import warnings

import networkx as nx
import numpy as np
import pytest

import bridge_lite as bl

CORE = "T -> M -> Y; T -> Y; "


def identify(text, mediators=("M",)):
    return bl.DAG(text).identify(treatment="T", mediators=mediators, outcome="Y")


@pytest.mark.parametrize(
    ("extra", "total", "split"),
    [
        ("", (), ()),
        ("C -> {M Y}", (), ("C",)),
        ("C -> {T Y}", ("C",), ("C",)),
        ("C -> {T M}", ("C",), ("C",)),
        ("U [latent]; U -> C -> M; U -> Y", (), ("C",)),
        ("M <-> K; K <-> Y", (), ()),
        ("T -> V -> M", (), ()),
        ("M -> V -> Y; T -> V", (), ()),
        ("T -> V -> Y; V <-> Y", (), ()),
        ("U [latent]; U -> {M Y}", (), None),
        ("U [latent]; T -> U -> {M Y}", (), None),
        ("T -> V -> {M Y}", (), None),
        ("T <-> Y", None, None),
    ],
)
def test_what_to_adjust_for(extra, total, split):
    summary = identify(CORE + extra).summary()
    assert summary["adjust_for"].tolist() == [total, split, split]
    assert summary["identified"].tolist() == [found is not None for found in (total, split, split)]


def test_a_confounder_that_the_treatment_affects_is_named_and_made_a_mediator():
    found = identify(CORE + "T -> V -> {M Y}; C -> {V Y}")
    assert "The treatment affects V" in str(found)
    assert (found.roles["mediators"], found.roles["covariates"]) == (["V", "M"], ["C"])


def test_it_is_caught_behind_a_second_mediator():
    found = identify(CORE + "T -> N -> V -> {M Y}", mediators=["N", "M"])
    assert found.summary().loc["indirect", "adjust_for"] is None and "V" in found.roles["mediators"]
    assert "The treatment affects V" in " ".join(str(found).split())


@pytest.mark.parametrize("link", ["M -> N", "M <-> N", "M -- N"])
def test_links_between_mediators_do_not_matter(link):
    assert identify(f"{CORE} T -> N -> Y; {link}", ["M", "N"]).summary()["identified"].all()


def test_an_outcome_that_comes_first_has_no_effect_to_find():
    assert "effect is 0" in bl.DAG("Y -> T").identify("T", "Y").summary().loc["total", "meaning"]


def test_the_open_back_door_is_shown():
    found = identify(CORE + "U [latent]; U -> {M Y}")
    assert "M <- U -> Y" in str(found) and found.roles is None


def test_a_front_door_and_an_instrument_are_named():
    assert "front-door" in identify("T -> M -> Y; T <-> Y").summary().loc["total", "meaning"]
    assert "Z could serve as an instrument" in " ".join(
        str(identify(CORE + "T <-> Y; Z -> T")).split()
    )


@pytest.mark.slow
def test_the_suggested_analysis_recovers_the_truth():
    model = bl.simulate.StructuralModel(
        {
            "U": lambda rng, n: rng.normal(size=n),
            "C": lambda U, rng: rng.normal(U),
            "T": lambda rng, n: rng.integers(2, size=n),
            "M": lambda T, C, rng: rng.normal(T + C),
            "Y": lambda T, M, U, rng: rng.normal(T + M + 2 * U),
        },
        treatment="T",
        mediators=["M"],
        outcome="Y",
        hidden=["U"],
    )
    roles = model.dag.identify("T", "Y").roles
    fit = bl.mediate(model.sample(20_000, rng=1).data, **roles, n_resamples=200, rng=1)
    assert np.allclose(fit.summary()["estimate"], model.truth, atol=0.1)


@pytest.mark.parametrize(
    ("text", "answer", "how"),
    [
        ("T -> M -> Y; T <-> Y; Z -> {M Y}", "yes", "formula gives it, among people alike in Z."),
        ("T -> M -> Y; T <-> Y; Z -> {T M}; K -> Y", "yes", "among people alike in Z."),
        ("T -> {M N} -> Y; T <-> Y; M -- N", "yes", "passes through M and N"),
        ("W -> Z -> T -> Y; W <-> T; W <-> Y; A -- B", "yes", "general formula"),
        ("T -> M -> Y; T <-> Y; T <-> M", "no", "no other formula"),
        ("T -> Y; T <-> Y; K -- T", "no", "no other formula"),
        ("T -> Y; T -- K; K -> Y", "unknown", "directions"),
    ],
)
def test_the_way_to_the_total_effect_is_named(text, answer, how):
    found = bl.DAG(text).identify("T", "Y")
    total = found.summary().loc["total"]
    assert (total["answer"], total["identified"]) == (answer, answer == "yes")
    assert how in total["meaning"] and found.describe().table[1][1] == answer


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("T -> M -> Y; T <-> Y", "yes yes yes"),
        ("T -> M -> Y; T <-> M", "no yes no"),
        ("T -> {M Y}; T <-> Y", "no no yes"),
        ("T -> {M Y}; M -- Y; T <-> Y", "no no unknown"),
        (CORE + "M -- K; K -> Y", "yes unknown unknown"),
    ],
)
def test_a_part_can_be_known_without_any_adjustment(text, answers):
    assert identify(text).summary()["answer"].tolist() == answers.split()


def test_a_large_graph_is_answered():
    text = "; ".join(f"Z{i} -> {{M{i} Y}}; T -> M{i} -> Y" for i in range(40))
    assert (
        "front-door" in bl.DAG(f"{text}; T <-> Y").identify("T", "Y").summary()["meaning"].iloc[0]
    )


def random_graph(rng, size):
    """A graph on names in causal order, in which the treatment affects the last."""
    names = [f"v{i}" for i in range(size)]
    pairs = list(itertools.combinations(names, 2))
    while True:
        arrows = [pair for pair in pairs if rng.random() < 0.5]
        hidden = [pair for pair in pairs if rng.random() < 1.4 / size]
        dag, x = bl.DAG(arrows, nodes=names, bidirected=hidden), names[rng.integers(size - 2)]
        if names[-1] in dag.descendants(x):
            return dag, x, names[-1]


def identified_by_rank(dag, x, mediators, y, rng):
    """Say if the total, direct and indirect effects stay put whenever the data's distribution does.

    Variables are binary. Each has a private cause too, which leaves its two worlds' link open.
    """
    nodes, hidden = list(dag.nodes), sorted(map(sorted, dag.bidirected))
    size = len(nodes)
    parents = [[i for i, a in enumerate(nodes) if (a, b) in dag.edges] for b in nodes]
    shared = [[2 * size + i for i, pair in enumerate(hidden) if b in pair] for b in nodes]
    shapes = [(2,) * (1 + len(p)) + (3,) * len(s) for p, s in zip(parents, shared, strict=True)]
    ends = np.cumsum([np.prod(shape) for shape in shapes])
    priors = [part for i in range(len(hidden)) for part in (np.full(3, 1 / 3), [2 * size + i])]

    def model(parameters):
        """Return the observed distribution, then the three effects."""
        chances = map(np.reshape, np.split(parameters, ends[:-1]), shapes)
        seen, both, flat = [*priors], [*priors], np.ones(2)
        for v, (chance, causes, own) in enumerate(zip(chances, parents, shared, strict=True)):
            one = chance.mean(axis=0)
            seen += [np.stack([1 - one, one]), [v, *causes, *own]]
            if nodes[v] == x:
                both += [flat, [v], flat, [size + v]]
            elif nodes[v] in mediators:  # the outcome's world copies the mediators' world
                both += [np.stack([1 - one, one]), [v, *causes, *own], np.eye(2), [v, size + v]]
            else:
                spare = (1,) * len(causes)
                a = chance.reshape(2, *(2,) * len(causes), *spare, *(3,) * len(own))
                b = chance.reshape(2, *spare, *(2,) * len(causes), *(3,) * len(own))
                ones = np.minimum(a, b)
                joint = np.array([[1 - a - b + ones, b - ones], [a - ones, ones]]).mean(axis=2)
                both += [joint, [v, size + v, *causes, *(size + c for c in causes), *own]]
        at = nodes.index(x)
        means = np.einsum(*both, [size + at, at, size + nodes.index(y)], optimize=True)[..., 1]
        effects = means[1, 1] - means[0, 0], means[1, 0] - means[0, 0], means[1, 1] - means[1, 0]
        return np.append(np.einsum(*seen, range(size), optimize=True), effects)

    start = rng.uniform(0.02, 0.98, ends[-1])
    steps = 1e-6 * rng.normal(size=(2**size + 10, len(start)))
    slopes = np.array([model(start + step) - model(start - step) for step in steps]) / 1e-6
    data, effects = slopes[:, :-3], slopes[:, -3:]
    unexplained = effects - data @ np.linalg.lstsq(data, effects, rcond=1e-8)[0]
    return (np.abs(unexplained).max(axis=0) < 1e-7).tolist()


def test_yes_and_no_are_what_the_distribution_determines():
    rng, answers = np.random.default_rng(0), set()
    for _ in range(30):
        dag, x, y = random_graph(rng, 4)
        mediators = [rng.choice(sorted({*dag.nodes} - {x, y}))]
        ours = dag.identify(x, y, mediators=mediators).summary()["identified"].tolist()
        assert ours == identified_by_rank(dag, x, mediators, y, rng), (dag, x, mediators)
        answers.add(tuple(ours))
    assert len(answers) >= 4


def by_dowhy(dag, x, y):
    """Return dowhy's adjustment sets and its front door."""
    with warnings.catch_warnings(action="ignore"):
        from dowhy.causal_identifier import auto_identifier as dowhy
    question = nx.relabel_nodes(dag.to_networkx(), str), [x], [y], list(dag.nodes)
    return dowhy.identify_generalized_adjustment_set(*question), dowhy.identify_frontdoor(*question)


@pytest.mark.slow
def test_what_dowhy_finds_is_found():
    rng, ways = np.random.default_rng(0), set()
    for _ in range(150):
        dag, x, y = random_graph(rng, 6)
        total, (sets, door) = dag.identify(x, y).summary().loc["total"], by_dowhy(dag, x, y)
        assert bool(sets) == (total["adjust_for"] is not None), (dag, x)
        assert sets or not door or "front-door" in total["meaning"], (dag, x)
        ways.add((bool(sets), total["identified"]))
    assert len(ways) == 3


@pytest.mark.slow
def test_dowhy_is_not_loaded():
    code = "import sys, bridge_lite as bl; bl.DAG('T -> M -> Y; T <-> Y').identify('T', 'Y'); "
    subprocess.run([sys.executable, "-c", code + "assert 'dowhy' not in sys.modules"], check=True)
