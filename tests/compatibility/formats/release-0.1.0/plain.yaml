area: notes
cwd: notes
layout: plain
notes:
- New kiln day
- Wheel
- old/a
- workshop/firing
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
- 1 edit
token: memfold_XdQMeK59xr8yqxAbj3GvymEO1sw2mDroNPRSt8UkIHo
writes:
- command: edit Wheel --append "Oil it." --set status=open
  before: 3600e4ddc8ba6d58
- command: 'remember "The kiln fires on Fridays." --title "Kiln day" '
  before: 1e831efdf30eb60f
- command: 'remember "Celadon 青瓷 needs the [[Kiln day]]." --title Glaze '
  before: a0e4bbe3bf4ea3d9
- command: edit "Kiln day" --replace Fridays Mondays --set checked=true
  before: 320344093cee9a0e
- command: move "Kiln day" workshop/firing
  before: d12d20832a370a00
- command: 'remember "Ash comes from the bakery." --title Ash '
  before: ac1ae422ba151e80
- command: merge Glaze Ash --into Glaze
  before: c0f3ee0dc4770940
- command: 'remember "The kiln fires on Sundays." --title "New kiln day" --supersedes workshop/firing '
  before: 0626f4bd546ad6b9
- command: forget Glaze --reason "no longer made"
  before: 614c06e5a414f047
folders: []
files:
  home/notes/.memfold.toml: |
    layout = "plain"
    ignore = ["drafts/"]
    dismiss = ["broken-link old/"]
  home/notes/New kiln day.md: |
    ---
    title: New kiln day
    created: 2026-12-31
    supersedes: "[[workshop/firing]]"
    valid_from: 2026-12-31
    ---

    The kiln fires on Sundays.
  home/notes/Wheel.md: "\uFEFF---\r\ntags: [tools]\r\nstatus: open\r\n---\r\nThe wheel squeaks.\r\n\r\nOil it.\r\n"
  home/notes/drafts/no.md: |
    No.
  home/notes/old/a.md: |
    See [[nowhere]].
  home/notes/workshop/firing.md: |
    ---
    title: Kiln day
    created: 2026-12-31
    checked: true
    superseded_by: "[[New kiln day]]"
    valid_until: 2026-12-31
    ---

    The kiln fires on Mondays.
  home/shop/README.md: |
    A fictional pottery.
  memfold/config/config.toml: |
    history_days = 36500
    history_changes = 500
  memfold/config/stores/<KEY home/notes>.json: '{"version": 1, "path": "<ROOT>/home/notes"}'
  memfold/config/tokens/<KEY home/notes>.json: |-
    {
     "version": 1,
     "tokens": [
      {
       "id": "f7f39967",
       "name": "dashboard",
       "scope": "write",
       "created": "2026-12-31T23:14:57Z",
       "expires": null,
       "sha256": "f1a78f174b44abf62b44034ca43acb0c70cfd773557b8d2f40fe1c281e82bf05"
      }
     ]
    }
  memfold/state/history/<KEY home/notes>.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time TEXT, operation TEXT, note TEXT,
        undoes INTEGER, new_folders TEXT, vacated_folders TEXT
    );
    INSERT INTO "changes" VALUES(1,'b295e9d246739769','2026-12-31T23:14:52Z','edit','Wheel',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(2,'ec5c1088c8171783','2026-12-31T23:14:52Z','remember','Kiln day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(3,'9a21a3420e3b1a7a','2026-12-31T23:14:53Z','remember','Glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(4,'5ce1b05ef19dd852','2026-12-31T23:14:53Z','edit','Kiln day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(5,'082e82bfb5146581','2026-12-31T23:14:53Z','edit','Glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(6,'ac5491e7a5d501f5','2026-12-31T23:14:54Z','undo','Glaze',5,'[]','[]');
    INSERT INTO "changes" VALUES(8,'55acdd3aedaf653c','2026-12-31T23:14:55Z','move','workshop/firing',NULL,'["workshop"]','[]');
    INSERT INTO "changes" VALUES(9,'1312e37f24211c53','2026-12-31T23:14:56Z','remember','Ash',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(10,'0749f3ac194df5c5','2026-12-31T23:14:56Z','merge','Glaze',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(11,'d12b3c545e8b7930','2026-12-31T23:14:56Z','remember','New kiln day',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(12,'4092ed2da6b98009','2026-12-31T23:14:57Z','forget','Glaze',NULL,'[]','[]');
    CREATE TABLE files (
        change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, before TEXT, after TEXT,
        shared INTEGER, mode INTEGER, moved_from TEXT, header BLOB, hunks BLOB
    );
    INSERT INTO "files" VALUES(1,'Wheel.md','f1fceafeead63c02b4cc2ba8bde66adfd00fa1c67b99b5e0818c946726c49f82','a063e25aaedafe5427b4ae75f0011e90b13fd631146d76f10bcaa27990c04add',0,420,NULL,X'EFBBBF2D2D2D0D0A746167733A205B746F6F6C735D0D0A7374617475733A206F70656E0D0A2D2D2D0D0A',compress('[[2, [], ["status: open\r\n"], [2037720486, 2854292027]], [4, ["The wheel squeaks."], ["The wheel squeaks.\r\n", "\r\n", "Oil it.\r\n"], [2854292027, 766790584, 2037720486, 2854292027]]]'));
    INSERT INTO "files" VALUES(2,'Kiln day.md',NULL,'ecde6941e179c40222f4461ba35e8318c492af3899cfd30d2feee0eecd93906a',0,NULL,NULL,CAST('---
    title: Kiln day
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Kiln day\n", "created: 2026-12-31\n", "---\n", "\n", "The kiln fires on Fridays.\n"], []]]'));
    INSERT INTO "files" VALUES(3,'Glaze.md',NULL,'f11defa2aeb0a05bb37d9f86c935e1586a43b283181817ef86218461b50d1992',0,NULL,NULL,CAST('---
    title: Glaze
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Glaze\n", "created: 2026-12-31\n", "---\n", "\n", "Celadon \u9752\u74f7 needs the [[Kiln day]].\n"], []]]'));
    INSERT INTO "files" VALUES(4,'Kiln day.md','ecde6941e179c40222f4461ba35e8318c492af3899cfd30d2feee0eecd93906a','c735a7527d1053f6faa7ee0650d61916b23bbdc28d4da630a56be59983ec500d',0,420,NULL,CAST('---
    title: Kiln day
    created: 2026-12-31
    checked: true
    ---
    ' AS BLOB),compress('[[3, [], ["checked: true\n"], [1518822310, 2079383502, 2854292027]], [6, ["The kiln fires on Fridays.\n"], ["The kiln fires on Mondays.\n"], [2854292027, 136064739, 1518822310, 2079383502, 2854292027]]]'));
    INSERT INTO "files" VALUES(5,'Glaze.md','f11defa2aeb0a05bb37d9f86c935e1586a43b283181817ef86218461b50d1992','220ba40fff4948afcfcac3f9609fb1ae8eaba246c945bb2ddff68ac80e625018',0,420,NULL,CAST('---
    title: Glaze
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[6, [], ["\n", "Stir it first.\n"], [3172636143, 2854292027, 1518822310, 2608839584, 2854292027]]]'));
    INSERT INTO "files" VALUES(6,'Glaze.md','220ba40fff4948afcfcac3f9609fb1ae8eaba246c945bb2ddff68ac80e625018','f11defa2aeb0a05bb37d9f86c935e1586a43b283181817ef86218461b50d1992',0,420,NULL,CAST('---
    title: Glaze
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[6, ["\n", "Stir it first.\n"], [], [3172636143, 2854292027, 1518822310, 2608839584, 2854292027]]]'));
    INSERT INTO "files" VALUES(8,'Kiln day.md','c735a7527d1053f6faa7ee0650d61916b23bbdc28d4da630a56be59983ec500d',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "title: Kiln day\n", "created: 2026-12-31\n", "checked: true\n", "---\n", "\n", "The kiln fires on Mondays.\n"], [], []]]'));
    INSERT INTO "files" VALUES(8,'workshop/firing.md',NULL,'c735a7527d1053f6faa7ee0650d61916b23bbdc28d4da630a56be59983ec500d',0,NULL,'Kiln day.md',CAST('---
    title: Kiln day
    created: 2026-12-31
    checked: true
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Kiln day\n", "created: 2026-12-31\n", "checked: true\n", "---\n", "\n", "The kiln fires on Mondays.\n"], []]]'));
    INSERT INTO "files" VALUES(8,'Glaze.md','f11defa2aeb0a05bb37d9f86c935e1586a43b283181817ef86218461b50d1992','f0b3d7f83440ec869d60eb9e21fb9a5e048a3e149b6962dfdb8f61c1240f930f',0,420,NULL,CAST('---
    title: Glaze
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[5, ["Celadon \u9752\u74f7 needs the [[Kiln day]].\n"], ["Celadon \u9752\u74f7 needs the [[firing]].\n"], [2854292027, 1518822310, 2608839584, 2854292027]]]'));
    INSERT INTO "files" VALUES(9,'Ash.md',NULL,'9a8154dd8aba116c7829b1b624abb2e6e90267feefc71e1d28354f48422b7513',0,NULL,NULL,CAST('---
    title: Ash
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Ash\n", "created: 2026-12-31\n", "---\n", "\n", "Ash comes from the bakery.\n"], []]]'));
    INSERT INTO "files" VALUES(10,'Glaze.md','f0b3d7f83440ec869d60eb9e21fb9a5e048a3e149b6962dfdb8f61c1240f930f','971e832213a44a9d075d137accf80b1dadf0bde97df2f92a30d64752bfbd5ed9',0,420,NULL,CAST('---
    title: Glaze
    created: 2026-12-31
    aliases: [Ash]
    ---
    ' AS BLOB),compress('[[3, [], ["aliases: [Ash]\n"], [1518822310, 2608839584, 2854292027]], [7, [], ["\n", "Ash comes from the bakery.\n"], [3700423451, 2854292027, 3494454040, 1518822310, 2608839584, 2854292027]]]'));
    INSERT INTO "files" VALUES(10,'Ash.md','9a8154dd8aba116c7829b1b624abb2e6e90267feefc71e1d28354f48422b7513',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "title: Ash\n", "created: 2026-12-31\n", "---\n", "\n", "Ash comes from the bakery.\n"], [], []]]'));
    INSERT INTO "files" VALUES(11,'workshop/firing.md','c735a7527d1053f6faa7ee0650d61916b23bbdc28d4da630a56be59983ec500d','ccfe08fed972a18484931ad3352b400e492bcba7c0c2ef7f3f9c055c8c00b3ca',0,420,NULL,CAST('---
    title: Kiln day
    created: 2026-12-31
    checked: true
    superseded_by: "[[New kiln day]]"
    valid_until: 2026-12-31
    ---
    ' AS BLOB),compress('[[4, [], ["superseded_by: \"[[New kiln day]]\"\n", "valid_until: 2026-12-31\n"], [136064739, 1518822310, 2079383502, 2854292027]]]'));
    INSERT INTO "files" VALUES(11,'New kiln day.md',NULL,'a15760790f3bf26a62ec6a5dae993d0925be8072e5efc75f7894eee3e0205063',0,NULL,NULL,CAST('---
    title: New kiln day
    created: 2026-12-31
    supersedes: "[[workshop/firing]]"
    valid_from: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: New kiln day\n", "created: 2026-12-31\n", "supersedes: \"[[workshop/firing]]\"\n", "valid_from: 2026-12-31\n", "---\n", "\n", "The kiln fires on Sundays.\n"], []]]'));
    INSERT INTO "files" VALUES(12,'Glaze.md','971e832213a44a9d075d137accf80b1dadf0bde97df2f92a30d64752bfbd5ed9',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "title: Glaze\n", "created: 2026-12-31\n", "aliases: [Ash]\n", "---\n", "\n", "Celadon \u9752\u74f7 needs the [[firing]].\n", "\n", "Ash comes from the bakery.\n"], [], []]]'));
    CREATE INDEX files_by_change ON files (change);
    CREATE INDEX changes_by_undoes ON changes (undoes);
    CREATE INDEX changes_by_time ON changes (time);
    DELETE FROM "sqlite_sequence";
    INSERT INTO "sqlite_sequence" VALUES('changes',12);
    COMMIT;
    PRAGMA user_version = 1;
