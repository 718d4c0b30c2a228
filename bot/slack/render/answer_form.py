"""The form in which an approver gives the answer that a graph asks for, made from its JSON schema."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from bot.base.json_schema import Schema, alternatives, but_for_null, non_null_alternatives, problem_with, standalone
from bot.slack.render.blocks import TEXT_BOX_CHARACTERS, Block, field, menu, text_box

MOST_FIELDS, MOST_OPTIONS, OPTION_CHARACTERS, LABEL_CHARACTERS = 20, 100, 75, 2000


class BadAnswer(Exception):
    def __init__(self, errors: dict[str, str]) -> None:
        self.errors = errors
        """By field."""


@dataclass(frozen=True)
class Field:
    name: str | None
    """Its property, or None if it is the whole answer."""
    schema: Schema
    root: Schema
    is_required: bool

    @property
    def shape(self) -> Schema:
        return but_for_null(self.schema, self.root)

    @property
    def choices(self) -> list[Any]:
        found = non_null_alternatives(self.schema, self.root)
        listed = [[one["const"]] if "const" in one else one.get("enum") for one in found]
        if listed == [None] and self.shape.get("type") == "boolean":
            return [True, False]
        choices = [choice for some in listed for choice in some or ()] if all(listed) else []
        return choices if len(choices) <= MOST_OPTIONS else []

    @property
    def is_list_of_texts(self) -> bool:
        return but_for_null(self.shape.get("items", {}), self.root).get("type") == "string"

    @property
    def may_be_null(self) -> bool:
        return self.name is not None and any(one.get("type") == "null" for one in alternatives(self.schema, self.root))

    @property
    def label(self) -> str:
        label = self.schema.get("title") or (self.name or "").replace("_", " ").capitalize() or "Answer"
        return label[:LABEL_CHARACTERS]

    def draw(self, block_id: str) -> Block:
        kind = self.shape.get("type")
        if self.choices:
            element, how = menu([_label(choice) for choice in self.choices]), "Choose one."
        elif kind in ("integer", "number"):
            element, how = {"type": "number_input", "is_decimal_allowed": kind == "number"}, "A number."
        elif kind == "string":
            element = text_box(TEXT_BOX_CHARACTERS)
            how = (
                "Such as 2030-12-31." if self.shape.get("format") == "date" else "The workflow gets it as you write it."
            )
        else:
            element, how = text_box(TEXT_BOX_CHARACTERS), "One on each line." if self.is_list_of_texts else "As JSON."
        described = self.shape.get("description", "")[: LABEL_CHARACTERS // 2].rstrip(". ")
        hint = f"{described}. {how}" if described else how
        return field(block_id, self.label, element, hint, not self.is_required or self.may_be_null)

    def read(self, typed: str) -> Any:
        """Parse what was typed into this field, or raise `ValueError` with what to put right."""
        if not typed and not self.may_be_null:
            raise ValueError("Fill this in.")
        if not typed:
            return None
        if self.choices:
            return self.choices[int(typed)]
        value: Any = typed
        if self.is_list_of_texts:
            value = [line.strip() for line in typed.splitlines() if line.strip()]
        elif self.shape.get("type") != "string":
            try:
                value = from_json(typed, allow_inf_nan=False)
            except ValueError as error:
                raise ValueError(f"That isn't a number or JSON: {error}.") from None
        if problem := "Fill this in" if value is None else problem_with(value, standalone(self.schema, self.root)):
            raise ValueError(f"{problem}.")
        return value


def draw(schema: Schema) -> list[Block]:
    return [one.draw(block_id) for block_id, one in fields_of(schema).items()]


def read(schema: Schema, entered: Mapping[str, str]) -> Any:
    """Return the answer that a submitted form holds, or raise `BadAnswer`."""
    fields, values, errors = fields_of(schema), dict[str | None, Any](), dict[str, str]()
    for block_id, one in fields.items():
        try:
            if entered[block_id] or one.is_required:  # one that is left out gets the graph's default
                values[one.name] = one.read(entered[block_id])
        except ValueError as error:
            errors[block_id] = str(error)
    answer = values.get(None, values)
    if not errors and (problem := problem_with(answer, schema)):
        errors[next(iter(fields))] = f"{problem}."
    if errors:
        raise BadAnswer(errors)
    return answer


def fields_of(schema: Schema) -> dict[str, Field]:
    """Return a form's fields, by the id of their block."""
    shape = but_for_null(schema, schema)
    if not 0 < len(properties := shape.get("properties", {})) <= MOST_FIELDS:
        return {"answer": Field(None, schema, schema, is_required=True)}
    return {
        f"answer{place}": Field(name, its if isinstance(its, dict) else {}, schema, name in shape.get("required", ()))
        for place, (name, its) in enumerate(properties.items(), 1)
    }


def _label(choice: Any) -> str:
    if isinstance(choice, bool):
        return "Yes" if choice else "No"
    return (choice if isinstance(choice, str) and choice.strip() else json.dumps(choice))[:OPTION_CHARACTERS]
