"""Which model a workspace uses, and putting new ones on the `models` topic."""

from ..schemas.errors import WebglossError
from ..schemas.models import FILTER_CODE, TAGGING_CODE, Activated, Registered, Requested
from ..schemas.timestamps import now
from ..schemas.topics import MODELS
from ..streams.models import annotators
from ..streams.models.bundles import Bundle, keep_annotators
from ..streams.models.recipes import ModelOverrides, Recipe, active_recipe, make_recipe, remember_sources, stored_recipe
from ..streams.models.registry import Registry, chunks
from ..streams.storage.backlog import EXPIRED, Backlog, Versions
from ..streams.storage.log import Message
from .workspace import Workspace


def register(workspace: Workspace, recipe: Recipe) -> None:
    """Make the recipe's model the newest one."""
    bundle, model = recipe.bundle, recipe.bundle.model
    remember_sources(workspace.storage, recipe.bundle.model.id, recipe.sources)
    keep_annotators(workspace.storage, bundle.annotators)
    registry = workspace.registry()
    if registry.newest == model.id:
        return
    known = {part for event in registry.models.values() for part in event.spec.parts}
    for part, content in ((model.taxonomy, bundle.taxonomy), (model.learned, bundle.learned)):
        if content and part not in known:
            workspace.topics.publish(chunks(content))
    event = Registered(model=model.id, at=now(), spec=model, taxonomy_name=recipe.taxonomy_name)
    workspace.topics.publish([Message.of(MODELS, event)])


def newest_recipe(workspace: Workspace, overrides: ModelOverrides) -> Recipe:
    newest = workspace.registry().newest
    return make_recipe(overrides, stored_recipe(workspace.storage, newest) if newest else None)


def check_runnable(bundle: Bundle, overrides: ModelOverrides) -> None:
    """Try what the user has just named, so that a mistake shows now and is not stored."""
    if overrides.annotator or overrides.linker or overrides.ner or bundle.annotators:
        from ..streams.stages.engine import Engine

        engine = Engine(bundle)
        if overrides.ner:
            engine.load_names_tagger()
        if overrides.linker:
            _ = engine.tagger
        for code in bundle.annotators:
            annotators.load(code)


def prepare_model(workspace: Workspace, overrides: ModelOverrides) -> None:
    """See that there is an active model. Until there are pages, that is simply the one asked for."""
    active = workspace.registry().active
    if active and workspace.has_pages():
        return
    recipe = newest_recipe(workspace, overrides)
    check_runnable(recipe.bundle, overrides)
    register(workspace, recipe)
    if recipe.bundle.model.id != active:
        workspace.topics.publish([Message.of(MODELS, Activated(model=recipe.bundle.model.id, at=now()))])


def request(workspace: Workspace, model: str, versions: Versions) -> bool:
    """Ask for `model` to become active. False if it is, and there is nothing to do."""
    registry = workspace.registry()
    asked = registry.requested
    if registry.active == model and not asked and _is_covered(workspace, registry, model, versions):
        return False
    if not asked or asked.model != model or (asked.versions, versions) == ("current", "all"):
        workspace.topics.publish([Message.of(MODELS, Requested(model=model, at=now(), versions=versions))])
    return True


def _is_covered(workspace: Workspace, registry: Registry, model: str, versions: Versions) -> bool:
    """Whether every version has a record under the active model, as far as this machine can tell."""
    if (versions == "all" and not workspace.has_view()) or workspace.storage.settings.get(EXPIRED, int):
        return False
    return not (Backlog(workspace.log, registry.spec(model), versions).size() or workspace.topics.remaining(registry))


def request_upgrade(workspace: Workspace) -> bool:
    """If the model in use is of older stage code, ask for the same one on ours. True while that is outstanding."""
    registry = workspace.registry()
    if not registry.newest or not registry.wanted:
        return False
    model = upgrade_model(workspace, registry.wanted[0])
    if model != registry.wanted[0]:
        request(workspace, model, registry.requested.versions if registry.requested else "current")
        # What `learn` has made and no replay has activated stays the start of the next change.
        register(workspace, stored_recipe(workspace.storage, registry.newest))
    registry = workspace.registry()
    return registry.running != registry.wanted


def upgrade_model(workspace: Workspace, model: str) -> str:
    """The id of `model` on the installed stage code, which is registered if it is new."""
    recipe = stored_recipe(workspace.storage, model)
    recipe.bundle.check_code()
    if recipe.bundle.model.id != model:
        register(workspace, recipe)
    return recipe.bundle.model.id


def needs_replay(workspace: Workspace, overrides: ModelOverrides) -> bool:
    """Whether `overrides`, or edits to the active model's files, would make another model."""
    active = active_recipe(workspace.storage)
    if not active or active.bundle.model.code != (FILTER_CODE, TAGGING_CODE):
        return False  # a model on other stage code cannot be compared
    try:
        return make_recipe(overrides, active).bundle.model.id != active.bundle.model.id
    except WebglossError:
        if overrides:
            raise
        return True  # a remembered file is in the middle of an edit
