"""`learn`, `judge` and `evaluate`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .options import COUNT, INPUT_FILE, WorkspaceOptions, json_option, model_options, workspace_options
from .output import counted, printable, say, show, show_json, table

if TYPE_CHECKING:
    from ..pipeline.workspace import Workspace
    from ..streams.models.recipes import ModelOverrides


@click.command()
@click.option(
    "--sample", type=COUNT, metavar="N", default=5000, show_default=True, help="The most pages to learn from."
)
@model_options
@workspace_options
def learn(sample: int, overrides: "ModelOverrides", where: WorkspaceOptions) -> None:
    """Learn from stored pages and judgments, and register a model.

    `replay` then activates it.
    """
    from ..pipeline import learning
    from .advice import command_line

    workspace = where.open()
    learned = learning.learn(workspace, overrides, sample)
    lessons = f"{counted(learned.pages, 'page')} and {counted(learned.judgments, 'judgment')}"
    say(f"Model {learned.model} has learned from {lessons}.")
    say(f"To activate it, run: {command_line(workspace, 'replay')}")


@click.command()
@click.option("--import", "source", type=INPUT_FILE, metavar="FILE", help="Read judgments from a table or JSON lines.")
@click.option("--export", "export_all", is_flag=True, help="Print the stored judgments, as CSV that --import reads.")
@click.option("--limit", type=COUNT, metavar="N", default=50, show_default=True, help="The most questions to ask.")
@workspace_options
def judge(source: Path | None, export_all: bool, limit: int, where: WorkspaceOptions) -> None:
    """Say yes or no to spots, the most informative first."""
    from ..pipeline import learning
    from ..sinks.spreadsheet import write_spreadsheet
    from ..streams.stages.tagging.judging import read_judgments
    from .advice import command_line

    workspace = where.open()
    if export_all:
        rows = (
            (j.iri, j.before, j.label, j.after, "yes" if j.correct else "no") for j in learning.judgments(workspace)
        )
        write_spreadsheet(("iri", "before", "label", "after", "correct"), rows, sys.stdout.buffer)
        return
    if source:
        judgments = read_judgments(source)
        learning.add_judgments(workspace, judgments)
        stored, known = len(judgments), workspace.archive.taxonomy().concepts
        if known and (strangers := [judgment.iri for judgment in judgments if judgment.iri not in known]):
            say(f"{len(strangers):,} name entities outside the taxonomy, such as {strangers[0]}; they are kept.")
    else:
        stored = _ask(workspace, limit)
    say(
        f"Stored {counted(stored, 'judgment')}."
        + (f" To use them, run: {command_line(workspace, 'learn')}" if stored else "")
    )


def _ask(workspace: "Workspace", limit: int) -> int:
    from ..pipeline import learning
    from ..streams.models.recipes import active_recipe
    from ..streams.stages.engine import Engine

    recipe, stored = active_recipe(workspace.storage), 0
    tagger = Engine(recipe.bundle).tagger if recipe else None
    asked = learning.next_questions(workspace, tagger, limit) if tagger else []
    if not tagger or not asked:
        say("There is no spot left to judge.")
        return 0
    for number, question in enumerate(asked, 1):
        concept = tagger.taxonomy.concepts[question.iri]
        about = "; ".join(filter(None, [*map(tagger.taxonomy.label, concept.parents), concept.description]))
        label = click.style(f"[{printable(question.label)}]", bold=True, fg="yellow")
        before, after = printable(question.before).strip(), printable(question.after).strip()
        click.echo(f"\n{number}/{len(asked)}  {before} {label} {after}", err=True)
        say(f"Is this {concept.label}{f' ({about})' if about else ''}  <{concept.iri}>?")
        answer = _answer()
        if answer == "q":
            break
        if answer != "s":
            learning.add_judgments(workspace, [question.answer(answer == "y")])
            stored += 1
    return stored


def _answer() -> str:
    while True:
        click.echo("[y]es, [n]o, [s]kip, [q]uit: ", nl=False, err=True)
        line = sys.stdin.readline()
        if (answer := line.strip().lower()[:1] if line else "q") in ("y", "n", "s", "q"):
            return answer


@click.command()
@click.argument("gold", type=click.Path(exists=True, path_type=Path))
@click.option("--model", metavar="ID", help="Score this model, and not the active one.")
@json_option
@model_options
@workspace_options
def evaluate(
    gold: Path, model: str | None, as_json: bool, overrides: "ModelOverrides", where: WorkspaceOptions
) -> None:
    """Score the model on gold documents, and sweep the threshold.

    GOLD is a JSON lines file, or a folder of them. With --taxonomy it needs no workspace.
    """
    from msgspec import structs

    from ..pipeline.workspace import Workspace
    from ..streams.models.recipes import active_recipe, choose_recipe, stored_recipe
    from ..streams.stages.engine import Engine
    from ..streams.stages.tagging import evaluation

    base = None
    if model or not overrides or Workspace.exists(where.workspace):
        workspace = where.open()
        registry = workspace.registry()
        base = stored_recipe(workspace.storage, registry.resolve(model)) if model else active_recipe(workspace.storage)
    recipe = choose_recipe(overrides, base)
    result = evaluation.evaluate(Engine(recipe.bundle).tagger, gold)
    if as_json:
        show_json(result)
        return
    columns = ("precision", "recall", "F1", "hits", "predicted", "gold")
    show(f"Model {recipe.bundle.model.id}, at a minimum score of {result.min_score:g}")
    table(
        ("", *columns),
        (
            (name, *structs.astuple(scores))
            for name, scores in [*result.benchmarks.items(), ("overall", result.overall)]
        ),
    )
    show()
    table(("min score", *columns), ((threshold, *structs.astuple(scores)) for threshold, scores in result.sweep))
