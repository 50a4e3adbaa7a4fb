"""The JSON Schema that types the profile's fields."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from store.base.errors import UdmError
from store.base.jsontext import as_text, dump
from store.base.limits import check_depth, parse_json
from store.base.text_files import read_file
from store.base.wording import listed
from store.model.extracted import same_value

_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}


class ProfileSchema:
    """An object schema with a property for each field. A `$ref` may point only within the file."""

    def __init__(self, schema: Any, name: str = "The profile schema") -> None:
        from jsonschema import Draft202012Validator, FormatChecker, SchemaError, validators
        from referencing import Registry

        self._name = name
        if not isinstance(schema, dict) or not isinstance(schema.get("properties"), dict):
            raise UdmError(f'{name} must be a JSON Schema with "properties", one for each profile field.')
        known = isinstance(schema.get("$schema", ""), str)
        kind = validators.validator_for(schema, Draft202012Validator) if known else Draft202012Validator
        try:
            kind.check_schema(schema)
        except SchemaError as error:
            raise UdmError(f"{name} is not a valid JSON Schema: at {error.json_path}, {error.message}.") from error
        self.schema: dict[str, Any] = schema
        self.fields: dict[str, Any] = schema["properties"]
        # An empty registry, since the default one would fetch a remote $ref.
        self._validator = kind(schema, registry=Registry(), format_checker=FormatChecker())

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            schema = parse_json(read_file(path), str(path))
        except UdmError as error:
            raise UdmError(f"profile_schema: {error}") from error
        return cls(schema, str(path))

    def problem(self, field: str, value: Any) -> str | None:
        """Why the field cannot have the value, or None."""
        from jsonschema.exceptions import best_match
        from referencing.exceptions import Unresolvable

        if field not in self.fields:
            return "is not a field of the profile schema"
        try:
            error = best_match(self._validator.evolve(schema=self.fields[field]).iter_errors(value))
        except (Unresolvable, RecursionError) as failure:
            raise UdmError(f"{self._name}: the $ref of {field} is circular or leaves the file.") from failure
        if error is None:
            return None
        wanted: Any = error.validator_value
        subject = "holds an item that must" if error.path else "must"
        if error.validator == "enum":
            return f"{subject} be one of {listed(map(dump, wanted), 12).replace(' and ', ' or ')}"
        if error.validator in ("type", "format"):
            kinds = " or ".join(wanted) if isinstance(wanted, list) else wanted
            return f"{subject} be of {error.validator} {kinds}"
        return f"{subject} meet the schema's {error.validator}: {dump(wanted)[:80]}"

    def definition(self, field: str) -> dict[str, Any]:
        """The field's own schema, through a local `$ref`."""
        found = self.fields.get(field)
        if isinstance(found, dict) and isinstance(reference := found.get("$ref"), str):
            found = self.schema
            for part in reference.split("/")[1:]:
                found = found.get(part) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}

    def choices(self, field: str) -> list[Any]:
        choices = self.definition(field).get("enum")
        return choices if isinstance(choices, list) else []

    def retyped(self, field: str, value: Any) -> Any:
        """The same value spelled as the field wants it, such as 4 for "4". None where there is no such spelling."""
        spelled = as_text(value).strip()
        candidates = [choice for choice in self.choices(field) if _loose(as_text(choice)) == _loose(spelled)]
        candidates += spellings(value)
        return next((each for each in candidates if self.problem(field, each) is None), None)


def spellings(value: Any) -> list[Any]:
    """The other JSON values that a writer could have meant by this one."""
    found: list[Any] = []
    if isinstance(value, str):
        with suppress(ValueError, RecursionError, UdmError):
            parsed = json.loads(value, parse_constant=str)
            check_depth(parsed, "")
            found.append(parsed)
        found.append(_TRUTHS.get(value.strip().lower()))
    elif isinstance(value, int | float) and not isinstance(value, bool):
        found.append(as_text(value))
    if isinstance(value, list):
        found += value if len(value) == 1 else []
    elif value is not None and not (isinstance(value, str) and "," in value):
        found.append([value])
    return [each for each in found if each is not None and not same_value(each, value)]


def _loose(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
