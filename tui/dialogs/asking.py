"""Asking for a choice among several, or for a few lines of text."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.suggester import Suggester
from textual.widgets import Input, Static

from store.base.errors import UdmError
from store.base.visible import one_line
from store.model.scope import VISIBILITIES, Scope
from tui.dialogs.dialog import Dialog
from tui.widgets.keys import bind, keys_of
from tui.widgets.lists import MenuBox, Picker, typed_keys
from tui.widgets.shell import Shell
from tui.widgets.text import muted, spread

T = TypeVar("T")


@dataclass(frozen=True)
class Option(Generic[T]):
    value: T
    text: Content
    note: Content = Content()  # noqa: RUF009


# Gives all the options again, with those that take a while to work out.
MoreOptions = Callable[[], Awaitable[Sequence[Option[T]]]] | None


class Choice(Dialog[Option[T]]):
    """By arrows, by typing part of an option, or by mouse."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "choose")]

    def __init__(self, title: str, options: Sequence[Option[T]], cursor: int, more: MoreOptions[T] = None) -> None:
        super().__init__(title, classes="small")
        self._options = options
        self._cursor = cursor
        self._more = more
        self._typed = ""
        self._list: Picker[Option[T]] = Picker(lambda option, width: spread(option.text, option.note, width))
        self._list.can_focus = False
        self._box = MenuBox(
            self._list, placeholder=f"{keys_of('down')[-1]} {keys_of('up')[-1]} move, or type to narrow"
        )

    def body(self) -> ComposeResult:
        yield self._box
        yield self._list

    def on_mount(self) -> None:
        self._list.show(self._options, self._cursor, empty=muted("There is nothing to choose."))
        self._fit()
        self.set_focus(self._box)
        self.app.load(self, "more", self._load_more)

    def _fit(self) -> None:
        self._list.styles.height = min(max(len(self._options), 1), self.app.size.height * 3 // 5)

    async def _load_more(self) -> None:
        if self._more:
            self._options = await self._more()
            self._list.show(self._matching())
            self._fit()

    def _matching(self) -> list[Option[T]]:
        words = self._typed.split()
        matching = [each for each in self._options if all(word in each.text.plain.casefold() for word in words)]
        return sorted(matching, key=lambda each: not each.text.plain.casefold().startswith(self._typed))

    @on(Input.Changed)
    def _narrow(self) -> None:
        if (typed := self._box.value.casefold()) != self._typed:
            self._typed = typed
            self._list.show(self._matching(), 0, empty=muted("Nothing matches."))

    @on(Picker.Clicked)
    def _clicked(self) -> None:
        self.app.start_flow(self.action_accept)

    async def action_accept(self) -> None:
        await typed_keys(self._box)
        self._narrow()
        if not self._list.items:
            await self.app.loaded(self)
        if option := self._list.current:
            self.close(option)


async def choose(
    app: Shell, title: str, options: Sequence[Option[T]], current: T | None = None, more: MoreOptions[T] = None
) -> T | None:
    cursor = next((at for at, option in enumerate(options) if current is not None and option.value == current), 0)
    chosen = await app.ask(Choice(title, options, cursor, more))
    return chosen.value if chosen else None


@dataclass(frozen=True)
class TextRequest:
    text: str
    answer: str = ""
    is_secret: bool = False
    is_path: bool = False


class Prompt(Dialog[list[str]]):
    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "go on")]

    def __init__(self, title: str, questions: Sequence[TextRequest], typed: list[str] | None, problem: str) -> None:
        super().__init__(title, classes="small")
        self._questions, self._problem = questions, problem
        self._boxes = [
            Input(
                typed[at] if typed else one_line(each.answer),
                password=each.is_secret,
                suggester=PathSuggester() if each.is_path else None,
                select_on_focus=not typed,
                compact=True,
            )
            for at, each in enumerate(questions)
        ]

    def body(self) -> ComposeResult:
        for question, box in zip(self._questions, self._boxes, strict=True):
            yield Static(muted(question.text), classes="question")
            yield box

    def on_mount(self) -> None:
        self.set_focus(self._boxes[0])
        self.tell(self._problem)

    async def action_accept(self) -> None:
        await typed_keys(*self._boxes)
        self.close([box.value.strip() for box in self._boxes])


async def prompt(
    app: Shell, title: str, questions: Sequence[TextRequest], use: Callable[..., Awaitable[T]]
) -> T | None:
    """Call `use` with the answers. If it fails or returns False, ask again, with what was typed still there."""
    answers, problem = None, ""
    while answers := await app.ask(Prompt(title, questions, answers, problem)):
        try:
            if (result := await use(*answers)) is not False:
                return result
            problem = ""
        except UdmError as error:
            problem = str(error)
    return None


class PathSuggester(Suggester):
    """Completes a file's name; the right arrow accepts it."""

    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        folder, _, start = value.rpartition("/")
        try:
            entries = Path(f"{folder}/" if "/" in value else ".").expanduser().iterdir() if start else iter(())
            found = min(
                (each for each in entries if each.name.startswith(start) and each.name.isprintable()), default=None
            )
        except (OSError, RuntimeError, ValueError):
            return None
        return value + found.name.removeprefix(start) + "/" * found.is_dir() if found else None


def typed_path(text: str) -> Path:
    if not text:
        raise UdmError("Type a path.")
    try:
        return Path(text).expanduser()
    except RuntimeError as error:
        raise UdmError(f"{text}: there is no such user's folder.") from error


async def ask_scope(app: Shell, title: str, now: Scope, use: Callable[[Scope], Awaitable[bool]]) -> bool | None:
    async def read(typed: str, tenant: str, user: str) -> bool:
        visibility = next((each for each in VISIBILITIES if each == typed.lower()), None)
        if typed and visibility is None:
            raise UdmError("The visibility must be private, team or org.")
        return await use(Scope(visibility, tenant or None, user or None))

    questions = [
        TextRequest("Visibility: private, team or org. Without one, it counts as private.", now.visibility or ""),
        TextRequest("Tenant", now.tenant or ""),
        TextRequest("User", now.user or ""),
    ]
    return await prompt(app, title, questions, read)
