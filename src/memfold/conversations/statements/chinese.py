"""Score a Chinese sentence, in either script, as `english` does an English one.

A pattern is compiled only when the sentence holds one of its cue words.
"""

import re
from typing import NamedTuple

from memfold.conversations.statements.scores import BUILDS_SOMETHING, ORDINARY_REQUEST, OUTRIGHT, Score

# Only the characters that the rules use.
_TO_SIMPLIFIED = str.maketrans(
    "後從現記們決別遠總歡習慣設統規約範團隊項這個準許嗎麼為暫時會報錯敗潰說譯寫來開終絕對請覆厭過區員師"
    "經發佈須當倉庫碼測試實創頁還裡錄線語幾儘盡長計學則討傾較嚴萬釋註賴產環遷週單彈掛檔著臨數鈕戶異繼續憶",
    "后从现记们决别远总欢习惯设统规约范团队项这个准许吗么为暂时会报错败溃说译写来开终绝对请复厌过区员师"
    "经发布须当仓库码测试实创页还里录线语几尽尽长计学则讨倾较严万释注赖产环迁周单弹挂档着临数钮户异继续忆",
)


class _Rule(NamedTuple):
    """Cue words, with patterns for what must come before and after one of them in a clause."""

    cues: str
    before: str = ""
    after: str = ""

    def matches(self, clause: str) -> bool:
        found = [cue for cue in self.cues.split() if cue in clause]
        if not (self.before or self.after):
            return bool(found)
        return any(re.search(f"{self.before}{cue}{self.after}", clause) for cue in found)


_START = "^(?:请|你|那|但是?|还有|另外|我们?|咱们)*"
_CLAUSE_ENDS = str.maketrans("，；：,;:", "\n" * 6)

_SAYS_SO = (
    _Rule("从现在起 从现在开始 从今天起 从今天开始 从今以后 从今往后 今后 记下来 记一下 长期记忆"),
    # After a verb, 以后 only means "after".
    _Rule(
        "以后 往后 下次", before=_START, after="(?![下上]方|再说|再做|再看|再改|可能|也许|会|有|.*(?:时|的时候)[会就])"
    ),
    _Rule("以后", after="(?:都要|都用|一律|别|不要|请)"),
    _Rule("记住 牢记 切记", before=_START, after="(?!密码|我的?功能|登录)"),
    _Rule("别忘了 不要忘记 记得", before=_START, after="(?:我|每次|以后)"),
    _Rule("说过 说了", after="(?:多少|很多|好几|几)[次遍]"),
)
# The forms of a clause with their points, best first.
_FORMS = (
    (7, _Rule("我是", after=".{0,8}(?:色盲|色弱|新手|素食|工程师|程序员|开发|设计师|学生|老师|经理|左撇子)")),
    (7, _Rule("过敏 吃素 不吃 色盲 色弱", before="我.{0,10}")),
    (7, _Rule("叫我 我叫 我住在 我的名字 我的时区 我的生日 我的母语", before=_START)),
    (6, _Rule("决定 约定 商定 敲定 说好", before="(?:^|我们|咱们|团队)(?:已经|最终|最后)?", after="(?!于|先)")),
    (6, _Rule("规范 约定 惯例 规矩 原则 规定", before="(?:我们|团队|项目|公司|这是).{0,4}")),
    (6, _Rule("喜欢 偏好 讨厌 倾向 习惯", before="我们?(?:个人|比较|更|不|很|最|不太)*", after="(?!这|那|第|你这)")),
    (5, _Rule("不太懂 不懂 不熟 不擅长", before="^我对?.{0,8}", after="(?!这|那|你|为)")),
    (5, _Rule("不要再 别再 不许再 不准再", before=_START, after="(?!试|等|想)")),
    (5, _Rule("永远 千万 绝对不 始终 禁止 严禁 不要总 别总 别老 不要老 不要每次", before=_START)),
    (5, _Rule("每次 每当 凡是 任何 所有 之前", after=".*(?:都要|都得|必须|记得|一定要|要先|都先)")),
    (
        5,
        _Rule(
            "从不 从来 一直用 一直都 只用 不用 不再 都用 都是用 用的是 只支持", before="(?:我们|团队|公司|项目).{0,4}"
        ),
    ),
    (4, _Rule("一律 禁止 不允许 统一用 统一使用 都用 尽量")),
    (3, _Rule("我们 咱们 我一般 我通常 我平时", before="^", after="(?!需要|要|先|来|现在|继续|开始|看|试)")),
    (3, _Rule("不要 别用 不用 必须 只能 要用 请用")),
)
_SIGNS_FOR = (
    (1, _Rule("提交 分支 注释 回答 回复 发版 发布 上线 依赖 命名 生产环境 测试环境 迁移")),
    (2, _Rule("团队 公司 项目 仓库 平时")),
    (1, _Rule("一般 通常 都 从来 每周 每天 周五 周末 一律")),
    (1, _Rule("不是 不对 而是 错了 不要用")),
)

_QUESTION = _Rule("? ？ 吗 呢 怎么 为什么 是不是 会不会 能不能 是否 如何 哪")
_NOT_ASSERTED = _Rule("如果我们 假如 假设 要是 也许 可能 他说 她说 写着 文档说 翻译")
_TEMPORARY = _Rule("这次 这一次 本次 暂时 临时 今天 明天 一下 先不 先别 先用 先看 目前先")
_ABOUT_THE_WORK = _Rule("这个函数 这个文件 那个文件 这段 这行 这里 按钮 页面 用户 表单 弹窗")
_FAULT = _Rule("报错 失败 崩溃 白屏 异常 不生效 卡住 不行了 挂了")
_ASKS_FOR_SOMETHING_NEW = _Rule("写一个 写个 做一个 做个 加一个 加个 实现 创建 新增 生成一")


def score(sentence: str) -> Score:
    """Return the evidence that `sentence` is meant to last, and the doubt that it casts on the rest of its prompt."""
    text = sentence.lower().translate(_TO_SIMPLIFIED)
    if any(mark in text for mark in '“「"`'):
        text = re.sub('“[^”]*”|「[^」]*」|"[^"]*"|`[^`]*`', "…", text)
    doubt = _doubt(text)
    points = 0
    for clause in map(str.strip, text.translate(_CLAUSE_ENDS).splitlines()):
        if _NOT_ASSERTED.matches(clause) or _QUESTION.matches(clause):
            break
        if any(rule.matches(clause) for rule in _SAYS_SO):
            return Score(OUTRIGHT, 0)
        points = max(points, next((gain for gain, form in _FORMS if form.matches(clause)), 0))
    if not points or _TEMPORARY.matches(text):
        return Score(0, doubt)
    points += sum(gain for gain, sign in _SIGNS_FOR if sign.matches(text))
    return Score(points - doubt - 2 * _ABOUT_THE_WORK.matches(text), doubt)


def _doubt(text: str) -> int:
    if _ASKS_FOR_SOMETHING_NEW.matches(text):
        return BUILDS_SOMETHING
    return ORDINARY_REQUEST if _FAULT.matches(text) or _QUESTION.matches(text) else 0
