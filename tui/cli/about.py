"""The commands that need no store: `rules` and `completion`."""

from dataclasses import replace

import click
from click.shell_completion import get_completion_class

from rules.base.rule import SOURCES
from rules.reports import manual
from rules.reports.catalogue import descriptions
from store.base.errors import UdmError
from tui.cli.invocation import Invocation
from tui.cli.options import command


@command("rules")
@click.argument("rule_id", metavar="[ID]", required=False)
def rules(invocation: Invocation, rule_id: str | None) -> None:
    """List the rules, or explain one."""
    settings = invocation.settings
    known = {
        each.id: replace(each, severity=settings.rules.severity.get(each.id, each.severity))
        for each in descriptions().values()
    }
    if rule_id is not None:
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
