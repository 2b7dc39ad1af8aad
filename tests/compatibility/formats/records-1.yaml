given: clay
made: '2026-12-31T23:24:46'
folders: []
files:
  home/.claude/projects/<SLUG>-home-shop/memory/MEMORY.md: |
    - [Kiln](kiln.md) — The kiln fires on Fridays.
  home/.claude/projects/<SLUG>-home-shop/memory/kiln.md: |
    ---
    name: kiln
    description: The kiln fires on Fridays.
    metadata:
      type: project
    ---

    The kiln fires on Fridays.
  home/notes/clay.md: |
    The clay is red.
  home/notes/glaze.md: |
    ---
    title: Glaze
    created: 2026-12-31
    ---

    The glaze is green.
  home/notes.duckdb: |
    A copy.
  home/shop/README.md: |
    A fictional pottery.
  memfold/config/config.toml: |
    history_days = 36500
    history_changes = 500
  memfold/config/conversations-announced.json: '{"version": 1}'
  memfold/config/stores/<KEY home/.claude/projects/<SLUG>-home-shop/memory>.json: '{"version": 1, "path": "<ROOT>/home/.claude/projects/<SLUG>-home-shop/memory"}'
  memfold/cache/catalogs/all-offers/<KEY home/shop>.jsonl: |
    [1798759485.435259, "codex", "a", "session-start", [["<ROOT>/home/.claude/projects/<SLUG>-home-shop/memory", "start", ["kiln"]]]]
  memfold/state/conversations/CONVERSATION: '[["1fd83029fdb6", "9ca32e76dc8d", "0c853cf56bd0", "fdcbb8cbfd28", "130f32d36426", "b79d64844a51"], {"session-start": 1798759485.2791781, "compaction": 1798759485.6312807}, ["compaction"]]'
  memfold/state/derived/<KEY home/notes>.json: '{"version": 1, "folders": ["21e070-18f67a375a272899"], "files": {"<ROOT>/home/notes.duckdb": ["3d808208b320ea09f66a9d33805ff97ef0306d2e3cf60aee374f4c33de6445e3"]}}'
  memfold/state/forgotten.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE hashes (hash BLOB PRIMARY KEY, length INTEGER, anchor BLOB, offset INTEGER);
    INSERT INTO "hashes" VALUES(X'DB101F3164892E72C9FFE9EA',8,X'6562',4);
    CREATE TABLE salt (value BLOB);
    INSERT INTO "salt" VALUES(X'CD4364BC14AFB72CFC284A7E28E15586');
    COMMIT;
    PRAGMA user_version = 1;
  memfold/state/history/<KEY home/notes>.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE changes (
            number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time TEXT, operation TEXT, note TEXT,
            undoes INTEGER, new_folders TEXT, vacated_folders TEXT
        , earlier_notes INTEGER);
    INSERT INTO "changes" VALUES(1,'18f67a37783870f3.<KEY home/shop>?.a0100e591d86fdac','2026-12-31T23:24:39Z','remember','glaze',NULL,'[]','[]',NULL);
    CREATE TABLE files (
            change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, before TEXT, after TEXT,
            shared INTEGER, mode INTEGER, moved_from TEXT, header BLOB, hunks BLOB
        );
    INSERT INTO "files" VALUES(1,'glaze.md',NULL,'94054882b22877924542c27d40ee4bfdc043f900639cb8b33e9e73f88e893655',0,NULL,NULL,CAST('---
    title: Glaze
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Glaze\n", "created: 2026-12-31\n", "---\n", "\n", "The glaze is green.\n"], []]]'));
    CREATE INDEX files_by_change ON files (change);
    CREATE INDEX changes_by_undoes ON changes (undoes);
    CREATE INDEX changes_by_time ON changes (time)
        ;
    DELETE FROM "sqlite_sequence";
    INSERT INTO "sqlite_sequence" VALUES('changes',1);
    COMMIT;
    PRAGMA user_version = 2;
  memfold/state/history/<KEY home/.claude/projects/<SLUG>-home-shop/memory>.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE changes (
            number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time TEXT, operation TEXT, note TEXT,
            undoes INTEGER, new_folders TEXT, vacated_folders TEXT
        , earlier_notes INTEGER);
    INSERT INTO "changes" VALUES(1,'18f67a379a0777ed.<KEY home/shop>.c948211e4d2c9af3','2026-12-31T23:24:40Z','remember','spare-key',NULL,'[]','[]',0);
    INSERT INTO "changes" VALUES(2,'18f67a37b535b910.<KEY home/shop>.a91630f7c471924a','2026-12-31T23:24:40Z','forget','spare-key',NULL,'[]','[]',NULL);
    INSERT INTO "changes" VALUES(3,'18f67a37e3913e2f.<KEY home/shop>.8f7585ce367643b6','2026-12-31T23:24:41Z','remember','kiln',NULL,'[]','[]',NULL);
    CREATE TABLE files (
            change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, before TEXT, after TEXT,
            shared INTEGER, mode INTEGER, moved_from TEXT, header BLOB, hunks BLOB
        );
    INSERT INTO "files" VALUES(1,'spare-key.md',NULL,'9db25aa92f1b2938a7e577c892e5249f53f5db862d842a85168a607f456bbbb6',0,NULL,NULL,CAST('---
    name: spare-key
    description: The spare key hangs behind the blue door.
    metadata:
      type: project
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "name: spare-key\n", "description: The spare key hangs behind the blue door.\n", "metadata:\n", "  type: project\n", "---\n", "\n", "The spare key hangs behind the blue door.\n"], []]]'));
    INSERT INTO "files" VALUES(1,'MEMORY.md',NULL,'567d2fdfedd3aab05c31baaca219d94dcf8a08ca70aeeb144e6f7e3ae2e7ec80',1,NULL,NULL,X'',compress('[[0, [], ["- [Spare key](spare-key.md) \u2014 The spare key hangs behind the blue door.\n"], []]]'));
    INSERT INTO "files" VALUES(2,'spare-key.md','9db25aa92f1b2938a7e577c892e5249f53f5db862d842a85168a607f456bbbb6',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "name: spare-key\n", "description: The spare key hangs behind the blue door.\n", "metadata:\n", "  type: project\n", "---\n", "\n", "The spare key hangs behind the blue door.\n"], [], []]]'));
    INSERT INTO "files" VALUES(2,'MEMORY.md','567d2fdfedd3aab05c31baaca219d94dcf8a08ca70aeeb144e6f7e3ae2e7ec80','e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855',1,420,NULL,X'',compress('[[0, ["- [Spare key](spare-key.md) \u2014 The spare key hangs behind the blue door.\n"], [], []]]'));
    INSERT INTO "files" VALUES(3,'kiln.md',NULL,'e709797df57f17ea2fa6949747280a2bf3f5b95a36dabfbb5e6fd539a2d726fe',0,NULL,NULL,CAST('---
    name: kiln
    description: The kiln fires on Fridays.
    metadata:
      type: project
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "name: kiln\n", "description: The kiln fires on Fridays.\n", "metadata:\n", "  type: project\n", "---\n", "\n", "The kiln fires on Fridays.\n"], []]]'));
    INSERT INTO "files" VALUES(3,'MEMORY.md','e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855','e4a98b80cf118e646aeb4f02911f0707b6394ca4114d5ac60316b4ba14d58494',1,420,NULL,X'',compress('[[0, [], ["- [Kiln](kiln.md) \u2014 The kiln fires on Fridays.\n"], []]]'));
    CREATE INDEX files_by_change ON files (change);
    CREATE INDEX changes_by_undoes ON changes (undoes);
    CREATE INDEX changes_by_time ON changes (time)
        ;
    DELETE FROM "sqlite_sequence";
    INSERT INTO "sqlite_sequence" VALUES('changes',3);
    COMMIT;
    PRAGMA user_version = 2;
  memfold/state/history-folders.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE folders (history TEXT PRIMARY KEY, path TEXT, identity TEXT);
    INSERT INTO "folders" VALUES('<KEY home/notes>','<ROOT>/home/notes','21e070-18f67a375a272899');
    INSERT INTO "folders" VALUES('<KEY home/.claude/projects/<SLUG>-home-shop/memory>','<ROOT>/home/.claude/projects/<SLUG>-home-shop/memory','21e094-18f67a37955b9c87');
    CREATE INDEX folders_by_path ON folders (path);
    CREATE INDEX folders_by_identity ON folders (identity);
    COMMIT;
    PRAGMA user_version = 1;
  memfold/state/hooks/failures.jsonl: |
    ["2026-12-31T23:24:45Z", "checkpoint", "codex", "`Lunch` is no compaction, failure or session end. See `memfold hook --help`."]
  memfold/state/ledgers/<KEY home/shop>.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE given_ids (hash BLOB PRIMARY KEY, root TEXT, time INTEGER);
    INSERT INTO "given_ids" VALUES(X'E919CD4E9F5C92FF0A0AABB6','<ROOT>/home/notes',1798759483);
    CREATE TABLE numbers (change TEXT PRIMARY KEY, number INTEGER);
    INSERT INTO "numbers" VALUES('18f67a379a0777ed.<KEY home/shop>.c948211e4d2c9af3',1);
    INSERT INTO "numbers" VALUES('18f67a37b535b910.<KEY home/shop>.a91630f7c471924a',2);
    INSERT INTO "numbers" VALUES('18f67a37e3913e2f.<KEY home/shop>.8f7585ce367643b6',3);
    CREATE TABLE written (root TEXT PRIMARY KEY);
    COMMIT;
    PRAGMA user_version = 1;
  memfold/state/viewer/<KEY home/shop>: 0123456789abcdef0123456789abcdef
