"""The share of pages that get a date, and a sample to read: python benchmarks/dates.py FOLDER"""

import argparse
import random
import time
from pathlib import Path

from filter_corpus import Corpus

from webgloss.document.parsing import parse
from webgloss.streams.stages.filtering.days import day_of
from webgloss.streams.stages.filtering.metadata import published_of, stated_dates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds pages.warc.gz")
    days, shown, parsing, dating = [], [], 0.0, 0.0
    for page in Corpus(parser.parse_args().folder).pages():
        started = time.process_time()
        document = parse(page)
        passages, _ = document.outline.passages, document.json_ld
        parsed = time.process_time()
        days.append(day := published_of(document))
        parsing, dating = parsing + parsed - started, dating + time.process_time() - parsed
        if day and document.tree and not any(map(day_of, stated_dates(document, document.tree))):
            line = next((each.text[:100] for each in passages if day_of(each.text, document.lang) == day), "")
            shown.append(f"{day}  {page.url[:80]}  {line}")
    print(*random.Random(1).sample(shown, min(50, len(shown))), sep="\n")
    print(f"{sum(map(bool, days)):,} of {len(days):,} are dated, {len(shown):,} of them without markup")
    print(f"dating takes {dating / parsing:.2f} of the time of parsing")


if __name__ == "__main__":
    main()
