"""Writing a graph in ONNX's file format, which is protobuf. The field numbers are those of onnx.proto."""

import struct
from collections.abc import Mapping, Sequence

FORMAT_VERSION = 8
# ONNX's own operators, and those that onnxruntime adds.
STANDARD, RUNTIME = "", "com.microsoft"
OPERATOR_VERSIONS = {STANDARD: 17, RUNTIME: 1}
FLOAT32, INT32, INT64 = 1, 6, 7

Field = tuple[int, int | float | str | bytes]


class Graph:
    """A list of steps, each of which takes the results of earlier ones, inputs or weights by their names."""

    def __init__(self) -> None:
        self._steps: list[bytes] = []
        self.taken: set[str] = set()

    def add(self, operator: str, *inputs: str, domain: str = STANDARD, **attributes: float) -> str:
        """Add a step, and return the name of its result."""
        result = f"step{len(self._steps)}"
        self.taken.update(inputs)
        self._steps.append(
            _message(
                *((1, name) for name in inputs),
                (2, result),
                (4, operator),
                *((5, _attribute(name, value)) for name, value in attributes.items()),
                (7, domain),
            )
        )
        return result

    def written(self, inputs: Sequence[str], weights: Mapping[str, Sequence[int]], output: str) -> bytes:
        """Return the model's file. It has only the weights' shapes, so the session must be given their values."""
        graph = _message(
            *((1, step) for step in self._steps),
            (2, "graph"),
            *((5, _weight(name, shape)) for name, shape in weights.items()),
            *((11, _variable(name, INT64)) for name in inputs),
            (12, _variable(output, FLOAT32)),
        )
        versions = [(8, _message((1, domain), (2, version))) for domain, version in OPERATOR_VERSIONS.items()]
        return _message((1, FORMAT_VERSION), (7, graph), *versions)


def _attribute(name: str, value: float) -> bytes:
    field, kind = (3, 2) if isinstance(value, int) else (2, 1)
    return _message((1, name), (field, value), (20, kind))


def _variable(name: str, kind: int) -> bytes:
    return _message((1, name), (2, _message((1, _message((1, kind))))))


def _weight(name: str, shape: Sequence[int]) -> bytes:
    stored_elsewhere = (13, _message((1, "location"), (2, "memory"))), (14, 1)
    return _message(*((1, size) for size in shape), (2, FLOAT32), (8, name), *stored_elsewhere)


def _message(*fields: Field) -> bytes:
    written = b""
    for number, value in fields:
        if isinstance(value, int):
            written += _varint(number << 3) + _varint(value)
        elif isinstance(value, float):
            written += _varint(number << 3 | 5) + struct.pack("<f", value)
        else:
            content = value.encode() if isinstance(value, str) else value
            written += _varint(number << 3 | 2) + _varint(len(content)) + content
    return written


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
