area: bundle
cwd: bundle
layout: okf
notes:
- new-kiln-day
- workshop/firing
history:
- 13 lint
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
token: memfold_Hp92Xw1uyJ66zdTY-bG_DISlsSI1vooOsewYsPXDPg0
writes:
- command: init . --layout okf
  before: 4f53cda18c2baa0c
- command: remember "The kiln fires on Fridays." --title "Kiln day" --source https://example.org/kiln
  before: 1a9ba32b5356628f
- command: remember "Celadon 青瓷 needs the [[kiln-day]]." --title Glaze --source https://example.org/kiln
  before: 02ae17dcf8051e9a
- command: edit kiln-day --replace Fridays Mondays --set checked=true
  before: 209207c93df5ca8d
- command: move kiln-day workshop/firing
  before: 97a515a89af557ce
- command: remember "Ash comes from the bakery." --title Ash --source https://example.org/kiln
  before: b31f236be43e575c
- command: merge glaze ash --into glaze
  before: df85c48cb36a1bc6
- command: remember "The kiln fires on Sundays." --title "New kiln day" --supersedes workshop/firing --source https://example.org/kiln
  before: 2e2330da9606596b
- command: forget glaze --reason "no longer made"
  before: 014abc39a676a71a
- command: lint --okf --fix
  before: 9cd51264f8622272
folders: []
files:
  home/bundle/index.md: |
    ---
    okf_version: "0.1"
    ---

    # Index

    ## Note

    * [New kiln day](new-kiln-day.md) - The kiln fires on Sundays.

    # Folders

    * [workshop](workshop/index.md)
  home/bundle/log.md: |
    # Log

    ## 2026-12-31

    * **Delete**: [Glaze](glaze.md) - no longer made
    * **Create**: [New kiln day](new-kiln-day.md) - The kiln fires on Sundays.
    * **Update**: [Kiln day](workshop/firing.md) - superseded
    * **Delete**: [Ash](ash.md) - merged ash into glaze
    * **Update**: [Glaze](glaze.md) - merged ash into glaze
    * **Create**: [Ash](ash.md) - Ash comes from the bakery.
    * **Update**: [Kiln day](workshop/firing.md) - moved from kiln-day
    * **Update**: [Kiln day](workshop/firing.md) - changed checked, text
    * **Create**: [Glaze](glaze.md) - Celadon 青瓷 needs the kiln-day.
    * **Create**: [Kiln day](workshop/firing.md) - The kiln fires on Fridays.
  home/bundle/new-kiln-day.md: |
    ---
    type: note
    title: New kiln day
    description: The kiln fires on Sundays.
    timestamp: 2026-12-31T23:14:38Z
    supersedes: /workshop/firing.md
    valid_from: 2026-12-31
    ---

    The kiln fires on Sundays.

    # Citations

    [1] [https://example.org/kiln](https://example.org/kiln)
  home/bundle/workshop/firing.md: |
    ---
    type: note
    title: Kiln day
    description: The kiln fires on Mondays.
    timestamp: 2026-12-31T23:14:33Z
    checked: true
    status: deprecated
    superseded_by: /new-kiln-day.md
    valid_until: 2026-12-31
    ---

    The kiln fires on Mondays.

    # Citations

    [1] [https://example.org/kiln](https://example.org/kiln)
  home/bundle/workshop/index.md: |
    # Note

    * [Kiln day](firing.md) - The kiln fires on Mondays.
  home/shop/README.md: |
    A fictional pottery.
  memfold/config/config.toml: |
    history_days = 36500
    history_changes = 500
  memfold/config/stores/<KEY home/bundle>.json: '{"version": 1, "path": "<ROOT>/home/bundle"}'
  memfold/config/tokens/<KEY home/bundle>.json: |-
    {
     "version": 1,
     "tokens": [
      {
       "id": "02d29531",
       "name": "dashboard",
       "scope": "write",
       "created": "2026-12-31T23:14:39Z",
       "expires": null,
       "sha256": "246057e97c738626cb9b8e2cd3a065366daf8f56cbfb9a4f494aa17b7d4fcf0c"
      }
     ]
    }
  memfold/state/history/<KEY home/bundle>.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time TEXT, operation TEXT, note TEXT,
        undoes INTEGER, new_folders TEXT, vacated_folders TEXT
    );
    INSERT INTO "changes" VALUES(1,'9f5e56f68df63bdb','2026-12-31T23:14:33Z','init','',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(2,'0f84167a7accbc0d','2026-12-31T23:14:33Z','remember','kiln-day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(3,'76cc7e1315b8d733','2026-12-31T23:14:34Z','remember','glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(4,'098199ca147ae668','2026-12-31T23:14:35Z','edit','kiln-day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(5,'e81ee4213edc1ef0','2026-12-31T23:14:35Z','edit','glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(6,'08d2e69faf5c73e5','2026-12-31T23:14:35Z','undo','glaze',5,'[]','[]');
    INSERT INTO "changes" VALUES(8,'1ae792fcb60d1145','2026-12-31T23:14:37Z','move','workshop/firing',NULL,'["workshop"]','[]');
    INSERT INTO "changes" VALUES(9,'013c69047ae6d025','2026-12-31T23:14:37Z','remember','ash',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(10,'b6e5d2202855dd99','2026-12-31T23:14:37Z','merge','glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(11,'92ede949f13af43d','2026-12-31T23:14:38Z','remember','new-kiln-day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(12,'3ff54df0b0406af5','2026-12-31T23:14:38Z','forget','glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(13,'e729781960626dc1','2026-12-31T23:14:38Z','lint','',NULL,'[]','[]');
    CREATE TABLE files (
        change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, before TEXT, after TEXT,
        shared INTEGER, mode INTEGER, moved_from TEXT, header BLOB, hunks BLOB
    );
    INSERT INTO "files" VALUES(1,'index.md',NULL,'12f2cb9dc3587c125fceb5003a522c52b2a4e56dbfeb52b0883e24e45cfdd1ff',1,NULL,NULL,X'',compress('[[0, [], ["---\n", "okf_version: \"0.1\"\n", "---\n", "\n", "# Index\n"], []]]'));
    INSERT INTO "files" VALUES(1,'log.md',NULL,'c99f90eaabc29aee18aa9f168f1c1f32e791ab0c351345511934448f2f988506',1,NULL,NULL,X'',compress('[[0, [], ["# Log\n"], []]]'));
    INSERT INTO "files" VALUES(2,'kiln-day.md',NULL,'bad0bc2d3cbb6baaa6d0a324dc950008f23a60a8f56eba8d9738d6cd37d26a6a',0,NULL,NULL,CAST('---
    type: note
    title: Kiln day
    description: The kiln fires on Fridays.
    timestamp: 2026-12-31T23:14:33Z
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: note\n", "title: Kiln day\n", "description: The kiln fires on Fridays.\n", "timestamp: 2026-12-31T23:14:33Z\n", "---\n", "\n", "The kiln fires on Fridays.\n", "\n", "# Citations\n", "\n", "[1] [https://example.org/kiln](https://example.org/kiln)\n"], []]]'));
    INSERT INTO "files" VALUES(2,'index.md','12f2cb9dc3587c125fceb5003a522c52b2a4e56dbfeb52b0883e24e45cfdd1ff','eb920753d755e7202c2819f3b7ce7da3711438f90c92ef8be8f7f88507931e39',1,420,NULL,X'',compress('[[5, [], ["\n", "## Note\n", "\n", "* [Kiln day](kiln-day.md) - The kiln fires on Fridays.\n"], [3808773713, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(2,'log.md','c99f90eaabc29aee18aa9f168f1c1f32e791ab0c351345511934448f2f988506','5e40bfee667ef457b4da4dc8c7b37766734c0de795d1a4352b27025858e9285f',1,420,NULL,X'',compress('[[1, [], ["\n", "## 2026-12-31\n", "\n", "* **Create**: [Kiln day](kiln-day.md) - The kiln fires on Fridays.\n"], [2822961856]]]'));
    INSERT INTO "files" VALUES(3,'glaze.md',NULL,'a95eb43f92d43b9a03cb19810d9b44e7603c2c8ce8d2e685cb87d0e0e32a8fce',0,NULL,NULL,CAST('---
    type: note
    title: Glaze
    description: Celadon 青瓷 needs the kiln-day.
    timestamp: 2026-12-31T23:14:34Z
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: note\n", "title: Glaze\n", "description: Celadon \u9752\u74f7 needs the kiln-day.\n", "timestamp: 2026-12-31T23:14:34Z\n", "---\n", "\n", "Celadon \u9752\u74f7 needs the [[kiln-day]].\n", "\n", "# Citations\n", "\n", "[1] [https://example.org/kiln](https://example.org/kiln)\n"], []]]'));
    INSERT INTO "files" VALUES(3,'index.md','eb920753d755e7202c2819f3b7ce7da3711438f90c92ef8be8f7f88507931e39','9d366224ff4839e8135015732ec3eb877baaf77619a306f6f352afea8d42ed3e',1,420,NULL,X'',compress('[[9, [], ["* [Glaze](glaze.md) - Celadon \u9752\u74f7 needs the kiln-day.\n"], [1837314217, 1829449429, 3808773713, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(3,'log.md','5e40bfee667ef457b4da4dc8c7b37766734c0de795d1a4352b27025858e9285f','3723b046ccbc75de7ed58a543b1fda32bc964a3b577c8e8a2ffa98ec5e6aa6f4',1,420,NULL,X'',compress('[[4, [], ["* **Create**: [Glaze](glaze.md) - Celadon \u9752\u74f7 needs the kiln-day.\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(4,'kiln-day.md','bad0bc2d3cbb6baaa6d0a324dc950008f23a60a8f56eba8d9738d6cd37d26a6a','ce58865a2544f6e48598a19e17584014a912b0d5d8fb61ef22abb23990ed1f9f',0,420,NULL,CAST('---
    type: note
    title: Kiln day
    description: The kiln fires on Mondays.
    timestamp: 2026-12-31T23:14:33Z
    checked: true
    ---
    ' AS BLOB),compress('[[3, ["description: The kiln fires on Fridays.\n"], ["description: The kiln fires on Mondays.\n"], [2079383502, 3207586831, 2854292027]], [5, [], ["checked: true\n"], [616692995, 1177299513, 2079383502, 3207586831, 2854292027]], [8, ["The kiln fires on Fridays.\n"], ["The kiln fires on Mondays.\n"], [2854292027, 136064739, 616692995, 1177299513, 2079383502, 3207586831, 2854292027]]]'));
    INSERT INTO "files" VALUES(4,'index.md','9d366224ff4839e8135015732ec3eb877baaf77619a306f6f352afea8d42ed3e','071f41b2ecdfc04b2059cead92eabe7b80314cc362d3150a2fe289daad4f6bb1',1,420,NULL,X'',compress('[[8, ["* [Kiln day](kiln-day.md) - The kiln fires on Fridays.\n"], ["* [Kiln day](kiln-day.md) - The kiln fires on Mondays.\n"], [1829449429, 3808773713, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(4,'log.md','3723b046ccbc75de7ed58a543b1fda32bc964a3b577c8e8a2ffa98ec5e6aa6f4','9a7e16151fe5834ba1a9d9fa7aa042f6c1066570f12e6331db59758bcd739347',1,420,NULL,X'',compress('[[4, [], ["* **Update**: [Kiln day](kiln-day.md) - changed checked, text\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(5,'glaze.md','a95eb43f92d43b9a03cb19810d9b44e7603c2c8ce8d2e685cb87d0e0e32a8fce','d38518d334ffb2e9e7b80c5593153308dcec1b2766596e6d4adbcbe6f57fd11b',0,420,NULL,CAST('---
    type: note
    title: Glaze
    description: Celadon 青瓷 needs the kiln-day.
    timestamp: 2026-12-31T23:14:34Z
    ---
    ' AS BLOB),compress('[[12, [], ["\n", "Stir it first.\n"], [1102812460, 4078297931, 1515289592, 2854292027, 1803578308, 1443633130, 2608839584, 3207586831]]]'));
    INSERT INTO "files" VALUES(5,'log.md','9a7e16151fe5834ba1a9d9fa7aa042f6c1066570f12e6331db59758bcd739347','35c89e8b48737db41d1c1bd68b856950cb0c5920c0d36fa53531a26c83c23aee',1,420,NULL,X'',compress('[[4, [], ["* **Update**: [Glaze](glaze.md) - changed text\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(6,'glaze.md','d38518d334ffb2e9e7b80c5593153308dcec1b2766596e6d4adbcbe6f57fd11b','a95eb43f92d43b9a03cb19810d9b44e7603c2c8ce8d2e685cb87d0e0e32a8fce',0,420,NULL,CAST('---
    type: note
    title: Glaze
    description: Celadon 青瓷 needs the kiln-day.
    timestamp: 2026-12-31T23:14:34Z
    ---
    ' AS BLOB),compress('[[12, ["\n", "Stir it first.\n"], [], [1102812460, 4078297931, 1515289592, 2854292027, 1803578308, 1443633130, 2608839584, 3207586831]]]'));
    INSERT INTO "files" VALUES(6,'log.md','35c89e8b48737db41d1c1bd68b856950cb0c5920c0d36fa53531a26c83c23aee','9a7e16151fe5834ba1a9d9fa7aa042f6c1066570f12e6331db59758bcd739347',1,420,NULL,X'',compress('[[4, ["* **Update**: [Glaze](glaze.md) - changed text\n"], [], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(8,'kiln-day.md','ce58865a2544f6e48598a19e17584014a912b0d5d8fb61ef22abb23990ed1f9f',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "type: note\n", "title: Kiln day\n", "description: The kiln fires on Mondays.\n", "timestamp: 2026-12-31T23:14:33Z\n", "checked: true\n", "---\n", "\n", "The kiln fires on Mondays.\n", "\n", "# Citations\n", "\n", "[1] [https://example.org/kiln](https://example.org/kiln)\n"], [], []]]'));
    INSERT INTO "files" VALUES(8,'workshop/firing.md',NULL,'ce58865a2544f6e48598a19e17584014a912b0d5d8fb61ef22abb23990ed1f9f',0,NULL,'kiln-day.md',CAST('---
    type: note
    title: Kiln day
    description: The kiln fires on Mondays.
    timestamp: 2026-12-31T23:14:33Z
    checked: true
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: note\n", "title: Kiln day\n", "description: The kiln fires on Mondays.\n", "timestamp: 2026-12-31T23:14:33Z\n", "checked: true\n", "---\n", "\n", "The kiln fires on Mondays.\n", "\n", "# Citations\n", "\n", "[1] [https://example.org/kiln](https://example.org/kiln)\n"], []]]'));
    INSERT INTO "files" VALUES(8,'glaze.md','a95eb43f92d43b9a03cb19810d9b44e7603c2c8ce8d2e685cb87d0e0e32a8fce','789d873c29c442834e96fc626d26408879d4f12163073a7d408192c2567dd9fa',0,420,NULL,CAST('---
    type: note
    title: Glaze
    description: Celadon 青瓷 needs the kiln-day.
    timestamp: 2026-12-31T23:14:34Z
    ---
    ' AS BLOB),compress('[[7, ["Celadon \u9752\u74f7 needs the [[kiln-day]].\n"], ["Celadon \u9752\u74f7 needs the [[firing]].\n"], [2854292027, 1803578308, 1443633130, 2608839584, 3207586831, 2854292027]]]'));
    INSERT INTO "files" VALUES(8,'index.md','071f41b2ecdfc04b2059cead92eabe7b80314cc362d3150a2fe289daad4f6bb1','fc10182a0711fa6cc5f00ffdf6bf1e177015bbd62ee455e66e9fc2b9081fd61c',1,420,NULL,X'',compress('[[8, ["* [Kiln day](kiln-day.md) - The kiln fires on Mondays.\n"], ["* [Kiln day](workshop/firing.md) - The kiln fires on Mondays.\n"], [1829449429, 3808773713, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(8,'log.md','9a7e16151fe5834ba1a9d9fa7aa042f6c1066570f12e6331db59758bcd739347','f7539a7a82d38748d85fa1455a81f3f3f0a2422a6493d014554a2b1aa508f241',1,420,NULL,X'',compress('[[4, ["* **Update**: [Kiln day](kiln-day.md) - changed checked, text\n"], ["* **Update**: [Kiln day](workshop/firing.md) - moved from kiln-day\n", "* **Update**: [Kiln day](workshop/firing.md) - changed checked, text\n"], [1324267156, 2822961856]], [7, ["* **Create**: [Kiln day](kiln-day.md) - The kiln fires on Fridays.\n"], ["* **Create**: [Kiln day](workshop/firing.md) - The kiln fires on Fridays.\n"], [919444699, 2979951121, 2160352135, 1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(9,'ash.md',NULL,'cc907e2d3072c4c32b76dd67f731a58faaa655d489d633b4554ffc7e6d944c4b',0,NULL,NULL,CAST('---
    type: note
    title: Ash
    description: Ash comes from the bakery.
    timestamp: 2026-12-31T23:14:37Z
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: note\n", "title: Ash\n", "description: Ash comes from the bakery.\n", "timestamp: 2026-12-31T23:14:37Z\n", "---\n", "\n", "Ash comes from the bakery.\n", "\n", "# Citations\n", "\n", "[1] [https://example.org/kiln](https://example.org/kiln)\n"], []]]'));
    INSERT INTO "files" VALUES(9,'index.md','fc10182a0711fa6cc5f00ffdf6bf1e177015bbd62ee455e66e9fc2b9081fd61c','d2bcad96816f72c92986bdcaf9b86396cbc2f254409521f01f181eae1c34cfa8',1,420,NULL,X'',compress('[[10, [], ["* [Ash](ash.md) - Ash comes from the bakery.\n"], [662153403, 2047289182, 1829449429, 3808773713, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(9,'log.md','f7539a7a82d38748d85fa1455a81f3f3f0a2422a6493d014554a2b1aa508f241','b97b32d25c5e4f08e2b4e15964278aca44aa9fe1d405a7f3a7c76ba3821897a6',1,420,NULL,X'',compress('[[4, [], ["* **Create**: [Ash](ash.md) - Ash comes from the bakery.\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(10,'glaze.md','789d873c29c442834e96fc626d26408879d4f12163073a7d408192c2567dd9fa','da4bde4a8bfde29014f49b40a35c7e93268e282fa6178fa90beec28c96a96235',0,420,NULL,CAST('---
    type: note
    title: Glaze
    description: Celadon 青瓷 needs the kiln-day.
    timestamp: 2026-12-31T23:14:34Z
    aliases: [Ash]
    ---
    ' AS BLOB),compress('[[5, [], ["aliases: [Ash]\n"], [1803578308, 1443633130, 2608839584, 3207586831, 2854292027]], [9, [], ["\n", "Ash comes from the bakery.\n"], [3700423451, 2854292027, 3494454040, 1803578308, 1443633130, 2608839584, 3207586831, 2854292027]]]'));
    INSERT INTO "files" VALUES(10,'ash.md','cc907e2d3072c4c32b76dd67f731a58faaa655d489d633b4554ffc7e6d944c4b',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "type: note\n", "title: Ash\n", "description: Ash comes from the bakery.\n", "timestamp: 2026-12-31T23:14:37Z\n", "---\n", "\n", "Ash comes from the bakery.\n", "\n", "# Citations\n", "\n", "[1] [https://example.org/kiln](https://example.org/kiln)\n"], [], []]]'));
    INSERT INTO "files" VALUES(10,'log.md','b97b32d25c5e4f08e2b4e15964278aca44aa9fe1d405a7f3a7c76ba3821897a6','5d3ebed27217c920fc96c943094d312d47a2bd5af2232594c44e62110cbcf60b',1,420,NULL,X'',compress('[[4, [], ["* **Delete**: [Ash](ash.md) - merged ash into glaze\n", "* **Update**: [Glaze](glaze.md) - merged ash into glaze\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(10,'index.md','d2bcad96816f72c92986bdcaf9b86396cbc2f254409521f01f181eae1c34cfa8','fc10182a0711fa6cc5f00ffdf6bf1e177015bbd62ee455e66e9fc2b9081fd61c',1,420,NULL,X'',compress('[[10, ["* [Ash](ash.md) - Ash comes from the bakery.\n"], [], [662153403, 2047289182, 1829449429, 3808773713, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(11,'workshop/firing.md','ce58865a2544f6e48598a19e17584014a912b0d5d8fb61ef22abb23990ed1f9f','9e0e2c904f1bf4b40448f7a21baa59c4134a4c48081b3e1b7aac7b54790f5de9',0,420,NULL,CAST('---
    type: note
    title: Kiln day
    description: The kiln fires on Mondays.
    timestamp: 2026-12-31T23:14:33Z
    checked: true
    status: deprecated
    superseded_by: /new-kiln-day.md
    valid_until: 2026-12-31
    ---
    ' AS BLOB),compress('[[6, [], ["status: deprecated\n", "superseded_by: /new-kiln-day.md\n", "valid_until: 2026-12-31\n"], [136064739, 616692995, 1177299513, 2079383502, 3207586831, 2854292027]]]'));
    INSERT INTO "files" VALUES(11,'new-kiln-day.md',NULL,'fab13efcada052f5815536763221d3bf1072f64576a537b31874dc1f7aaf9117',0,NULL,NULL,CAST('---
    type: note
    title: New kiln day
    description: The kiln fires on Sundays.
    timestamp: 2026-12-31T23:14:38Z
    supersedes: /workshop/firing.md
    valid_from: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: note\n", "title: New kiln day\n", "description: The kiln fires on Sundays.\n", "timestamp: 2026-12-31T23:14:38Z\n", "supersedes: /workshop/firing.md\n", "valid_from: 2026-12-31\n", "---\n", "\n", "The kiln fires on Sundays.\n", "\n", "# Citations\n", "\n", "[1] [https://example.org/kiln](https://example.org/kiln)\n"], []]]'));
    INSERT INTO "files" VALUES(11,'index.md','fc10182a0711fa6cc5f00ffdf6bf1e177015bbd62ee455e66e9fc2b9081fd61c','8431b352e1b477d87248d9a7c3d0f610e7fca2c188ca8ced3d73f35206b96225',1,420,NULL,X'',compress('[[8, ["* [Kiln day](workshop/firing.md) - The kiln fires on Mondays.\n"], [], [1829449429, 3808773713, 2854292027, 2767395999, 2854292027]], [9, [], ["* [New kiln day](new-kiln-day.md) - The kiln fires on Sundays.\n"], [662153403, 1829449429, 3808773713, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(11,'log.md','5d3ebed27217c920fc96c943094d312d47a2bd5af2232594c44e62110cbcf60b','bc773fb8681f0130f0b6226b3cb19373781a99c9169ca47f63a291af30229bfe',1,420,NULL,X'',compress('[[4, [], ["* **Create**: [New kiln day](new-kiln-day.md) - The kiln fires on Sundays.\n", "* **Update**: [Kiln day](workshop/firing.md) - superseded\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(12,'glaze.md','da4bde4a8bfde29014f49b40a35c7e93268e282fa6178fa90beec28c96a96235',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "type: note\n", "title: Glaze\n", "description: Celadon \u9752\u74f7 needs the kiln-day.\n", "timestamp: 2026-12-31T23:14:34Z\n", "aliases: [Ash]\n", "---\n", "\n", "Celadon \u9752\u74f7 needs the [[firing]].\n", "\n", "Ash comes from the bakery.\n", "\n", "# Citations\n", "\n", "[1] [https://example.org/kiln](https://example.org/kiln)\n"], [], []]]'));
    INSERT INTO "files" VALUES(12,'log.md','bc773fb8681f0130f0b6226b3cb19373781a99c9169ca47f63a291af30229bfe','116cff37428f15e4875444a42a726270aef1525fa6c4c1fbd0712af0fbb42ed4',1,420,NULL,X'',compress('[[4, [], ["* **Delete**: [Glaze](glaze.md) - no longer made\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(12,'index.md','8431b352e1b477d87248d9a7c3d0f610e7fca2c188ca8ced3d73f35206b96225','e8c7bf721dd942a3f926e288b273fb00e2fd29066adf7daa1eb778b8646b8a65',1,420,NULL,X'',compress('[[8, ["* [Glaze](glaze.md) - Celadon \u9752\u74f7 needs the kiln-day.\n"], [], [1829449429, 3808773713, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(13,'index.md','e8c7bf721dd942a3f926e288b273fb00e2fd29066adf7daa1eb778b8646b8a65','9b9e26e92021f1c4cbf7d16d7ca5e95513c8ea0cfde5e1965ff7d7a783b19deb',1,420,NULL,X'',compress('[[9, [], ["\n", "# Folders\n", "\n", "* [workshop](workshop/index.md)\n"], [939368122, 1829449429, 3808773713, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(13,'workshop/index.md',NULL,'9ed177e8ddea6fa666b75257efa7e2aaa7166205a8d4002e1bbf16cde2145061',1,NULL,NULL,X'',compress('[[0, [], ["# Note\n", "\n", "* [Kiln day](firing.md) - The kiln fires on Mondays.\n"], []]]'));
    CREATE INDEX files_by_change ON files (change);
    CREATE INDEX changes_by_undoes ON changes (undoes);
    CREATE INDEX changes_by_time ON changes (time);
    DELETE FROM "sqlite_sequence";
    INSERT INTO "sqlite_sequence" VALUES('changes',13);
    COMMIT;
    PRAGMA user_version = 1;
