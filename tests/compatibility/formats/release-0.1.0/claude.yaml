area: .claude/projects/*/memory
cwd: shop
layout: claude
notes:
- firing
- new-kiln-day
history:
- 11 forget
- 10 remember
- 9 merge
- 8 remember
- 7 move
- 5 undo
- 4 edit
- 3 edit
- 2 remember
- 1 remember
token: memfold_pnNhisXCx5TnKXVjlQwtjBTzLj6-VT7eEs0nRwgetSc
writes:
- command: 'remember "The kiln fires on Fridays." --title "Kiln day" '
  before: 4f53cda18c2baa0c
- command: 'remember "Celadon 青瓷 needs the [[kiln-day]]." --title Glaze '
  before: 49446f6826a21696
- command: edit kiln-day --replace Fridays Mondays --set checked=true
  before: 049be8f491929a30
- command: move kiln-day firing
  before: 8322680a26482fd4
- command: 'remember "Ash comes from the bakery." --title Ash '
  before: 5e51bfa6e03328e0
- command: merge glaze ash --into glaze
  before: 305b978d13c44da6
- command: 'remember "The kiln fires on Sundays." --title "New kiln day" --supersedes firing '
  before: 467040d69133109b
- command: forget glaze --reason "no longer made"
  before: 6786fb191ea36781
folders: []
files:
  home/.claude/projects/<SLUG>-home-shop/memory/MEMORY.md: |
    - [New kiln day](new-kiln-day.md) — The kiln fires on Sundays.
  home/.claude/projects/<SLUG>-home-shop/memory/firing.md: |
    ---
    name: firing
    description: The kiln fires on Mondays.
    metadata:
      type: project
      superseded_by: "[[new-kiln-day]]"
      valid_until: 2026-12-31
      title: Kiln day
    checked: true
    ---

    The kiln fires on Mondays.
  home/.claude/projects/<SLUG>-home-shop/memory/new-kiln-day.md: |
    ---
    name: new-kiln-day
    description: The kiln fires on Sundays.
    metadata:
      type: project
      supersedes: "[[firing]]"
      valid_from: 2026-12-31
    ---

    The kiln fires on Sundays.
  home/shop/README.md: |
    A fictional pottery.
  memfold/config/config.toml: |
    history_days = 36500
    history_changes = 500
  memfold/config/stores/<KEY home/.claude/projects/<SLUG>-home-shop/memory>.json: '{"version": 1, "path": "<ROOT>/home/.claude/projects/<SLUG>-home-shop/memory"}'
  memfold/config/tokens/<KEY home/.claude/projects/<SLUG>-home-shop/memory>.json: |-
    {
     "version": 1,
     "tokens": [
      {
       "id": "83dbe111",
       "name": "dashboard",
       "scope": "write",
       "created": "2026-12-31T23:14:26Z",
       "expires": null,
       "sha256": "54728277855f666df9bebe87ffc560fb1498681ca48aebd0bc9c9a85be3b6f54"
      }
     ]
    }
  memfold/state/history/<KEY home/.claude/projects/<SLUG>-home-shop/memory>.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time TEXT, operation TEXT, note TEXT,
        undoes INTEGER, new_folders TEXT, vacated_folders TEXT
    );
    INSERT INTO "changes" VALUES(1,'feb6eb6835bc6136','2026-12-31T23:14:20Z','remember','kiln-day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(2,'4fefb855a048aa17','2026-12-31T23:14:20Z','remember','glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(3,'c86a8b1aa2bf48e1','2026-12-31T23:14:21Z','edit','kiln-day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(4,'a3ea4d99142f1d06','2026-12-31T23:14:21Z','edit','glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(5,'4af30f34a9676a53','2026-12-31T23:14:22Z','undo','glaze',4,'[]','[]');
    INSERT INTO "changes" VALUES(7,'71a34ab4f10621e8','2026-12-31T23:14:23Z','move','firing',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(8,'cf4121462dd1cb25','2026-12-31T23:14:23Z','remember','ash',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(9,'e786305f5d9f672b','2026-12-31T23:14:24Z','merge','glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(10,'2543dc27877bd12d','2026-12-31T23:14:24Z','remember','new-kiln-day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(11,'7fc98683f36180fa','2026-12-31T23:14:25Z','forget','glaze',NULL,'[]','[]');
    CREATE TABLE files (
        change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, before TEXT, after TEXT,
        shared INTEGER, mode INTEGER, moved_from TEXT, header BLOB, hunks BLOB
    );
    INSERT INTO "files" VALUES(1,'kiln-day.md',NULL,'71a17be829386d6defa8cf8d625a4d05cbd1a7dcfd474cccc0e28e5a46740bac',0,NULL,NULL,CAST('---
    name: kiln-day
    description: The kiln fires on Fridays.
    metadata:
      type: project
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "name: kiln-day\n", "description: The kiln fires on Fridays.\n", "metadata:\n", "  type: project\n", "---\n", "\n", "The kiln fires on Fridays.\n"], []]]'));
    INSERT INTO "files" VALUES(1,'MEMORY.md',NULL,'d8c67e79b9597203d1e8b474ebb8e3af885ceb65c5e60dd66066e284761a9092',1,NULL,NULL,X'',compress('[[0, [], ["- [Kiln day](kiln-day.md) \u2014 The kiln fires on Fridays.\n"], []]]'));
    INSERT INTO "files" VALUES(2,'glaze.md',NULL,'6cf6c77918ba73f3e5d16be38c910039c2dea77dbf109f5d446e393efcf93aee',0,NULL,NULL,CAST('---
    name: glaze
    description: Celadon 青瓷 needs the kiln-day.
    metadata:
      type: project
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "name: glaze\n", "description: Celadon \u9752\u74f7 needs the kiln-day.\n", "metadata:\n", "  type: project\n", "---\n", "\n", "Celadon \u9752\u74f7 needs the [[kiln-day]].\n"], []]]'));
    INSERT INTO "files" VALUES(2,'MEMORY.md','d8c67e79b9597203d1e8b474ebb8e3af885ceb65c5e60dd66066e284761a9092','f8bf771e6200d3fbb0458e04142e14e305cdf6490b2275a058f0214b50019253',1,420,NULL,X'',compress('[[1, [], ["- [Glaze](glaze.md) \u2014 Celadon \u9752\u74f7 needs the kiln-day.\n"], [1837314217]]]'));
    INSERT INTO "files" VALUES(3,'kiln-day.md','71a17be829386d6defa8cf8d625a4d05cbd1a7dcfd474cccc0e28e5a46740bac','478094a4b0f4903e25b3439f7ebb754ae457e37d546960d381df0aebf2d03041',0,420,NULL,CAST('---
    name: kiln-day
    description: The kiln fires on Mondays.
    metadata:
      type: project
    checked: true
    ---
    ' AS BLOB),compress('[[2, ["description: The kiln fires on Fridays.\n"], ["description: The kiln fires on Mondays.\n"], [2917422028, 2854292027]], [5, [], ["checked: true\n"], [1753633435, 245102198, 1177299513, 2917422028, 2854292027]], [8, ["The kiln fires on Fridays.\n"], ["The kiln fires on Mondays.\n"], [2854292027, 136064739, 1753633435, 245102198, 1177299513, 2917422028, 2854292027]]]'));
    INSERT INTO "files" VALUES(3,'MEMORY.md','f8bf771e6200d3fbb0458e04142e14e305cdf6490b2275a058f0214b50019253','dd77e147a77a847594acbdf68150008b964b998062a8bce40bd83654269b7a26',1,420,NULL,X'',compress('[[0, ["- [Kiln day](kiln-day.md) \u2014 The kiln fires on Fridays.\n"], ["- [Kiln day](kiln-day.md) \u2014 The kiln fires on Mondays.\n"], []]]'));
    INSERT INTO "files" VALUES(4,'glaze.md','6cf6c77918ba73f3e5d16be38c910039c2dea77dbf109f5d446e393efcf93aee','ff0d3f760ff9ef5ae139c2f0d195311a210af8f8b072f794c0c88969d292575e',0,420,NULL,CAST('---
    name: glaze
    description: Celadon 青瓷 needs the kiln-day.
    metadata:
      type: project
    ---
    ' AS BLOB),compress('[[8, [], ["\n", "Stir it first.\n"], [1515289592, 2854292027, 1753633435, 245102198, 1443633130, 2456228544, 2854292027]]]'));
    INSERT INTO "files" VALUES(5,'glaze.md','ff0d3f760ff9ef5ae139c2f0d195311a210af8f8b072f794c0c88969d292575e','6cf6c77918ba73f3e5d16be38c910039c2dea77dbf109f5d446e393efcf93aee',0,420,NULL,CAST('---
    name: glaze
    description: Celadon 青瓷 needs the kiln-day.
    metadata:
      type: project
    ---
    ' AS BLOB),compress('[[8, ["\n", "Stir it first.\n"], [], [1515289592, 2854292027, 1753633435, 245102198, 1443633130, 2456228544, 2854292027]]]'));
    INSERT INTO "files" VALUES(7,'kiln-day.md','478094a4b0f4903e25b3439f7ebb754ae457e37d546960d381df0aebf2d03041',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "name: kiln-day\n", "description: The kiln fires on Mondays.\n", "metadata:\n", "  type: project\n", "checked: true\n", "---\n", "\n", "The kiln fires on Mondays.\n"], [], []]]'));
    INSERT INTO "files" VALUES(7,'firing.md',NULL,'ffed0e487fc3df788dea0eed7d96df57b1d6e922893e8ba365d0a5c9a7b8c22a',0,NULL,'kiln-day.md',CAST('---
    name: firing
    description: The kiln fires on Mondays.
    metadata:
      type: project
    checked: true
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "name: firing\n", "description: The kiln fires on Mondays.\n", "metadata:\n", "  type: project\n", "checked: true\n", "---\n", "\n", "The kiln fires on Mondays.\n"], []]]'));
    INSERT INTO "files" VALUES(7,'glaze.md','6cf6c77918ba73f3e5d16be38c910039c2dea77dbf109f5d446e393efcf93aee','8f2f46f0149a2178b0fc9211bc22597db7cbd003176d0cf8ce4802f268cf62a7',0,420,NULL,CAST('---
    name: glaze
    description: Celadon 青瓷 needs the kiln-day.
    metadata:
      type: project
    ---
    ' AS BLOB),compress('[[7, ["Celadon \u9752\u74f7 needs the [[kiln-day]].\n"], ["Celadon \u9752\u74f7 needs the [[firing]].\n"], [2854292027, 1753633435, 245102198, 1443633130, 2456228544, 2854292027]]]'));
    INSERT INTO "files" VALUES(7,'MEMORY.md','dd77e147a77a847594acbdf68150008b964b998062a8bce40bd83654269b7a26','511ea20ead5e1fc96a2418008b569c5de5433c7dcec6f71ba35d0afb430953d1',1,420,NULL,X'',compress('[[0, ["- [Kiln day](kiln-day.md) \u2014 The kiln fires on Mondays.\n"], ["- [Kiln day](firing.md) \u2014 The kiln fires on Mondays.\n"], []]]'));
    INSERT INTO "files" VALUES(8,'ash.md',NULL,'30c901c12f9c5098a23f7854bfaeea7bfa72d5ba670888312f7bf9e7f84b6539',0,NULL,NULL,CAST('---
    name: ash
    description: Ash comes from the bakery.
    metadata:
      type: project
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "name: ash\n", "description: Ash comes from the bakery.\n", "metadata:\n", "  type: project\n", "---\n", "\n", "Ash comes from the bakery.\n"], []]]'));
    INSERT INTO "files" VALUES(8,'MEMORY.md','511ea20ead5e1fc96a2418008b569c5de5433c7dcec6f71ba35d0afb430953d1','725ba73d0d7034edf02d4477dd7537e5c632576af2c8cd207c61922946cf116c',1,420,NULL,X'',compress('[[2, [], ["- [Ash](ash.md) \u2014 Ash comes from the bakery.\n"], [662153403, 2054427991]]]'));
    INSERT INTO "files" VALUES(9,'glaze.md','8f2f46f0149a2178b0fc9211bc22597db7cbd003176d0cf8ce4802f268cf62a7','1e37fe0aa63fed919534f4f500f7af18d55d7d3e2498339b33e5e22aadd4f941',0,420,NULL,CAST('---
    name: glaze
    description: Celadon 青瓷 needs the kiln-day.
    metadata:
      type: project
      aliases: [Ash]
    ---
    ' AS BLOB),compress('[[5, [], ["  aliases: [Ash]\n"], [1753633435, 245102198, 1443633130, 2456228544, 2854292027]], [9, [], ["\n", "Ash comes from the bakery.\n"], [3700423451, 2854292027, 1924355177, 1753633435, 245102198, 1443633130, 2456228544, 2854292027]]]'));
    INSERT INTO "files" VALUES(9,'ash.md','30c901c12f9c5098a23f7854bfaeea7bfa72d5ba670888312f7bf9e7f84b6539',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "name: ash\n", "description: Ash comes from the bakery.\n", "metadata:\n", "  type: project\n", "---\n", "\n", "Ash comes from the bakery.\n"], [], []]]'));
    INSERT INTO "files" VALUES(9,'MEMORY.md','725ba73d0d7034edf02d4477dd7537e5c632576af2c8cd207c61922946cf116c','511ea20ead5e1fc96a2418008b569c5de5433c7dcec6f71ba35d0afb430953d1',1,420,NULL,X'',compress('[[2, ["- [Ash](ash.md) \u2014 Ash comes from the bakery.\n"], [], [662153403, 2054427991]]]'));
    INSERT INTO "files" VALUES(10,'firing.md','ffed0e487fc3df788dea0eed7d96df57b1d6e922893e8ba365d0a5c9a7b8c22a','825ac42c02d245c4ef37fc1d5c6225e0ead0d9f8a7240d4452cfe3a73e6356d9',0,420,NULL,CAST('---
    name: firing
    description: The kiln fires on Mondays.
    metadata:
      type: project
      superseded_by: "[[new-kiln-day]]"
      valid_until: 2026-12-31
      title: Kiln day
    checked: true
    ---
    ' AS BLOB),compress('[[5, [], ["  superseded_by: \"[[new-kiln-day]]\"\n", "  valid_until: 2026-12-31\n", "  title: Kiln day\n"], [1753633435, 245102198, 1177299513, 648470162, 2854292027]]]'));
    INSERT INTO "files" VALUES(10,'new-kiln-day.md',NULL,'ee296d4d4dcfb1a42085dfe139c05c74480ce760eb82b19d766eb0afd9a48e03',0,NULL,NULL,CAST('---
    name: new-kiln-day
    description: The kiln fires on Sundays.
    metadata:
      type: project
      supersedes: "[[firing]]"
      valid_from: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "name: new-kiln-day\n", "description: The kiln fires on Sundays.\n", "metadata:\n", "  type: project\n", "  supersedes: \"[[firing]]\"\n", "  valid_from: 2026-12-31\n", "---\n", "\n", "The kiln fires on Sundays.\n"], []]]'));
    INSERT INTO "files" VALUES(10,'MEMORY.md','511ea20ead5e1fc96a2418008b569c5de5433c7dcec6f71ba35d0afb430953d1','d9677561e23cdee340e3a11d3fcf19ce554c916afc959f5f5b74d557d576f34a',1,420,NULL,X'',compress('[[0, ["- [Kiln day](firing.md) \u2014 The kiln fires on Mondays.\n"], [], []], [1, [], ["- [New kiln day](new-kiln-day.md) \u2014 The kiln fires on Sundays.\n"], [662153403]]]'));
    INSERT INTO "files" VALUES(11,'glaze.md','1e37fe0aa63fed919534f4f500f7af18d55d7d3e2498339b33e5e22aadd4f941',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "name: glaze\n", "description: Celadon \u9752\u74f7 needs the kiln-day.\n", "metadata:\n", "  type: project\n", "  aliases: [Ash]\n", "---\n", "\n", "Celadon \u9752\u74f7 needs the [[firing]].\n", "\n", "Ash comes from the bakery.\n"], [], []]]'));
    INSERT INTO "files" VALUES(11,'MEMORY.md','d9677561e23cdee340e3a11d3fcf19ce554c916afc959f5f5b74d557d576f34a','22eff940ab1b2fd0de70a1d5fb8740da9cc9d59d0e722d4546af7978452f6a5a',1,420,NULL,X'',compress('[[0, ["- [Glaze](glaze.md) \u2014 Celadon \u9752\u74f7 needs the kiln-day.\n"], [], []]]'));
    CREATE INDEX files_by_change ON files (change);
    CREATE INDEX changes_by_undoes ON changes (undoes);
    CREATE INDEX changes_by_time ON changes (time);
    DELETE FROM "sqlite_sequence";
    INSERT INTO "sqlite_sequence" VALUES('changes',11);
    COMMIT;
    PRAGMA user_version = 1;
