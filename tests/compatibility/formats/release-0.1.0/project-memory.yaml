area: shop
cwd: shop
layout: okf
notes:
- areas/sensor-feed
- issues/KILN-7
- references/KILN-7-snapshot
- runs/KILN-7-20261231-231528-34fe
history:
- 4 sync-docs
- 3 edit
- 2 remember
- 1 capture
token: memfold_4KZdxx_E4k37Wv4ZeDYzrzpPyAEp5XFZURpJpDQA_pQ
writes:
- command: capture KILN-7 --source-file ~/issues.yaml
  before: 05e6c08ac037388d
- command: remember "Timed out in the migration." --type run-summary --issue KILN-7
  before: 4f0f516971da5ef6
- command: edit KILN-7 --set visibility=public
  before: b5e3ef77f67e4aac
- command: sync-docs
  before: 71530d3695bd9098
folders: []
files:
  home/issues.yaml: |
    issues:
      - {identifier: KILN-7, title: Read the thermocouple, state: Done, labels: ["area:sensor-feed"]}
  home/shop/.opensymphony/memory/areas/index.md: |
    # Area-memory-node

    * [Sensor feed](sensor-feed.md) - The captured work of this area, newest first.
  home/shop/.opensymphony/memory/areas/sensor-feed.md: |
    ---
    type: area-memory-node
    title: Sensor feed
    description: The captured work of this area, newest first.
    tags: [area]
    timestamp: 2026-12-31T23:15:27Z
    opensymphony:
      visibility: private
      kind: area_memory_node
      schema_version: 1
      scope_refs:
        - kind: area
          id: sensor-feed
          label: Sensor feed
      confidence: 90
    ---

    <!-- BEGIN OPENSYMPHONY MANAGED ISSUE LIST -->

    # Sensor feed

    - [KILN-7: Read the thermocouple](/issues/KILN-7.md)

    <!-- END OPENSYMPHONY MANAGED ISSUE LIST -->
  home/shop/.opensymphony/memory/index.md: |
    ---
    okf_version: "0.1"
    ---

    # Index

    # Folders

    * [areas](areas/index.md)
    * [issues](issues/index.md)
    * [references](references/index.md)

    # Run-summary

    * [Timed out in the migration](runs/KILN-7-20261231-231528-34fe.md) - Timed out in the migration.
  home/shop/.opensymphony/memory/issues/KILN-7.md: |
    ---
    type: issue-capsule
    title: "KILN-7: Read the thermocouple"
    description: "What was done for KILN-7: Read the thermocouple"
    tags: [sensor-feed]
    timestamp: 2026-12-31T23:15:27Z
    issue: KILN-7
    state: Done
    labels: ["area:sensor-feed"]
    areas: [sensor-feed]
    captured_at: 2026-12-31T23:15:27Z
    opensymphony:
      visibility: public
      kind: issue_capsule
      schema_version: 1
      scope_refs:
        - kind: work_item
          id: KILN-7
          label: Read the thermocouple
        - kind: area
          id: sensor-feed
      source_refs:
        - kind: linear_issue
          id: KILN-7
      source_hash: ea8d1ceb774a1f29768cf348cc873a88ab6bfe8c8e3f99f0a222fa0c88351641
      warnings: [No pull request was found for KILN-7.]
      docs_sync:
        status: synced
    ---

    <!-- BEGIN OPENSYMPHONY MANAGED ISSUE CAPSULE -->

    # KILN-7: Read the thermocouple

    ## Original intent

    Read the thermocouple [1]

    ## Relationships

    - Area: [sensor-feed](/areas/sensor-feed.md)

    ## Outcome

    None recorded.

    ## Decisions and actions

    None recorded.

    ## Validation evidence

    None recorded.

    ## Review and rework

    None recorded.

    ## Follow-ups and risks

    None recorded.

    ## Documentation impact

    - docs/sensor-feed.md

    ## Capture warnings

    - No pull request was found for KILN-7.

    ## Citations

    [1] KILN-7, in the tracker

    [2] [Source snapshot of KILN-7](/references/KILN-7-snapshot.md)

    <!-- END OPENSYMPHONY MANAGED ISSUE CAPSULE -->
  home/shop/.opensymphony/memory/issues/index.md: |
    # Issue-capsule

    * [KILN-7: Read the thermocouple](KILN-7.md) - What was done for KILN-7: Read the thermocouple
  home/shop/.opensymphony/memory/log.md: |
    # Log

    ## 2026-12-31

    * **Update**: [KILN-7: Read the thermocouple](/issues/KILN-7.md) - changed visibility
    * **Create**: [Timed out in the migration](/runs/KILN-7-20261231-231528-34fe.md) - Timed out in the migration.
    * **Create**: [KILN-7: Read the thermocouple](/issues/KILN-7.md)
  home/shop/.opensymphony/memory/references/KILN-7-snapshot.md: |
    ---
    type: reference
    title: Source snapshot of KILN-7
    description: The text of KILN-7 and its changes, as it was captured.
    tags: [snapshot]
    timestamp: 2026-12-31T23:15:27Z
    opensymphony:
      visibility: private
      kind: source_snapshot
      schema_version: 1
    ---

    <!-- BEGIN OPENSYMPHONY MANAGED SOURCE SNAPSHOT -->

    # Source snapshot of KILN-7

    <!-- END OPENSYMPHONY MANAGED SOURCE SNAPSHOT -->
  home/shop/.opensymphony/memory/references/index.md: |
    # Reference

    * [Source snapshot of KILN-7](KILN-7-snapshot.md) - The text of KILN-7 and its changes, as it was captured.
  home/shop/.opensymphony/memory/runs/KILN-7-20261231-231528-34fe.md: |
    ---
    type: run-summary
    title: Timed out in the migration
    description: Timed out in the migration.
    tags: [run]
    timestamp: 2026-12-31T23:15:28Z
    issue: KILN-7
    ---

    Timed out in the migration.
  home/shop/README.md: |
    A fictional pottery.
  home/shop/docs/sensor-feed.md: |
    ---
    type: topic-doc
    title: Sensor feed
    area: sensor-feed
    visibility: public
    last_memory_sync: 2026-12-31T23:15:30Z
    ---

    # Sensor feed

    <!-- BEGIN OPENSYMPHONY MANAGED MEMORY SYNC -->

    <!-- `memfold sync-docs` rewrites this block. Write your own text outside it. -->

    ## Known gotchas

    - No pull request was found for KILN-7. (KILN-7)

    ## Recent changes

    - KILN-7: Read the thermocouple

    ## Source refs

    - KILN-7

    <!-- END OPENSYMPHONY MANAGED MEMORY SYNC -->
  memfold/config/config.toml: |
    history_days = 36500
    history_changes = 500
  memfold/config/stores/<KEY home/shop/.opensymphony/memory>.json: '{"version": 1, "path": "<ROOT>/home/shop/.opensymphony/memory"}'
  memfold/config/tokens/<KEY home/shop/.opensymphony/memory>.json: |-
    {
     "version": 1,
     "tokens": [
      {
       "id": "ad3b079d",
       "name": "dashboard",
       "scope": "write",
       "created": "2026-12-31T23:15:32Z",
       "expires": null,
       "sha256": "50344931a6f53ebe8d24dbfb77121a1277b40cb4b344c96dcf7481ad1c3701e7"
      }
     ]
    }
  memfold/state/history/<KEY home/shop/.opensymphony/memory>.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time TEXT, operation TEXT, note TEXT,
        undoes INTEGER, new_folders TEXT, vacated_folders TEXT
    );
    INSERT INTO "changes" VALUES(1,'7dd8df0827aa19d7','2026-12-31T23:15:27Z','capture','issues/KILN-7',NULL,'["areas", "issues", "references"]','[]');
    INSERT INTO "changes" VALUES(2,'b33739c91857558c','2026-12-31T23:15:28Z','remember','runs/KILN-7-20261231-231528-34fe',NULL,'["runs"]','[]');
    INSERT INTO "changes" VALUES(3,'eadc267b74aebc17','2026-12-31T23:15:29Z','edit','issues/KILN-7',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(4,'190a89bc5fee87e1','2026-12-31T23:15:30Z','sync-docs','',NULL,'["../../docs"]','[]');
    CREATE TABLE files (
        change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, before TEXT, after TEXT,
        shared INTEGER, mode INTEGER, moved_from TEXT, header BLOB, hunks BLOB
    );
    INSERT INTO "files" VALUES(1,'references/KILN-7-snapshot.md',NULL,'34e5982665a217b6f64ce91caa7d930d06512789c75ef18a61b18d58ca41ee97',0,NULL,NULL,CAST('---
    type: reference
    title: Source snapshot of KILN-7
    description: The text of KILN-7 and its changes, as it was captured.
    tags: [snapshot]
    timestamp: 2026-12-31T23:15:27Z
    opensymphony:
      visibility: private
      kind: source_snapshot
      schema_version: 1
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: reference\n", "title: Source snapshot of KILN-7\n", "description: The text of KILN-7 and its changes, as it was captured.\n", "tags: [snapshot]\n", "timestamp: 2026-12-31T23:15:27Z\n", "opensymphony:\n", "  visibility: private\n", "  kind: source_snapshot\n", "  schema_version: 1\n", "---\n", "\n", "<!-- BEGIN OPENSYMPHONY MANAGED SOURCE SNAPSHOT -->\n", "\n", "# Source snapshot of KILN-7\n", "\n", "<!-- END OPENSYMPHONY MANAGED SOURCE SNAPSHOT -->\n"], []]]'));
    INSERT INTO "files" VALUES(1,'issues/KILN-7.md',NULL,'40a2cce85d4760ba2aa4d4909dfe7b433c8922d97fe0a718c2f28b5cfb9dd909',0,NULL,NULL,CAST('---
    type: issue-capsule
    title: "KILN-7: Read the thermocouple"
    description: "What was done for KILN-7: Read the thermocouple"
    tags: [sensor-feed]
    timestamp: 2026-12-31T23:15:27Z
    issue: KILN-7
    state: Done
    labels: ["area:sensor-feed"]
    areas: [sensor-feed]
    captured_at: 2026-12-31T23:15:27Z
    opensymphony:
      visibility: private
      kind: issue_capsule
      schema_version: 1
      scope_refs:
        - kind: work_item
          id: KILN-7
          label: Read the thermocouple
        - kind: area
          id: sensor-feed
      source_refs:
        - kind: linear_issue
          id: KILN-7
      source_hash: ea8d1ceb774a1f29768cf348cc873a88ab6bfe8c8e3f99f0a222fa0c88351641
      warnings: [No pull request was found for KILN-7.]
      docs_sync:
        status: pending
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: issue-capsule\n", "title: \"KILN-7: Read the thermocouple\"\n", "description: \"What was done for KILN-7: Read the thermocouple\"\n", "tags: [sensor-feed]\n", "timestamp: 2026-12-31T23:15:27Z\n", "issue: KILN-7\n", "state: Done\n", "labels: [\"area:sensor-feed\"]\n", "areas: [sensor-feed]\n", "captured_at: 2026-12-31T23:15:27Z\n", "opensymphony:\n", "  visibility: private\n", "  kind: issue_capsule\n", "  schema_version: 1\n", "  scope_refs:\n", "    - kind: work_item\n", "      id: KILN-7\n", "      label: Read the thermocouple\n", "    - kind: area\n", "      id: sensor-feed\n", "  source_refs:\n", "    - kind: linear_issue\n", "      id: KILN-7\n", "  source_hash: ea8d1ceb774a1f29768cf348cc873a88ab6bfe8c8e3f99f0a222fa0c88351641\n", "  warnings: [No pull request was found for KILN-7.]\n", "  docs_sync:\n", "    status: pending\n", "---\n", "\n", "<!-- BEGIN OPENSYMPHONY MANAGED ISSUE CAPSULE -->\n", "\n", "# KILN-7: Read the thermocouple\n", "\n", "## Original intent\n", "\n", "Read the thermocouple [1]\n", "\n", "## Relationships\n", "\n", "- Area: [sensor-feed](/areas/sensor-feed.md)\n", "\n", "## Outcome\n", "\n", "None recorded.\n", "\n", "## Decisions and actions\n", "\n", "None recorded.\n", "\n", "## Validation evidence\n", "\n", "None recorded.\n", "\n", "## Review and rework\n", "\n", "None recorded.\n", "\n", "## Follow-ups and risks\n", "\n", "None recorded.\n", "\n", "## Documentation impact\n", "\n", "- docs/sensor-feed.md\n", "\n", "## Capture warnings\n", "\n", "- No pull request was found for KILN-7.\n", "\n", "## Citations\n", "\n", "[1] KILN-7, in the tracker\n", "\n", "[2] [Source snapshot of KILN-7](/references/KILN-7-snapshot.md)\n", "\n", "<!-- END OPENSYMPHONY MANAGED ISSUE CAPSULE -->\n"], []]]'));
    INSERT INTO "files" VALUES(1,'areas/sensor-feed.md',NULL,'a929ad5a41f8b1ad46ddec108ae0ecf5c8210140c13eefafafef72d98fdcb80e',0,NULL,NULL,CAST('---
    type: area-memory-node
    title: Sensor feed
    description: The captured work of this area, newest first.
    tags: [area]
    timestamp: 2026-12-31T23:15:27Z
    opensymphony:
      visibility: private
      kind: area_memory_node
      schema_version: 1
      scope_refs:
        - kind: area
          id: sensor-feed
          label: Sensor feed
      confidence: 90
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: area-memory-node\n", "title: Sensor feed\n", "description: The captured work of this area, newest first.\n", "tags: [area]\n", "timestamp: 2026-12-31T23:15:27Z\n", "opensymphony:\n", "  visibility: private\n", "  kind: area_memory_node\n", "  schema_version: 1\n", "  scope_refs:\n", "    - kind: area\n", "      id: sensor-feed\n", "      label: Sensor feed\n", "  confidence: 90\n", "---\n", "\n", "<!-- BEGIN OPENSYMPHONY MANAGED ISSUE LIST -->\n", "\n", "# Sensor feed\n", "\n", "- [KILN-7: Read the thermocouple](/issues/KILN-7.md)\n", "\n", "<!-- END OPENSYMPHONY MANAGED ISSUE LIST -->\n"], []]]'));
    INSERT INTO "files" VALUES(1,'index.md',NULL,'ad1421b9e1eff7ab785a32947f2fbd3ba009151f8df6da8be7046c7174ac1634',1,NULL,NULL,X'',compress('[[0, [], ["---\n", "okf_version: \"0.1\"\n", "---\n", "\n", "# Index\n", "\n", "# Folders\n", "\n", "* [areas](areas/index.md)\n", "* [issues](issues/index.md)\n", "* [references](references/index.md)\n"], []]]'));
    INSERT INTO "files" VALUES(1,'areas/index.md',NULL,'b79043efef8e6ca59747a635b5bf51f08d284f56c7411a541baa16c36d23f757',1,NULL,NULL,X'',compress('[[0, [], ["# Area-memory-node\n", "\n", "* [Sensor feed](sensor-feed.md) - The captured work of this area, newest first.\n"], []]]'));
    INSERT INTO "files" VALUES(1,'issues/index.md',NULL,'e497a1276a9c1d4a70024e930ad0cd03c5533ee323c0c03db9242a0ccc06cb6b',1,NULL,NULL,X'',compress('[[0, [], ["# Issue-capsule\n", "\n", "* [KILN-7: Read the thermocouple](KILN-7.md) - What was done for KILN-7: Read the thermocouple\n"], []]]'));
    INSERT INTO "files" VALUES(1,'references/index.md',NULL,'2015f70429e775e4c2a55a4ca0b81515c0a7075ffc7cfff515b79d5242ae7324',1,NULL,NULL,X'',compress('[[0, [], ["# Reference\n", "\n", "* [Source snapshot of KILN-7](KILN-7-snapshot.md) - The text of KILN-7 and its changes, as it was captured.\n"], []]]'));
    INSERT INTO "files" VALUES(1,'log.md',NULL,'6b4c47ac6c39c8451e247aed93f3b970b8130919575401f9787612421d48793d',1,NULL,NULL,X'',compress('[[0, [], ["# Log\n", "\n", "## 2026-12-31\n", "\n", "* **Create**: [KILN-7: Read the thermocouple](/issues/KILN-7.md)\n"], []]]'));
    INSERT INTO "files" VALUES(2,'runs/KILN-7-20261231-231528-34fe.md',NULL,'826f813de821bbfac8980836944f2488787a88cf2da1a4367cf31ae0e5dad633',0,NULL,NULL,CAST('---
    type: run-summary
    title: Timed out in the migration
    description: Timed out in the migration.
    tags: [run]
    timestamp: 2026-12-31T23:15:28Z
    issue: KILN-7
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: run-summary\n", "title: Timed out in the migration\n", "description: Timed out in the migration.\n", "tags: [run]\n", "timestamp: 2026-12-31T23:15:28Z\n", "issue: KILN-7\n", "---\n", "\n", "Timed out in the migration.\n"], []]]'));
    INSERT INTO "files" VALUES(2,'index.md','ad1421b9e1eff7ab785a32947f2fbd3ba009151f8df6da8be7046c7174ac1634','ff5f3d6963057e17234ad7cfd6e12f3ed62b782115e56ffa0ee96982079caeb1',1,420,NULL,X'',compress('[[11, [], ["\n", "# Run-summary\n", "\n", "* [Timed out in the migration](runs/KILN-7-20261231-231528-34fe.md) - Timed out in the migration.\n"], [4262245919, 2143093411, 2870121781, 149290355, 3808773713, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(2,'log.md','6b4c47ac6c39c8451e247aed93f3b970b8130919575401f9787612421d48793d','3424701d5e087fdf4e1087085786577f394c7a3322d86ecb992ba05dc3504edb',1,420,NULL,X'',compress('[[4, [], ["* **Create**: [Timed out in the migration](/runs/KILN-7-20261231-231528-34fe.md) - Timed out in the migration.\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(3,'issues/KILN-7.md','40a2cce85d4760ba2aa4d4909dfe7b433c8922d97fe0a718c2f28b5cfb9dd909','edd4ca0ba5f3347387755a538257ffa9a9ff28a7116e46bbf4b330ad77f141b3',0,420,NULL,CAST('---
    type: issue-capsule
    title: "KILN-7: Read the thermocouple"
    description: "What was done for KILN-7: Read the thermocouple"
    tags: [sensor-feed]
    timestamp: 2026-12-31T23:15:27Z
    issue: KILN-7
    state: Done
    labels: ["area:sensor-feed"]
    areas: [sensor-feed]
    captured_at: 2026-12-31T23:15:27Z
    opensymphony:
      visibility: public
      kind: issue_capsule
      schema_version: 1
      scope_refs:
        - kind: work_item
          id: KILN-7
          label: Read the thermocouple
        - kind: area
          id: sensor-feed
      source_refs:
        - kind: linear_issue
          id: KILN-7
      source_hash: ea8d1ceb774a1f29768cf348cc873a88ab6bfe8c8e3f99f0a222fa0c88351641
      warnings: [No pull request was found for KILN-7.]
      docs_sync:
        status: pending
    ---
    ' AS BLOB),compress('[[12, ["  visibility: private\n"], ["  visibility: public\n"], [3353195797, 3861676139, 1025188192, 1086482328, 3155317365, 1812952548, 2081389440, 2481312708]]]'));
    INSERT INTO "files" VALUES(3,'log.md','3424701d5e087fdf4e1087085786577f394c7a3322d86ecb992ba05dc3504edb','76474834f0d6e949fa054a98ee52a72a890365df956cadb1b5dd1cbe865cc468',1,420,NULL,X'',compress('[[4, [], ["* **Update**: [KILN-7: Read the thermocouple](/issues/KILN-7.md) - changed visibility\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(4,'../../docs/sensor-feed.md',NULL,'62dd00e149a3759f3f9ab244f7859657bebee58c4ea592b4c0cc487a36f00d65',0,NULL,NULL,CAST('---
    type: topic-doc
    title: Sensor feed
    area: sensor-feed
    visibility: public
    last_memory_sync: 2026-12-31T23:15:30Z
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: topic-doc\n", "title: Sensor feed\n", "area: sensor-feed\n", "visibility: public\n", "last_memory_sync: 2026-12-31T23:15:30Z\n", "---\n", "\n", "# Sensor feed\n", "\n", "<!-- BEGIN OPENSYMPHONY MANAGED MEMORY SYNC -->\n", "\n", "<!-- `memfold sync-docs` rewrites this block. Write your own text outside it. -->\n", "\n", "## Known gotchas\n", "\n", "- No pull request was found for KILN-7. (KILN-7)\n", "\n", "## Recent changes\n", "\n", "- KILN-7: Read the thermocouple\n", "\n", "## Source refs\n", "\n", "- KILN-7\n", "\n", "<!-- END OPENSYMPHONY MANAGED MEMORY SYNC -->\n"], []]]'));
    INSERT INTO "files" VALUES(4,'issues/KILN-7.md','edd4ca0ba5f3347387755a538257ffa9a9ff28a7116e46bbf4b330ad77f141b3','7b8bc19455afa84e80ae211ecdf544cf83e43d3525768bbce0a17d4ed8f0c6f3',0,420,NULL,CAST('---
    type: issue-capsule
    title: "KILN-7: Read the thermocouple"
    description: "What was done for KILN-7: Read the thermocouple"
    tags: [sensor-feed]
    timestamp: 2026-12-31T23:15:27Z
    issue: KILN-7
    state: Done
    labels: ["area:sensor-feed"]
    areas: [sensor-feed]
    captured_at: 2026-12-31T23:15:27Z
    opensymphony:
      visibility: public
      kind: issue_capsule
      schema_version: 1
      scope_refs:
        - kind: work_item
          id: KILN-7
          label: Read the thermocouple
        - kind: area
          id: sensor-feed
      source_refs:
        - kind: linear_issue
          id: KILN-7
      source_hash: ea8d1ceb774a1f29768cf348cc873a88ab6bfe8c8e3f99f0a222fa0c88351641
      warnings: [No pull request was found for KILN-7.]
      docs_sync:
        status: synced
    ---
    ' AS BLOB),compress('[[27, ["    status: pending\n"], ["    status: synced\n"], [2722290950, 3783602889, 3858638429, 1729534135, 1210531786, 2331004972, 3967148787, 4244018150]]]'));
    CREATE INDEX files_by_change ON files (change);
    CREATE INDEX changes_by_undoes ON changes (undoes);
    CREATE INDEX changes_by_time ON changes (time);
    DELETE FROM "sqlite_sequence";
    INSERT INTO "sqlite_sequence" VALUES('changes',4);
    COMMIT;
    PRAGMA user_version = 1;
