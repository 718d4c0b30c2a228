"""Key words, in English and Chinese, that leave little doubt what a message is about.

Every message is searched, so each repeat in a pattern has a bound, which keeps the time linear.
"""

import re


def _any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def _phrases(english: list[str], chinese: list[str]) -> re.Pattern[str]:
    # With re.ASCII, an English word ends where Chinese text begins.
    return re.compile(rf"\b{_any_of(*english)}\b|{_any_of(*chinese)}", re.ASCII)


_A = r"(?:(?:an?|the|some|any|your|one of (?:your|the)) )?"
_KIND = (
    r"(?:(?:real|real-life|live|actual|human|support|sales|customer (?:service|support|care)"
    r"|fucking|damn|bloody) ){0,3}"
)
_STAFF = _any_of(
    r"humans?(?: beings?)?(?![ -](?:resources?|errors?|readable|rights?|hair|translat|touch))",
    r"(?:real|live|actual) (?:person|people|agent)",
    r"representatives?(?! (?:sample|example|of(?! your)|from my))",
)
# These words name the desk's people only as someone to talk to: not in "user agent" or "delivery person".
_PERSON = (
    _any_of(
        _STAFF,
        r"person|some(?:one|body)|any(?:one|body)|agents?|operators?|reps?|advis[eo]rs?|staff|employee",
        r"manager|supervisor|team member|member of (?:staff|your team)|customer (?:service|support|care)",
    )
    + r"\b(?!'s| (?:who (?:delivered|sold)|(?:in|at|on|from) (?:my|our|the (?:bank|post|courier))))"
)
_ENDS = r"(?= ?(?:$|[,.!?;]|(?:please|pls|now|asap|here|to help)\b))"
_STAFF_ZH = r"(?:人工(?!智能|费|成本|合成|审核|安装)|真人(?!秀|版|照|图|实拍|模特)|活人|客服人员|工作人员)"
_BOSS_ZH = r"(?:经理|主管|负责人)"

HUMAN = _phrases(
    [
        rf"(?:talk|speak|chat)(?: directly)? (?:to|with) {_A}{_KIND}{_PERSON}",
        rf"(?:connect|transfer|put|pass|hand|switch|escalate|direct) (?:me|us|this)(?: through| over| on| in touch)? "
        rf"(?:to|with) {_A}{_KIND}{_PERSON}",
        rf"(?:want|need|like|prefer|(?:get|give|find) me|(?:can|could|may) i (?:get|have)) {_A}{_KIND}"
        rf"(?:{_STAFF}|(?:person|agent|operator|manager|supervisor){_ENDS})",
        rf"(?:contact|reach|call|get hold of|(?:transfer|escalate|get through) to|in touch with|help from) "
        rf"{_A}{_KIND}{_STAFF}",
        rf"escalate to {_A}(?:manager|supervisor)",
        rf"(?:is there|i need|i want) {_A}{_KIND}{_PERSON} (?:i can|to) (?:talk|speak|chat) (?:to|with)",
        rf"(?:is there|can|could|have) an? {_KIND}{_STAFF}",
        rf"(?:^|(?<=[,.!?;] ))(?:please )?(?:an? )?{_KIND}(?:{_STAFF}|agent|operator)(?: support| help| agent)?"
        r"(?=,?(?: please| pls| now| asap){0,2}[.!?]{0,9}$)",
        rf"(?:please|(?:can|could) (?:you|someone|somebody)) (?:call|phone|ring) me(?: back)?{_ENDS}",
    ],
    [
        rf"(?:转接?|轉接?|找|(?<![主只])要|接通?|联系|呼叫|换|叫|有没有)(?:到|给|成|一?个|一?下|你们的?){{0,2}}{_STAFF_ZH}",
        rf"(?:我要[找见]|[找叫见跟和]你们的?){_BOSS_ZH}",
        rf"[跟和与](?:你们的?)?{_STAFF_ZH}(?:客服)?(?:说|聊|谈|沟通|对话)",
        r"(?:^|(?<=[，。！？, ]))(?:人工|真人)(?:客服|服务)?(?:在吗|呢|在哪里?)?(?=$|[，。！？,!? ])",
        r"(?:转接?|^找|我要找?)客服(?!电话|邮箱)|请人工|我[要想][跟和]人(?:说|聊|谈)|请给我[回打]个?电话",
    ],
)
COMPLAINT = _phrases(
    [
        r"complain(?:t|ts|ing)?",
        r"(?:terrible|awful|appalling|horrible|worst|disgraceful) (?:customer )?(?:service|support)",
    ],
    [r"投诉|投訴|(?:服务|态度)(?:太|很|真|极|非常)(?:差|恶劣)"],
)
# The words that, just before a phrase, show that the customer isn't asking for it.
_DENIAL = (
    r"\b(?:don'?t|didn'?t|won'?t|isn'?t|wasn'?t|(?<!why )not|no|never|without|zero|nothing to)"
    r"(?: (?:really|even|longer|need|want|wish|mean|have|going|trying|asking|here|reason|for|you|to"
    r"|make|making|file|filing|an?|any|real|major|other|more)){0,5} $"
)
_DENIAL_ZH = (
    r"(?:(?<![能得么])不|不[用必]|无需|别|(?<!有)没有?)"
    r"(?:需要?|想|要|是|再|打算|来|什么|任何|[帮给]我){0,3}$"
)
NO_HUMAN_MEANT = re.compile(
    _any_of(
        _DENIAL,
        _DENIAL_ZH,
        r"\b(?:(?:i|we)(?:'ll| will)|(?:sound|talk|write|look|feel|act|seem)s?|if (?:i|we)) $",
        r"\b(?:users|customers|visitors|they) (?:can|can'?t|cannot) $",
        r"(?:我[会去]|已经|[我刚]先)$",
    )
)
NO_COMPLAINT_MEANT = re.compile(
    _any_of(
        _DENIAL,
        _DENIAL_ZH,
        r"(?<!why )\b(?:can'?t|cannot)(?: really)? $",
        r"\b(?:app|browser|compiler|installer|it)(?: is|'s| keeps| was) $",
    )
)
LOOK_BACK = 60

POLICY = _phrases(
    [
        r"(?:refunds?|returns?|reimbursement|money[ -]back|exchange|cancell?ation|shipping|delivery|warranty|privacy)"
        r" polic(?:y|ies)",
        r"polic(?:y|ies) (?:on|for|about|regarding) (?:refund|return|exchange|cancell?ation)s?",
        r"(?:what|which) (?:cases|circumstances|conditions|situations)\b[^.?!]{0,40}\b(?:refund|reimburs)\w{0,5}",
        r"do you (?:offer|give|do|accept|allow) (?:refunds|returns|exchanges)",
        r"(?:opening|business|office) hours",
    ],
    [r"(?:退货|退款|退换货?|换货|配送|隐私|保修|售后)(?:政策|规则|规定)|营业时间"],
)
GENERAL = _phrases(
    [
        r"(?:payment|shipping|delivery) (?:methods|options)",
        r"(?:methods|forms) of payment",
        r"do you (?:ship|deliver) (?:to|in|abroad|overseas|internationally)",
        r"(?:cancell?ation|termination) (?:fee|charge|penalty)s?",
        r"money[ -]back guarantee",
    ],
    [r"(?:支付|付款|配送)方式|包邮吗|保修期|货到付款"],
)
ORDER = _phrases(
    [
        r"refund\w{0,9}",
        r"my (?:order|parcel|package|delivery|shipment)s?(?! (?:address|date|time|slot|options?)\b)",
        r"tracking (?:number|link)",
        r"(?:order|delivery|shipment) status",
        r"(?:cancel|cancell?ing|track|tracking) (?:(?:an?|the|this|that|my) )?(?:order|purchase)",
        r"(?:charged|billed) (?:me )?twice|double[ -]charged",
    ],
    [r"退款|退钱|订单|訂單|快递|物流|包裹|我[要想]退货|[没未]发货"],
)
TECH = _phrases(
    [
        r"(?<!car )(?<!plane )(?<!market )crash(?:es|ed|ing)?",
        # A customer installs "it" or "the app". To install "a" something is as often a job about the house.
        r"(?:re|un)?install(?:s|ed|ing|ation)?(?! (?:an?|new|some) (?!app|update|driver|plugin|version|new version))",
        r"firmware|error (?:code|message)",
        r"(?:forgot|forgotten|reset|recover) (?:(?:my|the|a) )?pass(?:word|code)|password reset",
        r"(?:can'?t|cannot|unable to) (?:log|sign) ?(?:in|on|up)",
    ],
    [r"崩溃|安装|报错|闪退|死机|固件|错误代码|忘记密码|密码忘|重置密码|无法登[录陆]|登[录陆]不[上了]"],
)
REFUND = _phrases([r"(?:refund|reimburs)\w{0,9}|(?:money|\d{1,12}|dollars|euros) back"], [r"退款|退钱"])
WHERE = _phrases(
    [
        r"(?:where|when|status of|happened to|track|news on|update on)\b[^.?!]{0,30}"
        r"\b(?:my|the) (?:order|parcel|package|delivery|shipment)s?",
        r"(?:order|parcel|package|delivery|shipment) (?:status|(?:has|is|did|still)(?:n't| not| late| it)|never)",
        r"my orders|tracking",
    ],
    [r"订单|訂單|快递|物流|包裹|[没未]发货"],
)
# The whole message, since it may confirm a refund.
YES = re.compile(
    r"(?:(?:yes|yeah|yep|yup|sure|ok|okay|please do|do it|go ahead|i would|i confirm)\b[,.!]{0,3} ?"
    r"(?:(?:please|thanks|thank you)\b[,.!]{0,3} ?)?){1,3}"
    r"|(?:(?:好的?|是的?|可以|确认|要)[，。！]?){1,2}(?:谢谢[。！]?)?"
)
CHANGE = _phrases(
    [
        r"(?<!n't )(?<!not )(?:change|amend|correct|update|lower|reduce|raise|increase) "
        r"(?:it|that|this|to|(?:the|my) (?:refund|request|amount))",
        r"make (?:it|that)|instead|i meant",
    ],
    [r"改[成为到]|[修更]改(?:退款|申请|金额)|调[低高整]"],
)
# With words for withdrawing, so that the records stand beside a model's claim to have done it.
STATUS = _phrases(
    [
        r"status|any (?:news|updates?|progress)|still waiting|approved|decided|hear back|(?:my|the) request",
        r"how much (?:was|has|have|did)|how (?:much )?longer|how long (?:will|does) (?:it|this|that)",
        r"cancel|withdraw|never ?mind|forget it",
    ],
    [r"进度|进展|状态|有消息|还要多久|批准|审批|通过了|撤[回销]|取消"],
)
CALLS_OFF = _phrases(
    [
        r"cancel|withdraw|never ?mind|forget (?:it|about|the|my|that)|call (?:it|that|this) off|changed my mind",
        r"(?:no longer|don't|do not) (?:want|need)|(?:drop|scrap|stop|retract) (?:it|that|this|the|my)|don't bother",
    ],
    [r"撤[回销]|取消|算了|不[用要]了|不需要"],
)
NO_CALLING_OFF = re.compile(_any_of(_DENIAL, _DENIAL_ZH, r"\b(?:how|if|can|could|did|why)(?: \w{1,9})? (?:i|we) $"))
# The whole message, so that nothing else in it can change what is meant.
_REQUEST = r"(?:my|the|that|this) (?:refund request|refund|request)"
WITHDRAWAL = re.compile(
    r"(?:(?:ok|okay|hi|hello|sorry|actually|never ?mind|please|can you|could you|i want to|i'd like to)[,.!]? ){0,3}"
    rf"(?:(?:cancel|withdraw) {_REQUEST}|i withdraw {_REQUEST}"
    rf"|i (?:no longer|don't) (?:want|need) {_REQUEST}(?: any ?more)?)"
    r"(?:[,.]? (?:please|thanks|thank you))?[.!?]{0,3}"
    r"|(?:算了[，,]?)?(?:请|我要|我想|帮我|请帮我)?(?:撤回|撤销|取消)(?:我的|这个|这笔)?(?:退款申请|退款|申请)吧?[。！]?"
)


def topics_in(text: str) -> list[str]:
    """Return the routes whose key words the text has, sorted."""
    text = _plain(text)
    about_policy = POLICY.search(text)
    signs = {
        "complaint": _is_meant(COMPLAINT, NO_COMPLAINT_MEANT, text),
        "faq": about_policy or GENERAL.search(text),
        "human": _is_meant(HUMAN, NO_HUMAN_MEANT, text),
        "order": not about_policy and ORDER.search(text),
        "tech": TECH.search(text),
    }
    return sorted(route for route, seen in signs.items() if seen)


def asks_about_refund(text: str) -> bool:
    text = _plain(text)
    return bool(REFUND.search(text)) and not POLICY.search(text)


def asks_where(text: str) -> bool:
    return bool(WHERE.search(_plain(text)))


def says_yes(text: str) -> bool:
    return bool(YES.fullmatch(_plain(text)))


def asks_to_change(text: str) -> bool:
    return bool(CHANGE.search(_plain(text)))


def asks_for_status(text: str) -> bool:
    return bool(STATUS.search(_plain(text)))


def asks_to_withdraw(text: str) -> bool:
    return _is_meant(CALLS_OFF, NO_CALLING_OFF, _plain(text))


def only_withdraws(text: str) -> bool:
    return bool(WITHDRAWAL.fullmatch(_plain(text)))


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())


def _is_meant(phrases: re.Pattern[str], not_meant: re.Pattern[str], text: str) -> bool:
    starts = (phrase.start() for phrase in phrases.finditer(text))
    return any(not not_meant.search(text, max(0, start - LOOK_BACK), start) for start in starts)
