import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from bot.base.errors import SignoffError
from bot.knowledge.articles import read_passages
from bot.knowledge.formats import documents, pdf
from bot.knowledge.markup import LeftOut, Unreadable
from tests.bot.knowledge.shop import write


@pytest.fixture
def read(tmp_path):
    return lambda name, text: [(one.title, one.text) for one in read_passages(write(tmp_path, {name: text}) / name)]


@pytest.mark.parametrize("name", ["a.md", "a.mdx"])
@pytest.mark.parametrize(
    ("source", "plain"),
    [
        ("import {\n  Tab,\n} from '@theme/Tabs';\nimport './a.css'\n\nBoil it.", "Boil it."),
        ("export const Box = () => {\n  const a = 1;\n\nreturn <b>{a}</b>\n}\n\nBoil it.", "Boil it."),
        (
            "import orders from a file, or\nexport them as a list.",
            "import orders from a file, or export them as a list.",
        ),
        (
            '<Steps>\n  <Step title="Fill it">\n    Use **cold** water.\n  </Step>\n</Steps>',
            "Fill it\n\nUse cold water.",
        ),
        (
            '<Card\n  title="Lids"\n  icon={<Icon size={{a: 1 > 0}} />}\n  href="https://a.test"\n/>',
            "Lids (https://a.test)",
        ),
        ('Press <Icon name="power" /> <Kbd>On</Kbd> now.', "Press On now."),
        ('<ParamField path="size" type="int">\nIn litres.\n</ParamField>', "size\n\nIn litres."),
        (
            "<Note>\n    ```js\n    import a from 'a'; <Note>{a}</Note>\n    ```\n</Note>",
            "import a from 'a'; <Note>{a}</Note>",
        ),
        ("Type `<Note>` or `{% x %}` and <Your Name>.", "Type <Note> or {% x %} and <Your Name>."),
        ("<pre><code>a *b*\n\n  c</code></pre>", "a *b*\n\n  c"),
        (":::warning[Hot]\nWait.\n:::\n\n:::tip Lid\nLift it.\n:::", "Hot\n\nWait.\n\nLid\n\nLift it."),
        ('!!! note "Hot"\n\n    - **Wait**\n\n=== "Mac"\n    Click.', "Hot\n\n- Wait\n\nMac\n\nClick."),
        ("> [!NOTE]\n> Wait.[^1]\n\n[^1]: A minute.", "Wait.\n\nA minute."),
        ("Press ++ctrl+c++ :material-check: [here][elsewhere]\n{: .note }", "Press ctrl+c here"),
        (
            '{% hint style="info" %}\nWait.\n{% endhint %}\n{% tab title="Mac" %}\nClick.\n{% endtab %}',
            "Wait.\n\nMac\n\nClick.",
        ),
        ('{{< alert title="Hot" >}}See [lids]({{< ref "lids" >}}).{{< /alert >}}', "Hot\n\nSee lids."),
        ("[Lids]({{ site.baseurl }}/lids) {% raw %}{{ site.name }}{% endraw %}", "Lids {{ site.name }}"),
    ],
)
def test_what_generators_add_to_markdown_becomes_plain_text(read, name, source, plain):
    assert read(name, source) == [("A", plain)]


def test_an_expression_is_filled_in_only_in_mdx(read):
    source = 'export const days = 30;\n\nWithin {days}{" "}days{props.more}.'
    assert read("a.mdx", source) == [("A", "Within 30 days.")]
    assert read("a.md", "Write {name} or {{first_name}}.") == [("A", "Write {name} or {{first_name}}.")]


def test_indented_code_keeps_its_lines_where_nothing_else_is_indented(read):
    assert read("a.md", "Run:\n\n    # reset\n    kettle *all*") == [("A", "Run:\n\n# reset\nkettle *all*")]


@pytest.mark.parametrize(
    "fold_out",
    [
        '<Accordion title="Is it loud?">\n  No.\n</Accordion>',
        "<details>\n<summary>Is it loud?</summary>\nNo.\n</details>",
    ],
)
def test_a_fold_out_is_a_section(read, fold_out):
    assert read("a.mdx", f"## Noise {{#1.0}}\n{fold_out}\nAsk us.") == [
        ("Noise › Is it loud?", "No."),
        ("Noise", "Ask us."),
    ]


@pytest.mark.parametrize(
    "top",
    [
        "---\ntitle: 'Lids: care'\ndraft: false\n---\n",
        "---\ntitle: Lids: care\n---\n# Lids: care\n",
        "---\ntitle: >-\n  Lids:\n  care\npublished: true\ndate: 2020-01-01\n---\n",
        '+++\ntitle = "Lids: care"\n+++\n',
        '{\n"title": "Lids: care"\n}\n',
    ],
)
def test_the_title_comes_from_the_front_matter(read, top):
    assert read("a.md", f"{top}Wipe them.") == [("Lids: care", "Wipe them.")]


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.txt"])
@pytest.mark.parametrize(
    "top",
    [
        "---\ndraft: true # for now\n---",
        '---\r\nDraft: "Yes"\r\n---',
        "---\ntitle: Not: valid\ndraft: true\n---",
        "<!-- note -->\n---\npublished: false\n---",
        "---\nstatus: In review\n---",
        "---\nunlisted: true\n---",
        "---\nsearch:\n  exclude: true\n---",
        "---\ngroups: [staff]\n---",
        "+++\npublishDate = 2999-01-01T00:00:00Z\n+++",
        "---\nexpiryDate: 2001-01-01\n---",
        '{"hidden": true}',
        "Title: Sale\nStatus: draft\n",
    ],
)
def test_an_unpublished_article_is_left_out(read, name, top):
    assert read(name, f"{top}\nSecret") == []


PRIVATE = [
    "<!-- secret\n\n# secret -->",
    "{/* secret `a`\n\n```\nsecret\n```\n*/}",
    "{\n// secret\n}",
    "{%- comment -%}\nsecret\n{%- endcomment -%}",
    "{{% comment %}}secret{{% /comment %}}",
    "{{/* secret */}}",
    "{# secret #}",
    "{::comment}\nsecret\n{:/comment}",
    "[//]: # (secret)",
    "%% secret %%",
    "{% if a %}{% if b %}secret{% endif %}secret{% endif %}",
    "<div hidden>\n\n<div>secret</div>\n\nsecret\n\n</div>",
    '<span style={{display: "none"}}>\n\nsecret\n\n</span>',
    '<p class="hidden">secret</p>',
    '<Visibility for="agents">secret</Visibility>',
    "<script>\n\nsecret()\n\n</script>",
    "export const note = {\n\n  a: 'secret',\n\n}\n",
]
PUBLIC = [
    "public",
    "- public",
    "> public",
    "## public",
    "`public`",
    "```\npublic\n```",
    "<Note>public</Note>",
    "public's ` tick\n",
]


@given(
    st.lists(st.tuples(st.sampled_from(PUBLIC + PRIVATE), st.sampled_from(["\n", "\n\n", "\r\n"])), max_size=8),
    st.sampled_from([".md", ".mdx"]),
)
def test_in_any_mix_all_that_is_public_is_read_and_nothing_else(parts, suffix):
    source = "".join(part + gap for part, gap in parts)
    text = " ".join(block.text for block in documents.read(source.encode(), suffix).blocks)
    assert "secret" not in text
    assert text.count("public") == source.count("public")


MARKS = [
    *"<>{}`\n \"'=/#-|[]a",
    "<A",
    "<div",
    "{%",
    "%}",
    "{{<",
    ":::",
    "```",
    "---\n",
    "<pre>",
    "</pre>",
    "<table>",
    "<td>",
]


@given(st.lists(st.sampled_from(MARKS), max_size=40), st.sampled_from([".md", ".mdx", ".html"]))
def test_any_jumble_of_marks_is_read_or_refused(marks, suffix):
    try:
        document = documents.read("".join(marks).encode(), suffix)
    except (Unreadable, LeftOut):
        return
    assert not any("\0" in block.text for block in document.blocks)


@pytest.mark.parametrize(
    "page",
    [
        "<header>Shop</header><nav>Menu</nav><main>{}</main><footer>Legal</footer>",
        "<header>Shop</header><div class=sidebar>Menu</div>{}<div id=footer>Legal</div>",
        "<main><p>Was this useful?</p><article>{}<button>Copy</button></article></main>",
        "<main>{}<aside><a href=/b>Related reading</a></aside></main>",
        "{}<!-- secret --><script>secret</script><template>secret</template><p hidden>secret",
        "{}<p style='DISPLAY: none'>secret<p aria-hidden=true>secret<p class='a d-none'>secret",
        "<style>b.staff {{ display: none }} @media print {{ p {{ display: none }} }}</style>{}<b class=staff>secret",
        "---\nlayout: page\n---\n{}{{% comment %}}secret{{% endcomment %}}{{% include footer.html %}}",
    ],
)
def test_only_a_pages_main_content_is_read(read, page):
    content = "<h1>Lids<a class=headerlink href=#a>¶</a></h1><p>Wipe\n <b>them</b>.</p><h2>Cost</h2><ol><li>Free</ol>"
    assert read("a.html", page.format(content)) == [("Lids", "Wipe them."), ("Lids › Cost", "1. Free")]


def test_what_a_reader_can_open_is_read(read):
    page = "<title>Lids</title><button aria-controls=a aria-expanded=false>Loud?</button><p id=a hidden>No."
    assert read("a.html", f"{page}<p role=tabpanel hidden>Mac") == [("Lids", "Loud?\n\nNo.\n\nMac")]


@pytest.mark.parametrize("page", ["<meta name=robots content='NOINDEX'><p>Secret", "{% extends 'a.html' %}<p>Secret"])
def test_an_unlisted_page_or_a_template_is_left_out(read, page):
    assert read("a.html", page) == []


@pytest.mark.parametrize("content", ["<meta charset=windows-1252>Café".encode("cp1252"), "Café".encode("utf-16")])
def test_a_page_is_read_in_the_encoding_that_it_declares(tmp_path, content):
    (tmp_path / "a.html").write_bytes(content)
    assert [passage.text for passage in read_passages(tmp_path)] == ["Café"]


def test_a_cell_with_html_keeps_its_lines_and_placeholders(read):
    table = 'question,answer\nHow?,"<b>Send</b> <order number>\nto ?a=1&copy=2<span hidden>secret</span>"'
    assert read("a.csv", table) == [("How?", "Send <order number>\nto ?a=1&copy=2")]


def write_pdf(path, pages, title="", password=None):
    def named(**values):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})

    writer, font = PdfWriter(), named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, drawing = writer.add_blank_page(300, 300), StreamObject()
        drawing.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
        page.update(named(Resources=named(Font=named(F=font))))
        page.replace_contents(drawing)
    writer.add_metadata({"/Title": title})
    if password:
        writer.encrypt(password)
    writer.write(content := io.BytesIO())
    path.write_bytes(content.getvalue())
    return path


def test_each_page_of_a_pdf_is_a_section(tmp_path):
    passages = read_passages(write_pdf(tmp_path / "a.pdf", ["Fill it.", "Boil it."], "Kettle"))
    assert [(one.title, one.text) for one in passages] == [("Kettle › p. 1", "Fill it."), ("Kettle › p. 2", "Boil it.")]


def test_a_pdf_is_not_titled_with_its_source_file(tmp_path):
    [passage] = read_passages(write_pdf(tmp_path / "kettle-care.pdf", ["Fill it."], "final_v2.docx"))
    assert passage.title == "Kettle care"


@pytest.mark.parametrize(("text", "password", "cause"), [("", None, "has no text"), ("A", "x", "needs a password")])
def test_a_scan_or_a_locked_pdf_is_refused(tmp_path, text, password, cause):
    with pytest.raises(SignoffError, match=cause):
        read_passages(write_pdf(tmp_path / "a.pdf", [text], password=password))


@pytest.mark.parametrize("limit", ["MOST_PAGES", "MOST_CHARACTERS", "MOST_DRAWING_BYTES"])
def test_too_large_a_pdf_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(pdf, limit, 1)
    with pytest.raises(SignoffError, match="Split it"):
        read_passages(write_pdf(tmp_path / "a.pdf", ["Fill it.", "Boil it."]))
