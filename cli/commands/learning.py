"""The commands `learn`, `judge` and `evaluate`."""

import sys
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...schemas.plurals import counted
from ..options import COUNT, INPUT_FILE, WorkspaceOptions, json_option, model_options, workspace_options
from ..output import data_output, printable, say, show, show_json, table

if TYPE_CHECKING:
    from ...pipeline.judging import NoQuestion
    from ...pipeline.workspace import Workspace
    from ...streams.models.recipes import ModelOverrides
    from ...streams.stages.tagging.learning.questions import Question
    from ...taxonomy.taxonomy import Taxonomy

_MOVES_SHOWN = 10
_ANSWERS = {"y": "[y]es", "n": "[n]o", "s": "[s]kip", "u": "[u]ndo the last", "q": "[q]uit"}


@click.command()
@click.option(
    "--sample", type=COUNT, metavar="N", default=5000, show_default=True, help="The most pages to learn from."
)
@model_options
@workspace_options
def learn(sample: int, overrides: "ModelOverrides", where: WorkspaceOptions) -> None:
    """Learn from stored pages and judgments, and register a model.

    It says which labels the model would move most. `replay` then activates it.
    """
    from ...pipeline import learning
    from ...pipeline.waiting import what_waits
    from ..advice import command_line

    workspace = where.open()
    learned = learning.learn(workspace, overrides, sample)
    lessons = f"{counted(learned.pages, 'page')} and {counted(learned.judgments, 'judgment')}"
    say(f"Model {learned.model} has learned from {lessons}.")
    if moves := learned.moves:
        gained, lost = sum(move.gained for move in moves), sum(move.lost for move in moves)
        say(f"On those pages it would add {counted(gained, 'link')} and remove {lost:,}. The labels that move most:")
        rows = ((move.label, move.links, move.gained, move.lost, move.iri) for move in moves[:_MOVES_SHOWN])
        table(("label", "links now", "gained", "lost", "concept"), rows, say)
    else:
        say("It would change no link on those pages.")
    if what_waits(workspace).rolled_back:
        say("It also has any rolled-back edit that is still in your files. To leave it out, undo it and learn again.")
    say(f"To activate it, run: {command_line(workspace, 'replay')}")


@click.command()
@click.option("--import", "source", type=INPUT_FILE, metavar="FILE", help="Read judgments from a table or JSON lines.")
@click.option("--export", "export_all", is_flag=True, help="Print the stored judgments, as CSV that --import reads.")
@click.option("--limit", type=COUNT, metavar="N", default=50, show_default=True, help="The most questions to ask.")
@click.option("--concept", metavar="NAME", help="Ask only about this concept, given by label or IRI.")
@workspace_options
def judge(source: Path | None, export_all: bool, limit: int, concept: str | None, where: WorkspaceOptions) -> None:
    """Say yes or no to spots, the most informative first."""
    from ...pipeline import learning
    from ...sinks.spreadsheet import write_spreadsheet
    from ...streams.stages.tagging.learning.judging import read_judgments
    from ..advice import command_line

    workspace = where.open()
    if export_all:
        rows = (
            (j.iri, j.before, j.label, j.after, "yes" if j.correct else "no") for j in learning.judgments(workspace)
        )
        write_spreadsheet(("iri", "before", "label", "after", "correct"), rows, data_output())
        return
    if source:
        judgments = read_judgments(source)
        stored, known = learning.add_judgments(workspace, judgments), workspace.archive.taxonomy().concepts
        if stored < len(judgments):
            say(f"Left out, since they quote an erased page: {len(judgments) - stored:,}.")
        if known and (strangers := [judgment.iri for judgment in judgments if judgment.iri not in known]):
            say(f"{len(strangers):,} name entities outside the taxonomy, such as {strangers[0]}; they are kept.")
    else:
        stored = _ask(workspace.with_view(), limit, concept)
    say(
        f"Stored {counted(stored, 'judgment')}."
        + (f" To use them, run: {command_line(workspace, 'learn')}" if stored else "")
    )


def _ask(workspace: "Workspace", limit: int, name: str | None) -> int:
    from ...pipeline import judging
    from ...sinks.view.groups import concept_called
    from ...streams.models.recipes import active_recipe
    from ...streams.stages.engine import Engine

    if not (recipe := active_recipe(workspace.storage)):
        say(_why_no_question(judging.NoQuestion(0, 0, 0)))
        return 0
    tagger, passed = Engine(recipe.bundle).tagger, set()
    queue = judging.QuestionQueue(workspace, tagger, concept_called(workspace.archive, name) if name else None, passed)
    done: list[judging.Answered] = []
    again = None
    while len(done) < limit:
        question, again = again or queue.next(), None
        if isinstance(question, judging.NoQuestion):
            if question.unread:
                continue
            say(_why_no_question(question))
            break
        _show_question(question, tagger.taxonomy, f"{len(done) + 1}/{limit}")
        answer = _answer("ynsuq" if done else "ynsq")
        if answer == "q":
            break
        if answer == "u":
            again = done[-1].question
            judging.undo(workspace, done.pop())
            passed.discard(again.answer(False))
        elif answer == "s":
            passed.add(question.answer(False))
            done.append(judging.Answered(question, None, None))
        else:
            done.append(judging.answer(workspace, question, answer == "y"))
    return sum(each.judgment is not None for each in done)


def _why_no_question(state: "NoQuestion") -> str:
    if not state.pages:
        return "There are no pages to judge: crawl or ingest first."
    skipped = f", except the {state.passed:,} that you skipped" if state.passed else ""
    return f"There is no spot left to judge on {counted(state.pages, 'page')}{skipped}."


def _show_question(question: "Question", taxonomy: "Taxonomy", number: str) -> None:
    concept = taxonomy.concepts[question.iri]
    about = "; ".join(filter(None, [*map(taxonomy.label, concept.parents), concept.description]))
    label = click.style(f"[{printable(question.label)}]", bold=True, fg="yellow")
    say()
    say("  ".join(filter(None, [number, question.title, question.place and question.place.url])))
    click.echo(f"  {printable(question.before).strip()} {label} {printable(question.after).strip()}", err=True)
    say(f"Is this {concept.label}{f' ({about})' if about else ''}  <{concept.iri}>?")


def _answer(keys: str) -> str:
    while True:
        click.echo(", ".join(_ANSWERS[key] for key in keys) + ": ", nl=False, err=True)
        line = sys.stdin.readline()
        if (answer := line.strip().lower()[:1] if line else "q") in tuple(keys):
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
    """Score the model's links and subjects on gold documents.

    GOLD is a JSON lines file, or a folder of them. With --taxonomy it needs no workspace.
    """
    from msgspec import structs

    from ...pipeline.workspace import Workspace
    from ...streams.models.recipes import active_recipe, choose_recipe, stored_recipe
    from ...streams.stages.engine import Engine
    from ...streams.stages.subjects.evaluation import evaluate_subjects
    from ...streams.stages.tagging.learning import evaluation

    base = None
    if model or not overrides or Workspace.exists(where.workspace):
        workspace = where.open()
        registry = workspace.registry()
        base = stored_recipe(workspace.storage, registry.resolve(model)) if model else active_recipe(workspace.storage)
    recipe = choose_recipe(overrides, base)
    engine, documents = Engine(recipe.bundle), evaluation.read_gold(gold)
    result = evaluation.evaluate(engine.tagger, documents)
    subjects = evaluate_subjects(engine.tagger, engine.ranker, chain.from_iterable(documents.values()))
    if subjects and subjects.unknown:
        say(f"The taxonomy lacks {subjects.unknown:,} of the gold's subjects, which count as missed.")
    if as_json:
        show_json(structs.asdict(result) | {"subjects": subjects})
        return
    show(f"Model {recipe.bundle.model.id}, at a minimum score of {result.min_score:g}")
    if result.benchmarks:
        columns = ("precision", "recall", "F1", "hits", "predicted", "gold")
        rows = [*result.benchmarks.items(), ("overall", result.overall)]
        table(("", *columns), ((name, *structs.astuple(scores)) for name, scores in rows))
        show()
        table(("min score", *columns), ((threshold, *structs.astuple(scores)) for threshold, scores in result.sweep))
    if subjects:
        show()
        table(("", "P@5", "R@5", "F1@5", "nDCG@10", "documents"), [("subjects", *structs.astuple(subjects)[:5])])
