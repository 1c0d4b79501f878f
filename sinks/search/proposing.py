"""The index's query for a search. It cannot test distances, the signs of C++, or whether a page's date is its own."""

from tantivy import FieldType, Occur, Query

from ..view.archive import Archive
from ..view.lookups import urls_on
from .clauses import ANY_NAME, AllOf, AnyOf, Clause, Dated, Days, Entities, Near, Not, Site, Spans, Title, Words, parts
from .index import SCHEMA, day_number, key_term, span_term
from .reading import Reading

_TITLE_BOOST = 2.0
# The page that an address names comes before those that quote it.
_ONE_PAGE_SCORE = 1000.0


def is_exact(clause: Clause) -> bool:
    """Whether the index proposes just the pages that match, and no more."""
    return not any(
        isinstance(part, Near | Dated) or (isinstance(part, Words | Title) and part.signed) for part in parts(clause)
    )


def proposal(asked: Reading, archive: Archive) -> Query:
    """A query that finds at least every page that matches."""

    def query(clause: Clause) -> Query:
        match clause:
            case Words(words):
                return _any([_words("text", words), query(Title(words))])
            case Title(words):
                return Query.boost_query(_words("title", words), _TITLE_BOOST)
            case Entities():
                return _entities(clause, sorted(asked.entities[clause].present))
            case Spans(name, text):
                return Query.term_query(SCHEMA, "span", span_term(name, text), "basic")
            case Site(site, "", False):
                return Query.const_score_query(Query.term_query(SCHEMA, "site", site, "basic"), 1)
            case Site():
                keys = [key_term(url) for url in urls_on(archive, clause.has_site) if clause.has(url)]
                score = _ONE_PAGE_SCORE if clause.is_one_page else 1
                return Query.const_score_query(Query.term_set_query(SCHEMA, "key", keys), score)
            case Days(first, last):
                return Query.range_query(
                    SCHEMA, "day", FieldType.Integer, day_number(str(first)), day_number(str(last))
                )
            case Dated():
                return all_of()
            case Near(one, other):
                return Query.boolean_query([(Occur.Must, query(one)), (Occur.Must, query(other))])
            case AnyOf(clauses):
                return _any(list(map(query, clauses)))
            case AllOf(clauses):
                return all_of(*clauses)
            case Not():
                return all_of(clause)

    def all_of(*clauses: Clause) -> Query:
        # Something must match for a minus to take from, and must score for PageRank to multiply.
        everything = Query.const_score_query(Query.all_query(), 0.01)
        wanted = [(Occur.Must, query(each)) for each in clauses if not isinstance(each, Not)]
        unwanted = [(Occur.MustNot, query(each.clause)) for each in clauses if isinstance(each, Not) and is_exact(each)]
        return Query.boolean_query([(Occur.Must, everything), *wanted, *unwanted])

    return query(asked.whole)


def _entities(term: Entities, iris: list[str]) -> Query:
    if term.is_subject:
        return Query.term_set_query(SCHEMA, "subject", list(iris))
    if term.reach == "entity" and term.name != ANY_NAME:
        return _any([Query.term_query(SCHEMA, "entity", iri, "freq") for iri in iris])
    return Query.term_set_query(SCHEMA, "entity", iris)


def _words(name: str, words: tuple[str, ...]) -> Query:
    if len(words) == 1:  # a phrase of one word makes tantivy panic
        return Query.term_query(SCHEMA, name, words[0], "freq")
    return Query.phrase_query(SCHEMA, name, list(words))


def _any(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])
