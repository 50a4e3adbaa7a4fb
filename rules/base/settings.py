"""Every setting, with its default. Command-line options and udm-tui.toml both end up here."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from rules.base.finding import Severity
from rules.base.house_rule import HouseRule
from rules.base.thresholds import Threshold
from rules.models.choice import ModelChoice
from store.base.times import parse_time, parse_zone
from store.model.lens import Lens
from store.model.scope import Scope, Visibility


def _zone(name: str) -> str:
    if parse_zone(name) is None:
        raise ValueError("must be a zone name such as Europe/Lisbon")
    return name.strip()


def _time(value: Any) -> Any:
    if not isinstance(value, datetime) and parse_time(str(value)) is None:
        raise ValueError("must be a time such as 2026-03-05T08:00:00+00:00")
    return value if isinstance(value, datetime) else datetime.fromisoformat(str(value).strip())


def _split(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _distinct(rules: tuple[HouseRule, ...]) -> tuple[HouseRule, ...]:
    if len({rule.id.upper() for rule in rules}) < len(rules):
        raise ValueError("must each have an id of their own")
    return rules


Names = Annotated[tuple[str, ...], BeforeValidator(_split)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class RuleSettings(_Section):
    disabled: Names = ()
    severity: dict[str, Severity] = {}


class AddressSettings(_Section):
    """The allow-list for evidence addresses."""

    schemes: Names = ("file", "convo", "https")
    domains: Names = ()
    parameters: Names = ()
    cache_hours: float = Field(default=24, ge=0)


class Settings(ModelChoice, _Section):
    sessions: Path | None = None
    now: Annotated[datetime, BeforeValidator(_time)] | None = None
    timezone: Annotated[str, AfterValidator(_zone)] | None = None
    benchmark: Literal["1.0", "1.1"] = "1.1"
    readonly: bool = False
    fail_on: Literal["critical", "high", "medium", "low", "never"] = "critical"
    by: str | None = None

    scope: Visibility | None = None
    tenant: str | None = None
    user: str | None = None
    unmask: bool = False

    llm: str | None = None
    llm_model: str | None = None
    llm_context_tokens: int = Field(default=8192, ge=1024)
    llm_timeout_seconds: float = Field(default=120, gt=0)

    nickname: str | None = None
    categories: Names = ()
    domains: Names = ()
    profile_schema: Path | None = None

    # Empty means that any well-formed tag is accepted.
    tags: Names = ()
    # Prefixes that rule 6.2 accepts besides pointers into conversation logs.
    evidence_sources: Names = ()
    thresholds: dict[str, Annotated[float, Field(ge=0, allow_inf_nan=False)]] = {}
    rules: RuleSettings = RuleSettings()
    house_rules: Annotated[tuple[HouseRule, ...], Field(max_length=100), AfterValidator(_distinct)] = ()
    addresses: AddressSettings = AddressSettings()

    theme: str | None = None
    keys: dict[str, str] = {}

    @property
    def lens(self) -> Lens:
        return Lens(Scope(self.scope, self.tenant, self.user), self.unmask)

    def threshold(self, threshold: Threshold) -> float:
        return self.thresholds.get(threshold.name, threshold.default)
