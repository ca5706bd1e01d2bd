"""Links lead somewhere, and every page can be found."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from manual.pages import PAGES, ROOT, Page

EVERY_PAGE = [*PAGES.values(), *map(Page, sorted(ROOT.glob("experiments/*/README.md")))]


def local_links(page):
    for link in map(urlsplit, page.links()):
        if not link.scheme:
            path = page.path.parent / unquote(link.path) if link.path else page.path
            yield path.resolve(), link.fragment


@pytest.mark.parametrize("page", EVERY_PAGE, ids=lambda page: str(page.path.relative_to(ROOT)))
def test_files_and_anchors_exist(page):
    for path, anchor in local_links(page):
        assert path.exists()
        assert not anchor or anchor in Page(path).anchors(), f"{path.name}#{anchor}"


def test_the_readme_leads_to_every_page():
    linked = {path.name for path, _ in local_links(PAGES["README.md"])}
    assert set(PAGES) - linked == {"README.md"}


def test_the_contents_list_every_page_by_its_title_in_the_readmes_order():
    link = r"\[([^]]+)\]\((?:docs/)?([\w-]+\.md)\)"
    listed = re.findall(link, PAGES["contents.md"].text)
    assert listed == re.findall(link, PAGES["README.md"].section("Manual"))[1:]
    assert {name for _, name in listed} == set(PAGES) - {"README.md", "contents.md"}
    assert all(PAGES[name].text.startswith(f"# {title}\n") for title, name in listed)


def test_every_picture_is_shown():
    shown = {path for page in EVERY_PAGE for path, _ in local_links(page)}
    assert set(ROOT.glob("docs/images/*")) - shown == set()


def test_the_pages_that_the_source_names_exist():
    sources = [*ROOT.glob("app/**/*.py"), *ROOT.glob("firmware_templates/**/*.toml")]
    named = {name for path in sources for name in re.findall(r"docs/(\S+\.md)", path.read_text())}
    assert named
    assert named <= set(PAGES)
