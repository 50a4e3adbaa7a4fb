"""Reading udm-tui.toml. The user's own file comes first, then the one beside the store, then the options."""

import difflib
import re
import textwrap
import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import ValidationError

from rules.base.house_rule import HouseRule
from rules.base.settings import AddressSettings, RuleSettings, Settings
from store.base.errors import UdmError
from store.base.text_files import read_file

FILE_NAME = "udm-tui.toml"
# A file beside a store may come from someone else. It must not send text away, show secrets or sign decisions.
PERSONAL = ("llm", "unmask", "by", "addresses", "keys")
_PATHS = ("sessions", "profile_schema")
_SECTIONS: dict[str, Collection[str]] = {
    "": Settings.model_fields,
    "rules": RuleSettings.model_fields,
    "house_rules": HouseRule.model_fields,
    "addresses": AddressSettings.model_fields,
}


def user_file() -> Path:
    return platformdirs.user_config_path("udm-tui") / FILE_NAME


def load_settings(store: Path | None, options: Mapping[str, Any], warn: Callable[[str], None]) -> Settings:
    values = _read(user_file())
    beside = store.parent / FILE_NAME if store else None
    if beside and beside.resolve() != user_file().resolve():
        shared = _read(beside, [rule["id"] for rule in values.get("house_rules", ())])
        for name in PERSONAL:
            if shared.pop(name, None) is not None:
                warn(f"{beside}: {name} is ignored. It can be set only in {user_file()} or as an option.")
        # Someone else's house rules add to the user's own, and do not drop them.
        house = {rule["id"].upper(): rule for each in (values, shared) for rule in each.get("house_rules", ())}
        values = _overlaid(values, shared) | {"house_rules": list(house.values())}
        _validated(values, lambda name: f"{beside}: {name}")
    given = {name: value for name, value in options.items() if value is not None}
    _validated(given, lambda name: f"--{name.replace('_', '-')}")
    return Settings.model_validate(values | given)


def _overlaid(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    nested = [name for name, value in over.items() if isinstance(value, dict) and isinstance(under.get(name), dict)]
    return under | over | {name: _overlaid(under[name], over[name]) for name in nested}


def _read(path: Path, house_ids: Collection[str] = ()) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        written = tomllib.loads(read_file(path))
    except (ValueError, RecursionError) as error:
        raise UdmError(f"{path} cannot be read: {error}.") from error
    values = {name.replace("-", "_"): value for name, value in written.items()}
    if isinstance(values.get("benchmark"), float):
        values["benchmark"] = str(values["benchmark"])
    for name in _PATHS:
        if isinstance(values.get(name), str):
            values[name] = path.parent / Path(values[name]).expanduser()
    _check_rule_names(_validated(values, lambda name: f"{path}: {name}"), path, house_ids)
    return values


def _validated(values: dict[str, Any], place: Callable[[str], str]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        detail = error.errors()[0]
        *section, name = (part for part in detail["loc"] if isinstance(part, str))
        where = place(".".join([*section, name]))
        if (loc := detail["loc"])[0] == "house_rules" and len(loc) > 1:
            where = place(f"house rule {int(loc[1]) + 1}" + (f": {name}" if section else ""))
        if detail["type"] == "missing":
            raise UdmError(f"{where} is missing.") from error
        if detail["type"] == "extra_forbidden":
            raise UdmError(f"{where} is not a setting.{suggestion(name, _SECTIONS['.'.join(section)])}") from error
        problem = detail["msg"].removeprefix("Value error, ")
        problem = re.sub(r"^\w+ should", "must", problem).replace("valid tuple", "list").partition(" after valid")[0]
        given = "" if name == "house_rules" else f", not {textwrap.shorten(repr(detail['input']), 200)}"
        raise UdmError(f"{where} {problem}{given}.") from error


def _check_rule_names(settings: Settings, path: Path, house_ids: Collection[str]) -> None:
    named = [*settings.rules.disabled, *settings.rules.severity]
    if not (named or settings.thresholds):
        return
    from rules.reports.catalogue import descriptions, thresholds

    for rule_id in named:
        if rule_id not in descriptions(settings) and rule_id not in house_ids:
            raise UdmError(f"{path}: there is no rule {rule_id}. To list the rules, run: udm-tui rules")
    for name in settings.thresholds:
        if name not in thresholds():
            raise UdmError(f"{path}: thresholds.{name} is not a setting.{suggestion(name, thresholds())}")


def suggestion(name: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(name, known, n=1)
    return f" Did you mean {close[0]}?" if close else ""
