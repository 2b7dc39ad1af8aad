"""Split English into words, with contractions and common typos spelled out and each word's classes named."""

import re
from functools import lru_cache

from memfold.conversations.statements.phrases import Word

# A quotation or inline code, a word (which may be a path or an address), or punctuation that ends a clause.
_TOKEN = r"""("[^"]*"|`[^`]*`|(?<!\w)'\w.*?'(?!\w))|(\w+(?:[-'./:@]+\w+)*/?)|[,;:()=]|\s-+\s"""
_PLAIN_PUNCTUATION = str.maketrans("’‘´“”—–", "'''\"\",,")

_ENDINGS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "is"}
# Written without their apostrophes, so that both spellings are found.
_SHORT_FORMS = {
    "dont": "do not", "doesnt": "does not", "didnt": "did not", "cant": "can not", "cannot": "can not",
    "wont": "will not", "isnt": "is not", "arent": "are not", "havent": "have not", "shouldnt": "should not",
    "im": "i am", "ive": "i have", "weve": "we have", "youre": "you are", "theyre": "they are", "thats": "that is",
    "whats": "what is", "theres": "there is", "heres": "here is", "lets": "let us", "gonna": "going to",
    "wanna": "want to", "u": "you", "ur": "your", "pls": "please", "plz": "please", "w/o": "without",
    "everytime": "every time", "anytime": "any time", "dnt": "do not", "nvr": "never", "teh": "the",
    "bc": "because", "cuz": "because", "cos": "because", "rn": "right now", "atm": "right now", "tho": "though",
}  # fmt: skip
# Words that the rules depend on, and that one slip does not turn into another English word.
_OFTEN_MISTYPED = ("always", "remember", "prefer", "decided", "forward", "future", "whenever", "instead", "please")
_OFTEN_TRANSPOSED = ("never", "stop", "dont", "use", "should")

_CLASSES = {
    "BE": "am is are",
    "MODAL": "must should shall",
    "AUXILIARY": "am is are was were do does did have has had can could will would must should shall may might",
    "PRONOUN": "i we you he she it they me us him them there what which who something nothing everything",
    # These refer to something in front of the speaker, so that what is said of it seldom outlasts the task.
    "POINTER": "this that these those it them",
    "DEFINITE": "the this that these those it them its both",
    "DETERMINER": "the a an this that these those its my our your their his her some another both",
    "EVERY": "every each any all anything everything everyone everybody anyone",
    "PREPOSITION": "in on at to for with from by of into under over via through as about behind per inside without",
    "LINK": "and or but so if when before after because than unless not no yes",
    "OFTEN": "always never usually normally generally typically rarely seldom mostly only exclusively strictly",
    "ADVERB": "really just also still actually already much strongly personally absolutely honestly kinda all both "
    "definitely totally simply now ever even finally officially basically deliberately intentionally literally very",
    # Verbs for how work is done, as opposed to a piece of work.
    "PRACTICE": "use keep put prefer avoid follow name call write store commit push merge squash rebase deploy "
    "release ship branch tag version pin review test lint format indent spell sign support target host track document "
    "treat stick default prefix wrap log mock allow work develop publish bill charge meet run manage say label rely "
    "do require favor favour refer cite vendor group sort order measure estimate pay standardize standardise",
    "COMMUNICATE": "ask answer reply respond explain tell talk speak address confirm warn assume guess apologize "
    "apologise suggest recommend summarize summarise mention repeat offer propose flatter hedge lecture sugarcoat",
    "TASK": "add fix create build implement make generate remove delete rename move update change refactor convert "
    "replace set find show give check read open look try install send draft design list print return include leave "
    "start end skip go be let get take book schedule remind edit touch modify save bump regenerate pick choose wait "
    "search translate rewrite clean investigate debug help plan split throw validate handle link stay cut drop",
    # Verbs that, after "we" or "I", tell of the situation at hand and not of a habit.
    "PASSING": "need want get have see know think seem guess mean wonder hope believe feel suspect notice understand "
    "remember forget hit reach miss lose receive end expect find appear lack bet agree suppose care mind try look "
    "love like wish hear appreciate thank assume owe keep not no",
    "PAST": "was were had did got went made took ran saw said told thought found broke wrote built sent gave came "
    "left understood lost forgot chose kept began bought met felt knew heard meant spent brought caught threw been "
    "seen done gone",
    "PARTICIPLE": "kept written done built run made set put sent held shown frozen paid read cut given taken known",
    "FAULT": "crash crashes crashed crashing fail fails failed broken broke undefined null nan hang hangs "
    "outdated lagging freezes flaky slow stuck missing wrong weird segfault traceback exception leak leaks leaking "
    "down blank empty ugly stretched twice incorrect incorrectly garbled blurry duplicated disappear disappears "
    "ignored timeout 404 500 403 401",
    # After "this" or "that", these name a piece of the work at hand.
    "CODE": "function method file line class component variable loop query endpoint button page form field script "
    "test case value handler module modal table column row branch change commit ticket task block call screen one",
    "PROJECT": "repo repository project codebase team company org monorepo shop house household office",
    "RELATIVE": "wife husband partner son daughter kid kids children mum mom dad mother father sister brother dog cat "
    "dogs cats boss manager girlfriend boyfriend doctor dentist accountant landlord roommate cofounder family parents",
    "ROLE": "developer dev engineer scientist designer programmer manager teacher nurse researcher analyst person "
    "speaker lawyer doctor writer freelancer founder maintainer owner lead parent pm admin expert student beginner "
    "novice architect consultant contractor sre dba learner coder professor",
    "TRAIT": "colorblind colourblind color-blind colour-blind blind dyslexic deaf autistic diabetic vegan vegetarian "
    "pescatarian allergic intolerant coeliac celiac left-handed handed pregnant retired muslim jewish sober teetotal "
    "self-employed hearing kosher halal gluten-free impaired",
    "CONDITION": "adhd dyslexia autism diabetes asthma rsi arthritis allergy allergies migraines vision kids tinnitus "
    "epilepsy anxiety insomnia intolerance",
    # Verbs that say where things of a kind belong, or what they are like.
    "CONVENTION": "go goes live lives belong belongs stay stays use uses need needs follow follows require requires "
    "happen happens start starts",
    # Verbs for what a running program does.
    "RUNTIME": "fires receives returns loads finishes shows gets runs triggers renders resolves completes updates "
    "throws closes opens appears arrives picks hits times takes ends stops starts works sends calls",
    "NUMBER": "one two three four five six ten few",
    # What a person has one of, and changes seldom.
    "SETUP": "editor shell os distro terminal ide browser keyboard hours budget diet schedule commute bank airport "
    "office stack setup goal job role company employer",
    # What people ask of an agent's writing.
    "REPLY": "answers replies responses explanations summaries tone wording spelling language",
    "PADDING": "preamble preambles pleasantries apologies disclaimers flattery caveats emoji emojis fluff filler "
    "hedging recap recaps dashes exclamation bullet bullets",
    "MANNER": "concise brief blunt direct terse honest verbose formal casual chatty wordy polite apologetic cautious",
    # How a project is run, which is what most rules are about.
    "WORKFLOW": "commit commits committed pr prs branch branches merge merges squash rebase release releases deploys "
    "review reviews ci staging prod production main master changelog docstring docstrings comments dependencies deps "
    "migrations imports naming names secrets config tickets ticket meetings hotfixes lockfile lockfiles dates "
    "timestamps utc semicolons tabs quotes types indentation snake_case camelcase kebab-case logic library version "
    "on-call customers customer legal budget mocks abbreviations env vpn rota bastion sprint sprints standup wiki git "
    "variables booleans functions comment infra tests docs logging linter formatter",
    # Parts of a program that specifications and bug reports describe.
    "INTERFACE": "button buttons modal sidebar header footer navbar dropdown scrollbar page form chart click clicks "
    "tooltip spinner viewport player players row rows column item items card input cursor banner icon menu popup",
    "WEEKDAY": "monday tuesday wednesday thursday friday saturday sunday weekday weekend morning evening night",
    "WEEKDAYS": "mondays tuesdays wednesdays thursdays fridays saturdays sundays weekdays weekends mornings evenings "
    "afternoons nights",
}
_LABELS: dict[str, list[str]] = {}
for _name, _members in _CLASSES.items():
    for _member in _members.split():
        _LABELS.setdefault(_member, []).append(_name)

_VERBS = frozenset({"PRACTICE", "COMMUNICATE", "TASK"})
_GRAMMAR = frozenset({"AUXILIARY", "PRONOUN", "DETERMINER", "EVERY", "PREPOSITION", "OFTEN", "ADVERB", "LINK"})

COMMA = frozenset({"COMMA"})
_QUOTATION = frozenset({"QUOTATION", "CONTENT", "NAME"})


def split_words(sentence: str) -> list[Word]:
    """Return the words of `sentence`. A quotation is one word, and `COMMA` stands for any mark that ends a clause."""
    words: list[Word] = []
    for quotation, word in re.findall(_TOKEN, sentence.lower().translate(_PLAIN_PUNCTUATION)):
        if word:
            words += _read(word)
        else:
            words.append(_QUOTATION if quotation else COMMA)
    return words


@lru_cache(maxsize=4096)
def _read(written: str) -> tuple[Word, ...]:
    return tuple(_classify(word) for word in _spell_out(written).split())


def _spell_out(written: str) -> str:
    word = written if written in _LABELS else _correct(written)
    if full := _SHORT_FORMS.get(word.replace("'", "")):
        return full
    for ending, full in _ENDINGS.items():
        stem = word.removesuffix(ending)
        # After a noun, 's is more often a possessive than a verb.
        if stem != word:
            return stem if ending == "'s" and stem not in ("it", "he", "she", "name") else f"{stem} {full}"
    return word


def _correct(word: str) -> str:
    """Return the word of which `word` is a misspelling by one letter, or else `word`."""
    for known in (*_OFTEN_MISTYPED, *_OFTEN_TRANSPOSED):
        if word[0] != known[0] or abs(len(word) - len(known)) > 1:
            continue
        if sorted(word) == sorted(known) and word not in ("spot", "nerve"):
            return known
        shorter, longer = sorted((word, known), key=len)
        is_inflection = longer.startswith(shorter)
        one_more = any(longer[:at] + longer[at + 1 :] == shorter for at in range(len(longer)))
        if known in _OFTEN_MISTYPED and one_more and not is_inflection:
            return known
    return word


def _classify(word: str) -> Word:
    labels = {word, *_LABELS.get(word, ())}
    if not labels.isdisjoint(_VERBS):
        labels.add("VERB")
    # A content word is a noun, verb or adjective. `BASE` is one with no ending, such as "use" or "queue".
    if labels.isdisjoint(_GRAMMAR):
        labels.add("CONTENT")
        labels.update(_classes_by_form(word) - ({"BASE"} if "PAST" in labels else set()))
    return frozenset(labels)


def _classes_by_form(word: str) -> set[str]:
    """Return what the spelling suggests. A plural and a verb such as "runs" look alike, and are both `PLURAL`."""
    if word[0].isdigit():
        return {"NUMBER"}
    if "." in word or word.startswith(("src/", "tmp/")):
        return {"NAME", "FILE"}
    if not word.replace("-", "").isalpha():
        return {"NAME"}
    if word.endswith("ing") and len(word) > 4 and word not in ("bring", "string", "thing"):
        return {"ING"}
    if word.endswith("ed") and not word.endswith("eed") and word not in ("red", "embed"):
        return {"PAST", "PARTICIPLE"}
    if word.endswith("s") and not word.endswith(("ss", "us", "sis")):
        return {"PLURAL"}
    return {"BASE"}
