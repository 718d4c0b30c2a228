import pytest

from tests.bot.knowledge.shop import write
from tests.support.model import passes_the_doctor


@pytest.fixture
def finding(shop, cli):
    async def finding(setting, subject):
        shop.configure(tables=f"[knowledge]\n{setting}")
        shop.model.otherwise = passes_the_doctor
        [line] = [line for line in (await cli("doctor")).output.splitlines() if subject in line]
        return line

    return finding


@pytest.mark.parametrize(
    ("files", "verdict", "detail"),
    [
        ({"a.md": "Text", "_drafts/b.md": "Text"}, "ok", "1 passage from 1 article. Skipped: _drafts/: a draft."),
        ({"a.md": "Text", "b.md": "<!--"}, "note", "b.md: line 1: a comment never ends"),
        ({"a.docx": "Text"}, "FAIL", "a.docx: this kind of file isn't read"),
    ],
)
async def test_it_says_what_was_skipped_and_why(shop, finding, files, verdict, detail):
    write(shop.folder / "help", files)
    line = await finding('path = "help"', "Articles")
    assert line.startswith(verdict)
    assert detail in line


@pytest.mark.parametrize(
    ("missing", "verdict", "detail"),
    [
        ("/help/lids", "ok", "/help/lids: the site answered 404"),
        ("/sitemap.xml", "FAIL", "/sitemap.xml: the site answered 404; /llms.txt: the site answered 404"),
    ],
)
async def test_it_says_what_a_site_lacks(finding, site, missing, verdict, detail):
    del site.pages[missing]
    line = await finding(f'url = "{site.url}"', "Help site")
    assert line.startswith(verdict)
    assert detail in line
