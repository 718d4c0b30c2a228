"""Text as the words that are searched. Chinese has no spaces, so each pair of neighbouring characters is a word."""

import re
import unicodedata

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
RUN = re.compile(f"([{UNSPACED}]+)|[^\\W_{UNSPACED}]+")
CONTRACTION = re.compile(r"\b(?:ca|wo|[a-z]{2,6}?)n['’]t\b|['’](?:s|m|d|re|ve|ll)\b")
# "WM-710" and "E 4" are the words "wm710" and "e4".
SPLIT_CODE = re.compile(r"\b([a-z]{1,3}(?=-)|[b-hj-z])[ -](?=\d)")


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These say nothing of a question's subject.
EMPTY = _set("""
    a about again all also am an and any anybody anyone anything are as at be because been being both but by can
    cannot cant could did didnt do does doesnt doing dont each either else ever for from had has have having he her
    here hers him his how i if im in into is isnt it its itself ive just may me might mine must my myself no nor not
    of on or our ours shall she should so some somebody someone something such than that the their theirs them then
    there these they this those to too u until ur us very was we were what whats when where whether which while who
    whom whose why will with wont would you your yours yourself
    afternoon awesome bye cheers cool dear evening goodbye great greetings hello hey hi hiya kindly lol morning ok
    okay please pls regards sorry thank thanks thx wondering yeah yep yes
""")
# These help to choose between passages, but sharing one doesn't make a passage relevant.
COMMON = _set("""
    able after already always another ask asked back bad before best better between big call come day days different
    down during even every few find first get gets getting give go goes going good got happen happens help info
    information keep kind know last let like little long look looking lot made make many mean more most much name
    need needed needs never new next nice night now off often old one only other others out over own people person
    possible problem put question questions quick really right said same say see set show start still sure take takes
    tell thing things think through time times today tomorrow try trying two under up use used using want wanted way
    ways week well without work working works world year years yesterday yet
""")
# These are a subject when they stand alone, as in "How can I pay?", but give way to any other.
BROAD = _set("""
    add available bought buy change check cost costs create forgot free item items list number order ordered orders
    pay policy price prices product products send service
    忘记 申请 订单 商品 产品 价格 费用 免费 政策 方式 流程 修改 服务 购买
""")
EMPTY_CHINESE = re.compile(
    "为什么|怎么样|怎么办|是不是|有没有|能不能|可不可以|早上好|下午好|晚上好|请问|你好|您好|谢谢|再见|怎么|怎样|如何|什么|哪里|哪些|"
    "哪个|多少|多久|可以|是否|能否|你们|我们|这个|那个|一下|一个|為什麼|怎麼|什麼|請問|謝謝|你們|我們|[的了吗嗎呢吧啊呀我你您]"
)
COMMON_CHINESE = _set(
    "今天 明天 昨天 现在 时间 时候 问题 需要 知道 告诉 帮助 使用 没有 已经 如果 东西 情况 工作 支持 可能 想要"
)
# A pair with one of these is usually two words, or the halves of two.
JOINING_CHINESE = frozenset("是在有和与或要想能会可就都也还很不没把被给对从到这那哪谁几个请才")


def words(text: str) -> list[str]:
    text = CONTRACTION.sub("", unicodedata.normalize("NFKC", text).casefold())
    text = SPLIT_CODE.sub(r"\1", text)
    found = []
    for run in RUN.finditer(EMPTY_CHINESE.sub(" ", text)):
        if run[1]:
            found += [run[1][start : start + 2] for start in range(max(len(run[1]) - 1, 1))]
        elif run[0] not in EMPTY:
            found.append(run[0])
    return found


def has_subject(text: str) -> bool:
    """Tell whether there is anything to search for. One common word, as in "What time is it?", is too little."""
    found = words(text)
    return len(found) > 1 or not all(map(is_common, found))


def spelling(text: str) -> str:
    """Return all of a text's words, without case or punctuation."""
    return " ".join(re.findall(r"\w+", text.casefold()))


def heading(title: str) -> str:
    """Return the last part of a passage's title, which is its own heading."""
    return title.rpartition(" › ")[2]


def without(text: str, unwanted: list[str]) -> str:
    """Return a text, in lower case, with some words taken out."""
    any_of_them = "|".join(word if is_unspaced(word) else rf"\b{word}\b" for word in unwanted)
    return re.sub(any_of_them, "", text.casefold())


def is_unspaced(word: str) -> bool:
    return bool(re.match(f"[{UNSPACED}]", word))


def is_slight(word: str) -> bool:
    return word in BROAD or is_common(word)


def is_common(word: str) -> bool:
    return word in COMMON or word in COMMON_CHINESE or len(word) == 1 or (len(word) == 2 and word.isdigit())
