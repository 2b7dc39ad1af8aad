area: vault
cwd: vault
layout: agent-vault
notes:
- facts/firing
- facts/new-kiln-day
history:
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
token: memfold_3mlP2V7PhQkKOqsLLymbe8U9NAx5F4DtF_qQah_J7Rk
writes:
- command: init . --layout agent-vault
  before: 4f53cda18c2baa0c
- command: remember "The kiln fires on Fridays." --title "Kiln day" --source standup
  before: b8be0a48e8fbbb92
- command: remember "Celadon 青瓷 needs the [[kiln-day]]." --title Glaze --source standup
  before: ba1fa4f981b15090
- command: edit facts/kiln-day --replace Fridays Mondays --set checked=true
  before: 47613527b7ffcf90
- command: move facts/kiln-day facts/firing
  before: 04644ce0609dd5a6
- command: remember "Ash comes from the bakery." --title Ash --source standup
  before: f9bb4bbe8338fcc5
- command: merge facts/glaze facts/ash --into facts/glaze
  before: e6412c834b60c36e
- command: remember "The kiln fires on Sundays." --title "New kiln day" --supersedes facts/firing --source standup
  before: fcfb15e4a3e57f97
- command: forget facts/glaze --reason "no longer made"
  before: 2158cd0985d6d2ba
folders: []
files:
  home/shop/README.md: |
    A fictional pottery.
  home/vault/agent/facts/firing.md: |
    ---
    type: project
    title: Kiln day
    description: The kiln fires on Mondays.
    created: 2026-12-31T23:14:27Z
    updated: 2026-12-31T23:14:28Z
    source: standup
    checked: true
    superseded_by: "[[new-kiln-day]]"
    valid_until: 2026-12-31
    ---

    The kiln fires on Mondays.
  home/vault/agent/facts/new-kiln-day.md: |
    ---
    type: project
    title: New kiln day
    description: The kiln fires on Sundays.
    created: 2026-12-31T23:14:31Z
    updated: 2026-12-31T23:14:31Z
    source: standup
    supersedes: "[[firing]]"
    valid_from: 2026-12-31
    ---

    The kiln fires on Sundays.
  home/vault/agent/index.md: |
    ---
    okf_version: "0.1"
    ---

    # Agent memory

    - [New kiln day](facts/new-kiln-day.md) — The kiln fires on Sundays.
  home/vault/agent/log.md: |
    # Log

    ## 2026-12-31

    - **Delete** [Glaze](facts/glaze.md) — no longer made (23:14:31Z)
    - **Create** [New kiln day](facts/new-kiln-day.md) — The kiln fires on Sundays. (23:14:31Z)
    - **Update** [Kiln day](facts/firing.md) — superseded (23:14:31Z)
    - **Delete** [Ash](facts/ash.md) — merged facts/ash into facts/glaze (23:14:31Z)
    - **Update** [Glaze](facts/glaze.md) — merged facts/ash into facts/glaze (23:14:31Z)
    - **Create** [Ash](facts/ash.md) — Ash comes from the bakery. (23:14:30Z)
    - **Update** [Kiln day](facts/firing.md) — moved from facts/kiln-day (23:14:30Z)
    - **Update** [Kiln day](facts/firing.md) — changed checked, text (23:14:28Z)
    - **Create** [Glaze](facts/glaze.md) — Celadon 青瓷 needs the kiln-day. (23:14:27Z)
    - **Create** [Kiln day](facts/firing.md) — The kiln fires on Fridays. (23:14:27Z)
  memfold/config/config.toml: |
    history_days = 36500
    history_changes = 500
  memfold/config/stores/<KEY home/vault/agent>.json: '{"version": 1, "path": "<ROOT>/home/vault/agent"}'
  memfold/config/tokens/<KEY home/vault/agent>.json: |-
    {
     "version": 1,
     "tokens": [
      {
       "id": "3ade5eba",
       "name": "dashboard",
       "scope": "write",
       "created": "2026-12-31T23:14:32Z",
       "expires": null,
       "sha256": "ba840bc50d9346a7fde48f2a8b6b0c494fd80bfe49c79253e833e0c1461c4822"
      }
     ]
    }
  memfold/state/history/<KEY home/vault/agent>.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time TEXT, operation TEXT, note TEXT,
        undoes INTEGER, new_folders TEXT, vacated_folders TEXT
    );
    INSERT INTO "changes" VALUES(1,'dcb3df15f48e92eb','2026-12-31T23:14:26Z','init','',NULL,'["facts"]','[]');
    INSERT INTO "changes" VALUES(2,'1bb8320f138d2550','2026-12-31T23:14:27Z','remember','facts/kiln-day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(3,'ca35ff2530471c45','2026-12-31T23:14:27Z','remember','facts/glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(4,'2edd563b51c7220f','2026-12-31T23:14:28Z','edit','facts/kiln-day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(5,'e7a6b9262ba17457','2026-12-31T23:14:28Z','edit','facts/glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(6,'335b88713e823db8','2026-12-31T23:14:28Z','undo','facts/glaze',5,'[]','[]');
    INSERT INTO "changes" VALUES(8,'99a26ef544771256','2026-12-31T23:14:30Z','move','facts/firing',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(9,'aef80c8c731caa13','2026-12-31T23:14:30Z','remember','facts/ash',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(10,'e7aca5c2182e77a2','2026-12-31T23:14:31Z','merge','facts/glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(11,'2a82df4d901c0ae5','2026-12-31T23:14:31Z','remember','facts/new-kiln-day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(12,'6cded6244bf513cc','2026-12-31T23:14:31Z','forget','facts/glaze',NULL,'[]','[]');
    CREATE TABLE files (
        change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, before TEXT, after TEXT,
        shared INTEGER, mode INTEGER, moved_from TEXT, header BLOB, hunks BLOB
    );
    INSERT INTO "files" VALUES(1,'index.md',NULL,'ff6a596ba38b5609865db35a37bbdb59f26b27359e68d2c10797ef3a3bfcd6ab',1,NULL,NULL,X'',compress('[[0, [], ["---\n", "okf_version: \"0.1\"\n", "---\n", "\n", "# Agent memory\n"], []]]'));
    INSERT INTO "files" VALUES(1,'log.md',NULL,'c99f90eaabc29aee18aa9f168f1c1f32e791ab0c351345511934448f2f988506',1,NULL,NULL,X'',compress('[[0, [], ["# Log\n"], []]]'));
    INSERT INTO "files" VALUES(2,'facts/kiln-day.md',NULL,'ffbf071252a455620d2e7f8d98c3a8c7f3e0d9b4654fb35a1e58aa7fdb54557f',0,NULL,NULL,CAST('---
    type: project
    title: Kiln day
    description: The kiln fires on Fridays.
    created: 2026-12-31T23:14:27Z
    updated: 2026-12-31T23:14:27Z
    source: standup
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: project\n", "title: Kiln day\n", "description: The kiln fires on Fridays.\n", "created: 2026-12-31T23:14:27Z\n", "updated: 2026-12-31T23:14:27Z\n", "source: standup\n", "---\n", "\n", "The kiln fires on Fridays.\n"], []]]'));
    INSERT INTO "files" VALUES(2,'index.md','ff6a596ba38b5609865db35a37bbdb59f26b27359e68d2c10797ef3a3bfcd6ab','dcb7857b9e2ea6921c6826a076fabdd80deea2b8050fb78d021a427e1e9286cd',1,420,NULL,X'',compress('[[5, [], ["\n", "- [Kiln day](facts/kiln-day.md) \u2014 The kiln fires on Fridays.\n"], [512668023, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(2,'log.md','c99f90eaabc29aee18aa9f168f1c1f32e791ab0c351345511934448f2f988506','16dc86726bf55e46c4f26ac4319db093ec650c82c814d0182fecc30aa778e39d',1,420,NULL,X'',compress('[[1, [], ["\n", "## 2026-12-31\n", "\n", "- **Create** [Kiln day](facts/kiln-day.md) \u2014 The kiln fires on Fridays. (23:14:27Z)\n"], [2822961856]]]'));
    INSERT INTO "files" VALUES(3,'facts/glaze.md',NULL,'4156a672db5761778a436ae5099614b047c641ef9583d54bd1dd0d4061d1b38a',0,NULL,NULL,CAST('---
    type: project
    title: Glaze
    description: Celadon 青瓷 needs the kiln-day.
    created: 2026-12-31T23:14:27Z
    updated: 2026-12-31T23:14:27Z
    source: standup
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: project\n", "title: Glaze\n", "description: Celadon \u9752\u74f7 needs the kiln-day.\n", "created: 2026-12-31T23:14:27Z\n", "updated: 2026-12-31T23:14:27Z\n", "source: standup\n", "---\n", "\n", "Celadon \u9752\u74f7 needs the [[kiln-day]].\n"], []]]'));
    INSERT INTO "files" VALUES(3,'index.md','dcb7857b9e2ea6921c6826a076fabdd80deea2b8050fb78d021a427e1e9286cd','02b3f3b7fcce9607214a10fcccd189fe3e2a7912fca4d9b7e4e3e48786259b0c',1,420,NULL,X'',compress('[[7, [], ["- [Glaze](facts/glaze.md) \u2014 Celadon \u9752\u74f7 needs the kiln-day.\n"], [1091095535, 512668023, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(3,'log.md','16dc86726bf55e46c4f26ac4319db093ec650c82c814d0182fecc30aa778e39d','5624a3bd22fd1d84c7d1374682e005447d694c60c14e047c014541dabd34bd9e',1,420,NULL,X'',compress('[[4, [], ["- **Create** [Glaze](facts/glaze.md) \u2014 Celadon \u9752\u74f7 needs the kiln-day. (23:14:27Z)\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(4,'facts/kiln-day.md','ffbf071252a455620d2e7f8d98c3a8c7f3e0d9b4654fb35a1e58aa7fdb54557f','1413c90f98d95df43e2f33e354cc0c34c54ea5be6bd845d17152ce93ffcfac6b',0,420,NULL,CAST('---
    type: project
    title: Kiln day
    description: The kiln fires on Mondays.
    created: 2026-12-31T23:14:27Z
    updated: 2026-12-31T23:14:28Z
    source: standup
    checked: true
    ---
    ' AS BLOB),compress('[[3, ["description: The kiln fires on Fridays.\n"], ["description: The kiln fires on Mondays.\n"], [2079383502, 4118827448, 2854292027]], [5, ["updated: 2026-12-31T23:14:27Z\n"], ["updated: 2026-12-31T23:14:28Z\n"], [1935085300, 1177299513, 2079383502, 4118827448, 2854292027]], [7, [], ["checked: true\n"], [3062598617, 2390863580, 1935085300, 1177299513, 2079383502, 4118827448, 2854292027]], [10, ["The kiln fires on Fridays.\n"], ["The kiln fires on Mondays.\n"], [2854292027, 136064739, 3062598617, 2390863580, 1935085300, 1177299513, 2079383502, 4118827448]]]'));
    INSERT INTO "files" VALUES(4,'index.md','02b3f3b7fcce9607214a10fcccd189fe3e2a7912fca4d9b7e4e3e48786259b0c','b0a3b6a16e186475bbdfd5cd914f72708167b538ef4e485f51e53dfc2f0ae1fa',1,420,NULL,X'',compress('[[6, ["- [Kiln day](facts/kiln-day.md) \u2014 The kiln fires on Fridays.\n"], ["- [Kiln day](facts/kiln-day.md) \u2014 The kiln fires on Mondays.\n"], [512668023, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(4,'log.md','5624a3bd22fd1d84c7d1374682e005447d694c60c14e047c014541dabd34bd9e','73e7b7ba71207f0c8088b6c9cf5cd075af272520d33c52369b762c2673880218',1,420,NULL,X'',compress('[[4, [], ["- **Update** [Kiln day](facts/kiln-day.md) \u2014 changed checked, text (23:14:28Z)\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(5,'facts/glaze.md','4156a672db5761778a436ae5099614b047c641ef9583d54bd1dd0d4061d1b38a','d56158e0c250ae3a3e5c686198593ab629ef08707e5f3633847105ea8376f554',0,420,NULL,CAST('---
    type: project
    title: Glaze
    description: Celadon 青瓷 needs the kiln-day.
    created: 2026-12-31T23:14:27Z
    updated: 2026-12-31T23:14:28Z
    source: standup
    ---
    ' AS BLOB),compress('[[5, ["updated: 2026-12-31T23:14:27Z\n"], ["updated: 2026-12-31T23:14:28Z\n"], [1935085300, 1443633130, 2608839584, 4118827448, 2854292027]], [10, [], ["\n", "Stir it first.\n"], [1515289592, 2854292027, 3062598617, 2390863580, 1935085300, 1443633130, 2608839584, 4118827448]]]'));
    INSERT INTO "files" VALUES(5,'log.md','73e7b7ba71207f0c8088b6c9cf5cd075af272520d33c52369b762c2673880218','d77fbe8d785963996256ef8d2a22ad22a606ed6d55304c4163ddbe64e39108d2',1,420,NULL,X'',compress('[[4, [], ["- **Update** [Glaze](facts/glaze.md) \u2014 changed text (23:14:28Z)\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(6,'facts/glaze.md','d56158e0c250ae3a3e5c686198593ab629ef08707e5f3633847105ea8376f554','4156a672db5761778a436ae5099614b047c641ef9583d54bd1dd0d4061d1b38a',0,420,NULL,CAST('---
    type: project
    title: Glaze
    description: Celadon 青瓷 needs the kiln-day.
    created: 2026-12-31T23:14:27Z
    updated: 2026-12-31T23:14:27Z
    source: standup
    ---
    ' AS BLOB),compress('[[5, ["updated: 2026-12-31T23:14:28Z\n"], ["updated: 2026-12-31T23:14:27Z\n"], [1935085300, 1443633130, 2608839584, 4118827448, 2854292027]], [10, ["\n", "Stir it first.\n"], [], [1515289592, 2854292027, 3062598617, 152678931, 1935085300, 1443633130, 2608839584, 4118827448]]]'));
    INSERT INTO "files" VALUES(6,'log.md','d77fbe8d785963996256ef8d2a22ad22a606ed6d55304c4163ddbe64e39108d2','73e7b7ba71207f0c8088b6c9cf5cd075af272520d33c52369b762c2673880218',1,420,NULL,X'',compress('[[4, ["- **Update** [Glaze](facts/glaze.md) \u2014 changed text (23:14:28Z)\n"], [], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(8,'facts/kiln-day.md','1413c90f98d95df43e2f33e354cc0c34c54ea5be6bd845d17152ce93ffcfac6b',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "type: project\n", "title: Kiln day\n", "description: The kiln fires on Mondays.\n", "created: 2026-12-31T23:14:27Z\n", "updated: 2026-12-31T23:14:28Z\n", "source: standup\n", "checked: true\n", "---\n", "\n", "The kiln fires on Mondays.\n"], [], []]]'));
    INSERT INTO "files" VALUES(8,'facts/firing.md',NULL,'1413c90f98d95df43e2f33e354cc0c34c54ea5be6bd845d17152ce93ffcfac6b',0,NULL,'facts/kiln-day.md',CAST('---
    type: project
    title: Kiln day
    description: The kiln fires on Mondays.
    created: 2026-12-31T23:14:27Z
    updated: 2026-12-31T23:14:28Z
    source: standup
    checked: true
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: project\n", "title: Kiln day\n", "description: The kiln fires on Mondays.\n", "created: 2026-12-31T23:14:27Z\n", "updated: 2026-12-31T23:14:28Z\n", "source: standup\n", "checked: true\n", "---\n", "\n", "The kiln fires on Mondays.\n"], []]]'));
    INSERT INTO "files" VALUES(8,'facts/glaze.md','4156a672db5761778a436ae5099614b047c641ef9583d54bd1dd0d4061d1b38a','65c2dd1c87280b7a4b7b1d3203bbf7b133fb271e21a8933198cc1d53dc346f38',0,420,NULL,CAST('---
    type: project
    title: Glaze
    description: Celadon 青瓷 needs the kiln-day.
    created: 2026-12-31T23:14:27Z
    updated: 2026-12-31T23:14:27Z
    source: standup
    ---
    ' AS BLOB),compress('[[9, ["Celadon \u9752\u74f7 needs the [[kiln-day]].\n"], ["Celadon \u9752\u74f7 needs the [[firing]].\n"], [2854292027, 3062598617, 152678931, 1935085300, 1443633130, 2608839584, 4118827448, 2854292027]]]'));
    INSERT INTO "files" VALUES(8,'index.md','b0a3b6a16e186475bbdfd5cd914f72708167b538ef4e485f51e53dfc2f0ae1fa','dc81f2d9a32f597c17cb5c90c3bfd945a67d299b11fc82800b2834dacf053c6a',1,420,NULL,X'',compress('[[6, ["- [Kiln day](facts/kiln-day.md) \u2014 The kiln fires on Mondays.\n"], ["- [Kiln day](facts/firing.md) \u2014 The kiln fires on Mondays.\n"], [512668023, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(8,'log.md','73e7b7ba71207f0c8088b6c9cf5cd075af272520d33c52369b762c2673880218','309b3100ec3044e14555efff64cfd9632e671505f8a68f7076e31a1f5f345ada',1,420,NULL,X'',compress('[[4, ["- **Update** [Kiln day](facts/kiln-day.md) \u2014 changed checked, text (23:14:28Z)\n"], ["- **Update** [Kiln day](facts/firing.md) \u2014 moved from facts/kiln-day (23:14:30Z)\n", "- **Update** [Kiln day](facts/firing.md) \u2014 changed checked, text (23:14:28Z)\n"], [1324267156, 2822961856]], [7, ["- **Create** [Kiln day](facts/kiln-day.md) \u2014 The kiln fires on Fridays. (23:14:27Z)\n"], ["- **Create** [Kiln day](facts/firing.md) \u2014 The kiln fires on Fridays. (23:14:27Z)\n"], [496752712, 1451924717, 3095380123, 1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(9,'facts/ash.md',NULL,'4cca7f48272b0ea30a897b649399501af5e7333bf51553a7097f5c5785b938c9',0,NULL,NULL,CAST('---
    type: project
    title: Ash
    description: Ash comes from the bakery.
    created: 2026-12-31T23:14:30Z
    updated: 2026-12-31T23:14:30Z
    source: standup
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: project\n", "title: Ash\n", "description: Ash comes from the bakery.\n", "created: 2026-12-31T23:14:30Z\n", "updated: 2026-12-31T23:14:30Z\n", "source: standup\n", "---\n", "\n", "Ash comes from the bakery.\n"], []]]'));
    INSERT INTO "files" VALUES(9,'index.md','dc81f2d9a32f597c17cb5c90c3bfd945a67d299b11fc82800b2834dacf053c6a','026b2c5a18778469f3757b63a19a9990fd9116caadb2e9472847bb771b04fd9a',1,420,NULL,X'',compress('[[8, [], ["- [Ash](facts/ash.md) \u2014 Ash comes from the bakery.\n"], [1704273201, 2002492900, 512668023, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(9,'log.md','309b3100ec3044e14555efff64cfd9632e671505f8a68f7076e31a1f5f345ada','522c266ce3555dcd52fea1bd167706f8569b6af0655302b8ff61b540a99d6b7c',1,420,NULL,X'',compress('[[4, [], ["- **Create** [Ash](facts/ash.md) \u2014 Ash comes from the bakery. (23:14:30Z)\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(10,'facts/glaze.md','65c2dd1c87280b7a4b7b1d3203bbf7b133fb271e21a8933198cc1d53dc346f38','4506c8e9f10a262322eddca03bb9a86fae913f80631e64bd2e89854973879b2d',0,420,NULL,CAST('---
    type: project
    title: Glaze
    description: Celadon 青瓷 needs the kiln-day.
    created: 2026-12-31T23:14:27Z
    updated: 2026-12-31T23:14:31Z
    source: standup
    aliases: [Ash]
    ---
    ' AS BLOB),compress('[[5, ["updated: 2026-12-31T23:14:27Z\n"], ["updated: 2026-12-31T23:14:31Z\n"], [1935085300, 1443633130, 2608839584, 4118827448, 2854292027]], [7, [], ["aliases: [Ash]\n"], [3062598617, 1585545122, 1935085300, 1443633130, 2608839584, 4118827448, 2854292027]], [11, [], ["\n", "Ash comes from the bakery.\n"], [3700423451, 2854292027, 3494454040, 3062598617, 1585545122, 1935085300, 1443633130, 2608839584]]]'));
    INSERT INTO "files" VALUES(10,'facts/ash.md','4cca7f48272b0ea30a897b649399501af5e7333bf51553a7097f5c5785b938c9',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "type: project\n", "title: Ash\n", "description: Ash comes from the bakery.\n", "created: 2026-12-31T23:14:30Z\n", "updated: 2026-12-31T23:14:30Z\n", "source: standup\n", "---\n", "\n", "Ash comes from the bakery.\n"], [], []]]'));
    INSERT INTO "files" VALUES(10,'log.md','522c266ce3555dcd52fea1bd167706f8569b6af0655302b8ff61b540a99d6b7c','368dfe20119549740352c888ea307e6c7804026988e092e9dc9dbd2a2c9dd572',1,420,NULL,X'',compress('[[4, [], ["- **Delete** [Ash](facts/ash.md) \u2014 merged facts/ash into facts/glaze (23:14:31Z)\n", "- **Update** [Glaze](facts/glaze.md) \u2014 merged facts/ash into facts/glaze (23:14:31Z)\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(10,'index.md','026b2c5a18778469f3757b63a19a9990fd9116caadb2e9472847bb771b04fd9a','dc81f2d9a32f597c17cb5c90c3bfd945a67d299b11fc82800b2834dacf053c6a',1,420,NULL,X'',compress('[[8, ["- [Ash](facts/ash.md) \u2014 Ash comes from the bakery.\n"], [], [1704273201, 2002492900, 512668023, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(11,'facts/firing.md','1413c90f98d95df43e2f33e354cc0c34c54ea5be6bd845d17152ce93ffcfac6b','814dffc44780e0246cd7f66d9d0574a5216e4d1339c1dfc1aa694a54605876bb',0,420,NULL,CAST('---
    type: project
    title: Kiln day
    description: The kiln fires on Mondays.
    created: 2026-12-31T23:14:27Z
    updated: 2026-12-31T23:14:28Z
    source: standup
    checked: true
    superseded_by: "[[new-kiln-day]]"
    valid_until: 2026-12-31
    ---
    ' AS BLOB),compress('[[8, [], ["superseded_by: \"[[new-kiln-day]]\"\n", "valid_until: 2026-12-31\n"], [136064739, 3062598617, 2390863580, 1935085300, 1177299513, 2079383502, 4118827448, 2854292027]]]'));
    INSERT INTO "files" VALUES(11,'facts/new-kiln-day.md',NULL,'dbe69ee141d43e1db4fed8d7a14e0684807ceaba744f2b344acd26b16135535f',0,NULL,NULL,CAST('---
    type: project
    title: New kiln day
    description: The kiln fires on Sundays.
    created: 2026-12-31T23:14:31Z
    updated: 2026-12-31T23:14:31Z
    source: standup
    supersedes: "[[firing]]"
    valid_from: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "type: project\n", "title: New kiln day\n", "description: The kiln fires on Sundays.\n", "created: 2026-12-31T23:14:31Z\n", "updated: 2026-12-31T23:14:31Z\n", "source: standup\n", "supersedes: \"[[firing]]\"\n", "valid_from: 2026-12-31\n", "---\n", "\n", "The kiln fires on Sundays.\n"], []]]'));
    INSERT INTO "files" VALUES(11,'index.md','dc81f2d9a32f597c17cb5c90c3bfd945a67d299b11fc82800b2834dacf053c6a','f5d6e6dbc520165b62682c16277718ebdbb5dde88a85f485b90c009d43cd32e9',1,420,NULL,X'',compress('[[6, ["- [Kiln day](facts/firing.md) \u2014 The kiln fires on Mondays.\n"], [], [512668023, 2854292027, 2767395999, 2854292027]], [7, [], ["- [New kiln day](facts/new-kiln-day.md) \u2014 The kiln fires on Sundays.\n"], [1704273201, 512668023, 2854292027, 2767395999, 2854292027]]]'));
    INSERT INTO "files" VALUES(11,'log.md','368dfe20119549740352c888ea307e6c7804026988e092e9dc9dbd2a2c9dd572','599a44c7f0dc48a35cc6e9aadd0777beeaaa433ef7292db510a6a6f1a9328f10',1,420,NULL,X'',compress('[[4, [], ["- **Create** [New kiln day](facts/new-kiln-day.md) \u2014 The kiln fires on Sundays. (23:14:31Z)\n", "- **Update** [Kiln day](facts/firing.md) \u2014 superseded (23:14:31Z)\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(12,'facts/glaze.md','4506c8e9f10a262322eddca03bb9a86fae913f80631e64bd2e89854973879b2d',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "type: project\n", "title: Glaze\n", "description: Celadon \u9752\u74f7 needs the kiln-day.\n", "created: 2026-12-31T23:14:27Z\n", "updated: 2026-12-31T23:14:31Z\n", "source: standup\n", "aliases: [Ash]\n", "---\n", "\n", "Celadon \u9752\u74f7 needs the [[firing]].\n", "\n", "Ash comes from the bakery.\n"], [], []]]'));
    INSERT INTO "files" VALUES(12,'log.md','599a44c7f0dc48a35cc6e9aadd0777beeaaa433ef7292db510a6a6f1a9328f10','b56654637916761fa025fea96905fea9f386ad3a106272a767c3d0e64144a005',1,420,NULL,X'',compress('[[4, [], ["- **Delete** [Glaze](facts/glaze.md) \u2014 no longer made (23:14:31Z)\n"], [1324267156, 2822961856]]]'));
    INSERT INTO "files" VALUES(12,'index.md','f5d6e6dbc520165b62682c16277718ebdbb5dde88a85f485b90c009d43cd32e9','80053f384086c4b46c51660f4a52bf61aa3b638b0757fe4fc42cdb91c711fc09',1,420,NULL,X'',compress('[[6, ["- [Glaze](facts/glaze.md) \u2014 Celadon \u9752\u74f7 needs the kiln-day.\n"], [], [512668023, 2854292027, 2767395999, 2854292027]]]'));
    CREATE INDEX files_by_change ON files (change);
    CREATE INDEX changes_by_undoes ON changes (undoes);
    CREATE INDEX changes_by_time ON changes (time);
    DELETE FROM "sqlite_sequence";
    INSERT INTO "sqlite_sequence" VALUES('changes',12);
    COMMIT;
    PRAGMA user_version = 1;
