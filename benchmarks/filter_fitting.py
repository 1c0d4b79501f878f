"""Fits the fast filter's network to labelled pages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from webgloss.streams.stages.filtering.network import Array, Inputs, Weights, scores

EPOCHS = 14
WIDTH = 32
LEARNING_RATE = 6e-3
WEIGHT_DECAY = 0.1
SITES_PER_NAME = 12  # a rarer class name would teach one site's habits
NAME_DROPOUT = 0.3
NAMELESS_PAGES = 0.15  # the share of pages shown with tags alone, as pages with class names in other languages look
DROPOUT = 0.15
CROSS_ENTROPY_SHARE = 0.5

# JAX compiles for one shape, so pages are packed into batches of this size.
PASSAGES, REGIONS, NAMES, PAGES = 3072, 4608, 24576, 32


@dataclass
class Example:
    site: str
    inputs: Inputs
    names: list[tuple[str, ...]]
    words: Array
    quoted: Array
    main_words: int


class Batch(NamedTuple):
    inputs: Inputs
    names: Array
    name_regions: Array
    name_weights: Array
    page_numbers: Array
    words: Array
    quoted: Array
    main_words: Array
    seed: int


def fit(examples: Sequence[Example], seed: int = 0) -> tuple[list[str], dict[str, Array]]:
    """The names that the network knows, and its weights."""
    random = np.random.default_rng(seed)
    vocabulary = _vocabulary(examples)
    weights = _initial_weights(examples[0].inputs, len(vocabulary), random)
    numbered = _numbered_names(examples, vocabulary)
    steps = EPOCHS * sum(1 for _ in _groups(examples, numbered, random))
    schedule = optax.warmup_cosine_decay_schedule(0, LEARNING_RATE, steps // 20, steps)
    optimizer = optax.chain(optax.clip_by_global_norm(1), optax.adamw(schedule, weight_decay=WEIGHT_DECAY))

    @jax.jit
    def step(weights: Weights, state: optax.OptState, batch: Batch) -> tuple[Weights, optax.OptState]:
        updates, state = optimizer.update(jax.grad(_loss)(weights, batch), state, weights)
        return optax.apply_updates(weights, updates), state

    state = optimizer.init(weights)
    is_tag = np.array([name.startswith("<") for name in vocabulary])
    for _ in range(EPOCHS):
        for group in _groups(examples, numbered, random):
            weights, state = step(weights, state, _batch(group, is_tag, random))
    return vocabulary, {name: np.asarray(values, np.float16) for name, values in weights.items()}


def _vocabulary(examples: Sequence[Example]) -> list[str]:
    sites = defaultdict(set)
    for example in examples:
        for name in set().union(*example.names):
            sites[name].add(example.site)
    return sorted(name for name in sites if len(sites[name]) >= SITES_PER_NAME)


def _numbered_names(examples: Sequence[Example], vocabulary: list[str]) -> list[Array]:
    """For each example, rows of a region's number and the number of one of its names."""
    numbers = {name: number for number, name in enumerate(vocabulary)}
    return [
        np.array(
            [
                (region, numbers[name])
                for region, names in enumerate(example.names)
                for name in set(names)
                if name in numbers
            ]
        )
        for example in examples
    ]


def _initial_weights(inputs: Inputs, names: int, random: np.random.Generator) -> dict[str, Array]:
    shapes = {
        "passage": (inputs.passages.shape[1], WIDTH // 2),
        "region": (inputs.regions.shape[1] + WIDTH // 2, WIDTH),
        "placed": (WIDTH // 2 + 3 * WIDTH, WIDTH),
        "regrouped": (3 * WIDTH, WIDTH),
        "settled": (7 * WIDTH, WIDTH),
        "verdict": (WIDTH, 1),
    }
    weights = {"names": np.zeros((names, WIDTH), np.float32)}
    for name, shape in shapes.items():
        weights[name] = random.normal(0, shape[0] ** -0.5, shape).astype(np.float32)
        weights[f"{name}_bias"] = np.zeros(shape[1], np.float32)
    return weights


def _groups(
    examples: Sequence[Example], numbered: list[Array], random: np.random.Generator
) -> Iterator[list[tuple[Example, Array]]]:
    """The examples in a random order, as many at a time as fit a batch."""
    room = np.array([PASSAGES, REGIONS, NAMES, PAGES])
    group, used = [], np.zeros(4)
    for number in random.permutation(len(examples)):
        example, names = examples[number], numbered[number]
        size = np.array([len(example.words), len(example.names), len(names), 1])
        if (size >= room).any():
            continue
        if (used + size >= room).any():
            yield group
            group, used = [], np.zeros(4)
        group.append((example, names))
        used += size
    yield group


def _batch(group: list[tuple[Example, Array]], is_tag: Array, random: np.random.Generator) -> Batch:
    """The pages end to end, their indexes shifted to match, and padded with rows that weigh nothing."""
    columns = defaultdict(list)
    passage = region = 0
    for number, (example, names) in enumerate(group):
        shifts = dict.fromkeys(("before", "after", "starts", "ends"), passage)
        shifts |= dict.fromkeys(("innermost", "page", "opened", "closed", "parents", "closing_order"), region)
        for field, values in example.inputs._asdict().items():
            columns[field].append(values + shifts.get(field, 0))
        dropout = 1 if random.random() < NAMELESS_PAGES else NAME_DROPOUT
        kept = is_tag | (random.random(len(is_tag)) >= dropout)
        columns["name_regions"].append(names[:, 0] + region)
        columns["names"].append(names[:, 1])
        columns["name_weights"].append(np.where(is_tag, 1, kept / (1 - NAME_DROPOUT))[names[:, 1]])
        columns["page_numbers"].append(np.full(len(example.words), number))
        columns["words"].append(example.words)
        columns["quoted"].append(example.quoted)
        columns["main_words"].append([example.main_words])
        passage += len(example.words)
        region += len(example.names)

    sizes = dict.fromkeys(("regions", "starts", "ends", "parents", "closing_order"), REGIONS)
    sizes |= {"names": NAMES, "name_regions": NAMES, "name_weights": NAMES, "main_words": PAGES}
    padded = {}
    for field, parts in columns.items():
        values = np.concatenate(parts)
        padded[field] = np.zeros((sizes.get(field, PASSAGES), *values.shape[1:]), values.dtype)
        padded[field][: len(values)] = values
    return Batch(Inputs(*(padded.pop(field) for field in Inputs._fields)), **padded, seed=int(random.integers(2**31)))


def _loss(weights: Weights, batch: Batch) -> Array:
    """One less the expected word F1 of each page, and cross-entropy to keep the gradients alive."""
    vectors = weights["names"][batch.names] * batch.name_weights[:, None]
    named = jax.ops.segment_sum(vectors, batch.name_regions, REGIONS)
    keys = iter(jax.random.split(jax.random.key(batch.seed), len(weights)))

    def product(rows: Array, matrix: Array) -> Array:
        """Dropout by page: by row it would do little, for a page's rows are much alike."""
        pages = batch.page_numbers if len(rows) == PASSAGES else batch.page_numbers[batch.inputs.starts]
        kept = jax.random.bernoulli(next(keys), 1 - DROPOUT, (PAGES, rows.shape[1])) / (1 - DROPOUT)
        return (rows * kept[pages]) @ matrix

    logits = scores(weights, batch.inputs, named, jnp, product)

    def by_page(values: Array) -> Array:
        return jax.ops.segment_sum(values, batch.page_numbers, PAGES)

    kept = jax.nn.sigmoid(logits)
    f1 = 2 * by_page(kept * batch.quoted) / (by_page(kept * batch.words) + batch.main_words + 1)
    entropy = optax.sigmoid_binary_cross_entropy(logits, batch.quoted / jnp.maximum(batch.words, 1))
    importance = batch.words**0.75
    entropy = by_page(entropy * importance) / (by_page(importance) + 1)
    return (CROSS_ENTROPY_SHARE * entropy - f1).sum() / 10
