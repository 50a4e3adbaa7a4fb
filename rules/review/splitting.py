"""What the dialog for splitting a row asks the worker."""

from rules.checks.mixed import suggested_parts
from rules.workspace import Workspace
from store.base.progress import Progress
from store.model.rows import Row


def parts_of(workspace: Workspace, row: Row, progress: Progress) -> list[str]:
    workspace.context.models.load_if_downloaded(progress)
    return suggested_parts(row, workspace.context)
