"""Builds streams/tagging/data/meanings-en.bin, the static word vectors.

    pip install onnxruntime "tokenizers<1" huggingface_hub
    hf download Xenova/all-MiniLM-L6-v2 onnx/model.onnx tokenizer.json --local-dir FOLDER
    python benchmarks/linking_meanings.py FOLDER

The model embeds each word alone. The principal components of those vectors are kept, as small whole numbers.
"""

import sys
from importlib import import_module
from pathlib import Path

import msgspec
import numpy as np

from webgloss.streams.stages.tagging.meanings import MEANINGS_FORMAT, MEANINGS_PATH
from webgloss.taxonomy.packing import pack, unpack
from webgloss.taxonomy.words import WORDS_FORMAT, table_path, usage

LEAST_ZIPF = 2.75
DIMENSIONS = 64
LONGEST_VECTOR = 12
BATCH = 256


def embed(words: list[str], folder: Path) -> np.ndarray:
    # Only this script needs these two, so they are no dependencies of the project.
    tokenizer = import_module("tokenizers").Tokenizer.from_file(str(folder / "tokenizer.json"))
    session = import_module("onnxruntime").InferenceSession(str(folder / "onnx" / "model.onnx"))
    tokenizer.no_padding()
    tokens = [tokenizer.encode(word).ids for word in words]
    vectors = {}
    for length in set(map(len, tokens)):
        rows = [row for row, ids in enumerate(tokens) if len(ids) == length]
        for batch in (rows[first : first + BATCH] for first in range(0, len(rows), BATCH)):
            ids = np.array([tokens[row] for row in batch])
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors |= zip(batch, session.run(None, inputs)[0].mean(axis=1), strict=True)
    return np.array([vectors[row] for row in range(len(words))])


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def main(folder: Path) -> None:
    known, _ = unpack(table_path("en").read_bytes(), "word table", WORDS_FORMAT, tuple[str, list[int]])
    words = [word for word in known.split() if word.isascii() and len(word) > 2 and usage(word).zipf >= LEAST_ZIPF]
    words = [word for word in words if usage(word).information]
    vectors = unit(embed(words, folder))
    vectors -= vectors.mean(axis=0)
    _, axes = np.linalg.eigh(vectors.T @ vectors)
    lengths = np.array([[LONGEST_VECTOR * usage(word).information] for word in words])
    table = np.round(unit(vectors @ axes[:, -DIMENSIONS:]) * lengths).astype(np.int8)
    payload = msgspec.msgpack.encode((" ".join(["", *words]), bytes(DIMENSIONS) + table.tobytes()))
    MEANINGS_PATH.write_bytes(pack(payload, "word meanings", MEANINGS_FORMAT, level=19))
    print(len(words), "words")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
