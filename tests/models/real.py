import os

import pytest

from rules.models.entailer import has_extra


def require_full():
    if not has_extra():
        give_up = pytest.fail if "full" in os.environ.get("UDM_TEST_REQUIRE", "") else pytest.skip
        give_up("the extra `full` is not installed")
