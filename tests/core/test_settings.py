import dataclasses
import json
import re
from pathlib import Path

import pytest

from seekers_gui.core.errors import UserError
from seekers_gui.core.settings import FIELDS, SettingEffect, Settings, effect_of, needing_consent, spelled_zero


def test_typed_values_are_read():
    typed = {"delay": " 2.5", "max_depth": "3", "allow_private": "Yes", "block_domains": "a.org, b.org\na.org,"}
    assert Settings().changed(typed) == Settings(
        delay=2.5, max_depth=3, allow_private=True, block_domains=("a.org", "b.org")
    )


def test_settings_survive_json():
    settings = Settings(contact="Zoë <zoe@example.org>", allow_types=("pdf",), cutoff_shift=-0.25)
    assert Settings().changed(json.loads(json.dumps(dataclasses.asdict(settings)))) == settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("delay", "-1"),
        ("delay", "nan"),
        ("delay", "1,5"),
        ("delay", True),
        ("max_depth", 1.5),
        ("connections", 0),
        ("allow_private", "perhaps"),
        ("strategy", "best"),
        ("contact", "a\r\nX-Header: b"),
        ("block_domains", [1]),
        ("colour", "red"),
    ],
)
def test_a_mistake_names_its_setting(name, value):
    with pytest.raises(UserError, match=name) as caught:
        Settings().changed({name: value})
    assert caught.value.field == name


def test_a_setting_says_what_a_running_crawl_must_do():
    assert [effect_of(name) for name in ("delay", "block_domains", "cluster")] == list(SettingEffect)


def test_every_whole_number_that_may_be_zero_says_what_that_means_here_and_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/reference/settings.md").read_text(encoding="utf-8")
    may_be_zero = [name for name, field in FIELDS.items() if field.type is int and "least" not in field.metadata]
    assert [name for name in FIELDS if spelled_zero(name)] == may_be_zero
    assert (spelled_zero("max_depth"), spelled_zero("survey")) == ("0 (no limit)", "0 (no survey)")
    for name in may_be_zero:
        meaning = FIELDS[name].metadata["meaning"]
        assert "0 means no" in meaning
        assert f"| `{name}` | {FIELDS[name].default} | {meaning} |" in manual


def test_what_is_riskier_than_the_default_needs_consent():
    assert needing_consent(Settings(delay=5, max_depth=2, contact="me")) == {}
    risky = {"delay": 0.5, "proxy": "none", "allow_private": True, "allowed_publishers": ("a.org",)}
    assert needing_consent(Settings(**risky)) == risky


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[2] / "docs/reference/settings.md").read_text(encoding="utf-8")
    assert re.findall(r"^\| `(\w+)`", manual, re.MULTILINE) == list(FIELDS)
