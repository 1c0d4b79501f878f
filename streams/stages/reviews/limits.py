"""Sizes that several of the parsers share. As everywhere in this folder, a length or a reach is in characters."""

CACHED_LINES = 1024
"""How many texts a test remembers: a line is read again with each larger element around it."""

CACHED_ATTRIBUTES = 8192
"""How many class names and labels a test remembers: a site uses the same ones on every page."""

CLOSE_LEVELS = 3
"""The elements whose tags and names describe a text: its own, the parent and the grandparent."""

LONGEST_ATTRIBUTE_LABEL = 80
"""The length of an `alt`, a `title`, a button's value or a property in markup, beyond which it is no label."""

LONGEST_CLASS_NAMES = 300
"""How much of an element's class names is read."""

LONGEST_NUMBER = 4
"""The length of a rating that is a number alone, as "4.25" is."""

LONGEST_FIGURE = 12
"""The length of a number with its scale or currency, as in "4.5 of 5" or "$1,299.00"."""

RATING_LABEL_REACH = 28
"""How far before its number a label such as "Overall rating:" may start."""

FEWEST_SENTENCE_WORDS = 3
"""Fewer words are a label or a name."""
