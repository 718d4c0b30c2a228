import gzip

import pytest
from pydantic import ValidationError

from bot.base.errors import SignoffError
from bot.config.desk import Knowledge
from bot.knowledge.library import Library
from bot.knowledge.site import client, crawl, listing
from bot.knowledge.site import site as site_module
from bot.runtime import resources
from tests.support.help_site import HOURS, LIDS, serving, sitemap
from tests.support.shop import ADMIN, ANN, until
from tests.support.slack import markup, shown


@pytest.fixture
def fetched(site, tmp_path):
    """Starts a library on the last copy, and fetches the site."""

    def fetched(path=""):
        library = Library(None, url=site.url + path, cache=tmp_path / "cache")
        library.site.fetch()
        library.refresh()
        return library

    return fetched


def titles(library):
    return [passage.title for passage in library.passages]


def asked(site):
    return [path for path, _ in site.requests]


class Waits(list):
    """Stands in for the event on which a crawl waits, and notes each wait."""

    wait = list.append


def test_each_page_in_the_sitemap_is_read_and_has_its_address(site, fetched):
    assert [(one.title, one.text, one.link) for one in fetched().passages] == [
        ("Opening hours", "Nine to five.", f"{site.url}/help/hours"),
        ("Lids", "Wipe them.", f"{site.url}/help/lids"),
    ]
    assert all(headers["User-Agent"].startswith("Signoff") for _, headers in site.requests)


def test_an_index_of_zipped_sitemaps_is_found_from_robots_txt(site, fetched):
    site.pages["/robots.txt"] = f"Sitemap: {site.url}/all.xml"
    site.pages["/all.xml"] = sitemap("/all.xml", "/one.xml.gz", root="sitemapindex", entry="sitemap")
    site.pages["/one.xml.gz"] = gzip.compress(site.pages.pop("/sitemap.xml").encode())
    assert titles(fetched()) == ["Opening hours", "Lids"]


def test_without_a_sitemap_llms_txt_is_used(site, fetched):
    site.pages = {
        "/sitemap.xml": "<!doctype html><p>Not found",
        "/llms.txt": "# Shop\n\n- [Lids](/lids.md): Care\n- [Sale](sale.md)",
        "/lids.md": (200, {"Content-Type": "text/plain; charset=latin-1"}, b"# Caf\xe9\n<Note>Wipe them.</Note>"),
        "/sale.md": (200, {"Content-Type": "text/markdown"}, "---\ndraft: true\n---\nSecret"),
    }
    assert [(one.title, one.text) for one in fetched().passages] == [("Café", "Wipe them.")]


def test_only_pages_under_the_address_are_fetched(site, fetched):
    site.pages["/sitemap.xml"] = sitemap("/help/lids", "/helpers", "/blog/a")
    fetched("/help")
    assert asked(site) == ["/robots.txt", "/help/sitemap.xml", "/sitemap.xml", "/help/lids"]


def test_no_link_or_redirect_leads_to_another_host(site, fetched):
    with serving() as other:
        by_another_name = site.url.replace("127.0.0.1", "localhost")
        site.pages["/robots.txt"] = f"Sitemap: {other.url}/sitemap.xml"
        site.pages["/sitemap.xml"] = sitemap(f"{other.url}/a", f"{by_another_name}/help/hours", "/away", "/moved")
        site.pages["/away"] = (302, {"Location": f"{other.url}/a"}, "")
        site.pages["/moved"] = (301, {"Location": "/help/lids"}, "")
        assert [passage.link for passage in fetched().passages] == [f"{site.url}/help/lids"]
        assert other.requests == []


def test_robots_txt_is_obeyed_after_a_redirect_too(site, fetched):
    site.pages["/robots.txt"] = "User-agent: signoff\nDisallow: /*/lids"
    site.pages["/help/hours"] = (302, {"Location": "/help/lids"}, "")
    assert titles(fetched()) == []
    assert "/help/lids" not in asked(site)


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ({}, [0, 1, 1, 1]),
        ({"/robots.txt": "User-agent: *\nCrawl-delay: 3"}, [0, 3, 3, 3]),
        ({"/help/hours": [(429, {"Retry-After": "7"}, ""), HOURS]}, [0, 1, 1, 7, 1]),
    ],
)
def test_it_waits_between_requests_for_as_long_as_it_is_asked(site, monkeypatch, pages, expected):
    monkeypatch.setattr(client, "PAUSE_SECONDS", 1)
    site.pages |= pages
    copy = crawl.crawl(site.url, None, waits := Waits())
    assert waits == expected
    assert len(copy.pages) == 2


@pytest.mark.parametrize("when", ["3600", "Fri, 01 Jan 2999 00:00:00 GMT"])
def test_a_long_retry_after_ends_the_crawl(site, fetched, when):
    site.pages["/help/hours"] = (503, {"Retry-After": when}, "")
    with pytest.raises(SignoffError, match="asked me to wait"):
        fetched()
    assert asked(site)[-1] == "/help/hours"


def test_an_unchanged_page_isnt_sent_again(site, fetched):
    site.pages["/help/lids"] = [(200, {"ETag": '"1"', "Last-Modified": "Monday"}, LIDS), (304, {}, "")]
    fetched()
    assert titles(fetched()) == ["Opening hours", "Lids"]
    _, headers = site.requests[-1]
    assert headers["If-None-Match"] == '"1"'
    assert headers["If-Modified-Since"] == "Monday"


def test_after_an_upgrade_every_page_is_read_again(site, fetched, monkeypatch):
    site.pages["/help/lids"] = (200, {"ETag": '"1"'}, LIDS)
    fetched()
    monkeypatch.setattr(crawl, "version", lambda name: "99")
    fetched()
    assert "If-None-Match" not in site.requests[-1][1]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ((500, {}, ""), ["Opening hours", "Lids"]),
        ("x" * 2_000_001, ["Opening hours", "Lids"]),
        ((404, {}, ""), ["Opening hours"]),
        ((403, {}, ""), ["Opening hours"]),
        ((200, {"X-Robots-Tag": "noindex"}, LIDS), ["Opening hours"]),
    ],
    ids=["failing", "too large", "gone", "private", "unlisted"],
)
def test_a_failing_page_is_kept_and_a_withdrawn_one_is_not(site, fetched, page, expected):
    fetched()
    site.pages["/help/lids"] = page
    assert titles(fetched()) == expected


def test_a_site_whose_pages_all_fail_is_left_alone(site, fetched):
    site.pages["/sitemap.xml"] = sitemap(*(f"/{number}" for number in range(30)))
    site.pages["/robots.txt"], site.otherwise = "", (502, {}, "")
    with pytest.raises(SignoffError, match="It seems to be down"):
        fetched()
    assert asked(site)[-1] == "/9"


@pytest.mark.parametrize(("limit", "cause"), [("MOST_PAGES", "lists over 1 pages"), ("MOST_LIST_BYTES", "it is over")])
def test_too_large_a_site_is_refused_before_any_page_is_fetched(site, fetched, monkeypatch, limit, cause):
    monkeypatch.setattr(listing, limit, 1)
    with pytest.raises(SignoffError, match=cause):
        fetched()
    assert asked(site) == ["/robots.txt", "/sitemap.xml"]


def test_a_damaged_or_unwritable_copy_only_costs_time(fetched, tmp_path):
    fetched()
    [file] = (tmp_path / "cache").iterdir()
    file.write_text('{"pages": 1')
    assert titles(fetched()) == ["Opening hours", "Lids"]
    file.unlink()
    file.mkdir()
    assert titles(fetched()) == ["Opening hours", "Lids"]


@pytest.mark.parametrize(
    "settings",
    [{"url": "help.shop.test"}, {"url": "https://me:secret@shop.test"}, {"published_at": "https://shop.test"}],
)
def test_a_wrong_setting_is_refused(settings):
    with pytest.raises(ValidationError, match="address"):
        Knowledge(**settings)


async def test_the_desk_follows_the_site_and_outlasts_it_across_a_restart(guided_shop, site, monkeypatch):
    shop, tables, question = guided_shop, f'[knowledge]\nurl = "{site.url}"', "What are your opening hours?"
    monkeypatch.setattr(resources, "LOOK_SECONDS", 0.01)
    monkeypatch.setattr(site_module, "REFRESH_SECONDS", 0)
    await shop.start(tables=tables)
    await until(lambda: shop.bot.resources.parts.library.search(question))
    site.pages["/help/hours"] = HOURS.replace("five", "six")
    await until(lambda: "six" in str(shop.bot.resources.parts.library.search(question)))

    await shop.start()
    site.pages, site.otherwise = {}, (503, {}, "")
    await shop.start(tables=tables)
    [alert] = await until(lambda: shop.posts(f"D{ADMIN}"))
    assert "I'm using my last copy" in shown(alert)
    [answer] = shop.replies(await shop.write(ANN, question))
    assert "Nine to six" in shown(answer)
    assert f"<{site.url}/help/hours|Opening hours>" in markup(answer)
