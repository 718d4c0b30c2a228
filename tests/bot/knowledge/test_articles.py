import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.base.errors import SignoffError
from bot.knowledge import articles, files
from bot.knowledge.articles import Passage, read_passages
from bot.knowledge.splitting import MOST_CHARACTERS, split
from tests.bot.knowledge.shop import write


@pytest.fixture
def read(tmp_path):
    return lambda name, text: read_passages(write(tmp_path, {name: text}) / name)


def test_a_folder_is_read_with_its_subfolders_but_not_what_is_hidden(tmp_path):
    folder = {
        "gift-cards.txt": "They last *two* years.",
        "help/Hours.MD": "# Opening hours\nNine to five.",
        "help/faq.csv": "question,answer\nDo you wrap?,Yes.",
        ".draft.md": "Secret",
        ".git/notes.md": "Secret",
        "~$faq.csv": "Locked",
        "logo.png": "Not text",
    }
    assert read_passages(write(tmp_path, folder)) == [
        Passage("gift-cards.txt", "Gift cards", "They last *two* years."),
        Passage("help/Hours.MD", "Opening hours", "Nine to five."),
        Passage("help/faq.csv", "Do you wrap?", "Yes."),
    ]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        (
            "# App\nA\n## Mac\n### Install\nB\n## PC\n### Install\nC",
            ["App", "App › Mac › Install", "App › PC › Install"],
        ),
        ("# Mac\nA\n# PC\nB", ["Set up › Mac", "Set up › PC"]),
        ("App\n===\n\n```\n# no heading\n```", ["App"]),
    ],
)
def test_a_section_is_titled_by_the_headings_above_it(read, text, titles):
    assert [passage.title for passage in read("set_up.md", text)] == titles


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("**Free** &amp; `fast`,\nalways ~~$5~~![logo](a.png)", "Free & fast, always"),
        ("[Form](https://shop.example/f) or [this](other.md)", "Form (https://shop.example/f) or this"),
        ("3. Boil\n4. Rinse\n\n* Dry", "3. Boil\n4. Rinse\n\n- Dry"),
        ("| To | Cost |\n|-|-|\n| UK | £3 |\n| EU | £5 |", "To: UK; Cost: £3\nTo: EU; Cost: £5"),
        ("Send <b>us</b> <order number>", "Send us <order number>"),
        ("Two&nbsp;days", "Two days"),
        ("<p>Hello</p><script>track()</script>", "Hello"),
        ("七天内可以\n退货。", "七天内可以退货。"),
        ("반품 배송비는\n무료 입니다", "반품 배송비는 무료 입니다"),
        ("---\nAbove\n\n---\nBelow", "Above\n\nBelow"),
    ],
)
def test_markdown_becomes_plain_text(read, markdown, plain):
    assert [passage.text for passage in read("a.md", markdown)] == [plain]


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
@pytest.mark.parametrize(
    "text",
    [
        "---\nowner: secret\n---\nPublic",
        "\ufeff\r\n---\r\nowner: secret\r\n---\r\nPublic",
        '+++\nowner = "secret"\n+++\nPublic',
        "<!-- secret -->\n---\nowner: secret\n---\nPublic",
        "Public<!-- secret\n\n# secret\n\n-->",
    ],
)
def test_front_matter_and_comments_are_left_out(read, name, text):
    assert read(name, text) == [Passage(name, "A", "Public")]


@pytest.mark.parametrize(
    "text",
    [
        "faq_id,question,answer,link\n7,多久？,两天，5 m²,https://shop.example/a\n",
        "\ufeffOur FAQ;;\r\n\r\nURL; Answer ;Question;ID\r\n;;;\r\nhttps://shop.example/a;两天，5 m²;多久？;7\r\n",
        "id\t问题\t答案\tlink\n7\t多久？\t<p>两天，5 m²</p><!-- secret -->\thttps://shop.example/a\n8\tLater?\n",
    ],
)
def test_a_table_is_read_however_it_was_saved(read, text):
    assert read("faq.csv", text) == [Passage("7", "多久？", "两天，5 m²", "https://shop.example/a")]


@pytest.mark.parametrize("link", ["javascript:alert(1)", "/help", "https://shop.example/a|b", ""])
def test_only_web_links_are_kept(read, link):
    assert read("faq.csv", f"question,answer,link\nWhy?,So.,{link}") == [Passage("faq.csv", "Why?", "So.", None)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.md", b"Fine\ncaf\xe9", "line 2: this isn't UTF-8"),
        ("a.txt", "Wide".encode("utf-16-le"), "line 1: this isn't UTF-8"),
        ("a.md", b"Fine\n\0", "line 2: this isn't UTF-8"),
        ("a.md", b"Fine\n\n<!-- secret", "line 3: a comment never ends"),
        ("a.md", b"---\nowner: secret\n\nText", "line 1: the front matter never ends"),
        ("a.csv", b"question,reply\nWhy?,So.", "no header with answer"),
        ("a.csv", b'question,answer\nA,"B\nC"\nD,"E', "line 4: unexpected end of data"),
        ("a.csv", b"question,answer\nA,Yes, we do", "line 2: more cells than columns"),
        ("a.csv", b"question,answer,link\nA,Yes, we do", "line 2: link 'we do' isn't an address"),
        ("a.csv", b"question,answer\n,Yes", "line 2: an answer has no question"),
        ("a.csv", b"question,answer\nA,B <!-- secret", "line 2: a comment never ends"),
        pytest.param("a.md", b"*" * 1500 + b"x" + b"*" * 1500, "its markup is nested too deeply", id="nested"),
        pytest.param("a.html", b"<div>" * 1001, "it has over 1,000 tags open at once", id="unclosed"),
        pytest.param("a.md", b"x" * 2_000_001, "the article is over 2 MB", id="large"),
        ("a.mdx", b"---\ntitle: A\n---\n{/* secret", "line 4: a comment never ends"),
        ("a.md", b"{% if staff %} secret", "a tag `if` is never closed"),
        ("a.md", b"<div hidden> secret", "a hidden <div> never ends"),
        ("a.mdx", b"export const a = {\n\nsecret", "an export never ends"),
        ("a.html", b"<p>caf\xe9", "this isn't UTF-8 text"),
        ("a.pdf", b"%PDF", "the PDF is damaged"),
        ("a.docx", b"PK", "the knowledge must be a folder"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SignoffError, match=f"{name}: {message}"):
        read_passages(tmp_path / name)


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (files, "MOST_ENTRIES", "over 1 files"),
        (files, "MOST_BYTES", "the knowledge is over"),
        (files, "MOST_BYTES_OF_PDFS", "its PDFs come to over"),
        (articles, "MOST_PASSAGES", "over 1 passages"),
    ],
)
def test_too_much_is_refused(tmp_path, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(SignoffError, match=message):
        read_passages(write(tmp_path, {"a.md": "One", "b.md": "Two", "c.pdf": "%PDF"}))


@pytest.mark.parametrize("sentence", ["Rinse the kettle\ntwice, then dry it. ", "请先冲洗水壶，然后晾干。"])
def test_a_long_section_is_cut_between_sentences(read, sentence):
    passages = read("a.txt", sentence * 250)
    assert len(passages) > 1
    assert all(passage.text.startswith(sentence[:4]) and passage.text[-1] in ".。" for passage in passages)


@given(st.lists(st.tuples(st.text("ab退货。，.! \n", max_size=8), st.integers(1, 700)), max_size=8))
def test_splitting_loses_nothing_and_keeps_to_the_limit(runs):
    text = "".join(run * times for run, times in runs)
    pieces = split(text)
    assert all(0 < len(piece) <= MOST_CHARACTERS for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
