"""Words by Zipf's law: English at the head, and a long tail of invented words that stem as English does."""

from functools import cache
from random import Random

SIZE = 200_000
_DRAWS = 3_000_000
# With this exponent the 500 commonest words make about 60% of a text, as they do in English.
_EXPONENT = 1.1

_FUNCTION_TEXT = """
the of and to a in is that for it with as was on be by at this we from or an are not but have they which you
were all when there can had if will would about so what out up into than them only its some could these then
our after also how because any should before between each where while must does did why who over under until
"""
_CONTENT_TEXT = """
time work team user data change project test service release file build server request meeting plan review
error issue version design customer database deploy update note query model code system report week decision
support access account process branch cache config budget client document feature index network owner policy
schema search session storage task token backup contract deadline estimate failure gateway incident invoice
latency memory metric migration monitor package payroll payment pipeline platform priority proposal queue
record replica roadmap rollback schedule script security staging template threshold ticket timeout traffic
upgrade vendor workflow agreed asked blocked broke checked chose confirmed decided delayed dropped enabled
failed fixed found learned measured merged moved noticed prefers promised rejected removed renamed replaced
requires restored returns reviewed runs scheduled shipped started stopped suggested tested tried wants wrote
new old slow fast large small daily weekly monthly public private stable broken empty final first last local
remote manual missing optional urgent shared simple temporary unused early late better cheaper safer common
alert archive audit batch benchmark billing browser bucket calendar certificate channel checklist cluster
column commit compiler container credential dashboard dependency diagram disk domain draft driver editor
endpoint engine event experiment export field filter folder format forecast handler header hiring image import
interview kernel label language laptop layer ledger library licence limit listener lock market message mirror
module office onboarding order outage parser partner patch permission phone plugin pool port printer profile
protocol proxy quarter quota region registry renewal retry route runner sample scanner secret shard signal
snapshot socket sprint stream subscription survey table tenant thread timer trace training trigger tunnel
upload volume warehouse webhook window worker airport apartment bicycle birthday book breakfast bridge camera
chapter coffee concert dentist dinner doctor family festival flight garden guitar habit holiday hotel insurance
journal kitchen lecture letter lunch marathon medicine mortgage mountain museum neighbour novel painting
passport piano podcast recipe rent river salary school sleep station summer teacher tennis theatre train travel
university village weather wedding weekend winter workout Alice Amara Bruno Chen Dmitri Elena Farid Grace Hana
Ivan Jorge Kofi Lena Mateo Nadia Omar Priya Rosa Sven Tomas Yuki Berlin Lagos Lisbon Osaka Toronto Zürich
Postgres Redis Kafka Docker Python Rust Linux Terraform Grafana café résumé naïve
"""
_SYLLABLE_TEXT = """
al an ar ba bel ber bo bra ca cal cen cher co con cor cra da del den di dor dra el em en fa fen fi flo for ga
gen gi gra ha hel ho il im ja jo ka kel ki la lan len li lo lu ma mar men mi mon mu na nel ni nor o ol pa pel
per pi pla pol pro qua ra ren ri ro ru sa sel ser si sol spa sta su ta tel ter ti tor tra tu ul va ven vi vo
wa wel win xe ya za zo
"""
_ENDINGS = ("", "", "", "", "s", "s", "ed", "ing", "er", "ly", "tion", "ment", "al", "ic", "ness", "n", "t", "x")
_HAN = (
    "的一是在不了有和人这中大为上个我以要他时来用们生到作地于出就分对成会可主发年动同工也能下过子说产种面而方后多"
    "定行学法所得经十三之进着等部度家电力里如水化高自二理起小物现实加量都两体制机当使点从业本去把性好应开它合还因"
    "由其些然前外天四日那社义事平形相全表间样与关各重新线内数正心反你明看原又么利比或但质气第向道命此变条只没结解"
    "问意建月公无系很情者最立代想已通并提直题程展五果料象员位入常文总次品式活设及管特件长求老头基资边流路级少图山"
    "统接知较将组见计别她手角期根论运农指几九区强放决西被干做必先回则任取据处队南给色光门即保治北造百规热领七海口"
)
_KANA = ("の", "は", "を", "に", "が", "する", "した", "です", "サーバー", "データ", "テスト", "メモ", "リリース")
_HANGUL = (
    "가각간개거게결경계고공과관구그기나내다대데도동드라로리마모무문미바배버보부비사상서설성세소수스시안업용의이일자정지"
)

FUNCTION_WORDS = frozenset(_FUNCTION_TEXT.split())


def _zipf_table(ranked: list[str], draws: int) -> list[str]:
    """Each word repeated by its frequency, so that a draw is one look-up and not a bisection."""
    weights = [(rank + 2.7) ** -_EXPONENT for rank in range(len(ranked))]
    scale = draws / sum(weights)
    return [word for word, weight in zip(ranked, weights, strict=True) for _ in range(max(1, round(weight * scale)))]


@cache
def ranks() -> dict[str, int]:
    """Every word, commonest first."""
    random, syllables = Random(0), _SYLLABLE_TEXT.split()
    words = dict.fromkeys([*_FUNCTION_TEXT.split(), *_CONTENT_TEXT.split()])
    while len(words) < SIZE:
        length = 2 if len(words) < 10_000 else random.choice((2, 3, 3))
        words["".join(random.choices(syllables, k=length)) + random.choice(_ENDINGS)] = None
    return {word: rank for rank, word in enumerate(words)}


@cache
def _prose_table() -> list[str]:
    return _zipf_table(list(ranks()), _DRAWS)


@cache
def _content_table() -> list[str]:
    return [word for word in _prose_table() if word not in FUNCTION_WORDS and word.isascii()]


@cache
def _cjk_table(script: str) -> list[str]:
    random, letters = Random(script), _HANGUL if script == "korean" else _HAN
    words = ["".join(random.choices(letters, k=random.choice((1, 2, 2, 2, 3)))) for _ in range(8000)]
    return _zipf_table([*_KANA, *words] if script == "japanese" else words, 80_000)


def prose(random: Random, count: int) -> list[str]:
    return random.choices(_prose_table(), k=count)


def content(random: Random, count: int) -> list[str]:
    """ASCII words that carry meaning, fit for titles, file names and identifiers."""
    return random.choices(_content_table(), k=count)


def cjk_sentence(random: Random, script: str) -> str:
    words = random.choices(_cjk_table(script), k=random.randint(8, 22))
    return " ".join(words) + ". " if script == "korean" else "".join(words) + "。"
