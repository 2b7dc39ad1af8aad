area: agents
cwd: agents/workspace
writes:
- before: 450872aa781994d1
folders:
- home/agents/workspace/memory/10-maps
- home/agents/workspace/memory/15-specs
- home/agents/workspace/memory/20-domains
- home/agents/workspace/memory/30-decisions
- home/agents/workspace/memory/40-research
- home/agents/workspace/memory/50-operations
- home/agents/workspace/memory/60-daily
- home/agents/workspace/memory/70-weekly
- home/agents/workspace/memory/99-archive
files:
  home/agents/_shared/knowledge/.memfold-journal/committed.json: '{"version": 1, "about": {"id": "82e534d6a4f02b8c", "time": "2026-12-31T23:15:33Z", "operation": "remember", "note": "../_shared/knowledge/masks", "undoes": null, "leader": "."}, "steps": [["masks.md", null, "9bb1f9f852aa7b5b41ddb9c4361dff266551821c50204ff1aa4686dfa12746f3", "../_shared/knowledge/masks.md", false, null]], "new_folders": [], "vacated_folders": []}'
  home/agents/_shared/knowledge/.memfold.lock: ''
  home/agents/_shared/knowledge/masks.md: |
    ---
    title: Masks
    type: fact
    created: 2026-12-31
    ---

    Wear a mask to mix glaze.
  home/agents/workspace/.memfold-journal/0.new: |
    # Memory

    ## Durable facts
    - Uphold [[_shared/knowledge/masks|Masks]].

    ## Operating state
  home/agents/workspace/.memfold-journal/0.old: |
    # Memory

    ## Durable facts

    ## Operating state
  home/agents/workspace/.memfold-journal/staged.json: '{"version": 1, "about": {"id": "82e534d6a4f02b8c", "time": "2026-12-31T23:15:33Z", "operation": "remember", "note": "../_shared/knowledge/masks", "undoes": null, "leader": "../_shared/knowledge"}, "steps": [["MEMORY.md", "3579575f0b1915b5ffca1158cb50f4c2ce28837acd3b6809638cc5d707dddd88", "1dbac230f03d3a336a9603f0ed4ab495a12892409381bea6ec80a9f68b3dfbb4", "MEMORY.md", true, null]], "new_folders": [], "vacated_folders": []}'
  home/agents/workspace/.memfold.lock: ''
  home/agents/workspace/MEMORY.md: |
    # Memory

    ## Durable facts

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
  home/shop/README.md: |
    A fictional pottery.
  memfold/config/config.toml: |
    history_days = 36500
    history_changes = 500
  memfold/config/stores/<KEY home/agents/workspace>.json: '{"version": 1, "path": "<ROOT>/home/agents/workspace"}'
  memfold/state/history/<KEY home/agents/workspace>.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time TEXT, operation TEXT, note TEXT,
        undoes INTEGER, new_folders TEXT, vacated_folders TEXT
    );
    INSERT INTO "changes" VALUES(1,'cc88856ec63e13af','2026-12-31T23:15:33Z','init','',NULL,'["memory", "memory/00-home", "memory/10-maps", "memory/15-specs", "memory/20-domains", "memory/30-decisions", "memory/40-research", "memory/50-operations", "memory/60-daily", "memory/70-weekly", "memory/99-archive"]','[]');
    CREATE TABLE files (
        change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, before TEXT, after TEXT,
        shared INTEGER, mode INTEGER, moved_from TEXT, header BLOB, hunks BLOB
    );
    INSERT INTO "files" VALUES(1,'MEMORY.md',NULL,'3579575f0b1915b5ffca1158cb50f4c2ce28837acd3b6809638cc5d707dddd88',0,NULL,NULL,X'',compress('[[0, [], ["# Memory\n", "\n", "## Durable facts\n", "\n", "## Operating state\n"], []]]'));
    INSERT INTO "files" VALUES(1,'memory/00-home/index.md',NULL,'9dddb10d547e889a062d1e8b728456d9275dc7a1e88a8253e4c6c4bcef69beac',0,NULL,NULL,X'',compress('[[0, [], ["# Home\n", "\n", "Start with [[MEMORY]]. The rest is kept by kind:\n", "\n", "- `memory/10-maps/`: where things are\n", "- `memory/15-specs/`: formal specifications\n", "- `memory/20-domains/`: what stays true of a subject\n", "- `memory/30-decisions/`: what was decided, and why\n", "- `memory/40-research/`: what was found out\n", "- `memory/50-operations/`: how things are done\n", "- `memory/60-daily/`: one note a day, only ever added to\n", "- `memory/70-weekly/`: one synthesis a week\n", "- `memory/99-archive/`: detail that no longer needs to be at hand\n"], []]]'));
    CREATE INDEX files_by_change ON files (change);
    CREATE INDEX changes_by_undoes ON changes (undoes);
    CREATE INDEX changes_by_time ON changes (time);
    DELETE FROM "sqlite_sequence";
    INSERT INTO "sqlite_sequence" VALUES('changes',1);
    COMMIT;
    PRAGMA user_version = 1;
