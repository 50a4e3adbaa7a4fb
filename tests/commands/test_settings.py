import pytest

from store.base.errors import UdmError
from tests.app.rows import BEES, REVERSED_CLASS, SECRET, SHOP
from tests.commands.test_core import JSON, QUICK, rule_of
from tests.support import schedule
from tui.common.settings_file import user_file
from tui.widgets.keys import check_remapping


@pytest.fixture
def audit(udm, make_workspace):
    past = schedule("vet_visit", "Vet visit", "Check-up.", starts_at="2027-04-20T10:00:00+01:00")
    path = make_workspace(BEES, REVERSED_CLASS, SHOP, past).store.path

    def run(beside="", own="", *args):
        (path.parent / "udm-tui.toml").write_text(beside)
        user_file().parent.mkdir(parents=True, exist_ok=True)
        user_file().write_text(own)
        return udm("--readonly", path, *JSON, *QUICK, *args)

    run.path = path
    return run


def test_rules_can_be_disabled_and_regraded(audit):
    run = audit('[rules]\ndisabled = ["X1"]', '[rules.severity]\n"5.4" = "low"')
    assert (rule_of(run.json, "X1")["status"], rule_of(run.json, "5.4")["severity"], run.code) == (
        "not_checked",
        "low",
        0,
    )


def test_a_threshold_changes_a_finding_even_after_a_cached_audit(audit):
    from rules.reports.catalogue import thresholds

    (name,) = (name for name, each in thresholds().items() if each.meaning.startswith("9.1"))
    assert rule_of(audit().json, "9.1")["status"] == "failed"
    assert rule_of(audit(f"[thresholds]\n{name} = 30").json, "9.1")["status"] == "passed"


def test_options_win_over_the_file_beside_the_store_which_wins_over_the_users(audit):
    assert audit("benchmark = 1.0", 'benchmark = "1.1"').json["benchmark"] == "1.0"
    assert audit("benchmark = 1.0", "", "--benchmark", "1.1").json["benchmark"] == "1.1"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('timzone = "UTC"', "timzone is not a setting. Did you mean timezone?"),
        ("[rules]\ndisable = []", "rules.disable is not a setting. Did you mean disabled?"),
        ("[thresholds]\nnonsense = 3", "thresholds.nonsense is not a setting"),
        ('[rules]\ndisabled = ["3.9"]', "there is no rule 3.9"),
        ('models = "huge"', "models must be 'none', 'small' or 'full', not 'huge'"),
        ("models = ", "cannot be read"),
    ],
)
def test_a_misspelt_setting_is_named(audit, text, cause):
    run = audit(text)
    assert (run.code, run.err.count("\n")) == (2, 1)
    assert "udm-tui.toml" in run.err
    assert cause in run.err


def test_the_file_beside_a_store_cannot_unmask_sign_or_send(audit, udm):
    warned = audit('unmask = true\nby = "Mallory"\nllm = "http://127.0.0.1:1"').err
    assert all(f"{name} is ignored" in warned for name in ("unmask", "by", "llm"))
    assert SECRET not in udm("show", audit.path, "profile/honey_shop", *QUICK).out
    assert "--by" in udm("undo", audit.path).err
    audit("", "unmask = true")
    assert SECRET in udm("show", audit.path, "profile/honey_shop", *QUICK).out


def test_a_misspelt_action_is_named():
    with pytest.raises(UdmError, match="Did you mean fix_all"):
        check_remapping({"fixall": "ctrl+f"})
