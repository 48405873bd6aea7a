from zipfile import ZipFile

import pytest
import yaml
from pathvalidate import is_valid_filename
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from hexclaw_mcp import kb
from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.limits import DOCUMENT_BYTES
from hexclaw_mcp.kb.export import export_markdown
from hexclaw_mcp.kb.files import add_files, read_file


def write_pdf(path, text, **encryption):
    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, stream = PdfWriter(), DecodedStreamObject()
    page = writer.add_blank_page(300, 300)
    font = dictionary(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = dictionary(Font=dictionary(F=font))
    stream.set_data(f"BT /F 12 Tf ({text}) Tj ET".encode())
    page.replace_contents(stream)
    if encryption:
        writer.encrypt(**encryption)
    writer.write(path)


def write_docx(path, body):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with ZipFile(path, "w") as archive:
        archive.writestr("word/document.xml", f'<document xmlns="{namespace}"><body>{body}</body></document>')


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "notes" / ".git").mkdir(parents=True)
    return tmp_path / "notes"


def test_a_folder_goes_in_and_bad_files_do_not_stop_it(home, folder):
    (folder / "deep").mkdir()
    (folder / "deep" / "a.MD").write_text("# Apples\n\nThey grow.")
    (folder / "b.html").write_text("<title>Beans</title><nav>Menu</nav><article><p>They climb.</p></article>")
    write_pdf(folder / "c.pdf", "Carrots root")
    write_docx(folder / "d.docx", "<tbl><tr><tc><p><r><t>Dates ripen</t></r></p></tc></tr></tbl>")
    write_pdf(folder / "locked.pdf", "Hidden", user_password="word")
    write_pdf(folder / "scan.pdf", "")
    for name in ("broken.pdf", "broken.docx", "binary.txt", "photo.png", "~$d.docx", ".git/x.txt"):
        (folder / name).write_bytes(bytes(range(256)))
    steps = []

    report = add_files(home, [folder, folder / "gone.md"], ["Garden"], lambda *step: steps.append(step[:2]))

    assert [added.title for added in report.added] == ["Beans", "c", "d", "Apples"]
    for query, title in [("climbing", "Beans"), ("carrot", "c"), ("ripen", "d"), ("grow", "Apples")]:
        assert [hit.title for hit in kb.search(home, query, tags=["garden"])] == [title]
    causes = ["not text", "damaged", "damaged", "password", "OCR", "no file"]
    for refused, cause in zip(report.refused, causes, strict=True):
        assert cause in refused.reason
    assert steps == [(done, 10) for done in range(10)]


def test_an_edited_file_becomes_a_new_version(home, folder):
    for text in ("first draft", "second draft"):
        (folder / "plan.txt").write_text(text)
        add_files(home, [folder])
    assert [hit.snippet for hit in kb.search(home, "draft")] == ["second draft"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("明天北京有小雨。\n记得带伞。\n", name) for name in ("utf-8", "utf-8-sig", "utf-16", "gbk")),
        ("The café’s menu costs €5.\nIt’s good.\n", "cp1252"),
        ("=" * 80 + "\n\x1b[1mé\n", "utf-8"),
    ],
)
def test_text_reads_the_same_however_it_was_saved(folder, text, encoding):
    (folder / "note.txt").write_text(text, encoding, newline="\r\n")
    assert read_file(folder / "note.txt") == ("note", text)


@pytest.mark.parametrize(
    ("front_matter", "title", "tags"),
    [
        ("title: 1.10\ntags: [One, two]", "1.10", ["one", "two"]),
        ("tags: a, b", "Heading", ["a", "b"]),
        ("title: [broken", "note", []),
    ],
)
def test_front_matter_gives_title_and_tags(home, folder, front_matter, title, tags):
    (folder / "note.md").write_text(f"---\n{front_matter}\n---\n# Heading\nBody")
    add_files(home, [folder])
    assert [(hit.title, hit.tags) for hit in kb.search(home)] == [(title, tags)]


def test_a_file_too_large_or_of_another_kind_is_refused(folder):
    (folder / "big.txt").write_bytes(b"a" * (DOCUMENT_BYTES + 1))
    (folder / "old.doc").write_text("x")
    with pytest.raises(Refusal, match="8 MiB"):
        read_file(folder / "big.txt")
    with pytest.raises(Refusal, match=r"\.docx"):
        read_file(folder / "old.doc")


@pytest.mark.parametrize("title", ["../../up", "CON.x", 'a: "b" #c [[d]] |?*', "长" * 200, "...", "no", "---"])
def test_any_title_exports_to_a_safe_name_and_true_front_matter(home, tmp_path, title):
    kb.add(home, title, "Body\n", source="a: b", tags=["two words"], job_name="news")
    assert export_markdown(home, tmp_path / "vault") == 1
    [note] = (tmp_path / "vault").iterdir()
    assert is_valid_filename(note.name, platform="universal")
    assert not note.name.startswith(".")
    front_matter, body = note.read_text(encoding="utf-8").split("\n---\n")
    assert body == "\nBody\n"
    assert yaml.safe_load(front_matter) == {
        "title": title,
        "id": 1,
        "created": "2027-01-04T08:00:00",
        "source": "a: b",
        "job": "news",
        "tags": ["two-words"],
    }


def test_exporting_again_keeps_edits_and_makes_no_copies(home, tmp_path):
    vault = tmp_path / "vault"
    kb.add(home, "Plan", "old", source="s")
    kb.add(home, "Plan", "new", source="s")
    export_markdown(home, vault)
    (vault / "Plan (2).md").write_text("my own edit")
    assert export_markdown(home, vault) == export_markdown(home, vault) == 1
    assert sorted(note.name for note in vault.iterdir()) == ["Plan (2) 2.md", "Plan (2).md"]
    assert (vault / "Plan (2).md").read_text() == "my own edit"
    with pytest.raises(Refusal, match="Cannot write"):
        export_markdown(home, vault / "Plan (2).md")
