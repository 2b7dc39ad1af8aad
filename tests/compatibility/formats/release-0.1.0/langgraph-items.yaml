area: notes
items:
- namespace:
  - customers
  - c-17
  key: tea
  value:
    text: Drinks oolong.
    zip: '01204'
- namespace:
  - Customers
  - Zoë
  key: My Key/1
  value:
    sizes:
    - 1
    - 2.5
    - null
    note: " a\r\n"
folders: []
files:
  home/notes/.memfold.toml: |
    layout = "plain"
  home/notes/langgraph/customers/c-17/tea.md: |
    ---
    title: customers / c-17 / tea
    created: 2026-12-31T23:25:27.795656Z
    updated: 2026-12-31T23:25:27.795656Z
    langgraph:
      namespace:
      - customers
      - c-17
      key: tea
      body: text
      value:
        zip: "01204"
    ---

    Drinks oolong.
  home/notes/langgraph/customers~aabe76f1f4ec532b/zo~c6a12698582fc110/my-key-1~6c4f3c6e3513917e.md: |
    ---
    title: Customers / Zoë / My Key/1
    created: 2026-12-31T23:25:28.044261Z
    updated: 2026-12-31T23:25:28.044261Z
    langgraph:
      namespace:
      - Customers
      - Zoë
      key: My Key/1
      value:
        sizes:
        - 1
        - 2.5
        - null
        note: " a\r\n"
    ---
  home/shop/README.md: |
    A fictional pottery.
  memfold/config/config.toml: |
    history_days = 36500
    history_changes = 500
  memfold/config/stores/<KEY home/notes>.json: '{"version": 1, "path": "<ROOT>/home/notes"}'
  memfold/state/history/<KEY home/notes>.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time TEXT, operation TEXT, note TEXT,
        undoes INTEGER, new_folders TEXT, vacated_folders TEXT
    );
    INSERT INTO "changes" VALUES(1,'82cbafb222acdeff','2026-12-31T23:25:24Z','init','',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(2,'fe3df4f80c2981b6','2026-12-31T23:25:27Z','remember','langgraph/customers/c-17/tea',NULL,'["langgraph", "langgraph/customers", "langgraph/customers/c-17"]','[]');
    INSERT INTO "changes" VALUES(3,'2dba51418a98cab4','2026-12-31T23:25:28Z','remember','langgraph/customers~aabe76f1f4ec532b/zo~c6a12698582fc110/my-key-1~6c4f3c6e3513917e',NULL,'["langgraph/customers~aabe76f1f4ec532b", "langgraph/customers~aabe76f1f4ec532b/zo~c6a12698582fc110"]','[]');
    CREATE TABLE files (
        change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, before TEXT, after TEXT,
        shared INTEGER, mode INTEGER, moved_from TEXT, header BLOB, hunks BLOB
    );
    INSERT INTO "files" VALUES(1,'.memfold.toml',NULL,'7f52296768308925139b9faadd7e9d933cd0f472c8feeb630daa0b5c1a19796a',0,NULL,NULL,X'',compress('[[0, [], ["layout = \"plain\"\n"], []]]'));
    INSERT INTO "files" VALUES(2,'langgraph/customers/c-17/tea.md',NULL,'9466e5478209b197c91ff4b8112cc18269d6f0e9774de909bf9f7b189772448a',0,NULL,NULL,CAST('---
    title: customers / c-17 / tea
    created: 2026-12-31T23:25:27.795656Z
    updated: 2026-12-31T23:25:27.795656Z
    langgraph:
      namespace:
      - customers
      - c-17
      key: tea
      body: text
      value:
        zip: "01204"
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: customers / c-17 / tea\n", "created: 2026-12-31T23:25:27.795656Z\n", "updated: 2026-12-31T23:25:27.795656Z\n", "langgraph:\n", "  namespace:\n", "  - customers\n", "  - c-17\n", "  key: tea\n", "  body: text\n", "  value:\n", "    zip: \"01204\"\n", "---\n", "\n", "Drinks oolong.\n"], []]]'));
    INSERT INTO "files" VALUES(3,'langgraph/customers~aabe76f1f4ec532b/zo~c6a12698582fc110/my-key-1~6c4f3c6e3513917e.md',NULL,'0adbc725b140038ea82e9636f77ca7803b511aa90b90dd5f222c536b8cebbd35',0,NULL,NULL,CAST('---
    title: Customers / Zoë / My Key/1
    created: 2026-12-31T23:25:28.044261Z
    updated: 2026-12-31T23:25:28.044261Z
    langgraph:
      namespace:
      - Customers
      - Zoë
      key: My Key/1
      value:
        sizes:
        - 1
        - 2.5
        - null
        note: " a\r\n"
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Customers / Zo\u00eb / My Key/1\n", "created: 2026-12-31T23:25:28.044261Z\n", "updated: 2026-12-31T23:25:28.044261Z\n", "langgraph:\n", "  namespace:\n", "  - Customers\n", "  - Zo\u00eb\n", "  key: My Key/1\n", "  value:\n", "    sizes:\n", "    - 1\n", "    - 2.5\n", "    - null\n", "    note: \" a\\r\\n\"\n", "---\n"], []]]'));
    CREATE INDEX files_by_change ON files (change);
    CREATE INDEX changes_by_undoes ON changes (undoes);
    CREATE INDEX changes_by_time ON changes (time);
    DELETE FROM "sqlite_sequence";
    INSERT INTO "sqlite_sequence" VALUES('changes',3);
    COMMIT;
    PRAGMA user_version = 1;
