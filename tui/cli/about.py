"""The commands that need no store: `rules` and `completion`."""

from dataclasses import replace
from pathlib import Path

import click
from click.shell_completion import get_completion_class

from rules.base.rule import SOURCES
from rules.reports import manual
from rules.reports.catalogue import descriptions
from store.base.errors import UdmError
from tui.cli.invocation import Invocation
from tui.cli.options import command


@command("rules")
@click.argument("words", metavar="[STORE] [ID]", nargs=-1)
def rules(invocation: Invocation, words: tuple[str, ...]) -> None:
    """List the rules, or explain one. With a STORE, also the house rules that are set beside it."""
    if len(words) > 1 or (words and Path(words[0]).is_file()):
        invocation.store_path, words = Path(words[0]), words[1:]
    settings, rule_id = invocation.settings, " ".join(words)
    known = {
        each.id.upper(): replace(each, severity=settings.rules.severity.get(each.id, each.severity))
        for each in descriptions(settings).values()
    }
    if rule_id:
        if (rule := known.get(rule_id.upper())) is None:
            raise UdmError(f"There is no rule {rule_id}. To list the rules, run: udm-tui rules")
        invocation.report(manual.to_json(rule), lambda: manual.explain(rule))
        return
    in_use = [each for each in known.values() if (each.source, settings.benchmark) != ("1.1", "1.0")]
    disabled = settings.rules.disabled
    invocation.report(
        {"rules": [manual.to_json(each) | {"disabled": each.id in disabled} for each in in_use]},
        lambda: (
            f"{each.id:<5} {each.severity:<9} {each.title:<26} {SOURCES[each.source]}"
            + (", disabled" if each.id in disabled else "")
            for each in in_use
        ),
    )


@command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(invocation: Invocation, shell: str) -> None:
    """Print the completion script for a shell.

    \b
      bash   eval "$(udm-tui completion bash)"     in ~/.bashrc
      zsh    eval "$(udm-tui completion zsh)"      in ~/.zshrc
      fish   udm-tui completion fish | source      in config.fish
    """
    completer = get_completion_class(shell)
    assert completer is not None
    script = completer(click.get_current_context().find_root().command, {}, "udm-tui", "_UDM_TUI_COMPLETE").source()
    invocation.report({"shell": shell, "script": script}, lambda: [script])
