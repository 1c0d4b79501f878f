"""The default taxonomy: countries, US states and cities of 15,000 people or more, from GeoNames (CC BY 4.0)."""

from collections import Counter
from pathlib import Path

from msgspec import Struct

from .drafts import Draft, Drafts, merge
from .packing import unpack

TABLE, TABLE_FORMAT = Path(__file__).parent / "data" / "geonames.bin", 1

_CLASS = "urn:webgloss:class:"
# The table has no other names for countries, and these are how English text most often writes them.
_COUNTRY_ALIASES = {
    "AE": ("UAE",),
    "CD": ("DR Congo", "Democratic Republic of Congo"),
    "CI": ("Côte d'Ivoire", "Ivory Coast"),
    "CV": ("Cape Verde", "Cabo Verde"),
    "CZ": ("Czech Republic", "Czechia"),
    "GB": ("UK", "U.K.", "Britain", "Great Britain"),
    "MM": ("Burma",),
    "MO": ("Macau",),
    "NL": ("Netherlands", "Holland"),
    "PS": ("Palestine",),
    "TL": ("East Timor",),
    "TR": ("Türkiye", "Turkey"),
    "US": ("USA", "US", "U.S.", "U.S.A.", "United States of America"),
    "VA": ("Vatican City",),
}
_CITY_ALIASES = {5128581: ("New York", "NYC"), 4140963: ("Washington, D.C.", "Washington DC", "Washington D.C.")}


class Country(Struct, array_like=True):
    geonameid: int
    name: str
    population: int
    capital: str


class State(Struct, array_like=True):
    geonameid: int
    name: str


class City(Struct, array_like=True):
    geonameid: int
    name: str
    latitude: float
    longitude: float
    countrycode: str
    admin1code: str
    population: int


def add_geonames(drafts: Drafts) -> None:
    shape = tuple[dict[str, Country], dict[str, State], list[City]]  # by code; the cities are smallest first
    countries, states, cities = unpack(TABLE.read_bytes(), "table of places", TABLE_FORMAT, shape)
    for kind in ("country", "US state", "city"):
        merge(drafts, _class(kind), Draft(label=kind, is_class=True))
    urban_population: Counter[int] = Counter()
    # The table has no coordinates for regions, so a capital or the largest city stands in.
    capitals: dict[str, City] = {}
    centres: dict[int, City] = {}
    for city in cities:
        country = countries[city.countrycode]
        region = states.get(city.admin1code, country) if city.countrycode == "US" else country
        urban_population[region.geonameid] += city.population
        centres[region.geonameid] = city
        if city.name == country.capital:
            capitals[city.countrycode] = city
        draft = Draft(
            label=city.name,
            aliases=_CITY_ALIASES.get(city.geonameid, ()),
            parents=(_class("city"), _iri(region.geonameid)),
            description=f"city in {region.name}",
            popularity=float(city.population),
            coordinates=(city.latitude, city.longitude),
        )
        merge(drafts, _iri(city.geonameid), draft)
    for code, country in countries.items():
        centre = capitals.get(code) or centres.get(country.geonameid)
        draft = Draft(
            label=country.name.strip(),
            aliases=_COUNTRY_ALIASES.get(code, ()),
            parents=(_class("country"),),
            popularity=float(country.population),
            coordinates=centre and (centre.latitude, centre.longitude),
            is_class=False,
        )
        merge(drafts, _iri(country.geonameid), draft)
    for code, state in states.items():
        centre = centres.get(state.geonameid)
        draft = Draft(
            label=state.name,
            hidden=(code,),
            parents=(_class("US state"), _iri(countries["US"].geonameid)),
            popularity=float(urban_population[state.geonameid]),
            coordinates=centre and (centre.latitude, centre.longitude),
            is_class=False,
        )
        merge(drafts, _iri(state.geonameid), draft)


def _iri(geonameid: int) -> str:
    return f"https://sws.geonames.org/{geonameid}/"


def _class(kind: str) -> str:
    return _CLASS + kind.lower().replace(" ", "-")
