import pytest

from support.documents import document_of, text_of
from webgloss.schemas.errors import WebglossError
from webgloss.streams.stages.filtering.extract import FILTERS, extract

STORIES = {
    "en": [
        "The harbour at Aqaba reopened on Monday, three weeks after a storm tore two cranes from their rails.",
        "Engineers worked through the nights to clear the quay, and the first ship, a grain carrier, docked at dawn.",
        "Traders in Amman said that prices had risen by a tenth, but they expect them to fall again before winter.",
        "The port authority will now raise the sea wall, a plan that it had put off twice for want of money.",
        "Fishermen, whose boats were spared, have asked that the work should wait until the end of their season.",
    ],
    "ru": [
        "Порт Акабы снова открылся в понедельник, через три недели после того, как шторм сорвал с рельсов два крана.",
        "Инженеры работали по ночам, чтобы расчистить причал, и первое судно с зерном пришвартовалось на рассвете.",
        "Торговцы в Аммане говорят, что цены выросли на десятую часть, но к зиме они должны снова снизиться.",
        "Теперь администрация порта поднимет дамбу: этот план дважды откладывали из-за нехватки денег.",
        "Рыбаки, чьи лодки уцелели, попросили отложить работы до конца сезона, который продлится ещё месяц.",
    ],
    "zh": [
        "亚喀巴港于星期一重新开放，三个星期前，一场风暴把两台起重机掀出了轨道，码头因此一直关闭。" * 2,
        "工程师连夜清理码头，第一艘运粮船在黎明时分靠岸，工人们随即开始卸货，一直忙到了中午。" * 2,
        "安曼的商人说，物价已经上涨了一成，不过他们预计，到了冬天以前，价格还会再次回落。" * 2,
        "港务局现在打算加高海堤，这项计划曾经因为缺少资金而两度推迟，今年终于得到了批准。" * 2,
        "渔民的船只没有受损，他们请求把工程推迟到捕鱼季节结束以后，以免影响今年的收入。" * 2,
    ],
}


def links(label):
    return "<ul>" + "".join(f'<li><a href="/{number}">{label} {number}</a></li>' for number in range(8)) + "</ul>"


def news_page(paragraphs, *, semantic):
    story = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    if semantic:
        return f"<nav>{links('Menu')}</nav><article>{story}</article><aside>{links('More')}</aside><footer>© Daily"
    return f"<div>{links('Menu')}</div><div>{story}</div><div>{links('More')}</div><div>© <a href=/>Daily</a></div>"


@pytest.mark.parametrize("filter_name", ["auto", "trafilatura", "fast"])
@pytest.mark.parametrize("semantic", [True, False])
@pytest.mark.parametrize("lang", STORIES)
def test_a_filter_keeps_the_story_alone(filter_name, semantic, lang):
    assert text_of(news_page(STORIES[lang], semantic=semantic), filter_name).split("\n") == STORIES[lang]


@pytest.mark.parametrize("filter_name", FILTERS)
def test_filters_choose_blocks_and_never_rewrite_them(filter_name):
    odd = (
        "Zu\u0308rich and Ge\xadneva <b>are</b> in &lt;Switzerland&gt;, \U00020001 says the atlas that we keep at home."
    )
    document = document_of(news_page([*STORIES["en"], odd], semantic=True))
    extraction = extract(document, filter_name)
    kept = [extraction.text[block.start : block.end] for block in extraction.blocks]
    assert "\n".join(kept) == extraction.text
    assert kept == [line for line in extract(document, "none").text.split("\n") if line in kept]
    assert odd.replace("<b>are</b>", "are").replace("&lt;Switzerland&gt;", "<Switzerland>") in kept


@pytest.mark.parametrize("filter_name", FILTERS)
@pytest.mark.parametrize("page", ["Paris", "<p>Paris</p>", "<a href=/>Paris</a>", "<footer>Paris</footer>"])
def test_a_tiny_page_keeps_its_text(filter_name, page):
    assert text_of(page, filter_name) == "Paris"


@pytest.mark.parametrize("filter_name", ["auto", "trafilatura", "fast"])
def test_a_short_page_loses_only_its_frame(filter_name):
    page = f"<nav>{links('Menu')}</nav><header><h1>May</h1></header><p>We flew to Jordan.<div id=footer>Paris</div>"
    assert text_of(page, filter_name) == "May\nWe flew to Jordan."


@pytest.mark.parametrize("filter_name", FILTERS)
@pytest.mark.parametrize("page", ["", "<script>1</script>", "<frameset><frame src=a></frameset>"])
def test_a_page_without_text(filter_name, page):
    assert text_of(page, filter_name) == ""


@pytest.mark.parametrize("filter_name", FILTERS)
def test_plain_text_passes_through(filter_name):
    content = "  <b>Paris</b> &amp;\r\n\r\n\tRome\r\n"
    assert text_of(content, filter_name, "text/plain") == content


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<p>New <b>Y</b>ork<!-- -->  \n City</p>", "New York City"),
        ("<p>New&nbsp;York<wbr>er", "New Yorker"),
        ("a<br>b<hr>c<div></div>d", "a\nb\nc\nd"),
        ("<table><tr><td>a<td>b</table><ul><li>c<li>d", "a\nb\nc\nd"),
        ("<b>a<p>b</b>c</i></p></div>d", "a\nbc\nd"),
        ("<pre>\nif a:\n    b\n</pre>", "if a:\n    b"),
        ("<ruby>東<rt>とう</rt>京<rt>きょう</rt></ruby>", "東京"),
        ("<title>t</title><style>s</style>a<script>s</script><template>t</template>b", "ab"),
        ("a<i hidden>x</i><i style='color: red; DISPLAY : none'>x</i><i style='visibility:hidden'>x</i>", "a"),
        ("<p style='overflow: hidden; border: none' aria-hidden=true>a", "a"),
        ("<body style='display:none'>a", "a"),
        ("<div role=tabpanel hidden>a</div><div hidden id='S:1'>b</div>", "a\nb"),
        ("a<noscript>Please turn on JavaScript.</noscript>", "a"),
        ("<svg><title>icon</title><text>a</text><text>b</text></svg>", "a\nb"),
        ("<p>&nbsp;</p><p>\u200b</p>", ""),
    ],
)
def test_none_keeps_what_a_reader_sees(page, text):
    assert text_of(page) == text


@pytest.mark.parametrize("wrapper", ["<noscript>", "<div style='display:none'>"])
def test_a_page_that_waits_for_scripts_is_still_read(wrapper):
    assert text_of(f"<body>{wrapper}<h1>Port</h1><p>" + "<p>".join(STORIES["en"])).split("\n") == [
        "Port",
        *STORIES["en"],
    ]


@pytest.mark.parametrize("filter_name", FILTERS)
@pytest.mark.parametrize("depth", [300, 100_000])
def test_deep_pages_keep_their_text(filter_name, depth):
    assert STORIES["en"][-1] in text_of("<div>" * depth + "<p>".join(STORIES["en"]), filter_name)


@pytest.mark.parametrize("filter_name", FILTERS)
def test_a_very_long_page_is_read_to_its_end(filter_name):
    paragraphs = [f"{number}: {STORIES['en'][number % 5]}" for number in range(10_500)]
    assert text_of("<p>" + "<p>".join(paragraphs), filter_name).split("\n") == paragraphs


def test_a_huge_word_and_a_huge_title():
    word = "a" * 2_000_000
    assert word in text_of(f"<title>{word}</title><p>{word}" + "<p>aab" * 20_000, "fast")


def test_an_unknown_filter_lists_the_known_ones():
    with pytest.raises(WebglossError, match="trafilatura, fast, none"):
        text_of("<p>a", "quick")


def test_the_running_head_between_previous_and_next_is_left_out():
    bar = '<ul><li class="previous"><a href="a">Prev</a></li><li>The Zorvex Handbook</li><li class="next"><a href="b">Next</a></li></ul>'
    assert (
        text_of(f"{bar}<p>Quotas limit the space that a user may take.</p>", "auto")
        == "Quotas limit the space that a user may take."
    )
