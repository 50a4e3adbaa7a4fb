import re
from pathlib import Path

from rules.recall.checks import read_check_file

ROOT = Path(__file__).parents[2]


def test_each_test_that_the_rating_cites_exists():
    cited = re.findall(r"`(\w+/\w+\.py)::(\w+)`", (ROOT / "docs/safety.md").read_text())
    assert cited
    assert [name for file, name in cited if f"def {name}(" not in (ROOT / "tests" / file).read_text()] == []


def test_the_example_of_a_check_file_loads(tmp_path):
    (example,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/search.md").read_text(), re.DOTALL)
    (tmp_path / "checks.yaml").write_text(example)
    assert [(each.layer, each.top) for each in read_check_file(tmp_path / "checks.yaml")] == [(1, 10), (2, 5)]
