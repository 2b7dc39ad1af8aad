"""The forms that an English clause can take, from the most to the least likely to be meant to last.

`Phrases` explains the notation, and `words` lists the classes, which are in upper case.
"""

from memfold.conversations.statements.clauses import Clause
from memfold.conversations.statements.phrases import Phrases

# The points for each kind of form.
ABOUT_ONESELF = 7  # "I'm colour-blind"
OWN_RULE = 6  # "we never squash"
STANDING_ORDER = 5  # "always show the diff"
ABOUT_A_KIND = 4  # "dates are stored in UTC"
GENERAL = 3  # "use single quotes"
PRESENT = 2  # "the office is in Leeds"

# Forms that say outright that they are to last.

_FROM_NOW_ON = Phrases("""
    from|form now on|onward|onwards, from now VERB|always|never, from here on|onward|onwards, from today, henceforth
    from this point on|forward, going|moving forward !in|through|with|to|button, going|moving forward $
    for|in all|any|every future, for|in future PLURAL|reference|work, for the future, for next time, for the record
    in|for|across all|every|any|each of? my|our? project|projects|repo|repos|session|sessions|conversations|chats
    as a general? rule, rule of thumb, standing|house|ground|golden|hard|team rule|rules|instruction|order|policy
    make it|that|this a|the|your rule|habit|default|convention|standard, make a habit, get into the habit
    not just this time|once, note to self, now and always|forever, comes up again, no exceptions $, starting today
    that|this|same applies|goes to|for EVERY
""")
_NAMES_A_RULE = Phrases("""
    new|general|project|final|style|personal rule|policy|convention|decision|preference $, house style
    rule|policy|convention|decision|preference|decided|settled|always|ever $, it|that is a|the|our rule|policy
    the decision|verdict|consensus|conclusion ... is|was to|that|we, the final call|decision is|was
    that is our|my style|convention|policy|rule
    the|our|my CONTENT? rule|policy|convention|preference|habit|philosophy here? is
    the|our|my CONTENT? rule|policy|convention|preference|standard for|in|on ... is
""")
_ASKS_TO_REMEMBER = Phrases("""
    remember|memorize|memorise !to|when|what|how|where|me|why|which|the|that, remember this|that? $
    remember that !CODE|FAULT, remember the CONTENT CONTENT? CONTENT? BE|PLURAL, remember to always|never
    keep|bear this|that? in mind, do not forget !to|about|the, do not forget the ... BE, do not forget $
    make a mental? note that, note|write this|that down, save|note this $, note for later|yourself
    save|store|note|keep|add|put|commit|write this|that|it ... memory, worth remembering|knowing
    you should know, reminder that, CONTENT reminder that, something to remember|know, know that
""")
# These also open predictions ("next time the job runs"), so they count only with an order.
_LATER = Phrases("in the? future, next time")
_ADDRESSES_AGENT = Phrases("VERB|never|always|you|stop|no, i would|want|ask")
_ONE_OCCASION = Phrases("that|this error|happens|fails, deadline, today|tonight|tomorrow, for now, right now")

_IDENTITY = Phrases("""
    i am ... TRAIT, i have ... CONDITION, i get|keep CONDITION|TRAIT, i am not? a|an|the ... ROLE, i am a|an BASE $
    i am ADVERB? new to !DEFINITE, i|we am|are based|located in, i live in|with|alone|on, i go by, i am the only one
    i work as|at|for|from|remotely !NUMBER, i have ... years of|experience, i have been ING ... for ... years
    i do not eat|drink|drive|speak|own|celebrate, i can not eat|hear|drink|drive|swim, i have NUMBER|a RELATIVE !ING
    my CONTENT? name|timezone|birthday|anniversary|language|username|handle|email|address is !ING|not|FAULT
    my RELATIVE CONTENT? is|has ... TRAIT|CONDITION|called|named, my RELATIVE birthday|name is !ING
    i use a screen reader, my pronouns, my time zone is, is my|our CONTENT? RELATIVE|language|lead
""")

# The speaker's own tastes, rules, decisions and habits.

_TASTE = Phrases("""
    i|we ADVERB? OFTEN? ADVERB? prefer|hate|dislike|despise|detest|favor|favour|value
    i|we would ADVERB? rather|prefer you|it|to|have|BASE, i would appreciate it if, i can not stand
    i|we ADVERB? like|love my|our|to|when|PLURAL, i|we ADVERB? like CONTENT, i like|love|hate|appreciate it when
    i|we ADVERB? do not ADVERB? like|enjoy|trust, i do not care for|about PLURAL, i am not? a big|huge? fan of
    i find ... annoying|distracting|easier|harder|confusing|unreadable|noisy, my favorite|favourite|preferred
    i am not interested in, i am more|most comfortable|familiar, i BASE best|better
    i want to be asked|told|warned|consulted, i do not want you ING
""")
_TASTE_FOR_ONE_THING = Phrases("""
    prefer|like|love|hate|dislike|enjoy|trust|stand|of DEFINITE !when|if, like this|that, prefer a|an
    prefer|like|love|hate|dislike|enjoy|trust|stand DEFINITE $, prefer|like|love|hate how|what|option|version|your
    rather|prefer BASE with? DEFINITE, rather|prefer you? not? CONTENT PREPOSITION? DEFINITE $
""")
_HOW_TO_TREAT_ME = Phrases("""
    call me !a|an|back|later|tomorrow|crazy|at|when|if|in|on, address|refer to? me as|by, talk|speak to me, treat me
    ask|check|confirm with? me? before|first, get my ... before, feel free to ... without|whenever|any
    you do not need|have to COMMUNICATE|check|keep, you do not need my, no need to COMMUNICATE ... PLURAL|every|to
    you can|may always|never, you are not|never? allowed, you never need|have
    you do not ever, needs|need|requires my approval|sign-off|ok, VERB ... unless i|told|asked
    do not ... unless|without i|you|asking|checking|my|permission|telling|me|asked|explicitly|being|confirming
    be more|less? MANNER, stop|quit being, stop|enough with the, keep your|the? REPLY, VERB ... your REPLY
    skip|drop|cut|lose|spare me? the CONTENT? PADDING
""")
_FIRM_ORDER = Phrases("always|never ever? PRACTICE|COMMUNICATE, do not ever, only ever VERB, under no circumstances")
_DECISION = Phrases("""
    we|team|management have|has? ADVERB? decided|agreed|settled|chose|chosen|opted|standardized|standardised !nothing
    we have? adopted|picked|voted, we have? went|gone|landed with|on, we ended up ING, we talked|discussed about? it
    i have? ADVERB? settled|chosen|opted, i have ADVERB? decided to|on|against|that|we|not, i decided on|against|that
    it is|was|has been? decided|agreed|settled, that is final|settled|decided, made the|a call|decision, ruled out
    we|i are|am|will be? ADVERB? going|sticking|staying|go|stick|stay with|on !option|DEFINITE|NUMBER|track
    we are ADVERB? dropping|standardizing|standardising|retiring|deprecating|sunsetting|adopting|abandoning|ditching
    we are ADVERB? switching|moving|migrating to|off|away|from|everything|all, we are stuck with, the plan of record
    we are not using|doing|supporting|adopting, we are not going to PRACTICE, we will not be? ING|PRACTICE
    let us standardize|standardise|agree|settle|adopt|always|never, let us stick with|to !option|DEFINITE|NUMBER
    we will use|keep ... for all|every|everything
""")
_HABIT = Phrases("""
    we|i ADVERB? OFTEN ever? PRACTICE, we OFTEN !PASSING|PAST|AUXILIARY !DEFINITE, we|i tend to, we MODAL always|never
    we ADVERB? do not PRACTICE !DEFINITE, we|i no longer BASE, we|i do not ... anymore, we|i do not ever
    we call|name them|it|these|those|that|this !twice|in, i always|never want, we have a|an ... policy|rule|convention
""")

# Forms that one-off instructions, specifications and bug reports also take.

_ALWAYS_OR_NEVER = Phrases("""
    always ever? VERB, always BASE DETERMINER|PLURAL, never ever? BASE, do not ... anymore|ever, VERB ... ever $
    stop|quit ING !DEFINITE, stop|quit ING $, no more !than|FAULT|errors|changes|questions, default to
    prefer|favor|favour CONTENT, only PRACTICE !DEFINITE, stick to CONTENT, you should be ING
""")
_HOW_TO_REPLY = Phrases("""
    do not COMMUNICATE !DEFINITE, do not apologize|apologise|hedge|flatter|guess, not PRACTICE|COMMUNICATE
    reply|respond|answer|speak to? me? only? in !DETERMINER|NUMBER|yes, less|fewer PADDING
    use metric|british|american|imperial|celsius|fahrenheit|24-hour|24h|tabs|spaces
""")
_COMPLAINS_OF_HABIT = Phrases("""
    you keep|always ING|BASE !that, you keep forgetting|assuming, you are always|constantly ING, you never BASE
    you have a habit, you tend to, the second|third time you, that|this is not? how we|i
    annoys|bugs|bothers|irritates me, drives me crazy|nuts|mad, pet peeve, i am sick|tired of
    your REPLY are, you are being? way|far? too MANNER, you BASE way|far? too much|many|often
""")
RECURRING_OCCASION = Phrases("""
    whenever you !are|can|get|have|want|need|feel, whenever ING, every|each|any time you, before you commit|push|merge
    when|whenever|if i say|ask|mention|tell|paste|send|give|share, every|each|any time i ask|say|paste|send|give
    when|before|after ING PLURAL|a|an|any|anything|code|for, before|after every|each|any CONTENT
    if|when you are? ever|unsure|uncertain, if|when you are not sure, when in doubt
    if|when you|i do not know|say|specify
    when|before|after|if you BASE me? CONTENT? a|an|any|PLURAL|code|anything|something !chance|sec|minute|moment
    when|before|after|if you BASE me? CONTENT? PLURAL|code|anything $
    when|if|whenever a|an test|task|change|build|pr|requirement|command PLURAL|is
""")
_PRACTICE = Phrases("""
    we ADVERB? PRACTICE !DEFINITE, we treat|follow|support|use|keep the, we do not !PASSING !DEFINITE, we are a|an
    i ADVERB? use|work|code|write|speak !DEFINITE|ING|at|on, i do not PRACTICE|take !DEFINITE, i think in
    i OFTEN !PASSING|PAST|AUXILIARY, i am OFTEN CONTENT, i|we BASE ... WEEKDAY|WEEKDAYS, i get up, i only have|know
    we|i are|am ADVERB? on|in CONTENT, i am on a CONTENT $, we are all in on, i have never|only ever? written|used
    we can not use|afford|upgrade, we have to stay|support|comply|remain, i|we do not have sudo|root|admin|a
    we|i have? ADVERB? switched|moved|migrated|dropped|stopped|deprecated|retired|replaced !DEFINITE, we got rid of
""")
_ORDER_FOR_A_KIND = Phrases("""
    do not BASE|do me? CONTENT|any|with|your !DEFINITE, do not PRACTICE|add|include|suggest me? CONTENT $
    PRACTICE ... for|in|on|after|before anything|any|every|everything, avoid BASE|PLURAL|NAME|using, stop|quit ING
    use|write|keep|put|name|store CONTENT? PLURAL !for|on|first
    stick to|with the? CONTENT ... wherever|whenever|where
    i expect every|all|PLURAL|you, i want CONTENT? PLURAL, i do not want to see CONTENT|any
    use CONTENT CONTENT? for CONTENT
    i ADVERB? do not want|need DETERMINER? PLURAL|any|PADDING, i can not read|follow, you can assume, push back
""")
_RULE_FOR_A_KIND = Phrases("""
    PLURAL OFTEN? MODAL|CONVENTION, CONTENT CONTENT? PLURAL OFTEN? MODAL|CONVENTION, CONTENT PLURAL do not need
    PLURAL OFTEN? are|get OFTEN? PARTICIPLE, CONTENT CONTENT? PLURAL OFTEN? are|get OFTEN? PARTICIPLE
    PLURAL|BASE PREPOSITION ... MODAL|CONVENTION, PLURAL ... get PARTICIPLE
    BASE|NAME CONTENT? OFTEN? goes|lives|belongs|stays|happens|uses|MODAL, only CONTENT can|may|PLURAL
    EVERY|nobody ... MODAL|CONVENTION|gets|has, nothing gets|goes|ships, BASE CONTENT? is PARTICIPLE PREPOSITION
    my CONTENT? RELATIVE CONTENT? BE|PLURAL|does|has|can, my CONTENT? SETUP BE !ING, my usual|default|regular|go-to
""")
_STANDING_FACT = Phrases("""
    BE ADVERB? called|named|owned|maintained|hosted|managed|deprecated|frozen|read-only|pinned|protected|legacy
    source of truth, lives|live in|at|under|on, runs|listens only? on, BE on port|NUMBER, stands for, belongs to
    owns|reviews|approves|maintains|leads|manages CONTENT|DETERMINER|all, signs off, is the one|person who
    BE responsible|written|built|generated|stored|kept|deployed for|in|from|with|by|on|to, BE in charge
    has the final|last say|word
    BE the|our CONTENT? ROLE|contact|standard|default|authority|reference, works|work better|best for me
    here|QUOTATION means, must not|never be, prefers CONTENT
    the canonical|official|primary|real|production|prod|staging|shared CONTENT CONTENT? is|lives|runs
    this|the|our|my whole|entire? PROJECT BE|PLURAL, this is a|an CONTENT CONTENT? PROJECT
""")
_GENERAL_SUBJECT = Phrases("""
    PLURAL OFTEN? AUXILIARY|BASE, CONTENT CONTENT? PLURAL OFTEN? are|do|VERB, ING CONTENT? is|PLURAL, our CONTENT
    we|i ADVERB? BASE my|our|PLURAL|every|in|on|out, BASE CONTENT? is|PLURAL PREPOSITION|NUMBER|every|OFTEN|the
    the CONTENT CONTENT? CONTENT? CONVENTION, the CONTENT CONTENT? CONTENT? BE OFTEN? PARTICIPLE PREPOSITION
""")
_ORDER_OF_MANNER = Phrases("""
    use|keep|put|avoid|follow|name|write|store|treat|prefix|wrap|spell|format|label|sign|indent|pin|cite !DETERMINER
    assume|warn|speak|challenge|correct !DETERMINER, do not BASE|do !DEFINITE|to|about, no CONTENT, leave ... alone
    less|fewer|shorter CONTENT, let us not? use|keep|put|avoid|follow|name !DEFINITE, give|show me ... REPLY|PLURAL
    i want|expect !a|an|DEFINITE|to, i do not want|need !a|an|DEFINITE|to, tell me whenever
""")

# Forms that are not statements at all.

_IDIOM = Phrases("""
    never mind|again, never give up, no worries|problem|idea|luck|thanks|rush|change|way|doubt
    always true|false|same|zero|good|great|FAULT
""")
_ORDER_OR_REMARK = Phrases("""
    TASK|COMMUNICATE|let|see|nice|good|yes, i|we|you|he|she|they have? ADVERB? PAST, i|we PASSING, you are
    it|there|he|she PLURAL|OFTEN, there BE, that|this is the|what|not|my
""")
ASKS_FOR_SOMETHING_NEW = Phrases("""
    write|build|create|implement|add|make|design|generate|draft|scaffold|code|plan me|us? a|an|some|it, set up a|an
    implement|requirements|spec, i|we need|want a|an, i|we want|need to build|create|add|make|write
    write|add CONTENT CONTENT? for|to DEFINITE, give|suggest|list me? NUMBER|some
""")
ASKS_FOR_WORK = Phrases("""
    TASK|explain|summarize|summarise|review|run|use|commit|push|merge|squash|deploy|tag|test DETERMINER|it|FILE|what
    fix|redesign|refactor|rename|investigate|try|upgrade|focus|recommend|suggest|verify|prepare|replace
    explain|find|remove|delete CONTENT
    commit|push|merge|deploy|rebase to|on|main, give|show|find|call|get me a|an|the|some|NUMBER, walk me through
    we should TASK, take a look, look again, go ahead, keep going, help me, work|figure out, wire|hook POINTER
    draft|make|send one, BASE it $
""")


def says_it_lasts(clauses: list[Clause]) -> bool:
    """Return whether one of a sentence's clauses says outright that the sentence is to last."""
    for clause, following in zip(clauses, [*clauses[1:], []], strict=False):
        if _FROM_NOW_ON.occur(clause) or _NAMES_A_RULE.open(clause):
            return True
        if _ASKS_TO_REMEMBER.open(clause) or _is_order_for_later(clause, following):
            return not _ONE_OCCASION.occur(clause + following)
    return False


def _is_order_for_later(clause: Clause, following: Clause) -> bool:
    if length := _LATER.length_at(clause, 0):
        return _ADDRESSES_AGENT.open(clause[length:] or following)
    return _LATER.occur(clause[-3:]) and _ADDRESSES_AGENT.open(clause)


def points_for_form(clause: Clause) -> int:
    """Return the points for the best form that `clause` takes, or 0 if it states nothing."""
    if len(clause) < 2 or _IDIOM.open(clause):
        return 0
    if _IDENTITY.occur(clause):
        return ABOUT_ONESELF
    if _TASTE.open(clause):
        return 0 if _TASTE_FOR_ONE_THING.occur(clause[:8]) else OWN_RULE
    if _opens(clause, _HOW_TO_TREAT_ME, _FIRM_ORDER, _HABIT) or _DECISION.occur(clause):
        return OWN_RULE
    if _opens(clause, _ALWAYS_OR_NEVER, _HOW_TO_REPLY):
        return STANDING_ORDER
    if RECURRING_OCCASION.occur(clause) or _COMPLAINS_OF_HABIT.occur(clause):
        return STANDING_ORDER
    if _opens(clause, _PRACTICE, _ORDER_FOR_A_KIND):
        return ABOUT_A_KIND
    if _opens(clause, ASKS_FOR_WORK, ASKS_FOR_SOMETHING_NEW):
        return 0
    if _RULE_FOR_A_KIND.open(clause) or (_STANDING_FACT.occur(clause) and "it" not in clause[0]):
        return ABOUT_A_KIND
    if _opens(clause, _GENERAL_SUBJECT, _ORDER_OF_MANNER):
        return GENERAL
    return 0 if _ORDER_OR_REMARK.open(clause) else PRESENT


def _opens(clause: Clause, *forms: Phrases) -> bool:
    return any(form.open(clause) for form in forms)
