"""What a stemmer does not know about English."""

# A fifth of all English text, and never what is looked for. Exact names and quoted phrases still see them.
UNINDEXED = frozenset(("the", "of", "and", "a", "to", "in", "is", "that", "for", "on", "with", "was"))

# They say how a question is asked, not what it is about. They count only in a question that has no other words.
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being between both but by
    can could d did didn do does doesn doing don during each for from had has have having he her here hers
    herself him himself his how i if in into is isn it its just ll m many me might more most much my no nor not
    of on or other our ours over re s she should so some such t than that the their theirs them then there these
    they this those through to too until us ve very was we were what when where which while who whom whose why
    will with would you your yours""".split()  # noqa: SIM905
)

# A question asks "what did we buy?" and the note says "bought". Forms with a second meaning are left out.
_FAMILIES = """become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, draw drew drawn, drive drove driven,
    eat ate eaten, fall fell fallen, feel felt, fight fought, find found, fly flew flown,
    forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go went gone, grow grew grown,
    hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led, lose lost, make made, man men,
    mean meant, meet met, pay paid, person people, rewrite rewrote rewritten, ride rode ridden, run ran,
    say said, see saw seen, sell sold, send sent, sing sang sung, sleep slept, speak spoke spoken, spend spent,
    steal stole stolen, swim swam, take took taken, teach taught, tell told, think thought, throw threw thrown,
    understand understood, wear wore worn, win won, woman women, write wrote written"""
BASE_FORMS = {form: family.split()[0] for family in _FAMILIES.split(",") for form in family.split()[1:]}

# The stems of the words with which a text says when something happened.
TIME_WORDS = frozenset(
    """yesterday today tomorrow tonight ago last next recent week weekend month year
    monday tuesday wednesday thursday friday saturday sunday""".split()  # noqa: SIM905
)
