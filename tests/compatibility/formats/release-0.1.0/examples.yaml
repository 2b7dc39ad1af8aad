commands:
  README.md: |
    memfold install claude-code     # or codex, gemini, cursor, opencode, openclaw
    memfold remember "Staging runs on port 8443." --title "Staging port"
    memfold recall "which port does staging use?"       # add --all to search every project
    memfold review                                      # repeats, contradictions, files that are gone
    memfold undo
  docs/agents.md: |
    memfold install claude-code     # or codex, gemini, cursor, opencode, openclaw
  docs/commands.md: |
    memfold edit kiln --set status=done --set firing.cone=6 --unset draft
    memfold edit kiln --append "- order cones" --section "June > Todo"
  docs/exchange.md: |
    memfold export-okf --visibility private --output memory.zip      # everything
    memfold export-okf --visibility public --output site/memory      # only what may be published
    memfold import-okf memory.zip --into from-laptop
    memfold migrate --to plain --output ~/copy                       # a copy, under another convention
    memfold import-okf bundle.zip --dry-run
    memfold import-okf bundle.zip --into imported
    memfold migrate --to agent-vault --output ~/vault
    memfold migrate --store .opensymphony/memory --dry-run    # shows the diff
    memfold migrate --store .opensymphony/memory
  docs/hosting.md: |
    memfold token create --scope write --store ~/team   # prints the token, once
  docs/layouts/agent-vault.md: |
    memfold init ~/vault --layout agent-vault
    export AGENT_MEMORY_VAULT=~/vault       # now it is the store wherever no other is near
    memfold remember "Deploy on Tuesdays." --title "Deploy day" --source standup --reason agreed
  docs/layouts/claude.md: |
    memfold remember "Test against a real database." --type feedback --title "No database mocks"     --why "A mock hid a broken migration."
    memfold recall "database" --all     # every project, in every ~/.claude* profile
    memfold review                      # repeats, contradictions, and paths that have left the code
  docs/layouts/memorb.md: |
    memfold init ~/vault --layout memorb --language en      # or zh-Hant, the default
    cd ~/vault
    memfold orb island Pottery --section Glazes --description "The craft, not the shop."
    memfold remember "Ada quoted 900 for a used kiln." --title "Kiln quote"
    memfold orb entity "Ada Quill" --kind person --org "Acme Kilns"
    memfold orb triage                                       # what waits, with suggestions
    memfold orb triage "Kiln quote" --to Pottery --entity "Ada Quill"
    memfold orb entity "Ada Quill" --kind person --org "Acme Kilns" --role Sales     --email ada@acme.example --domain acme.example --card ~/scan.png
    memfold orb attach "Kiln quote" ~/call.txt --recording "~/audio/call.m4a, 42 min"
  docs/layouts/okf.md: |
    memfold init ~/bundle --layout okf
    cd ~/bundle
    memfold remember "Orders are split by day." --type table --title Orders --source https://example.org/schema
    memfold lint --okf                  # can other OKF readers take it as it is?
  docs/layouts/plain.md: |
    memfold recall "kiln firing" --store ~/notes    # nothing to set up
    memfold init ~/notes --layout plain             # adds .memfold.toml, so that --store is not needed inside it
  docs/layouts/tiered.md: |
    memfold init ~/workspace --layout tiered
    cd ~/workspace
    memfold checkpoint --trigger task-complete --daily "Relined the kiln." --fact "Cones are in bin 4."
    memfold remember "Ships on Monday." --type state --title "Clay order"
    memfold forget "Clay order" --reason arrived
    memfold weekly
  docs/lint.md: |
    memfold lint                      # grouped by code, five examples each; --json gives all
    memfold lint --code broken-link --path projects/
    memfold lint --fix --dry-run
    memfold lint --all                # every store that `stores` lists
    memfold lint --okf                # as an OKF bundle; see below
  docs/project.md: |
    memfold capture ENG-123                     # with its sub-issues; or owner/repo#123
    memfold capture --since 2031-01-01          # all that was finished since; run it again to resume
    memfold context --issue ENG-456 --path src/feed
    memfold related --area sensor-feed          # or --issue KEY, or --path P
    memfold sync-docs                           # in CI, add --check
    memfold remember "Timed out in the migration." --type run-summary --issue ENG-456   # one attempt
    memfold capture --code src/feed             # its files, their top-level symbols, and the issues that changed them
  docs/recall.md: |
    memfold recall "when did we move the backups?" --type project --since 2031-01-01 -k 5
  docs/sql.md: |
    memfold sql "SELECT type, count(*) AS notes FROM notes GROUP BY type ORDER BY notes DESC"
    memfold sql - --csv < report.sql > report.csv
    memfold reindex --duckdb memory.duckdb
  docs/upkeep.md: |
    memfold review --code missing-path --code missing-symbol
    memfold review --against ~/code/shop
python:
  README.md: |
    import memfold

    memfold.init("notes", layout="plain")  # once
    with memfold.open("notes") as memory:
        memory.remember("Staging runs on port 8443.", title="Staging port")
        for hit in memory.recall("which port does staging use?", k=5).hits:
            print(hit.path, hit.snippet)
  docs/python.md: |
    import memfold

    memfold.init("notes", layout="okf")  # once
    with memfold.open("notes") as memory:
        saved = memory.remember("Fire to cone 6.", title="Kiln", tag=["pottery"])
        memory.edit(saved.id, set={"status": "draft"}, append="Vent it first.")
        for hit in memory.recall("how hot is the firing?", k=5).hits:
            print(hit.id, hit.snippet)
        try:
            memory.show("glaze")
        except memfold.MemfoldError as error:
            print(error.code)  # not-found
sql:
- SELECT note_id, line, target FROM links WHERE state = 'missing';
- SELECT id FROM notes ANTI JOIN links ON target_id = id WHERE current;
- SELECT id, frontmatter ->> 'status' AS status FROM notes WHERE (frontmatter ->> 'status') = 'draft';
- SELECT target, count(*) AS notes FROM citations GROUP BY target ORDER BY notes DESC LIMIT 10;
files:
  examples/anthropic_memory_tool.py: |
    """Claude's memory tool on a memfold store. Needs the `anthropic` extra, but no key or network.

    The commands below stand in for the model's. With a key, the library's tool runner makes the same calls:

        anthropic.Anthropic().beta.messages.tool_runner(model=..., max_tokens=1024, messages=..., tools=[tool]).until_done()
    """

    import os
    import tempfile
    from pathlib import Path

    from anthropic.lib.tools import ToolError

    import memfold
    from memfold.adapters.anthropic import MemoryTool

    COMMANDS = [
        {"command": "create", "path": "/memories/kiln.md", "file_text": "# Kiln\n\nThe kiln fires at 1,200 degrees.\n"},
        {"command": "create", "path": "/memories/glaze.md", "file_text": "# Glaze\n\nCeladon needs the [[kiln]].\n"},
        {"command": "str_replace", "path": "/memories/kiln.md", "old_str": "1,200", "new_str": "1,260"},
        {"command": "rename", "old_path": "/memories/kiln.md", "new_path": "/memories/workshop/furnace.md"},
        {"command": "view", "path": "/memories/glaze.md"},
        {"command": "view", "path": "/memories"},
        {"command": "view", "path": "/memories/../home"},
    ]

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MEMFOLD_HOME"] = f"{scratch}/home"  # keeps this tour's catalog and history out of your own
        folder = Path(scratch, "teapot-shop")
        memfold.init(folder, layout="plain")

        with memfold.open(folder) as memory:
            tool = MemoryTool(memory)
            for command in COMMANDS:
                try:
                    print(tool.call(command), end="\n\n")
                except ToolError as error:
                    print(f"Refused: {error}", end="\n\n")

            hit = memory.recall("how many degrees?").hits[0]
            print(f"recalled {hit.id}: {hit.snippet}")
  examples/cards-layout/cards_layout/__init__.py: |
    """A box of index cards: one thought a file in `cards/`, listed in `CARDS.md`, with a log in `log.md`."""

    from pathlib import Path
    from typing import TYPE_CHECKING

    from memfold.layout import Layout, ReadingRules

    if TYPE_CHECKING:
        from memfold.layout import Planner


    class Cards(Layout):
        marker_names = ("CARDS.md",)
        reading = ReadingRules(index_name="CARDS.md", log_name="log.md")

        def recognise(self, folder: Path) -> Path | None:
            return folder if (folder / "CARDS.md").is_file() else None

        def planner(self) -> type["Planner"]:
            # Every command loads this file, and most never need the planner.
            from cards_layout.planner import CardsPlanner

            return CardsPlanner
  examples/cards-layout/cards_layout/planner.py: |
    """Where a card goes, what its header holds, and what `lint` asks of it."""

    from collections.abc import Iterator

    from memfold.layout import Cap, Fact, Fields, Finding, IndexRules, LogRules, LogStyle, Note, Planner, Survey, each

    MOST_WORDS = 150


    @each("note", "card-too-long", "warning", "Split it into two cards.")
    def too_long(survey: Survey, note: Note) -> Iterator[Finding]:
        if (words := len(note.body.split())) > MOST_WORDS:
            yield Finding(note.path, 1, f"it has {words} words, and a card holds {MOST_WORDS}")


    class CardsPlanner(Planner):
        one_fact = True
        types = ("idea", "quote", "question")
        default_type = "idea"
        required_fields = ("type", "title", "created")
        index_rules = IndexRules(cap=Cap(lines=100), blank="# Cards\n", required=True)
        log_rules = LogRules(LogStyle(bullet="-", after_verb=":", separator=" — "), blank="# Log\n", required=True)
        rules = (too_long,)

        def folder_for(self, fact: Fact) -> str:
            return "cards"

        def header_for(self, fact: Fact, stem: str) -> Fields:
            return super().header_for(fact, stem) | {"created": self.today.isoformat()}
  examples/cards-layout/pyproject.toml: |
    [build-system]
    requires = ["hatchling>=1.27"]
    build-backend = "hatchling.build"

    # Install it where memfold already is. memfold is not on PyPI, so it is not named as a dependency.
    [project]
    name = "cards-layout"
    version = "0.1.0"
    description = "An example layout for memfold: a box of index cards."
    requires-python = ">=3.11"

    [project.entry-points."memfold.layouts"]
    cards = "cards_layout:Cards"
  examples/demo.sh: |
    #!/bin/sh
    # A short tour on the notes of a made-up shop. All of it stays in a scratch folder, which is removed at the end.
    set -eu
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    export MEMFOLD_HOME="$scratch/home" MEMFOLD_STORE="$scratch/teapot-shop"

    step() {
      printf '\n$ %s\n' "$1"
      eval "$1"
    }

    memfold init "$MEMFOLD_STORE" --layout claude
    step 'memfold remember "Staging listens on port 8443, behind the VPN." --title "Staging port"'
    step 'memfold remember "Test against a real database, never a mock." --title "No database mocks" --type feedback \
        --why "A mock hid the broken migration in TEA-207." --how "Start Postgres before the suite."'
    step 'memfold remember "每週五晚上備份資料庫。" --title "備份計畫" --type reference'
    step 'memfold recall "which port does staging use?"'
    step 'memfold recall TEA-207'
    step 'memfold recall 資料庫備份時間'
    step 'memfold remember "Staging listens on port 9443, behind the VPN." --title "Staging port" --dry-run'
    step 'memfold context'
  examples/langgraph_store.py: |
    """A LangGraph graph whose long-term memory is a folder of notes. Needs `langgraph`, but no key or network."""

    import os
    import tempfile
    from pathlib import Path
    from typing import TypedDict

    from langgraph.graph import START, StateGraph
    from langgraph.runtime import Runtime

    import memfold
    from memfold.adapters.langgraph import MemfoldStore


    class Turn(TypedDict, total=False):
        customer: str
        message: str
        reply: str


    def answer(turn: Turn, runtime: Runtime) -> Turn:
        """Where a real graph would call a model, this keeps statements and looks up questions."""
        namespace = ("customers", turn["customer"])
        if not turn["message"].endswith("?"):
            runtime.store.put(namespace, "tea", {"text": turn["message"], "confirmed": True})
            return {"reply": "Noted."}
        found = runtime.store.search(namespace, query=turn["message"], limit=1)
        return {"reply": f"You told me: {found[0].value['text']}" if found else "I do not know."}


    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MEMFOLD_HOME"] = f"{scratch}/home"  # keeps this tour's catalog and history out of your own
        folder = Path(scratch, "teapot-shop")
        memfold.init(folder, layout="plain")

        with memfold.open(folder) as memory:
            graph = StateGraph(Turn).add_node(answer).add_edge(START, "answer").compile(store=MemfoldStore(memory))
            print(graph.invoke({"customer": "c-17", "message": "I drink oolong, without sugar."})["reply"])

            note = folder / "langgraph/customers/c-17/tea.md"
            print(note.read_text(encoding="utf-8"))
            memory.edit(note, replace=("oolong", "sencha"))  # any editor would do

            print(graph.invoke({"customer": "c-17", "message": "What do I drink?"})["reply"])
            print(graph.invoke({"customer": "c-18", "message": "What do I drink?"})["reply"])
  examples/python_api.py: |
    """The Python API, on the notes of a made-up shop. Everything stays in a scratch folder."""

    import os
    import tempfile
    from pathlib import Path

    import memfold

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MEMFOLD_HOME"] = f"{scratch}/home"  # keeps this tour's catalog and history out of your own
        folder = Path(scratch, "teapot-shop")
        memfold.init(folder, layout="claude")

        with memfold.open(folder) as memory:
            saved = memory.remember("Staging listens on port 8443, behind the VPN.", title="Staging port")
            memory.remember("The kiln is serviced every March.", title="Kiln service", type="reference")
            for hit in memory.recall("which port does staging use?").hits:
                print(f"recalled {hit.id}: {hit.snippet}")

            memory.edit(saved.id, replace=("8443", "9443"))
            print("edited:", memory.show(saved.id).body.strip())
            memory.undo()
            print("undone:", memory.show(saved.id).body.strip())

            try:
                memory.show("glaze-recipes")
            except memfold.MemfoldError as error:
                print(f"refused ({error.code}): {error}")

            print(memory.context().text)
