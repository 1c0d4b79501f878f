"""Learning from a workspace's pages and judgments."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..schemas.errors import WebglossError
from ..schemas.linking import Judgment
from ..schemas.topics import JUDGMENTS
from ..sinks.view.counts import view_counts
from ..streams.models.judgments import answered, stored_judgments, withdrawn
from ..streams.models.recipes import ModelOverrides
from ..streams.stages import learning
from ..streams.storage.log import Message
from ..taxonomy.stored import stored_taxonomy
from .models import check_runnable, newest_recipe, register
from .quotations import quotation_id
from .workspace import Workspace


@dataclass(frozen=True)
class LearnedModel:
    """A model that `learn` has registered, how much it has learned from, and what it would do to those pages."""

    model: str
    pages: int
    judgments: int
    moves: list[learning.Move]


def learn(workspace: Workspace, overrides: ModelOverrides, sample: int) -> LearnedModel:
    pages = min(sample, view_counts(workspace.with_view().archive).pages)
    if not pages:
        raise WebglossError(f"there are no pages in {workspace.path} to learn from: crawl or ingest first")
    recipe, known = newest_recipe(workspace, overrides), judgments(workspace)
    taxonomy = stored_taxonomy(recipe.bundle.taxonomy)
    learned, moves = learning.learn(taxonomy, recipe.bundle.model.link, lambda: workspace.archive.sample(sample), known)
    recipe = recipe.having_learned(learned)
    check_runnable(recipe.bundle, overrides)
    register(workspace, recipe)
    return LearnedModel(recipe.bundle.model.id, pages, len(known), moves)


def judgments(workspace: Workspace, *, as_asked: bool = False) -> list[Judgment]:
    """The workspace's judgments, oldest first. `as_asked`, an answer that was changed keeps its place."""
    workspace.topics.copy(JUDGMENTS)
    return stored_judgments(workspace.log, as_asked=as_asked)


def known_judgments(workspace: Workspace) -> list[Judgment]:
    """The judgments as the workspace last heard them, which needs no broker."""
    return stored_judgments(workspace.log)


def add_judgments(workspace: Workspace, answers: Iterable[Judgment]) -> int:
    """Store the answers, except those that quote an erased page. Returns how many it stored."""
    orders = workspace.topics.erased(refresh=True)
    standing = {order.erasure.at for order in orders.in_force()}
    erased = {quotation for each in orders.erasures if each.at in standing for quotation in each.quotations}
    _publish(workspace, messages := [answered(each) for each in answers if quotation_id(each) not in erased])
    return len(messages)


def withdraw_judgments(workspace: Workspace, answers: Iterable[Judgment]) -> None:
    """Remove the answers, so that their spots are as if they had never been judged."""
    _publish(workspace, map(withdrawn, answers))


def _publish(workspace: Workspace, messages: Iterable[Message]) -> None:
    workspace.topics.publish(messages)
    workspace.topics.copy(JUDGMENTS)
