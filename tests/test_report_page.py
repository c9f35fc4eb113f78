"""The page as a reader meets it, in headless Chromium with no network."""

import csv
import json
import shutil

import pytest

from tmm_absa.cli import main

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = "</script><img src=x onerror=window.ran=1><script>window.ran=1</script><!--"


def review(term, label, category=None, **columns):
    sentence = f"The {term} was {label}."
    aspects = [{"term": term, "start": 12, "end": 12 + len(term), "label": label, "score": 0.9}]
    if category:
        aspects.append({"category": category, "label": label, "score": 0.9, "evidence": [8, 8 + len(sentence)]})
    return {"text": f"Hi 😀😀!  {sentence} We left.", "aspects": aspects, **columns}


REVIEWS = [
    *[review("soup", "positive", "product", shop="North", on="2023-05-02")] * 30,
    *[review("soup", "negative", "product", shop="North", on="2024-05-02")] * 10,
    *[review("waiter", "negative", "service", shop="South", on="2024-06-03")] * 20,
    *[review(f"dish {n}", "neutral", shop="West", on="2024-06-03") for n in range(40)],
]
SPLIT = ["--by", "shop", "--date", "on", "--period", "year"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def open_report(browser, tmp_path):
    troubles = []

    def run(records, *flags, width=1200, scripts=True):
        source, output = tmp_path / "predictions.jsonl", tmp_path / "report.html"
        source.write_text("".join(json.dumps(record) + "\n" for record in records))
        main(["report", str(source), "--output", str(output), *flags])
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, java_script_enabled=scripts)
        page.set_default_timeout(15_000)
        page.on("pageerror", troubles.append)
        page.on("console", troubles.append)
        page.on("request", lambda request: request.url == output.as_uri() or troubles.append(request))
        page.goto(output.as_uri())
        return page

    yield run
    for context in browser.contexts:
        context.close()
    assert troubles == []


def names(page, section):
    return page.locator(f"{section} summary bdi").all_inner_texts()


def test_the_findings_and_figures_are_those_of_the_summary(open_report):
    page = open_report(REVIEWS)
    assert page.locator("article h3").all_text_contents() == ["product", "service", "waiter"]
    assert "30% of 100 reviews (likely 22–40%)" in page.locator("article").first.inner_text()
    with page.expect_download() as download:
        page.click("#download")
    row = next(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert [round(100 * float(row[f"praised_{part}"])) for part in ("share", "low", "high")] == [30, 22, 40]


def test_a_row_opens_to_quotes_with_the_span_highlighted(open_report):
    page = open_report(REVIEWS)
    page.locator("#term summary").first.click()
    assert page.inner_text("#term blockquote.praised") == "The soup was positive."
    assert page.inner_text("#term blockquote.criticised mark") == "soup"


def test_terms_can_be_extended_ordered_and_searched(open_report):
    page = open_report(REVIEWS)
    page.click("#term .more")
    assert len(names(page, "#term")) == 42
    page.select_option("#term select", "criticised")
    assert names(page, "#term")[:2] == ["waiter", "soup"]
    page.fill("#term input", "SOU")
    assert names(page, "#term") == ["soup"]


def test_filters_combine_and_clear(open_report):
    page = open_report(REVIEWS, *SPLIT)
    page.select_option("#group", label="North")
    assert names(page, "#category") == ["product"]
    assert page.inner_text("#category summary .figure.praised b") == "75%"
    page.select_option("#period", label="2024")
    assert page.inner_text("#selected") == "10 reviews: few, so read with care"
    assert "Nothing is praised" in page.inner_text("#findings")
    page.click("#reset")
    assert page.inner_text("#selected") == "100 reviews"


def test_the_comparison_and_the_trend_follow_their_subject(open_report):
    page = open_report(REVIEWS, *SPLIT)
    page.select_option("#comparison-subject", label="service")
    page.select_option("#comparison-order", "surelyCriticised")
    assert names(page, "#comparison")[:2] == ["All reviews", "South"]
    page.select_option("#trend-subject", label="waiter")
    assert page.locator("#trend svg title").all_text_contents() == [
        "2023: 30 reviews, 0% praised, 0% criticised",
        "2024: 70 reviews, 0% praised, 29% criticised",
    ]


def test_markup_in_any_field_stays_text(open_report):
    record = review(MARKUP, "positive", MARKUP, **{MARKUP: MARKUP})
    page = open_report([record], "--by", MARKUP, "--title", MARKUP)
    page.locator("#term summary").click()
    assert page.inner_text("#term mark") == page.inner_text("h1") == names(page, "#comparison")[1] == MARKUP
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]


@pytest.mark.parametrize(
    ("aspect", "section"),
    [({"category": "price"}, "category"), ({"term": "房间", "start": 0, "end": 2}, "term")],
)
def test_only_the_kinds_that_were_predicted_are_shown(open_report, aspect, section):
    page = open_report([{"text": "房间很贵", "aspects": [aspect | {"label": "negative"}]}])
    assert page.locator("main section").evaluate_all("all => all.map(section => section.id)") == [section]
    assert page.locator("blockquote").first.inner_text() == "房间很贵"


def test_nothing_spills_over_a_phone_screen(open_report):
    long = review("x" * 200, "negative", "y" * 200, shop="z" * 200, on="2024-01-05")
    page = open_report(REVIEWS + [long] * 99, *SPLIT, width=340)
    page.locator("#term summary").first.click()
    page.click("#trend summary")
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_a_preview_without_scripts_still_has_the_figures(open_report):
    assert "40 (40%)\t30 (30%)\t10 (10%)" in open_report(REVIEWS, scripts=False).inner_text("table")


def test_past_its_budgets_the_page_keeps_the_leaders_and_says_so(open_report):
    records = [review(f"dish {n % 1600}", "positive", shop=f"Shop {n}") for n in range(10_001)]
    for record in records:
        record["aspects"] += [{"category": f"c{n}", "label": "neutral"} for n in range(15)]
    page = open_report(records, "--by", "shop")
    assert "1,500 most mentioned of 1,600 term names" in page.inner_text("footer")
    assert "10,000 largest of 10,001 groups" in page.inner_text("footer")
    assert page.locator("#comparison-subject option").count() == 14
    page.select_option("#group", label="Shop 7")
    assert names(page, "#term") == ["dish 7"]
