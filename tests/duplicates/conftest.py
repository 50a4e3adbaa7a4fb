import pytest

from rules.base.settings import Settings
from rules.models.models import Models
from store.db.cache import Cache


@pytest.fixture(scope="session")
def loaded_models(tmp_path_factory):
    """loaded_models(tier): the real models, loaded once and sharing their answers between tests."""
    loaded = {}

    def load(tier):
        if tier not in loaded:
            cache = Cache(tmp_path_factory.mktemp("models") / "cache" / "stores" / tier)
            loaded[tier] = Models(Settings(models=tier), cache, pytest.fail)
            loaded[tier].load()
        return loaded[tier]

    return load


@pytest.fixture
def store_of(make_workspace, loaded_models):
    """As make_workspace, without loading the models again."""

    def make(*rows, models="none", **settings):
        workspace = make_workspace(*rows, models=models, **settings)
        workspace.context.models = loaded_models(models)
        return workspace

    return make
