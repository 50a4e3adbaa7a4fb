"""Which models lie on this machine, told without loading or downloading any."""

from pathlib import Path
from typing import Any

from rules.base.settings import Settings


def models_found(settings: Settings) -> dict[str, dict[str, Any]]:
    from huggingface_hub import try_to_load_from_cache

    from rules.models import embedder, entailer

    def has(model: str, file: str) -> bool:
        if (folder := Path(model).expanduser()).is_dir():
            return (folder / file).is_file()
        try:
            return isinstance(try_to_load_from_cache(model, file), str)
        except (ValueError, OSError):
            return False

    wanted = {
        "embedding": (settings.embedding_model, embedder.FILES),
        "entailment": (settings.entailment_model, entailer.FILES),
    }
    return {
        task: {"name": name, "found": all(any(has(name, file) for file in choices) for choices in files)}
        for task, (name, files) in wanted.items()
    }
