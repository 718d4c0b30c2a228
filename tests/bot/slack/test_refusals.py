import re
from pathlib import Path

import bot
from bot.base.catalogue.wording import shipped
from bot.slack.render.refusals import TEXTS


def test_every_refusal_in_the_source_has_words():
    source = "".join(path.read_text("utf-8") for path in Path(bot.__file__).parent.rglob("*.py"))
    codes = set(re.findall(r'Refusal\(\s*"(\w+)"', source))
    assert len(codes) > 40
    assert [code for code in codes if code not in TEXTS and f"refused_{code}" not in shipped("en")] == []
