area: agents
cwd: agents/workspace
layout: tiered
notes:
- ../_shared/knowledge/masks
- ../_shared/knowledge/vent
- MEMORY
- memory/00-home/index
- memory/20-domains/firing
- memory/20-domains/new-kiln-day
- memory/60-daily/2026-12-31
- memory/70-weekly/2026-53
history:
- 17 weekly
- 16 forget
- 15 remember
- 14 remember
- 13 checkpoint
- 12 forget
- 11 remember
- 10 merge
- 9 remember
- 8 move
- 6 undo
- 5 edit
- 4 edit
- 3 remember
- 2 remember
- 1 init
token: memfold_RK5VSFnDE4Qg8RcKCkotf3f6pa-yak5-_SzSIBfCqYI
writes:
- command: init . --layout tiered
  before: 58f1f4f8e23c1bb9
- command: remember "The kiln fires on Fridays." --title "Kiln day" --type domain
  before: 450872aa781994d1
- command: remember "Celadon 青瓷 needs the [[kiln-day]]." --title Glaze --type domain
  before: 1fc15e8028ad97ad
- command: edit "memory/20-domains/kiln-day" --replace Fridays Mondays --set checked=true
  before: cfa74776db4ca40b
- command: move "memory/20-domains/kiln-day" memory/20-domains/firing
  before: 5ab698ca1cc2bf49
- command: remember "Ash comes from the bakery." --title Ash --type domain
  before: ccf25a0ff4c34d3e
- command: merge memory/20-domains/glaze memory/20-domains/ash --into memory/20-domains/glaze
  before: 370951c6230e26e4
- command: remember "The kiln fires on Sundays." --title "New kiln day" --supersedes memory/20-domains/firing --type domain
  before: 540c816e30e5ed2b
- command: forget memory/20-domains/glaze --reason "no longer made"
  before: 1f0dd582e748fb57
- command: checkpoint --trigger task-complete --daily "Relined it." --fact "Cones are in bin 4." --shared "Vent."
  before: 8a93e7c24b6734e1
- command: remember "Ships on Monday." --type state --title "Clay order"
  before: f8dbb12963c3a0a4
- command: remember "Wear a mask to mix glaze." --title Masks --scope both
  before: 648d694449c5b803
- command: forget "Clay order" --reason arrived
  before: df990003d6acd8de
- command: weekly --summary "A week of kiln repairs."
  before: 5042bbd00d60f4d6
folders:
- home/agents/workspace/memory/10-maps
- home/agents/workspace/memory/15-specs
- home/agents/workspace/memory/30-decisions
- home/agents/workspace/memory/40-research
- home/agents/workspace/memory/50-operations
- home/agents/workspace/memory/99-archive
files:
  home/agents/_shared/knowledge/masks.md: |
    ---
    title: Masks
    type: fact
    created: 2026-12-31
    ---

    Wear a mask to mix glaze.
  home/agents/_shared/knowledge/vent.md: |
    ---
    title: Vent
    type: fact
    created: 2026-12-31
    ---

    Vent.
  home/agents/workspace/MEMORY.md: |
    # Memory

    ## Durable facts
    - Cones are in bin 4.
    - Uphold [[_shared/knowledge/masks|Masks]].

    ## Operating state
  home/agents/workspace/memory/00-home/index.md: |
    # Home

    Start with [[MEMORY]]. The rest is kept by kind:

    - `memory/10-maps/`: where things are
    - `memory/15-specs/`: formal specifications
    - `memory/20-domains/`: what stays true of a subject
    - `memory/30-decisions/`: what was decided, and why
    - `memory/40-research/`: what was found out
    - `memory/50-operations/`: how things are done
    - `memory/60-daily/`: one note a day, only ever added to
    - `memory/70-weekly/`: one synthesis a week
    - `memory/99-archive/`: detail that no longer needs to be at hand
  home/agents/workspace/memory/20-domains/firing.md: |
    ---
    title: Kiln day
    type: domain
    created: 2026-12-31
    checked: true
    superseded_by: "[[memory/20-domains/new-kiln-day]]"
    valid_until: 2026-12-31
    ---

    The kiln fires on Mondays.
  home/agents/workspace/memory/20-domains/new-kiln-day.md: |
    ---
    title: New kiln day
    type: domain
    created: 2026-12-31
    supersedes: "[[memory/20-domains/firing]]"
    valid_from: 2026-12-31
    ---

    The kiln fires on Sundays.
  home/agents/workspace/memory/60-daily/2026-12-31.md: |
    # 2026-12-31
    - 23:15 (task-complete) Relined it.
    - 23:15 Closed (arrived): **Clay order:** Ships on Monday.
  home/agents/workspace/memory/70-weekly/2026-53.md: |
    # Week 2026-53 (2026-12-28 to 2027-01-03)

    ## Summary

    A week of kiln repairs.

    ## Days

    - [[2026-12-31]]
  home/shop/README.md: |
    A fictional pottery.
  memfold/config/config.toml: |
    history_days = 36500
    history_changes = 500
  memfold/config/stores/<KEY home/agents/workspace>.json: '{"version": 1, "path": "<ROOT>/home/agents/workspace"}'
  memfold/config/tokens/<KEY home/agents/workspace>.json: |-
    {
     "version": 1,
     "tokens": [
      {
       "id": "fdd5a383",
       "name": "dashboard",
       "scope": "write",
       "created": "2026-12-31T23:15:26Z",
       "expires": null,
       "sha256": "757f10ba5b142883307ff252d957cc5e804017de72e1d71ac6bb0073c8925e1c"
      }
     ]
    }
  memfold/state/history/<KEY home/agents/workspace>.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time TEXT, operation TEXT, note TEXT,
        undoes INTEGER, new_folders TEXT, vacated_folders TEXT
    );
    INSERT INTO "changes" VALUES(1,'733b8de73f37c5fb','2026-12-31T23:15:11Z','init','',NULL,'["memory", "memory/00-home", "memory/10-maps", "memory/15-specs", "memory/20-domains", "memory/30-decisions", "memory/40-research", "memory/50-operations", "memory/60-daily", "memory/70-weekly", "memory/99-archive"]','[]');
    INSERT INTO "changes" VALUES(2,'d9e549661ad8c33a','2026-12-31T23:15:12Z','remember','memory/20-domains/kiln-day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(3,'0ac778eab8eac53b','2026-12-31T23:15:13Z','remember','memory/20-domains/glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(4,'383ef54075dea06e','2026-12-31T23:15:13Z','edit','memory/20-domains/kiln-day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(5,'ff8df64cc752bb94','2026-12-31T23:15:14Z','edit','memory/20-domains/glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(6,'0c30c7789fb2dce8','2026-12-31T23:15:15Z','undo','memory/20-domains/glaze',5,'[]','[]');
    INSERT INTO "changes" VALUES(8,'6de4ba5fea38780d','2026-12-31T23:15:17Z','move','memory/20-domains/firing',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(9,'f756ae22face45c2','2026-12-31T23:15:18Z','remember','memory/20-domains/ash',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(10,'ebc58b14d30f45b7','2026-12-31T23:15:18Z','merge','memory/20-domains/glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(11,'e42ec60b12524b6c','2026-12-31T23:15:19Z','remember','memory/20-domains/new-kiln-day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(12,'b0f81899664d4a26','2026-12-31T23:15:20Z','forget','memory/20-domains/glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(13,'2080079868713ab9','2026-12-31T23:15:21Z','checkpoint','memory/60-daily/2026-12-31#^f5c400',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(14,'ac669957e2b5f0cf','2026-12-31T23:15:22Z','remember','MEMORY#^clay-order',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(15,'730ae226667e35d8','2026-12-31T23:15:23Z','remember','../_shared/knowledge/masks',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(16,'3adb16c58c1516c8','2026-12-31T23:15:24Z','forget','MEMORY#^clay-order',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(17,'50515951993e664c','2026-12-31T23:15:25Z','weekly','memory/70-weekly/2026-53',NULL,'[]','[]');
    CREATE TABLE files (
        change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, before TEXT, after TEXT,
        shared INTEGER, mode INTEGER, moved_from TEXT, header BLOB, hunks BLOB
    );
    INSERT INTO "files" VALUES(1,'MEMORY.md',NULL,'3579575f0b1915b5ffca1158cb50f4c2ce28837acd3b6809638cc5d707dddd88',0,NULL,NULL,X'',compress('[[0, [], ["# Memory\n", "\n", "## Durable facts\n", "\n", "## Operating state\n"], []]]'));
    INSERT INTO "files" VALUES(1,'memory/00-home/index.md',NULL,'9dddb10d547e889a062d1e8b728456d9275dc7a1e88a8253e4c6c4bcef69beac',0,NULL,NULL,X'',compress('[[0, [], ["# Home\n", "\n", "Start with [[MEMORY]]. The rest is kept by kind:\n", "\n", "- `memory/10-maps/`: where things are\n", "- `memory/15-specs/`: formal specifications\n", "- `memory/20-domains/`: what stays true of a subject\n", "- `memory/30-decisions/`: what was decided, and why\n", "- `memory/40-research/`: what was found out\n", "- `memory/50-operations/`: how things are done\n", "- `memory/60-daily/`: one note a day, only ever added to\n", "- `memory/70-weekly/`: one synthesis a week\n", "- `memory/99-archive/`: detail that no longer needs to be at hand\n"], []]]'));
    INSERT INTO "files" VALUES(2,'memory/20-domains/kiln-day.md',NULL,'ae5ce0dd5e4a6296933ba753f689c12150c69d39552999e2d54a534740f0bfe6',0,NULL,NULL,CAST('---
    title: Kiln day
    type: domain
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Kiln day\n", "type: domain\n", "created: 2026-12-31\n", "---\n", "\n", "The kiln fires on Fridays.\n"], []]]'));
    INSERT INTO "files" VALUES(3,'memory/20-domains/glaze.md',NULL,'c78fc5dbd1861fced1bd7728ce732aed055020c78ababd6081759db2a230f85b',0,NULL,NULL,CAST('---
    title: Glaze
    type: domain
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Glaze\n", "type: domain\n", "created: 2026-12-31\n", "---\n", "\n", "Celadon \u9752\u74f7 needs the [[kiln-day]].\n"], []]]'));
    INSERT INTO "files" VALUES(4,'memory/20-domains/kiln-day.md','ae5ce0dd5e4a6296933ba753f689c12150c69d39552999e2d54a534740f0bfe6','a42b7616e5c67eaf82b97ddd6b9d15b5f45641e4c345b16687d42c11802d3ecd',0,420,NULL,CAST('---
    title: Kiln day
    type: domain
    created: 2026-12-31
    checked: true
    ---
    ' AS BLOB),compress('[[4, [], ["checked: true\n"], [1518822310, 4103116896, 2079383502, 2854292027]], [7, ["The kiln fires on Fridays.\n"], ["The kiln fires on Mondays.\n"], [2854292027, 136064739, 1518822310, 4103116896, 2079383502, 2854292027]]]'));
    INSERT INTO "files" VALUES(5,'memory/20-domains/glaze.md','c78fc5dbd1861fced1bd7728ce732aed055020c78ababd6081759db2a230f85b','1511ee813d44c13d952607ca2512850690a4a25d106c4fe528203106663e712f',0,420,NULL,CAST('---
    title: Glaze
    type: domain
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[7, [], ["\n", "Stir it first.\n"], [1515289592, 2854292027, 1518822310, 4103116896, 2608839584, 2854292027]]]'));
    INSERT INTO "files" VALUES(6,'memory/20-domains/glaze.md','1511ee813d44c13d952607ca2512850690a4a25d106c4fe528203106663e712f','c78fc5dbd1861fced1bd7728ce732aed055020c78ababd6081759db2a230f85b',0,420,NULL,CAST('---
    title: Glaze
    type: domain
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[7, ["\n", "Stir it first.\n"], [], [1515289592, 2854292027, 1518822310, 4103116896, 2608839584, 2854292027]]]'));
    INSERT INTO "files" VALUES(8,'memory/20-domains/kiln-day.md','a42b7616e5c67eaf82b97ddd6b9d15b5f45641e4c345b16687d42c11802d3ecd',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "title: Kiln day\n", "type: domain\n", "created: 2026-12-31\n", "checked: true\n", "---\n", "\n", "The kiln fires on Mondays.\n"], [], []]]'));
    INSERT INTO "files" VALUES(8,'memory/20-domains/firing.md',NULL,'a42b7616e5c67eaf82b97ddd6b9d15b5f45641e4c345b16687d42c11802d3ecd',0,NULL,'memory/20-domains/kiln-day.md',CAST('---
    title: Kiln day
    type: domain
    created: 2026-12-31
    checked: true
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Kiln day\n", "type: domain\n", "created: 2026-12-31\n", "checked: true\n", "---\n", "\n", "The kiln fires on Mondays.\n"], []]]'));
    INSERT INTO "files" VALUES(8,'memory/20-domains/glaze.md','c78fc5dbd1861fced1bd7728ce732aed055020c78ababd6081759db2a230f85b','42ca27cb709ae7b31606bbfd13eb9aa066a461aa5ec6e6b3db65b623c975295a',0,420,NULL,CAST('---
    title: Glaze
    type: domain
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[6, ["Celadon \u9752\u74f7 needs the [[kiln-day]].\n"], ["Celadon \u9752\u74f7 needs the [[firing]].\n"], [2854292027, 1518822310, 4103116896, 2608839584, 2854292027]]]'));
    INSERT INTO "files" VALUES(9,'memory/20-domains/ash.md',NULL,'4f4a9b7c77ffb5a8e59a29cf7e1b6a0d1c6c3bf331bd7170bf0eca0b17c312d6',0,NULL,NULL,CAST('---
    title: Ash
    type: domain
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Ash\n", "type: domain\n", "created: 2026-12-31\n", "---\n", "\n", "Ash comes from the bakery.\n"], []]]'));
    INSERT INTO "files" VALUES(10,'memory/20-domains/glaze.md','42ca27cb709ae7b31606bbfd13eb9aa066a461aa5ec6e6b3db65b623c975295a','ff11d98ef02ccdf6dc2f7538e245e0c207fba9b5fc03519acb1706f155deb391',0,420,NULL,CAST('---
    title: Glaze
    type: domain
    created: 2026-12-31
    aliases: [Ash]
    ---
    ' AS BLOB),compress('[[4, [], ["aliases: [Ash]\n"], [1518822310, 4103116896, 2608839584, 2854292027]], [8, [], ["\n", "Ash comes from the bakery.\n"], [3700423451, 2854292027, 3494454040, 1518822310, 4103116896, 2608839584, 2854292027]]]'));
    INSERT INTO "files" VALUES(10,'memory/20-domains/ash.md','4f4a9b7c77ffb5a8e59a29cf7e1b6a0d1c6c3bf331bd7170bf0eca0b17c312d6',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "title: Ash\n", "type: domain\n", "created: 2026-12-31\n", "---\n", "\n", "Ash comes from the bakery.\n"], [], []]]'));
    INSERT INTO "files" VALUES(11,'memory/20-domains/firing.md','a42b7616e5c67eaf82b97ddd6b9d15b5f45641e4c345b16687d42c11802d3ecd','2c8297f2608600c854951c36ea18a10291b7d444bf77d271536db967890c26dc',0,420,NULL,CAST('---
    title: Kiln day
    type: domain
    created: 2026-12-31
    checked: true
    superseded_by: "[[memory/20-domains/new-kiln-day]]"
    valid_until: 2026-12-31
    ---
    ' AS BLOB),compress('[[5, [], ["superseded_by: \"[[memory/20-domains/new-kiln-day]]\"\n", "valid_until: 2026-12-31\n"], [136064739, 1518822310, 4103116896, 2079383502, 2854292027]]]'));
    INSERT INTO "files" VALUES(11,'memory/20-domains/new-kiln-day.md',NULL,'7a33bbfd9a0eae4ddcfae2592d88bd064a966e9baa84f448fdc2677e54015b23',0,NULL,NULL,CAST('---
    title: New kiln day
    type: domain
    created: 2026-12-31
    supersedes: "[[memory/20-domains/firing]]"
    valid_from: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: New kiln day\n", "type: domain\n", "created: 2026-12-31\n", "supersedes: \"[[memory/20-domains/firing]]\"\n", "valid_from: 2026-12-31\n", "---\n", "\n", "The kiln fires on Sundays.\n"], []]]'));
    INSERT INTO "files" VALUES(12,'memory/20-domains/glaze.md','ff11d98ef02ccdf6dc2f7538e245e0c207fba9b5fc03519acb1706f155deb391',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "title: Glaze\n", "type: domain\n", "created: 2026-12-31\n", "aliases: [Ash]\n", "---\n", "\n", "Celadon \u9752\u74f7 needs the [[firing]].\n", "\n", "Ash comes from the bakery.\n"], [], []]]'));
    INSERT INTO "files" VALUES(13,'memory/60-daily/2026-12-31.md',NULL,'a8822768e4f6f3570ceadc4aa3e227401d16affbf90f091181493c66bfb6b0a9',1,NULL,NULL,X'',compress('[[0, [], ["# 2026-12-31\n", "- 23:15 (task-complete) Relined it.\n"], []]]'));
    INSERT INTO "files" VALUES(13,'MEMORY.md','3579575f0b1915b5ffca1158cb50f4c2ce28837acd3b6809638cc5d707dddd88','b813e34610a6db58675941e63454d7d0b8f0c2c34321e29b20877abca93149e3',1,420,NULL,X'',compress('[[3, [], ["- Cones are in bin 4.\n"], [2851315812, 2170885088]]]'));
    INSERT INTO "files" VALUES(13,'../_shared/knowledge/vent.md',NULL,'d73d060a6b0c517d79948ceca6ab766cfdbabe6fe0fa5e98943290596a7e0b8c',0,NULL,NULL,CAST('---
    title: Vent
    type: fact
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Vent\n", "type: fact\n", "created: 2026-12-31\n", "---\n", "\n", "Vent.\n"], []]]'));
    INSERT INTO "files" VALUES(14,'MEMORY.md','b813e34610a6db58675941e63454d7d0b8f0c2c34321e29b20877abca93149e3','09dfce2e6fabc5d885dceea6962f35b19f031cbba91bc2d028aab22dd6288c69',1,420,NULL,X'',compress('[[6, [], ["- **Clay order:** Ships on Monday. ^clay-order\n"], [1647935048, 3927381443, 2851315812, 2170885088]]]'));
    INSERT INTO "files" VALUES(15,'../_shared/knowledge/masks.md',NULL,'9bb1f9f852aa7b5b41ddb9c4361dff266551821c50204ff1aa4686dfa12746f3',0,NULL,NULL,CAST('---
    title: Masks
    type: fact
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Masks\n", "type: fact\n", "created: 2026-12-31\n", "---\n", "\n", "Wear a mask to mix glaze.\n"], []]]'));
    INSERT INTO "files" VALUES(15,'MEMORY.md','09dfce2e6fabc5d885dceea6962f35b19f031cbba91bc2d028aab22dd6288c69','7b1991e6f7861d94675a1465e0c95be0c69f1bf273de0e7892fd8396268f3cb2',1,420,NULL,X'',compress('[[4, [], ["- Uphold [[_shared/knowledge/masks|Masks]].\n"], [3927381443, 2851315812, 2170885088]]]'));
    INSERT INTO "files" VALUES(16,'memory/60-daily/2026-12-31.md','a8822768e4f6f3570ceadc4aa3e227401d16affbf90f091181493c66bfb6b0a9','2ac9161a1d566ab5d0d82d8e34911977bb55a64646dce879c7c550aaf16b7458',1,420,NULL,X'',compress('[[2, [], ["- 23:15 Closed (arrived): **Clay order:** Ships on Monday.\n"], [3751359482, 888869186]]]'));
    INSERT INTO "files" VALUES(16,'MEMORY.md','7b1991e6f7861d94675a1465e0c95be0c69f1bf273de0e7892fd8396268f3cb2','8a40d21532792c717893ef171447285e43d6edbff6ed84ed3f43d294acd180c1',1,420,NULL,X'',compress('[[7, ["- **Clay order:** Ships on Monday. ^clay-order\n"], [], [1647935048, 632690342, 3927381443, 2851315812, 2170885088]]]'));
    INSERT INTO "files" VALUES(17,'memory/70-weekly/2026-53.md',NULL,'3e78cf7cbb97cd04faa8aca20b28832f696dc59961bb1ce4b775775aca656442',1,NULL,NULL,X'',compress('[[0, [], ["# Week 2026-53 (2026-12-28 to 2027-01-03)\n", "\n", "## Summary\n", "\n", "A week of kiln repairs.\n", "\n", "## Days\n", "\n", "- [[2026-12-31]]\n"], []]]'));
    CREATE INDEX files_by_change ON files (change);
    CREATE INDEX changes_by_undoes ON changes (undoes);
    CREATE INDEX changes_by_time ON changes (time);
    DELETE FROM "sqlite_sequence";
    INSERT INTO "sqlite_sequence" VALUES('changes',17);
    COMMIT;
    PRAGMA user_version = 1;
