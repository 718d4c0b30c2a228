"""Running a BERT model from its published weights, where there is no ONNX export of it."""

import json
import math
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from bot.knowledge.onnx_graph import INT32, RUNTIME, Graph

INPUTS = ("input_ids", "token_type_ids", "attention_mask")


def session(config_file: Path, weights_file: Path, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    """Load the model, with the same inputs and the same vector for each token as its export would have."""
    config = json.loads(config_file.read_bytes())
    design = config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute")
    if design != ("bert", "gelu", "absolute"):
        raise ValueError("it has no ONNX export, and only a plain BERT model can be run without one")
    weights = _read_weights(weights_file)
    graph = Graph()
    output = _encoder(graph, config["num_hidden_layers"], config["num_attention_heads"], config["layer_norm_eps"])
    used = {name: weight for name, weight in weights.items() if name in graph.taken}
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(weight) for weight in used.values()]
    options.add_external_initializers(list(used), values)
    model = graph.written(INPUTS, {name: weight.shape for name, weight in used.items()}, output)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _read_weights(file: Path) -> dict[str, NDArray[np.float32]]:
    """Read a safetensors file, which is the length of a JSON header, the header, and the numbers."""
    content = np.memmap(file, mode="r")
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    return {
        name.removeprefix("bert."): np.frombuffer(
            content, np.float32, math.prod(entry["shape"]), start + entry["data_offsets"][0]
        ).reshape(entry["shape"])
        for name, entry in json.loads(content[8:start].tobytes()).items()
        if entry.get("dtype") == "F32"
    }


def _encoder(graph: Graph, layers: int, heads: int, epsilon: float) -> str:
    def normalised_sum(first: str, second: str, part: str) -> str:
        total = graph.add("Add", first, second)
        return graph.add("LayerNormalization", total, *_weight_and_bias(f"{part}.LayerNorm"), epsilon=epsilon)

    def looked_up(table: str, rows: str) -> str:
        return graph.add("Gather", f"embeddings.{table}_embeddings.weight", rows)

    mask = graph.add("Cast", "attention_mask", to=INT32)
    positions = graph.add("CumSum", mask, graph.add("Constant", value_int=1), exclusive=1)
    tokens = graph.add("Add", looked_up("word", "input_ids"), looked_up("token_type", "token_type_ids"))
    states = normalised_sum(tokens, looked_up("position", positions), "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        projections = [_dense(graph, states, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = graph.add("MultiHeadAttention", *projections, "", mask, domain=RUNTIME, num_heads=heads)
        states = normalised_sum(
            states, _dense(graph, attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output"
        )
        widened = graph.add("Gelu", _dense(graph, states, f"{layer}.intermediate.dense"), domain=RUNTIME)
        states = normalised_sum(states, _dense(graph, widened, f"{layer}.output.dense"), f"{layer}.output")
    return states


def _dense(graph: Graph, states: str, part: str) -> str:
    weight, bias = _weight_and_bias(part)
    return graph.add("Add", graph.add("MatMul", states, graph.add("Transpose", weight)), bias)


def _weight_and_bias(part: str) -> tuple[str, str]:
    return f"{part}.weight", f"{part}.bias"
