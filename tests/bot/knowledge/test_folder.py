import json

import pytest

from bot.base.errors import SignoffError
from bot.knowledge.folder import Folder
from tests.bot.knowledge.shop import write
from tests.support.shop import ADMIN, ANN, until
from tests.support.slack import markup, shown


def read(path, published_at=None):
    folder = Folder(path, published_at)
    folder.refresh()
    return folder


def names(path):
    return [passage.id for passage in read(path).passages]


def texts(*names):
    return dict.fromkeys(names, "Text")


@pytest.mark.parametrize(
    "name",
    [
        *("README.md", "CHANGELOG.md", "LICENSE.txt", "contributing.md", "AGENTS.md", "requirements.txt", "llms.txt"),
        *("node_modules/a/b.md", "_site/a.html", "build/a/index.html", "dist/a.md", "404.html"),
        *("_drafts/a.md", "help/Drafts/a.md", "a.draft.md", "snippets/a.mdx", "_includes/a.md", "help/_a.mdx"),
    ],
)
def test_what_is_no_article_is_skipped_and_named(tmp_path, name):
    folder = read(write(tmp_path, texts("lids.md", name)))
    assert [passage.id for passage in folder.passages] == ["lids.md"]
    [skipped] = folder.reading.skipped
    assert name.startswith(skipped.name)


@pytest.mark.parametrize(
    "name", ["security.md", "license.md", "draft-orders.md", "build/a.md", "help/_index.md", "help/README.md"]
)
def test_an_article_with_a_name_like_those_is_read(tmp_path, name):
    assert name in names(write(tmp_path, texts("lids.md", name)))


def test_a_readme_is_read_if_it_is_the_only_article(tmp_path):
    assert names(write(tmp_path, texts("README.md", "LICENSE.md"))) == ["README.md"]
    assert names(write(tmp_path, texts("lids.rst"))) == []


def test_a_sections_readme_is_titled_with_its_folder(tmp_path):
    assert read(write(tmp_path, texts("gift-cards/README.md"))).passages[0].title == "Gift cards"


MENU = {"navigation": {"groups": [{"pages": ["docs/a"]}, {"hidden": True, "pages": ["docs/b"]}]}}


@pytest.mark.parametrize("inside", ["", "docs"])
@pytest.mark.parametrize(
    "settings",
    [
        {"docs.json": json.dumps(MENU)},
        {"docs.json": '{"navigation": {"$ref": "./menu.json"}}', "menu.json": json.dumps(MENU["navigation"])},
        {".mintignore": "# Not yet\n*.md\n!a.md"},
        {"mkdocs.yml": "a: !!python/name:b.c\ndraft_docs: |\n  /b.md", "notes.md": "Text"},
        {"_config.yml": "exclude: [docs/b.md]"},
        {"SUMMARY.md": "* [A](docs/a.md)\n<!-- * [B](docs/b.md) -->"},
    ],
)
def test_what_a_generators_settings_leave_out_is_skipped(tmp_path, settings, inside):
    write(tmp_path, texts("docs/a.md", "docs/b.md") | settings)
    assert [name.removeprefix("docs/") for name in names(tmp_path / inside)] == ["a.md"]


@pytest.mark.parametrize(("page", "setting"), [("_index.md", "cascade:\n  draft: true"), ("README.md", "hidden: true")])
def test_a_sections_page_can_withdraw_the_section(tmp_path, page, setting):
    write(tmp_path, texts("a.md", "sale/more/b.md") | {f"sale/{page}": f"---\n{setting}\n---\nText"})
    assert names(tmp_path) == ["a.md"]


def test_a_gitbooks_first_page_is_read(tmp_path):
    write(tmp_path, texts("README.md", "a b/README.md") | {"SUMMARY.md": "* [Hi](README.md)\n* [A](<a b/README.md>)"})
    assert names(tmp_path) == ["README.md", "a b/README.md"]


def test_only_the_collections_that_jekyll_publishes_are_read(tmp_path):
    settings = {"_config.yml": "collections:\n  help: {output: true}\n  staff: {output: false}"}
    assert names(write(tmp_path, texts("_help/a.md", "_staff/a.md", "vendor/a.md") | settings)) == ["_help/a.md"]


def test_settings_that_cant_be_read_let_nothing_through(tmp_path):
    with pytest.raises(SignoffError, match=r"docs\.json: this says which pages are published"):
        read(write(tmp_path, {"docs.json": "{", "a.md": "Text"}))


def test_one_bad_file_leaves_the_others(tmp_path):
    assert names(write(tmp_path, {"a.md": "<!-- half", "b.pdf": "%PDF", "c.csv": "x,y", "d.md": "Text"})) == ["d.md"]


@pytest.mark.parametrize(
    ("name", "setting", "path"),
    [
        ("care/gift cards.mdx", "", "care/gift%20cards"),
        ("care/README.md", "", "care"),
        ("care/a.html", "", "care/a.html"),
        ("care/a.md", "slug: lids", "care/lids"),
        ("care/a/index.md", "slug: lids", "care/lids"),
        ("care/a.md", "slug: /lids", "lids"),
        ("care/a.md", "permalink: /lids/", "lids/"),
        ("care/a.md", "url: /help/lids", "lids"),
        ("care/a.md", "url: javascript:alert(1)", "care/a"),
        ("care/a.md", "slug: a|b>", "care/a%7Cb%3E"),
    ],
)
def test_an_article_links_to_where_it_is_published(tmp_path, name, setting, path):
    write(tmp_path, {name: f"---\ntitle: A\n{setting}\n---\nText"})
    assert read(tmp_path, "https://shop.test/help/").passages[0].link == f"https://shop.test/help/{path}"


def test_docusaurus_links_by_id_and_without_numbers(tmp_path):
    write(tmp_path, {"docusaurus.config.js": "", "docs/01-care/02-a.md": "---\nid: lids\n---\nText"})
    assert read(tmp_path / "docs", "https://shop.test").passages[0].link == "https://shop.test/care/lids"


def test_without_the_setting_only_a_whole_address_is_a_link(tmp_path):
    write(tmp_path, {"a.md": "---\nslug: a\n---\nText", "b.md": "---\nurl: https://shop.test/b\n---\nText"})
    assert [passage.link for passage in read(tmp_path).passages] == [None, "https://shop.test/b"]


async def test_a_customer_is_given_the_link(guided_shop):
    shop = guided_shop
    write(shop.folder / "help", {"hours.mdx": "---\ntitle: Opening hours\n---\n<Note>Nine to five.</Note>"})
    await shop.start(tables='[knowledge]\npath = "help"\npublished_at = "https://shop.test/help"')
    [answer] = shop.replies(await shop.write(ANN, "What are your opening hours?"))
    assert "<https://shop.test/help/hours|Opening hours>" in markup(answer)


async def test_the_admins_are_told_if_nothing_can_be_read(closed_shop):
    write(closed_shop.folder / "help", texts("lids.docx"))
    await closed_shop.start(tables='[knowledge]\npath = "help"')
    [alert] = await until(lambda: closed_shop.posts(f"D{ADMIN}"))
    assert "lids.docx: this kind of file isn't read" in shown(alert)
