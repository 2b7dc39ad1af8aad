"""Rate how specific a word is, from built-in word lists. A small store has too few notes to show which are common."""

from functools import cache

from memfold.catalog.terms import STOP_WORDS, stem

# Words that people use with an assistant, whatever the subject.
_SMALL_TALK = """able above actually afternoon ago ahead almost already always anyone anything anyway around ask aren
    away back bad below best better bit cannot come cool correct couldn currently either else enough even ever every
    everyone everything exactly explain far few find fine get give go going good got great guess hadn happen hasn haven
    hello help hey hi hmm honestly however instead keep kind know later least less let like little ll look lot make may
    maybe mean morning must need never next nice nope nothing now off often oh ok okay once one ones only onto out own
    perhaps please pretty probably put quick quite rather real really recall remember remind right same say see seem
    several shall shouldn show since someone something soon sorry sort still stuff suppose sure take tell thank thing
    think though today tomorrow tonight try two three under up upon use usual want wasn way well whether within without
    won wonder work wouldn wrong yeah yep yes yesterday yet"""

# Words that are common in any field, or in programming. A match on just one is probably chance.
_COMMON = """accept access account action active add address age allow answer app apply approach area argument array
    available average base become begin behind believe big black block blue board body book bottom box branch break
    bring broken bug build business button buy call car care carry case catch cause center change character check
    child choose city class clean clear click client close code color column command comment commit common company
    compare compile complete component computer condition config connect consider contain content context continue
    control convert copy cost count country course cover crash create current cut data database date day debug decide
    default define delete depend describe description design detail develop difference different directory document
    done door down draw drop early easy edit effect element empty end enter entry environment error event example
    exist expect face fact fail fall false family fast feature feel field figure file fill final finish first fix
    folder follow food form format four five free friend front full function game general generate green group grow
    half hand handle hard head hear high history hold home hour house human id idea image implement import important
    improve include index information input insert inside install interest issue item job key language large last
    late lead learn leave left length level library life light limit line link list live load local lock log logic
    long loop lose love low machine main man manage map mark match matter meet member memory message method middle
    mind minute miss mode model module moment money month move name near new news night note null number object offer
    old open operation option order output package page paper parameter parse part pass past path pay people per
    person phone pick piece place plan play point position possible post power present previous print problem process
    produce product program project property provide public pull push query question reach read ready reason receive
    record red reduce refactor reference release remove rename replace report request require reset resource response
    rest result return review room round row rule run safe sample save school screen script search second section
    select send server service set setting share short side sign simple single site size slow small solve sound
    source space specific split stand standard start state statement status stay step stop store story string
    structure study style suggest summary summarize support switch system table tag talk target task team ten term
    test text time title tool top total track tree true turn type understand unit update user value variable version
    view visit wait walk watch water web week white whole wide window word world worth wrap write year"""

# A pair of Chinese characters that includes one of these is grammar, or spans two words.
_PARTICLES = frozenset("的了是在我你他她它们这那吗呢吧啊把被和与就都也很请帮给么什怎个些一不有没")
_COMMON_PAIRS = frozenset(
    """可以 今天 明天 昨天 现在 时候 问题 需要 应该 如果 因为 所以 然后 但是 已经
    知道 觉得 使用 比较 谢谢 继续 如何 多少""".split()  # noqa: SIM905
)

_COMMON_WEIGHT = 0.45
# In a script without spaces, only about half of the pairs of characters are words. The others span two words.
_CHARACTER_PAIR_WEIGHT = 0.6


@cache
def _listed_terms() -> dict[str, float]:
    return dict.fromkeys(map(stem, _COMMON.split()), _COMMON_WEIGHT) | dict.fromkeys(
        map(stem, _SMALL_TALK.split()), 0.0
    )


def specificity(term: str, word: str) -> float:
    """Rate a pair from `terms_of`: from 0 for grammar and small talk, to 1 for a word of a particular subject."""
    if not word:
        if "_" in term:  # a pair of joined words, each of which is also counted separately
            return _COMMON_WEIGHT
        is_word = len(term) > 1 and _PARTICLES.isdisjoint(term) and term not in _COMMON_PAIRS
        return _CHARACTER_PAIR_WEIGHT * is_word
    if word in STOP_WORDS or len(word) == 1:
        return 0
    if word.isdigit():
        return _COMMON_WEIGHT * (len(word) > 2)
    return _listed_terms().get(term, 1.0)
