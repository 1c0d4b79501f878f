"""The command `taxonomy`."""

from typing import TYPE_CHECKING

import click

from ...schemas.plurals import counted
from ..options import json_option, taxonomy_options
from ..output import listed, show, show_json

if TYPE_CHECKING:
    from ...streams.models.recipes import ModelOverrides


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@json_option
@taxonomy_options
def taxonomy(files: tuple[str, ...], as_json: bool, overrides: "ModelOverrides") -> None:
    """Check a vocabulary: how it is read, and what will not work.

    Several files are merged, as by --taxonomy. With --json, `findings` has every label that a warning is about.
    """
    from ...streams.stages.tagging.checks import check_taxonomy
    from ...taxonomy.loading import compile_taxonomy
    from ...taxonomy.options import TaxonomyOptions
    from ...taxonomy.taxonomy import Taxonomy

    compiled = compile_taxonomy(files, options := overrides.reading(TaxonomyOptions()))
    report = check_taxonomy(Taxonomy.from_bytes(compiled.content), compiled.notices, options.languages)
    if as_json:
        show_json(report)
        return
    groups = [counted(report.classes, "class", "classes")] * bool(report.classes)
    groups += [counted(report.collections, "collection")] * bool(report.collections)
    show(f"Concepts  {report.concepts:,}{', in ' + ' and '.join(groups) if groups else ''}")
    spoken = ((tag.replace("und", "no known language"), count) for tag, count in report.labels_by_language.items())
    show(f"Labels    {listed(spoken)}")
    if report.names:
        show(f"Names     {report.names:,}, matched with capitals, in any language: {'; '.join(report.name_examples)}")
    if report.terms:
        show(f"Terms     {report.terms:,}, matched in any form, in their language: {'; '.join(report.term_examples)}")
    # To have classes is no mistake.
    of_classes = [str(finding) for finding in report.findings if finding.problem == "class"]
    for warning in report.warnings:
        show(f"{'Classes' if warning in of_classes else 'Warning'}   {warning}")
