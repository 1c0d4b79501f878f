"""The little words that show where a noun phrase begins and ends."""

from functools import cache
from typing import NamedTuple

# For each language: determiners, prepositions, words that join the parts of a term, words before a verb, and others.
_WORDS = {
    "en": (
        "the a an this these those each every any some no its their his her our your my another both several many",
        "of in for with from by on at into between among without through via against during within as than per about",
        "",
        "to can may must will would should could might cannot not we you they it he she who which i",
        "and or but if that is are was were be been being has have had do does did when where while whether also only"
        " such other more most less all then there here thus however therefore although because since after before"
        " so very how what why them us me him up out over under well just even often either neither nor one two three"
        " four five six seven eight nine ten first second third same own etc upon whose whereas using including"
        " following given like via able due new different various further whole few much",
    ),
    "fr": (
        "le la les l un une des du au aux ce cet cette ces son sa ses leur leurs notre nos votre vos chaque plusieurs",
        "de d à en dans sur pour par avec sans sous entre vers chez",
        "de d du des à",
        "il ils elle elles on nous vous je j qui se s ne n peut peuvent doit doivent faut",
        "et ou mais si que qu est sont être été a ont avoir pas plus y c cela ça comme donc car où dont tout tous toute"
        " toutes même mêmes aussi très bien ainsi alors lorsque lorsqu puis non autre autres deux trois premier"
        " première fait faire sera seront était celui celle ceux"
        " celui-ci celle-ci ceux-ci celles-ci lui après avant depuis lors tant certains certaines",
    ),
    "de": (
        "der die das den dem des ein eine einen einem einer eines im am zum zur vom beim dieser diese dieses jeder",
        "von in mit für auf aus bei nach über unter durch ohne zwischen",
        "",
        "wir sie er es ich man zu",
        "und oder aber wenn dass ist sind wird werden hat haben nicht auch nur als wie sich ihr ihre ihnen kann",
    ),
    "es": (
        "el la los las un una unos unas del al este esta estos estas su sus cada",
        "de en con para por sin sobre entre a",
        "de del",
        "se no que puede pueden debe",
        "y o pero si es son ser está están ha han más como también lo le todo todos otro otros muy cuando donde",
    ),
    "it": (
        "il lo la i gli le l un una uno del dello della dei degli delle dell al alla ai nel nella questo questa ogni",
        "di in con per da su tra fra a",
        "di del della dei delle dell",
        "si non che può possono deve",
        "e o ma se è sono essere ha hanno più come anche tutti tutto altro altri molto quando dove ad ed",
    ),
    "pt": (
        "o a os as um uma do da dos das no na nos nas ao pelo pela este esta seu sua seus suas cada",
        "de em com para por sem sobre entre",
        "de do da dos das",
        "se não que pode podem deve você",
        "e ou mas é são ser está estão tem mais como também todo todos outro outros muito quando onde",
    ),
    "nl": (
        "de het een deze dit elke zijn haar hun uw",
        "van in met voor op uit bij naar over door zonder tussen",
        "",
        "te we wij je u ze hij ik kan kunnen moet",
        "en of maar als dat die is wordt worden heeft hebben niet ook om er dan",
    ),
}
_HEAD_FIRST = ("fr", "es", "it", "pt")


class Grammar(NamedTuple):
    """All are empty for a language that we have no words of."""

    determiners: frozenset[str]
    prepositions: frozenset[str]
    joiners: frozenset[str]
    before_verbs: frozenset[str]
    little_words: frozenset[str]
    is_head_first: bool


@cache
def grammar(language: str) -> Grammar:
    determiners, prepositions, joiners, before_verbs, others = (
        frozenset(words.split()) for words in _WORDS.get(language, ("",) * 5)
    )
    little = determiners | prepositions | before_verbs | others
    return Grammar(determiners, prepositions, joiners, before_verbs, little, language in _HEAD_FIRST)
