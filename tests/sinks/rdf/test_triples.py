from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import DefaultGraph, NamedNode, RdfFormat, parse

from webgloss.sinks.rdf.triples import describe, in_graph, page_node, quad_lines

VALUES = st.text() | st.floats() | st.booleans() | st.integers()


@given(st.text(), VALUES, st.sampled_from([None, NamedNode("urn:graph")]))
def test_lines_parse_to_the_quads_that_they_stand_for(path, value, graph):
    statements = list(describe(page_node(f"https://example.org/{path}"), None, {"schema:value": value}))
    parsed = parse("".join(quad_lines(statements, graph)), RdfFormat.N_QUADS, lenient=True)
    assert list(parsed) == in_graph(statements, graph or DefaultGraph())
