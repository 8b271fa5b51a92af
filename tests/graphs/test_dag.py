import itertools
import pickle

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge_lite import DAG

PASTED = """dag {
bb="-3,-0.5,2,1.2"
"self efficacy" [pos="0.000,-1.000"]
U [latent,pos="1.000,-2.000"]
age [adjusted,pos="-1.5e0,-2.000"]
arm [exposure,pos="-2.000,0.000"]
mood [outcome,pos="2.000,0.000"]
"self efficacy" -> mood
U -> "self efficacy"
U -> mood [pos="1.9,-1.1"]
age <-> mood
arm -> "self efficacy"
arm -> mood
}
"""
PAIRS = list(itertools.combinations("ABCDEF", 2))
dags = st.builds(
    lambda edges, latent: DAG(edges, nodes=list("ABCDEF"), latent=latent),
    st.sets(st.sampled_from(PAIRS)),
    st.sets(st.sampled_from("AC")),
)


def subsets(items):
    return [set(s) for k in range(len(items) + 1) for s in itertools.combinations(items, k)]


def minimal(sets):
    return sorted(sorted(s) for s in sets if not any(other < s for other in sets))


def test_a_graph_pasted_from_dagitty_keeps_its_marks_and_positions():
    dag = DAG(PASTED.replace("\n", "\r\n"))
    assert dag.latent == {"U"} and dag.bidirected == {frozenset({"age", "mood"})}
    assert len(dag.edges) == 5 and ("self efficacy", "mood") in dag.edges
    assert dag.positions["age"] == (-1.5, -2)
    again = DAG(dag.to_dagitty())
    assert again == dag == pickle.loads(pickle.dumps(dag)) and again.positions == dag.positions
    assert again.identify().summary()["identified"].tolist() == [True, False, False]


@pytest.mark.parametrize(
    "text",
    [
        "A->B->C;A->C",
        "C <- B <- A -> C",
        "A -> {B C}\n\nB -> C;",
        "dag{A -> B B -> C A -> C}",
        "dag\n{ A -> { B -> C } }",
        "A → B → C, A → C",
        "{A B} ->\n C; A -> B",
        "dag G { A -> B -> C <- A }",
        'strict digraph "my graph"\n{ graph [bb="0,0,1,1"] A -> B -> C <- A }',
        "A\n\n  -> B\r\n-> C\n<- A",
        'dag {\nA\n[\nexposure,\nlabel=""\n]\nA -> B\n[pos="1,2"]\n{A B} -> C\n}\n',
    ],
)
def test_spellings_of_one_graph(text):
    assert DAG(text) == DAG([("A", "B"), ("B", "C"), ("A", "C")])


@given(st.lists(st.text(max_size=8), min_size=3, max_size=3, unique=True))
def test_any_name_survives_the_round_trip(names):
    a, b, c = names
    dag = DAG([(a, b)], undirected=[(b, c)], bidirected=[(a, c)], latent=[a])
    assert DAG(dag.to_dagitty()) == dag


def test_a_position_is_written_without_an_exponent():
    dag = DAG("A", positions={"A": (1e-5, -2e16)})
    assert '"0.00001,-20000000000000000.0"' in dag.to_dagitty()
    assert DAG(dag.to_dagitty()).positions == dag.positions


def test_a_variable_may_share_a_name_with_dagittys_words():
    assert DAG("graph [latent]; graph -> dag; mag").latent == {"graph"}
    assert DAG("dag -> {pag B}").edges == {("dag", "pag"), ("dag", "B")}


def test_plain_names_need_no_quotes():
    assert DAG("âge->self-efficacy--Q3.post").nodes[-1] == "self-efficacy"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A -> B -> C -> A", "cycle A -> B -> C -> A"),
        ("A -> A", "cycle A -> A"),
        ("T -> self efficacy -> Y", "'efficacy'.*double quotes"),
        ("A ->", "should come a name"),
        ("A => B", "double quotes"),
        ("dag { A -> B", "closing brace"),
        ("A [latnt]", "'latnt'"),
        ('A [pos="1"]', "two numbers"),
        ("A [selected]", "selection"),
        ("mag { A <-> B }", "This is a mag"),
        ("pag { A @-> B }", "This is a pag"),
        ("{" * 500, "Cannot read"),
        (["AB"], "list of pairs"),
        ([(i, i + 1) for i in range(300)], "limit is 200"),
    ],
)
def test_a_bad_graph_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        DAG(text)


def test_a_misspelt_or_repeated_variable_is_refused():
    dag = DAG("treat -> mood")
    with pytest.raises(ValueError, match="Did you mean 'treat'"):
        dag.adjustment_sets("Treat", "mood")
    with pytest.raises(ValueError, match="only one role"):
        dag.d_separated("treat", "mood", given="mood")
    with pytest.raises(AttributeError):
        dag.edges = set()


@given(dags, st.sets(st.sampled_from("ACDF")))
def test_separation_and_paths_agree_with_networkx(dag, blocked):
    separated = nx.is_d_separator(dag.to_networkx(), {"B"}, {"E"}, blocked)
    assert (
        dag.d_separated("B", "E", blocked) == separated == (not dag.open_paths("B", "E", blocked))
    )


@given(dags)
def test_independencies_are_every_minimal_separator(dag):
    graph, measured, found = (
        dag.to_networkx(),
        set(dag.nodes) - dag.latent,
        dag.implied_independencies(),
    )
    for x, y in itertools.combinations(measured, 2):
        works = [s for s in subsets(measured - {x, y}) if nx.is_d_separator(graph, {x}, {y}, s)]
        assert sorted(sorted(z) for a, b, z in found if {a, b} == {x, y}) == minimal(works)


@given(dags)
def test_adjustment_sets_are_the_minimal_back_door_sets(dag):
    graph = dag.to_networkx()
    usable = set(dag.nodes) - dag.latent - {"D", "F"} - nx.descendants(graph, "D")
    graph.remove_edges_from(list(graph.out_edges("D")))
    works = [s for s in subsets(usable) if nx.is_d_separator(graph, {"D"}, {"F"}, s)]
    assert sorted(map(sorted, dag.adjustment_sets("D", "F"))) == minimal(works)


def test_paths_show_their_arrows():
    dag = DAG("T -> M -> Y; M <-> Y; T -> N; N -- M")
    assert dag.open_paths("T", "Y") == ["T -> M -> Y", "T -> N -- M -> Y"]
    assert dag.open_paths("T", "Y", given=["M", "N"]) == ["T -> M <-> Y"]


def test_an_undirected_edge_claims_only_what_holds_either_way():
    dag = DAG("A -> B; B -- C")
    assert not dag.d_separated("A", "C") and not dag.d_separated("A", "C", given="B")
    assert DAG("X -> Y; X -- K; K -> Y").adjustment_sets("X", "Y") == []


def test_many_variables_do_not_mean_trying_every_subset():
    dag = DAG([("X", "Y"), *((c, end) for c in range(60) for end in "XY")])
    assert dag.adjustment_sets("X", "Y") == [set(range(60))]
