"""The three upstream tables: their names and columns."""

from enum import StrEnum

from store.base.errors import UdmError


class Table(StrEnum):
    PROFILE = "profile"
    SCHEDULE = "schedule"
    HISTORY = "history"

    @property
    def full_name(self) -> str:
        return _FULL_NAMES[self]

    @property
    def columns(self) -> tuple[str, ...]:
        return _COLUMNS[self]

    @property
    def required(self) -> tuple[str, ...]:
        """The columns besides the key that must hold something."""
        return ("start_ts", "end_ts", "description") if self is Table.HISTORY else ("title",)

    @property
    def title_column(self) -> str:
        return "description" if self is Table.HISTORY else "title"

    @property
    def time_columns(self) -> tuple[str, str] | None:
        return _TIME_COLUMNS.get(self)

    @classmethod
    def named(cls, name: str) -> "Table | None":
        """The table with this short or full name."""
        name = name.strip().lower()
        return next((table for table in cls if name in (table.value, table.full_name)), None)

    @classmethod
    def parse(cls, name: str) -> "Table":
        if table := cls.named(name):
            return table
        raise UdmError(f"There is no table {name!r}. The tables are profile, schedule and history.")


_FULL_NAMES = {
    Table.PROFILE: "user_model_profile_as_items",
    Table.SCHEDULE: "user_model_scheduling_constraints_and_preferences",
    Table.HISTORY: "user_data_history",
}
_COLUMNS = {
    Table.PROFILE: ("key", "title", "summary", "tags", "evidence"),
    Table.SCHEDULE: ("key", "title", "summary", "starts_at", "ends_at", "timezone", "tags", "evidence"),
    Table.HISTORY: ("key", "start_ts", "end_ts", "description", "evidence"),
}
_TIME_COLUMNS = {Table.SCHEDULE: ("starts_at", "ends_at"), Table.HISTORY: ("start_ts", "end_ts")}

LIST_COLUMNS = ("tags", "evidence")
PROSE_COLUMNS = ("title", "summary", "description")
TIME_COLUMNS = ("starts_at", "ends_at", "start_ts", "end_ts")
