"""completion: the script that makes a shell complete commands, options and files."""

import click
from click.shell_completion import get_completion_class

from tui.cli.invocation import Invocation
from tui.cli.options import command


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
