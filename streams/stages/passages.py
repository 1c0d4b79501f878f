"""What differs between two texts: the blocks that changed, each with its changed words."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, zip_longest

from msgspec import Struct

from ...document.gist import gist

Range = tuple[int, int]
Gist = Callable[[str], bytes]

# In scripts without spaces each letter is a word.
_UNSPACED = "\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\s{_UNSPACED}]+")
# difflib takes time in proportion to the product of the two lengths, or worse.
_PAIRS_TO_ALIGN = 250_000
_PAIRS_TO_ALIGN_ROUGHLY = 25_000_000
_BLOCKS_AHEAD = 8
_ALIKE = 0.3
_SHORT_WORDS = 6
_CONTEXT = 70


class Excerpt(Struct, frozen=True):
    """A block of a page. `marks` are the changed words, as ranges of the block."""

    text: str
    start: int | None
    """Its offset in the record's text. Null for a block that the filter dropped."""
    marks: list[Range]

    def shortened(self, most: int) -> "Excerpt":
        """The excerpt cut to about `most` characters: each mark with some context, and an ellipsis for the rest."""
        if len(self.text) <= most:
            return self
        text, marks, done = "", list[Range](), 0
        for start, end in self.marks:
            if len(text) >= most:
                break
            if start - done > 2 * _CONTEXT:
                after = self.text[done : done + _CONTEXT].rsplit(" ", 1)[0] + " " if done else ""
                text += f"{after}… {self.text[start - _CONTEXT : start].split(' ', 1)[-1]}"
            else:
                text += self.text[done:start]
            done = min(end, start + most)
            marks.append((len(text), len(text) + done - start))
            text += self.text[start:done]
        rest = self.text[done:]
        return Excerpt(text + (rest if len(rest) <= _CONTEXT else f"{rest[:_CONTEXT].rsplit(' ', 1)[0]} …"), 0, marks)


class Passage(Struct, frozen=True):
    """A block as it was and as it is. One of the two is null for a block that came or went."""

    before: Excerpt | None
    after: Excerpt | None

    def is_cut_at(self, most: int) -> bool:
        return any(block and block.shortened(most).text != block.text for block in (self.before, self.after))


def changed_passages(
    were: list[Excerpt], are: list[Excerpt], went: Counter[bytes], came: Counter[bytes], gist: Gist = gist
) -> list[Passage]:
    """In the order of the page, the blocks that came, went or changed, up to the given number of each gist."""
    if len(were) * len(are) > _PAIRS_TO_ALIGN_ROUGHLY:
        were, are = [b for b in were if gist(b.text) in went], [b for b in are if gist(b.text) in came]
    passages, went, came = [], went.copy(), came.copy()
    for (old_start, old_end), (new_start, new_end) in _differing([b.text for b in were], [b.text for b in are]):
        old, new = list(_taken(were[old_start:old_end], went, gist)), list(_taken(are[new_start:new_end], came, gist))
        if _letters(old) != _letters(new):  # or else the same words were only cut into other blocks
            passages += _paired(old, new)
    return passages


def blocks_of(text: str, notes: Iterable[str] = ()) -> list[Excerpt]:
    """The text's blocks and then the notes, each marked whole until it turns out to have a counterpart."""
    lines = text.split("\n")
    starts = accumulate((len(line) + 1 for line in lines), initial=0)
    placed = (*zip(lines, starts, strict=False), *((note, None) for note in notes))
    return [Excerpt(line, start, [(0, len(line))]) for line, start in placed if line.strip()]


def _taken(blocks: list[Excerpt], left: Counter[bytes], gist: Gist) -> Iterator[Excerpt]:
    for block in blocks:
        if left[key := gist(block.text)] > 0:
            left[key] -= 1
            yield block


def _letters(blocks: list[Excerpt]) -> str:
    return "".join(word for block in blocks for word in block.text.split())


def _differing(old: Sequence[str], new: Sequence[str]) -> list[tuple[Range, Range]]:
    """The stretches of the two that stand in each other's place."""
    same = min(len(old), len(new))
    head = next((n for n in range(same) if old[n] != new[n]), same)
    tail = next((n for n in range(same - head) if old[-1 - n] != new[-1 - n]), same - head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    pairs = len(old) * len(new)
    if pairs > _PAIRS_TO_ALIGN_ROUGHLY:
        return [((head, head + len(old)), (head, head + len(new)))]
    steps = SequenceMatcher(None, old, new, autojunk=pairs > _PAIRS_TO_ALIGN).get_opcodes()
    return [((head + a, head + b), (head + c, head + d)) for kind, a, b, c, d in steps if kind != "equal"]


def _paired(were: list[Excerpt], are: list[Excerpt]) -> Iterator[Passage]:
    """Pair the blocks that are alike. The others alternate, so that a rewrite shows both sides from its start."""
    words, alone, done = [_words(block) for block in are], list[Excerpt](), 0
    for block in were:
        own = _words(block)
        reach = range(done, min(len(are), done + len(alone) + _BLOCKS_AHEAD))
        ahead = sorted({*reach[:_BLOCKS_AHEAD], *reach[-2 * _BLOCKS_AHEAD :]})
        best = max(ahead, key=lambda n: _likeness(own, words[n]), default=None)
        if best is None or _likeness(own, words[best]) < _ALIKE:
            alone.append(block)
            continue
        yield from _in_turns(alone, are[done:best])
        if block.text != are[best].text:
            yield compared(block, are[best])
        alone, done = [], best + 1
    yield from _in_turns(alone, are[done:])


def _in_turns(were: list[Excerpt], are: list[Excerpt]) -> Iterator[Passage]:
    for old, new in zip_longest(were, are):
        is_short = old and new and max(len(_words(old)), len(_words(new))) <= _SHORT_WORDS
        yield compared(old, new) if is_short else Passage(old, new)


def _words(block: Excerpt) -> set[str]:
    return set(_WORD.findall(block.text))


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def compared(old: Excerpt, new: Excerpt) -> Passage:
    """Two blocks that stand in each other's place, with the words that differ marked."""
    were, are = list(_WORD.finditer(old.text)), list(_WORD.finditer(new.text))
    stretches = _differing([word[0] for word in were], [word[0] for word in are])

    def marked(block: Excerpt, words: list[re.Match[str]], side: int) -> Excerpt:
        # Where words came or went on the other side only, an empty mark keeps the place.
        starts = [*(word.start() for word in words), len(block.text)]
        places = (stretch[side] for stretch in stretches)
        return Excerpt(
            block.text, block.start, [(starts[a], words[b - 1].end() if a < b else starts[a]) for a, b in places]
        )

    return Passage(marked(old, were, 0), marked(new, are, 1))
