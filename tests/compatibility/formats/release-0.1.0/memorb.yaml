area: vault
cwd: vault
layout: memorb
notes:
- memorbs/Dump/People/2026-12-31-2315-Visit
- memorbs/Dump/People/AdelineQ
- memorbs/HQ/glossary
- memorbs/HQ/identity
- memorbs/HQ/persona
- memorbs/Islands/Pottery/000-MOC
- memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote
- memorbs/Islands/Pottery/Glazes
- memorbs/Long-Term/Orgs/AcmeKilns
- memorbs/Long-Term/People/AdaQuill
history:
- 16 forget
- 15 orb dream
- 14 orb glossary
- 13 merge
- 12 orb entity
- 11 undo
- 10 edit
- 9 orb triage
- 8 remember
- 6 orb triage
- 5 orb attach
- 4 orb entity
- 3 remember
- 2 orb island
- 1 init
token: memfold_7bQdkm7fkOY9tg-n2zwq0KsrF7AKX4eF-A2UcYny7bc
writes:
- command: init . --layout memorb --language en
  before: 4f53cda18c2baa0c
- command: orb island Pottery --section Glazes --description "The craft."
  before: b0afd98301eb438e
- command: remember "Ada quoted 900 for a used kiln." --title "Kiln quote"
  before: 5e3b9254e093ea59
- command: orb entity "Ada Quill" --kind person --org "Acme Kilns"
  before: a3e5e10b10bf311b
- command: orb attach "Kiln quote" ~/call.txt
  before: 03d5bff9bc4a7d9f
- command: orb triage "Kiln quote" --to Pottery --entity "Ada Quill"
  before: d07c40b3b64bef41
- command: remember "Ada came to tea." --title Visit
  before: 081c47b3e0eecf1d
- command: orb triage Visit --to "Ada Quill"
  before: c1169d87a59cbb44
- command: orb entity "Adeline Q" --kind person
  before: cce34af0ef74effb
- command: merge AdaQuill AdelineQ --into AdaQuill
  before: 239cea372f60dc6e
- command: orb glossary bisque --definition "The first firing." --alias 素燒
  before: f8bee6def7520952
- command: orb dream --plan -
  before: 8a0e31ff50aba36d
- command: forget Visit
  before: 54df20f5c9413986
folders:
- home/vault/memorbs/HQ/Belief
- home/vault/memorbs/HQ/Core
- home/vault/memorbs/HQ/OrbTrack
- home/vault/memorbs/Long-Term/Projects
files:
  home/call.txt: |
    Hello?
  home/shop/README.md: |
    A fictional pottery.
  home/vault/memorbs/Dump/People/2026-12-31-2315-Visit.md: |
    ---
    title: Visit
    date: 2026-12-31
    tags: []
    status: archived
    aliases: []
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    archived_at: 2026-12-31
    ---

    # Visit

    Ada came to tea.
  home/vault/memorbs/Dump/People/AdelineQ.md: |
    ---
    title: Adeline Q
    name: Adeline Q
    type: person
    tags: [person]
    status: archived
    company: null
    role: null
    aliases: [Adeline Q]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: 2026-12-31
    updated: 2026-12-31
    archived_at: 2026-12-31
    ---

    # Adeline Q

    ## Basic Info

    ## Background & History

    ## Key Topics & Decisions
  home/vault/memorbs/HQ/glossary.md: |
    ---
    title: Glossary
    type: glossary
    updated: 2026-12-31
    ---

    # Glossary

    | Term | Definition | Aliases | Related Entity |
    | --- | --- | --- | --- |
    | bisque | The first firing. | 素燒 | |
  home/vault/memorbs/HQ/identity.md: |
    ---
    title: Identity
    type: identity
    updated: 2026-12-31
    ---

    # Identity

    ## Basics

    ## Labels

    ## Current role and goals

    ## Key relationships

    ## Islands

    - [[memorbs/Islands/Pottery/000-MOC|Pottery]]
  home/vault/memorbs/HQ/persona.md: |
    ---
    title: Persona
    type: persona
    updated: 2026-12-31
    ---

    # Persona

    ## Role

    ## Tone

    ## Boundaries
  home/vault/memorbs/Islands/Pottery/000-MOC.md: |
    ---
    title: Pottery
    tags: [island, moc]
    created: 2026-12-31
    ---

    # Pottery

    ## Scope

    The craft.

    ## Current state

    Firing weekly.

    ## Why this name and shape

    ## Sections
    - [[memorbs/Islands/Pottery/Glazes|Glazes]]

    ## Projects

    ## Loose notes
    - [[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote|Kiln quote]]

    ## Upkeep
  home/vault/memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote.md: |
    ---
    title: Kiln quote
    date: 2026-12-31
    tags: []
    status: processed
    ---

    # Kiln quote

    Ada quoted 900 for a used kiln.

    ## Attachments

    - [[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/call.txt|call.txt]]
  home/vault/memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/call.txt: |
    Hello?
  home/vault/memorbs/Islands/Pottery/Glazes.md: |
    ---
    title: Glazes
    date: 2026-12-31
    tags: [island, pottery]
    status: active
    ---

    # Glazes

    > 入口：[[memorbs/Islands/Pottery/000-MOC|Pottery]]
  home/vault/memorbs/Long-Term/Orgs/AcmeKilns.md: |
    ---
    title: Acme Kilns
    name: Acme Kilns
    type: org
    tags: [org]
    status: active
    domain: []
    industry: null
    aliases: [Acme Kilns]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: 2026-12-31
    updated: 2026-12-31
    ---

    # Acme Kilns

    ## Overview

    ## Key Contacts

    ## Projects & Track Record
  home/vault/memorbs/Long-Term/People/AdaQuill.md: |
    ---
    title: Ada Quill
    name: Ada Quill
    type: person
    tags: [person]
    status: active
    company: "[[memorbs/Long-Term/Orgs/AcmeKilns|Acme Kilns]]"
    role: null
    aliases: [Adeline Q, AdelineQ]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: 2026-12-31
    updated: 2026-12-31
    ---

    # Ada Quill

    ## Basic Info

    ## Background & History
    - [[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote|Kiln quote]]
    - [[memorbs/Dump/People/2026-12-31-2315-Visit|Visit]]

    ## Key Topics & Decisions

    ## Basic Info

    ## Background & History

    ## Key Topics & Decisions
  home/vault/memorbs/Templates/Belief Template.md: |
    ---
    title: "{Name}"
    formed_at: "{YYYY-MM-DD}"
    orb_type: belief
    derived_from: []
    ---

    # {Name}

    ## Core Values & Principle Statement

    ## Evolution & Supporting Experiences
  home/vault/memorbs/Templates/Core Template.md: |
    ---
    title: "{Name}"
    formed_at: "{YYYY-MM-DD}"
    orb_type: core
    orb_emotions: []
    ---

    # {Name}

    ## Context & Core Experience

    ## Impact & Transformation
  home/vault/memorbs/Templates/Identity Template.md: |
    ---
    title: "{Name}"
    type: identity
    updated: "{YYYY-MM-DD}"
    ---

    # {Name}

    ## Basics

    ## Labels

    ## Current role and goals

    ## Key relationships
  home/vault/memorbs/Templates/Org Template.md: |
    ---
    title: "{Name}"
    name: "{Name}"
    type: org
    tags: [org]
    status: active
    industry: "{Industry}"
    domain: []
    aliases: ["{Name}"]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: "{YYYY-MM-DD}"
    updated: "{YYYY-MM-DD}"
    ---

    # {Name}

    ## Overview

    ## Key Contacts

    ## Projects & Track Record
  home/vault/memorbs/Templates/People Template.md: |
    ---
    title: "{Name}"
    name: "{Name}"
    type: person
    tags: [person]
    status: active
    company: "[[memorbs/Long-Term/Orgs/{Org}|{Org}]]"
    role: "{Role}"
    aliases: ["{Name}"]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: "{YYYY-MM-DD}"
    updated: "{YYYY-MM-DD}"
    ---

    # {Name}

    ## Basic Info

    ## Background & History

    ## Key Topics & Decisions
  home/vault/memorbs/Templates/Persona Template.md: |
    ---
    title: "{Name}"
    type: persona
    updated: "{YYYY-MM-DD}"
    ---

    # {Name}

    ## Role

    ## Tone

    ## Boundaries
  home/vault/memorbs/Templates/Project Template.md: |
    ---
    title: "{Name}"
    name: "{Name}"
    type: project
    tags: [project]
    status: active
    target_date: "{YYYY-MM-DD}"
    aliases: ["{Name}"]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: "{YYYY-MM-DD}"
    updated: "{YYYY-MM-DD}"
    ---

    # {Name}

    ## Scope & Objectives

    ## Key Milestones & Status

    ## Related People & Organizations
  home/vault/memorbs/log/2026-12.md: |
    # Timeline — since 2026-12-31

    ## [2026-12-31 23:15] archive | Adeline Q
    - 影響頁面：[[memorbs/Dump/People/AdelineQ]]
    - 操作註記：merged memorbs/Long-Term/People/AdelineQ into memorbs/Long-Term/People/AdaQuill (Long-Term/People/AdelineQ)

    ## [2026-12-31 23:15] ingest | Adeline Q
    - 影響頁面：[[memorbs/Dump/People/AdelineQ|AdelineQ]]
    - 操作註記：made the page

    ## [2026-12-31 23:15] triage | Visit
    - 影響頁面：[[memorbs/Dump/People/2026-12-31-2315-Visit|2026-12-31-2315-Visit]]、[[memorbs/Long-Term/People/AdaQuill]]
    - 操作註記：filed in Long-Term/People

    ## [2026-12-31 23:15] ingest | Visit
    - 影響頁面：[[memorbs/Dump/People/2026-12-31-2315-Visit|2026-12-31-2315-Visit]]
    - 操作註記：captured in OrbTrack

    ## [2026-12-31 23:14] triage | Kiln quote
    - 影響頁面：[[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote]]、[[memorbs/Islands/Pottery/000-MOC]]、[[memorbs/Long-Term/People/AdaQuill]]
    - 操作註記：filed in Islands/Pottery

    ## [2026-12-31 23:14] ingest | Ada Quill
    - 影響頁面：[[memorbs/Long-Term/People/AdaQuill]]、[[memorbs/Long-Term/Orgs/AcmeKilns]]
    - 操作註記：made the page

    ## [2026-12-31 23:14] ingest | Kiln quote
    - 影響頁面：[[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote]]
    - 操作註記：captured in OrbTrack

    ## [2026-12-31 23:14] island | Pottery
    - 影響頁面：[[memorbs/Islands/Pottery/000-MOC]]、[[memorbs/Islands/Pottery/Glazes]]、[[memorbs/HQ/identity]]
    - 操作註記：made the island
  home/vault/memorbs/log.md: |
    # Timeline — since 2026-12-31

    ## [2026-12-31 23:15] archive | Visit
    - 影響頁面：[[memorbs/Dump/People/2026-12-31-2315-Visit]]
    - 操作註記：forgotten (Long-Term/People/2026-12-31-2315-Visit)

    ## [2026-12-31 23:15] dream | Monthly review
    - 影響頁面：[[memorbs/Islands/Pottery/000-MOC]]、[[memorbs/log/2026-12]]
    - 操作註記：Core +0, Belief +0, ~0, -0
  memfold/config/config.toml: |
    history_days = 36500
    history_changes = 500
  memfold/config/stores/<KEY home/vault>.json: '{"version": 1, "path": "<ROOT>/home/vault"}'
  memfold/config/tokens/<KEY home/vault>.json: |-
    {
     "version": 1,
     "tokens": [
      {
       "id": "748bbc2f",
       "name": "dashboard",
       "scope": "write",
       "created": "2026-12-31T23:15:10Z",
       "expires": null,
       "sha256": "a53b724f8df4711d33e0f145f5f1ab8a94b000c5919585a43612be741cea1db0"
      }
     ]
    }
  memfold/state/history/<KEY home/vault>.sqlite: |
    BEGIN TRANSACTION;
    CREATE TABLE changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, time TEXT, operation TEXT, note TEXT,
        undoes INTEGER, new_folders TEXT, vacated_folders TEXT
    );
    INSERT INTO "changes" VALUES(1,'34ae6ed035c0cbcf','2026-12-31T23:14:58Z','init','',NULL,'["memorbs/HQ", "memorbs/HQ/Belief", "memorbs/HQ/Core", "memorbs/HQ/OrbTrack", "memorbs/Islands", "memorbs/Long-Term", "memorbs/Long-Term/Orgs", "memorbs/Long-Term/People", "memorbs/Long-Term/Projects", "memorbs/Templates"]','[]');
    INSERT INTO "changes" VALUES(2,'980b67e936bffc76','2026-12-31T23:14:58Z','orb island','memorbs/Islands/Pottery/000-MOC',NULL,'["memorbs/Islands/Pottery"]','[]');
    INSERT INTO "changes" VALUES(3,'8b8570e35890ae4e','2026-12-31T23:14:58Z','remember','memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(4,'af580ab7600656e1','2026-12-31T23:14:59Z','orb entity','memorbs/Long-Term/People/AdaQuill',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(5,'239d5d2356644625','2026-12-31T23:14:59Z','orb attach','memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote',NULL,'["memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote"]','[]');
    INSERT INTO "changes" VALUES(6,'547025d06daf9f8f','2026-12-31T23:14:59Z','orb triage','memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote',NULL,'["memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote"]','["memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote"]');
    INSERT INTO "changes" VALUES(8,'f46531f25879dbc1','2026-12-31T23:15:01Z','remember','memorbs/HQ/OrbTrack/2026-12-31-2315-Visit',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(9,'0f1310ccf5f3d2fa','2026-12-31T23:15:01Z','orb triage','memorbs/Long-Term/People/2026-12-31-2315-Visit',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(10,'3f0f986a30ac374e','2026-12-31T23:15:02Z','edit','memorbs/Long-Term/People/2026-12-31-2315-Visit',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(11,'9fd480e45735ce43','2026-12-31T23:15:03Z','undo','memorbs/Long-Term/People/2026-12-31-2315-Visit',10,'[]','[]');
    INSERT INTO "changes" VALUES(12,'608763a339c841b4','2026-12-31T23:15:04Z','orb entity','memorbs/Long-Term/People/AdelineQ',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(13,'9c8c01954588206c','2026-12-31T23:15:04Z','merge','memorbs/Long-Term/People/AdaQuill',NULL,'["memorbs/Dump", "memorbs/Dump/People"]','[]');
    INSERT INTO "changes" VALUES(14,'fa9f548908d33d0c','2026-12-31T23:15:05Z','orb glossary','memorbs/HQ/glossary',NULL,'[]','[]');
    INSERT INTO "changes" VALUES(15,'524db4cc6f343e1d','2026-12-31T23:15:07Z','orb dream','memorbs/log/2026-12',NULL,'["memorbs/log"]','[]');
    INSERT INTO "changes" VALUES(16,'5ec63716f4b3b3bd','2026-12-31T23:15:08Z','forget','memorbs/Dump/People/2026-12-31-2315-Visit',NULL,'[]','[]');
    CREATE TABLE files (
        change INTEGER REFERENCES changes ON DELETE CASCADE, path TEXT, before TEXT, after TEXT,
        shared INTEGER, mode INTEGER, moved_from TEXT, header BLOB, hunks BLOB
    );
    INSERT INTO "files" VALUES(1,'memorbs/Templates/People Template.md',NULL,'3e7ad00b9bcb42d2cbe134f014982a490bfff1a338a0193930264af8a0e058a4',0,NULL,NULL,CAST('---
    title: "{Name}"
    name: "{Name}"
    type: person
    tags: [person]
    status: active
    company: "[[memorbs/Long-Term/Orgs/{Org}|{Org}]]"
    role: "{Role}"
    aliases: ["{Name}"]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: "{YYYY-MM-DD}"
    updated: "{YYYY-MM-DD}"
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: \"{Name}\"\n", "name: \"{Name}\"\n", "type: person\n", "tags: [person]\n", "status: active\n", "company: \"[[memorbs/Long-Term/Orgs/{Org}|{Org}]]\"\n", "role: \"{Role}\"\n", "aliases: [\"{Name}\"]\n", "orb_emotions: []\n", "recall_count: 0\n", "last_recalled: null\n", "created: \"{YYYY-MM-DD}\"\n", "updated: \"{YYYY-MM-DD}\"\n", "---\n", "\n", "# {Name}\n", "\n", "## Basic Info\n", "\n", "## Background & History\n", "\n", "## Key Topics & Decisions\n"], []]]'));
    INSERT INTO "files" VALUES(1,'memorbs/Templates/Org Template.md',NULL,'63e460853ef0061a551894dd40402768b72fbbf8211a3791de6e2586df9cd428',0,NULL,NULL,CAST('---
    title: "{Name}"
    name: "{Name}"
    type: org
    tags: [org]
    status: active
    industry: "{Industry}"
    domain: []
    aliases: ["{Name}"]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: "{YYYY-MM-DD}"
    updated: "{YYYY-MM-DD}"
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: \"{Name}\"\n", "name: \"{Name}\"\n", "type: org\n", "tags: [org]\n", "status: active\n", "industry: \"{Industry}\"\n", "domain: []\n", "aliases: [\"{Name}\"]\n", "orb_emotions: []\n", "recall_count: 0\n", "last_recalled: null\n", "created: \"{YYYY-MM-DD}\"\n", "updated: \"{YYYY-MM-DD}\"\n", "---\n", "\n", "# {Name}\n", "\n", "## Overview\n", "\n", "## Key Contacts\n", "\n", "## Projects & Track Record\n"], []]]'));
    INSERT INTO "files" VALUES(1,'memorbs/Templates/Project Template.md',NULL,'c1ee254e535090db5729babccf61264aa5e3d8e3a5771f50f8b248b66dccf634',0,NULL,NULL,CAST('---
    title: "{Name}"
    name: "{Name}"
    type: project
    tags: [project]
    status: active
    target_date: "{YYYY-MM-DD}"
    aliases: ["{Name}"]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: "{YYYY-MM-DD}"
    updated: "{YYYY-MM-DD}"
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: \"{Name}\"\n", "name: \"{Name}\"\n", "type: project\n", "tags: [project]\n", "status: active\n", "target_date: \"{YYYY-MM-DD}\"\n", "aliases: [\"{Name}\"]\n", "orb_emotions: []\n", "recall_count: 0\n", "last_recalled: null\n", "created: \"{YYYY-MM-DD}\"\n", "updated: \"{YYYY-MM-DD}\"\n", "---\n", "\n", "# {Name}\n", "\n", "## Scope & Objectives\n", "\n", "## Key Milestones & Status\n", "\n", "## Related People & Organizations\n"], []]]'));
    INSERT INTO "files" VALUES(1,'memorbs/Templates/Core Template.md',NULL,'d5cfdcfc82136191ae41194b37e86e197074c7c07ac1ba94149e11c2c9ede675',0,NULL,NULL,CAST('---
    title: "{Name}"
    formed_at: "{YYYY-MM-DD}"
    orb_type: core
    orb_emotions: []
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: \"{Name}\"\n", "formed_at: \"{YYYY-MM-DD}\"\n", "orb_type: core\n", "orb_emotions: []\n", "---\n", "\n", "# {Name}\n", "\n", "## Context & Core Experience\n", "\n", "## Impact & Transformation\n"], []]]'));
    INSERT INTO "files" VALUES(1,'memorbs/Templates/Belief Template.md',NULL,'4ae14efcce29318cfec386ceb88ce45cbf6d83e170b7fb702ec5aae6c9c08232',0,NULL,NULL,CAST('---
    title: "{Name}"
    formed_at: "{YYYY-MM-DD}"
    orb_type: belief
    derived_from: []
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: \"{Name}\"\n", "formed_at: \"{YYYY-MM-DD}\"\n", "orb_type: belief\n", "derived_from: []\n", "---\n", "\n", "# {Name}\n", "\n", "## Core Values & Principle Statement\n", "\n", "## Evolution & Supporting Experiences\n"], []]]'));
    INSERT INTO "files" VALUES(1,'memorbs/Templates/Persona Template.md',NULL,'c30e738afcaa6a67ea736e122979398a8db39e354d3c2a7619fba2af9c5995af',0,NULL,NULL,CAST('---
    title: "{Name}"
    type: persona
    updated: "{YYYY-MM-DD}"
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: \"{Name}\"\n", "type: persona\n", "updated: \"{YYYY-MM-DD}\"\n", "---\n", "\n", "# {Name}\n", "\n", "## Role\n", "\n", "## Tone\n", "\n", "## Boundaries\n"], []]]'));
    INSERT INTO "files" VALUES(1,'memorbs/Templates/Identity Template.md',NULL,'d458ee94502c768e5f02ade133a4d005346d56d581d2981bdbc6af8bf20b59fb',0,NULL,NULL,CAST('---
    title: "{Name}"
    type: identity
    updated: "{YYYY-MM-DD}"
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: \"{Name}\"\n", "type: identity\n", "updated: \"{YYYY-MM-DD}\"\n", "---\n", "\n", "# {Name}\n", "\n", "## Basics\n", "\n", "## Labels\n", "\n", "## Current role and goals\n", "\n", "## Key relationships\n"], []]]'));
    INSERT INTO "files" VALUES(1,'memorbs/HQ/persona.md',NULL,'a39752c1f3cf80d266fe111f1c5e16ad09f4e20e02970faae5b09bd67f852ac6',0,NULL,NULL,CAST('---
    title: Persona
    type: persona
    updated: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Persona\n", "type: persona\n", "updated: 2026-12-31\n", "---\n", "\n", "# Persona\n", "\n", "## Role\n", "\n", "## Tone\n", "\n", "## Boundaries\n"], []]]'));
    INSERT INTO "files" VALUES(1,'memorbs/HQ/identity.md',NULL,'4db539d503850067d12367074fa5de20563babd8781ee1ffa1ecf0f0c8a51ecd',0,NULL,NULL,CAST('---
    title: Identity
    type: identity
    updated: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Identity\n", "type: identity\n", "updated: 2026-12-31\n", "---\n", "\n", "# Identity\n", "\n", "## Basics\n", "\n", "## Labels\n", "\n", "## Current role and goals\n", "\n", "## Key relationships\n"], []]]'));
    INSERT INTO "files" VALUES(1,'memorbs/HQ/glossary.md',NULL,'5bf52f15cee8fe3e214b2942449ceaf6b073c3b0b03ed2036add1948a3dbcf44',0,NULL,NULL,CAST('---
    title: Glossary
    type: glossary
    updated: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Glossary\n", "type: glossary\n", "updated: 2026-12-31\n", "---\n", "\n", "# Glossary\n", "\n", "| Term | Definition | Aliases | Related Entity |\n", "| --- | --- | --- | --- |\n"], []]]'));
    INSERT INTO "files" VALUES(1,'memorbs/log.md',NULL,'45300edb23e3cbd1295552efb2a2be546e775052c34ae120230806e6c920ff73',1,NULL,NULL,X'',compress('[[0, [], ["# Timeline \u2014 since 2026-12-31\n"], []]]'));
    INSERT INTO "files" VALUES(2,'memorbs/Islands/Pottery/000-MOC.md',NULL,'33f7e3cb0f0788fe28d3c95b0face21b9ceb8048371047641b2fcd53923bf48e',0,NULL,NULL,CAST('---
    title: Pottery
    tags: [island, moc]
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Pottery\n", "tags: [island, moc]\n", "created: 2026-12-31\n", "---\n", "\n", "# Pottery\n", "\n", "## Scope\n", "\n", "The craft.\n", "\n", "## Current state\n", "\n", "## Why this name and shape\n", "\n", "## Sections\n", "- [[memorbs/Islands/Pottery/Glazes|Glazes]]\n", "\n", "## Projects\n", "\n", "## Loose notes\n", "\n", "## Upkeep\n"], []]]'));
    INSERT INTO "files" VALUES(2,'memorbs/Islands/Pottery/Glazes.md',NULL,'0efb7cb7ef3d993687ac505c93fed1a66a38359281f9b0eec81981c3cdacdbaa',0,NULL,NULL,CAST('---
    title: Glazes
    date: 2026-12-31
    tags: [island, pottery]
    status: active
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Glazes\n", "date: 2026-12-31\n", "tags: [island, pottery]\n", "status: active\n", "---\n", "\n", "# Glazes\n", "\n", "> \u5165\u53e3\uff1a[[memorbs/Islands/Pottery/000-MOC|Pottery]]\n"], []]]'));
    INSERT INTO "files" VALUES(2,'memorbs/HQ/identity.md','4db539d503850067d12367074fa5de20563babd8781ee1ffa1ecf0f0c8a51ecd','3398cc285f7e6737dcbd1bf898f666f001f7e4d922d87f87cd317a91fa4018a5',0,420,NULL,CAST('---
    title: Identity
    type: identity
    updated: 2026-12-31
    ---
    ' AS BLOB),compress('[[15, [], ["\n", "## Islands\n", "\n", "- [[memorbs/Islands/Pottery/000-MOC|Pottery]]\n"], [3053876352, 3015921869, 3868086373, 3131302980, 869271293, 2854292027, 1449915263, 3896979076]]]'));
    INSERT INTO "files" VALUES(2,'memorbs/log.md','45300edb23e3cbd1295552efb2a2be546e775052c34ae120230806e6c920ff73','d7380a3f35a24348abc9e40bc48153762f747bceaed01317bc2a9b80bc3ab699',1,420,NULL,X'',compress('[[1, [], ["\n", "## [2026-12-31 23:14] island | Pottery\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Islands/Pottery/000-MOC]]\u3001[[memorbs/Islands/Pottery/Glazes]]\u3001[[memorbs/HQ/identity]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1amade the island\n"], [224708198]]]'));
    INSERT INTO "files" VALUES(3,'memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote.md',NULL,'71d7106ac51e628f655a90e0ae3a307afcfa9acbffba017360617594cc678085',0,NULL,NULL,CAST('---
    title: Kiln quote
    date: 2026-12-31
    tags: [orbtrack]
    status: unprocessed
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Kiln quote\n", "date: 2026-12-31\n", "tags: [orbtrack]\n", "status: unprocessed\n", "---\n", "\n", "# Kiln quote\n", "\n", "Ada quoted 900 for a used kiln.\n"], []]]'));
    INSERT INTO "files" VALUES(3,'memorbs/log.md','d7380a3f35a24348abc9e40bc48153762f747bceaed01317bc2a9b80bc3ab699','d6f9bbce0da79a2af7f0672eb5fbf701dc32624f87fe3812ff0dd9334229c6fa',1,420,NULL,X'',compress('[[2, [], ["## [2026-12-31 23:14] ingest | Kiln quote\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1acaptured in OrbTrack\n", "\n"], [224708198]]]'));
    INSERT INTO "files" VALUES(4,'memorbs/Long-Term/Orgs/AcmeKilns.md',NULL,'c68f402005c3d38aa37d039c6cd5d88b7b9d5b863fc1f331e38c495a47de3a36',0,NULL,NULL,CAST('---
    title: Acme Kilns
    name: Acme Kilns
    type: org
    tags: [org]
    status: active
    domain: []
    industry: null
    aliases: [Acme Kilns]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: 2026-12-31
    updated: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Acme Kilns\n", "name: Acme Kilns\n", "type: org\n", "tags: [org]\n", "status: active\n", "domain: []\n", "industry: null\n", "aliases: [Acme Kilns]\n", "orb_emotions: []\n", "recall_count: 0\n", "last_recalled: null\n", "created: 2026-12-31\n", "updated: 2026-12-31\n", "---\n", "\n", "# Acme Kilns\n", "\n", "## Overview\n", "\n", "## Key Contacts\n", "\n", "## Projects & Track Record\n"], []]]'));
    INSERT INTO "files" VALUES(4,'memorbs/Long-Term/People/AdaQuill.md',NULL,'cd4f45c0d40777b1ddef13710d46099857e31ecb2b593c753ab3c9a78e10a3f7',0,NULL,NULL,CAST('---
    title: Ada Quill
    name: Ada Quill
    type: person
    tags: [person]
    status: active
    company: "[[memorbs/Long-Term/Orgs/AcmeKilns|Acme Kilns]]"
    role: null
    aliases: [Ada Quill]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: 2026-12-31
    updated: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Ada Quill\n", "name: Ada Quill\n", "type: person\n", "tags: [person]\n", "status: active\n", "company: \"[[memorbs/Long-Term/Orgs/AcmeKilns|Acme Kilns]]\"\n", "role: null\n", "aliases: [Ada Quill]\n", "orb_emotions: []\n", "recall_count: 0\n", "last_recalled: null\n", "created: 2026-12-31\n", "updated: 2026-12-31\n", "---\n", "\n", "# Ada Quill\n", "\n", "## Basic Info\n", "\n", "## Background & History\n", "\n", "## Key Topics & Decisions\n"], []]]'));
    INSERT INTO "files" VALUES(4,'memorbs/log.md','d6f9bbce0da79a2af7f0672eb5fbf701dc32624f87fe3812ff0dd9334229c6fa','6f52c18e44b732be27858897f0ef184e6591b13912d6e692d31b58f4af1ca5df',1,420,NULL,X'',compress('[[2, [], ["## [2026-12-31 23:14] ingest | Ada Quill\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Long-Term/People/AdaQuill]]\u3001[[memorbs/Long-Term/Orgs/AcmeKilns]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1amade the page\n", "\n"], [224708198]]]'));
    INSERT INTO "files" VALUES(5,'memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote.md','71d7106ac51e628f655a90e0ae3a307afcfa9acbffba017360617594cc678085',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "title: Kiln quote\n", "date: 2026-12-31\n", "tags: [orbtrack]\n", "status: unprocessed\n", "---\n", "\n", "# Kiln quote\n", "\n", "Ada quoted 900 for a used kiln.\n"], [], []]]'));
    INSERT INTO "files" VALUES(5,'memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote.md',NULL,'cc7e1623b436c60672c12bb96b915335473dcaa39bb54cb1b2cea9b13f7a3b05',0,NULL,'memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote.md',CAST('---
    title: Kiln quote
    date: 2026-12-31
    tags: [orbtrack]
    status: unprocessed
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Kiln quote\n", "date: 2026-12-31\n", "tags: [orbtrack]\n", "status: unprocessed\n", "---\n", "\n", "# Kiln quote\n", "\n", "Ada quoted 900 for a used kiln.\n", "\n", "## Attachments\n", "\n", "- [[memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote/call.txt|call.txt]]\n"], []]]'));
    INSERT INTO "files" VALUES(5,'memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote/call.txt',NULL,'6450e89db2e4a624aa3886dd2f46c68f45abd9a28aab8f9dc6a5a5ff45252684',0,NULL,NULL,X'',compress('[[0, [], ["Hello?\n"], []]]'));
    INSERT INTO "files" VALUES(6,'memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote.md','cc7e1623b436c60672c12bb96b915335473dcaa39bb54cb1b2cea9b13f7a3b05',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "title: Kiln quote\n", "date: 2026-12-31\n", "tags: [orbtrack]\n", "status: unprocessed\n", "---\n", "\n", "# Kiln quote\n", "\n", "Ada quoted 900 for a used kiln.\n", "\n", "## Attachments\n", "\n", "- [[memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote/call.txt|call.txt]]\n"], [], []]]'));
    INSERT INTO "files" VALUES(6,'memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote.md',NULL,'b5febc0511febd912d3c0fa1e79d847ef4c3ef24b42025b4aee17947d1c37cf8',0,NULL,'memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote.md',CAST('---
    title: Kiln quote
    date: 2026-12-31
    tags: []
    status: processed
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Kiln quote\n", "date: 2026-12-31\n", "tags: []\n", "status: processed\n", "---\n", "\n", "# Kiln quote\n", "\n", "Ada quoted 900 for a used kiln.\n", "\n", "## Attachments\n", "\n", "- [[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/call.txt|call.txt]]\n"], []]]'));
    INSERT INTO "files" VALUES(6,'memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote/call.txt','6450e89db2e4a624aa3886dd2f46c68f45abd9a28aab8f9dc6a5a5ff45252684',NULL,0,420,NULL,X'',compress('[[0, ["Hello?\n"], [], []]]'));
    INSERT INTO "files" VALUES(6,'memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/call.txt',NULL,'6450e89db2e4a624aa3886dd2f46c68f45abd9a28aab8f9dc6a5a5ff45252684',0,NULL,'memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote/call.txt',X'',compress('[[0, [], ["Hello?\n"], []]]'));
    INSERT INTO "files" VALUES(6,'memorbs/Islands/Pottery/000-MOC.md','33f7e3cb0f0788fe28d3c95b0face21b9ceb8048371047641b2fcd53923bf48e','aeb78be9ede8cbb3937e90e3f8ab6f4c4f276cb3f6b1ef0285705b3091594421',0,420,NULL,CAST('---
    title: Pottery
    tags: [island, moc]
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[22, [], ["- [[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote|Kiln quote]]\n"], [849077041, 2460314833, 3341266055, 3852508397, 80427525, 3345203065, 3058672169, 3966636321]]]'));
    INSERT INTO "files" VALUES(6,'memorbs/Long-Term/People/AdaQuill.md','cd4f45c0d40777b1ddef13710d46099857e31ecb2b593c753ab3c9a78e10a3f7','6f2377ac94da1ac2a5b19528d09cc0e3e904ac4249aa2f12d3027f1853cef034',0,420,NULL,CAST('---
    title: Ada Quill
    name: Ada Quill
    type: person
    tags: [person]
    status: active
    company: "[[memorbs/Long-Term/Orgs/AcmeKilns|Acme Kilns]]"
    role: null
    aliases: [Ada Quill]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: 2026-12-31
    updated: 2026-12-31
    ---
    ' AS BLOB),compress('[[21, [], ["- [[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote|Kiln quote]]\n"], [2898275663, 731612, 525987626, 2854292027, 1449915263, 1518822310, 2670125341, 1842150470]]]'));
    INSERT INTO "files" VALUES(6,'memorbs/log.md','6f52c18e44b732be27858897f0ef184e6591b13912d6e692d31b58f4af1ca5df','8ba34f17c07297bd155dc20771b4ca55ca2a54a7e48d94d6ee76f2382f1c1020',1,420,NULL,X'',compress('[[2, [], ["## [2026-12-31 23:14] triage | Kiln quote\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote]]\u3001[[memorbs/Islands/Pottery/000-MOC]]\u3001[[memorbs/Long-Term/People/AdaQuill]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1afiled in Islands/Pottery\n", "\n"], [224708198]], [11, ["- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/HQ/OrbTrack/2026-12-31-2314-Kiln-quote]]\n"], ["- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote]]\n"], [3892730814, 377320335, 456868255, 2380703550, 779760482, 611220944, 1585661630, 224708198]]]'));
    INSERT INTO "files" VALUES(8,'memorbs/HQ/OrbTrack/2026-12-31-2315-Visit.md',NULL,'6280a94331735f1f1688a5bf2820a97abd5fac2423d0c0398d2cb3b07b1a21ee',0,NULL,NULL,CAST('---
    title: Visit
    date: 2026-12-31
    tags: [orbtrack]
    status: unprocessed
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Visit\n", "date: 2026-12-31\n", "tags: [orbtrack]\n", "status: unprocessed\n", "---\n", "\n", "# Visit\n", "\n", "Ada came to tea.\n"], []]]'));
    INSERT INTO "files" VALUES(8,'memorbs/log.md','8ba34f17c07297bd155dc20771b4ca55ca2a54a7e48d94d6ee76f2382f1c1020','5c89aa04c3c9ecccff68a0105a0ec92d7ef8ad360257e2956f9e78ae86e7f240',1,420,NULL,X'',compress('[[2, [], ["## [2026-12-31 23:15] ingest | Visit\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/HQ/OrbTrack/2026-12-31-2315-Visit]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1acaptured in OrbTrack\n", "\n"], [224708198]]]'));
    INSERT INTO "files" VALUES(9,'memorbs/HQ/OrbTrack/2026-12-31-2315-Visit.md','6280a94331735f1f1688a5bf2820a97abd5fac2423d0c0398d2cb3b07b1a21ee',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "title: Visit\n", "date: 2026-12-31\n", "tags: [orbtrack]\n", "status: unprocessed\n", "---\n", "\n", "# Visit\n", "\n", "Ada came to tea.\n"], [], []]]'));
    INSERT INTO "files" VALUES(9,'memorbs/Long-Term/People/2026-12-31-2315-Visit.md',NULL,'373ec04c4c1039721d8e9748e5cf89738b4e7c0cd55119dfe4bb8dbe05af51a9',0,NULL,'memorbs/HQ/OrbTrack/2026-12-31-2315-Visit.md',CAST('---
    title: Visit
    date: 2026-12-31
    tags: []
    status: processed
    aliases: []
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Visit\n", "date: 2026-12-31\n", "tags: []\n", "status: processed\n", "aliases: []\n", "orb_emotions: []\n", "recall_count: 0\n", "last_recalled: null\n", "---\n", "\n", "# Visit\n", "\n", "Ada came to tea.\n"], []]]'));
    INSERT INTO "files" VALUES(9,'memorbs/Long-Term/People/AdaQuill.md','6f2377ac94da1ac2a5b19528d09cc0e3e904ac4249aa2f12d3027f1853cef034','5be1a51a83e748980a1d4f94d924e38a6197c786c4e8f705157a6e307d8ed0af',0,420,NULL,CAST('---
    title: Ada Quill
    name: Ada Quill
    type: person
    tags: [person]
    status: active
    company: "[[memorbs/Long-Term/Orgs/AcmeKilns|Acme Kilns]]"
    role: null
    aliases: [Ada Quill]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: 2026-12-31
    updated: 2026-12-31
    ---
    ' AS BLOB),compress('[[22, [], ["- [[memorbs/Long-Term/People/2026-12-31-2315-Visit|Visit]]\n"], [415509080, 2898275663, 731612, 525987626, 2854292027, 1449915263, 1518822310, 2670125341]]]'));
    INSERT INTO "files" VALUES(9,'memorbs/log.md','5c89aa04c3c9ecccff68a0105a0ec92d7ef8ad360257e2956f9e78ae86e7f240','c6dbf419aa94ee6f66ff73262109fbba923e8e01dc6436906a106e19facca588',1,420,NULL,X'',compress('[[2, [], ["## [2026-12-31 23:15] triage | Visit\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Long-Term/People/2026-12-31-2315-Visit]]\u3001[[memorbs/Long-Term/People/AdaQuill]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1afiled in Long-Term/People\n", "\n"], [224708198]], [7, ["- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/HQ/OrbTrack/2026-12-31-2315-Visit]]\n"], ["- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Long-Term/People/2026-12-31-2315-Visit]]\n"], [2514527291, 1891996059, 3827992349, 2785222673, 224708198]]]'));
    INSERT INTO "files" VALUES(10,'memorbs/Long-Term/People/2026-12-31-2315-Visit.md','373ec04c4c1039721d8e9748e5cf89738b4e7c0cd55119dfe4bb8dbe05af51a9','dd555a349f80a92109ac5dec3070de9b5abf2bdfa8378f1b5dad0f095bbc5c02',0,420,NULL,CAST('---
    title: Visit
    date: 2026-12-31
    tags: []
    status: processed
    aliases: []
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    ---
    ' AS BLOB),compress('[[14, [], ["\n", "She brought cake.\n"], [695990515, 537446505, 2854292027, 2670125341, 1842150470, 3305761356, 218280579, 1307949695]]]'));
    INSERT INTO "files" VALUES(11,'memorbs/Long-Term/People/2026-12-31-2315-Visit.md','dd555a349f80a92109ac5dec3070de9b5abf2bdfa8378f1b5dad0f095bbc5c02','373ec04c4c1039721d8e9748e5cf89738b4e7c0cd55119dfe4bb8dbe05af51a9',0,420,NULL,CAST('---
    title: Visit
    date: 2026-12-31
    tags: []
    status: processed
    aliases: []
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    ---
    ' AS BLOB),compress('[[14, ["\n", "She brought cake.\n"], [], [695990515, 537446505, 2854292027, 2670125341, 1842150470, 3305761356, 218280579, 1307949695]]]'));
    INSERT INTO "files" VALUES(12,'memorbs/Long-Term/People/AdelineQ.md',NULL,'d3d8ea023a0e56fa8e8066a428c41bb97e7f50de9b631660ed7b2f619222d354',0,NULL,NULL,CAST('---
    title: Adeline Q
    name: Adeline Q
    type: person
    tags: [person]
    status: active
    company: null
    role: null
    aliases: [Adeline Q]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: 2026-12-31
    updated: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Adeline Q\n", "name: Adeline Q\n", "type: person\n", "tags: [person]\n", "status: active\n", "company: null\n", "role: null\n", "aliases: [Adeline Q]\n", "orb_emotions: []\n", "recall_count: 0\n", "last_recalled: null\n", "created: 2026-12-31\n", "updated: 2026-12-31\n", "---\n", "\n", "# Adeline Q\n", "\n", "## Basic Info\n", "\n", "## Background & History\n", "\n", "## Key Topics & Decisions\n"], []]]'));
    INSERT INTO "files" VALUES(12,'memorbs/log.md','c6dbf419aa94ee6f66ff73262109fbba923e8e01dc6436906a106e19facca588','1084ebcda9e41a8cd48219b6069c4ce27d2d90f5ad26b16a34ee94859e9bac55',1,420,NULL,X'',compress('[[2, [], ["## [2026-12-31 23:15] ingest | Adeline Q\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Long-Term/People/AdelineQ]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1amade the page\n", "\n"], [224708198]]]'));
    INSERT INTO "files" VALUES(13,'memorbs/Long-Term/People/AdaQuill.md','5be1a51a83e748980a1d4f94d924e38a6197c786c4e8f705157a6e307d8ed0af','06df7db67aba8070356ae5d443d9fed53beea7d0986fdabcdaad4911ce82c249',0,420,NULL,CAST('---
    title: Ada Quill
    name: Ada Quill
    type: person
    tags: [person]
    status: active
    company: "[[memorbs/Long-Term/Orgs/AcmeKilns|Acme Kilns]]"
    role: null
    aliases: [Adeline Q, AdelineQ]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: 2026-12-31
    updated: 2026-12-31
    ---
    ' AS BLOB),compress('[[8, ["aliases: [Ada Quill]\n"], ["aliases: [Adeline Q, AdelineQ]\n"], [2894695820, 4073526861, 953573913, 3701317015, 1743083293, 822556062, 2780694060, 2854292027]], [23, [], ["\n", "## Key Topics & Decisions\n", "\n", "## Basic Info\n", "\n", "## Background & History\n"], [251785424, 415509080, 2898275663, 731612, 525987626, 2854292027, 1449915263, 1518822310]]]'));
    INSERT INTO "files" VALUES(13,'memorbs/Long-Term/People/AdelineQ.md','d3d8ea023a0e56fa8e8066a428c41bb97e7f50de9b631660ed7b2f619222d354',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "title: Adeline Q\n", "name: Adeline Q\n", "type: person\n", "tags: [person]\n", "status: active\n", "company: null\n", "role: null\n", "aliases: [Adeline Q]\n", "orb_emotions: []\n", "recall_count: 0\n", "last_recalled: null\n", "created: 2026-12-31\n", "updated: 2026-12-31\n", "---\n", "\n", "# Adeline Q\n", "\n", "## Basic Info\n", "\n", "## Background & History\n", "\n", "## Key Topics & Decisions\n"], [], []]]'));
    INSERT INTO "files" VALUES(13,'memorbs/Dump/People/AdelineQ.md',NULL,'1e158f4ed120b00874cb84e8cc4e9d18ac45567c26dbdff49f98d615055b2ff6',0,NULL,'memorbs/Long-Term/People/AdelineQ.md',CAST('---
    title: Adeline Q
    name: Adeline Q
    type: person
    tags: [person]
    status: archived
    company: null
    role: null
    aliases: [Adeline Q]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: 2026-12-31
    updated: 2026-12-31
    archived_at: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Adeline Q\n", "name: Adeline Q\n", "type: person\n", "tags: [person]\n", "status: archived\n", "company: null\n", "role: null\n", "aliases: [Adeline Q]\n", "orb_emotions: []\n", "recall_count: 0\n", "last_recalled: null\n", "created: 2026-12-31\n", "updated: 2026-12-31\n", "archived_at: 2026-12-31\n", "---\n", "\n", "# Adeline Q\n", "\n", "## Basic Info\n", "\n", "## Background & History\n", "\n", "## Key Topics & Decisions\n"], []]]'));
    INSERT INTO "files" VALUES(13,'memorbs/log.md','1084ebcda9e41a8cd48219b6069c4ce27d2d90f5ad26b16a34ee94859e9bac55','2df6ce0ace664e57530934a184016891f7d0f82a83aaf80024bad0f5a52e4698',1,420,NULL,X'',compress('[[2, [], ["## [2026-12-31 23:15] archive | Adeline Q\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Dump/People/AdelineQ]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1amerged memorbs/Long-Term/People/AdelineQ into memorbs/Long-Term/People/AdaQuill (Long-Term/People/AdelineQ)\n", "\n"], [224708198]], [7, ["- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Long-Term/People/AdelineQ]]\n"], ["- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Dump/People/AdelineQ|AdelineQ]]\n"], [2233359361, 170205107, 2832026587, 197755351, 224708198]]]'));
    INSERT INTO "files" VALUES(14,'memorbs/HQ/glossary.md','5bf52f15cee8fe3e214b2942449ceaf6b073c3b0b03ed2036add1948a3dbcf44','d7d4a21a4841161c105ba55e911d8832740bf3d00d73a38d98a17dc25ce9cb19',0,420,NULL,CAST('---
    title: Glossary
    type: glossary
    updated: 2026-12-31
    ---
    ' AS BLOB),compress('[[10, [], ["| bisque | The first firing. | \u7d20\u71d2 | |\n"], [4113387203, 1445211431, 3921732730, 2854292027, 1449915263, 844614659, 3726632846, 2854292027]]]'));
    INSERT INTO "files" VALUES(15,'memorbs/Islands/Pottery/000-MOC.md','aeb78be9ede8cbb3937e90e3f8ab6f4c4f276cb3f6b1ef0285705b3091594421','95fd3fa4a17abccfc7867949941c5657bc68879f297ac77b7ea955ca14ed6e89',0,420,NULL,CAST('---
    title: Pottery
    tags: [island, moc]
    created: 2026-12-31
    ---
    ' AS BLOB),compress('[[14, [], ["Firing weekly.\n", "\n"], [3345203065, 3058672169, 3966636321, 3971429957, 2854292027, 1518822310, 3865284291, 3952030382]]]'));
    INSERT INTO "files" VALUES(15,'memorbs/log/2026-12.md',NULL,'2df6ce0ace664e57530934a184016891f7d0f82a83aaf80024bad0f5a52e4698',0,NULL,NULL,X'',compress('[[0, [], ["# Timeline \u2014 since 2026-12-31\n", "\n", "## [2026-12-31 23:15] archive | Adeline Q\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Dump/People/AdelineQ]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1amerged memorbs/Long-Term/People/AdelineQ into memorbs/Long-Term/People/AdaQuill (Long-Term/People/AdelineQ)\n", "\n", "## [2026-12-31 23:15] ingest | Adeline Q\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Dump/People/AdelineQ|AdelineQ]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1amade the page\n", "\n", "## [2026-12-31 23:15] triage | Visit\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Long-Term/People/2026-12-31-2315-Visit]]\u3001[[memorbs/Long-Term/People/AdaQuill]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1afiled in Long-Term/People\n", "\n", "## [2026-12-31 23:15] ingest | Visit\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Long-Term/People/2026-12-31-2315-Visit]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1acaptured in OrbTrack\n", "\n", "## [2026-12-31 23:14] triage | Kiln quote\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote]]\u3001[[memorbs/Islands/Pottery/000-MOC]]\u3001[[memorbs/Long-Term/People/AdaQuill]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1afiled in Islands/Pottery\n", "\n", "## [2026-12-31 23:14] ingest | Ada Quill\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Long-Term/People/AdaQuill]]\u3001[[memorbs/Long-Term/Orgs/AcmeKilns]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1amade the page\n", "\n", "## [2026-12-31 23:14] ingest | Kiln quote\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1acaptured in OrbTrack\n", "\n", "## [2026-12-31 23:14] island | Pottery\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Islands/Pottery/000-MOC]]\u3001[[memorbs/Islands/Pottery/Glazes]]\u3001[[memorbs/HQ/identity]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1amade the island\n"], []]]'));
    INSERT INTO "files" VALUES(15,'memorbs/log.md','2df6ce0ace664e57530934a184016891f7d0f82a83aaf80024bad0f5a52e4698','11716640b9b54b36426a4ae7feaa1397093eb1b3eb9bc9355fb0306dbad6c1d0',1,420,NULL,X'',compress('[[2, ["## [2026-12-31 23:15] archive | Adeline Q\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Dump/People/AdelineQ]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1amerged memorbs/Long-Term/People/AdelineQ into memorbs/Long-Term/People/AdaQuill (Long-Term/People/AdelineQ)\n", "\n", "## [2026-12-31 23:15] ingest | Adeline Q\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Dump/People/AdelineQ|AdelineQ]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1amade the page\n", "\n", "## [2026-12-31 23:15] triage | Visit\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Long-Term/People/2026-12-31-2315-Visit]]\u3001[[memorbs/Long-Term/People/AdaQuill]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1afiled in Long-Term/People\n", "\n", "## [2026-12-31 23:15] ingest | Visit\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Long-Term/People/2026-12-31-2315-Visit]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1acaptured in OrbTrack\n", "\n", "## [2026-12-31 23:14] triage | Kiln quote\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote]]\u3001[[memorbs/Islands/Pottery/000-MOC]]\u3001[[memorbs/Long-Term/People/AdaQuill]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1afiled in Islands/Pottery\n", "\n", "## [2026-12-31 23:14] ingest | Ada Quill\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Long-Term/People/AdaQuill]]\u3001[[memorbs/Long-Term/Orgs/AcmeKilns]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1amade the page\n", "\n", "## [2026-12-31 23:14] ingest | Kiln quote\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Islands/Pottery/2026-12-31-2314-Kiln-quote/2026-12-31-2314-Kiln-quote]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1acaptured in OrbTrack\n", "\n", "## [2026-12-31 23:14] island | Pottery\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Islands/Pottery/000-MOC]]\u3001[[memorbs/Islands/Pottery/Glazes]]\u3001[[memorbs/HQ/identity]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1amade the island\n"], ["## [2026-12-31 23:15] dream | Monthly review\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Islands/Pottery/000-MOC]]\u3001[[memorbs/log/2026-12]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1aCore +0, Belief +0, ~0, -0\n"], [224708198]]]'));
    INSERT INTO "files" VALUES(16,'memorbs/Long-Term/People/2026-12-31-2315-Visit.md','373ec04c4c1039721d8e9748e5cf89738b4e7c0cd55119dfe4bb8dbe05af51a9',NULL,0,420,NULL,X'',compress('[[0, ["---\n", "title: Visit\n", "date: 2026-12-31\n", "tags: []\n", "status: processed\n", "aliases: []\n", "orb_emotions: []\n", "recall_count: 0\n", "last_recalled: null\n", "---\n", "\n", "# Visit\n", "\n", "Ada came to tea.\n"], [], []]]'));
    INSERT INTO "files" VALUES(16,'memorbs/Dump/People/2026-12-31-2315-Visit.md',NULL,'e030781dfcf17fc6be1561e76f46f494e7e7b39da0fe8929a12e748393717bdc',0,NULL,'memorbs/Long-Term/People/2026-12-31-2315-Visit.md',CAST('---
    title: Visit
    date: 2026-12-31
    tags: []
    status: archived
    aliases: []
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    archived_at: 2026-12-31
    ---
    ' AS BLOB),compress('[[0, [], ["---\n", "title: Visit\n", "date: 2026-12-31\n", "tags: []\n", "status: archived\n", "aliases: []\n", "orb_emotions: []\n", "recall_count: 0\n", "last_recalled: null\n", "archived_at: 2026-12-31\n", "---\n", "\n", "# Visit\n", "\n", "Ada came to tea.\n"], []]]'));
    INSERT INTO "files" VALUES(16,'memorbs/Long-Term/People/AdaQuill.md','06df7db67aba8070356ae5d443d9fed53beea7d0986fdabcdaad4911ce82c249','bf94809b5d422a08de8786a3b7f230e426576cbd923d4dfa5ed02b4ec7a556b0',0,420,NULL,CAST('---
    title: Ada Quill
    name: Ada Quill
    type: person
    tags: [person]
    status: active
    company: "[[memorbs/Long-Term/Orgs/AcmeKilns|Acme Kilns]]"
    role: null
    aliases: [Adeline Q, AdelineQ]
    orb_emotions: []
    recall_count: 0
    last_recalled: null
    created: 2026-12-31
    updated: 2026-12-31
    ---
    ' AS BLOB),compress('[[22, ["- [[memorbs/Long-Term/People/2026-12-31-2315-Visit|Visit]]\n"], ["- [[memorbs/Dump/People/2026-12-31-2315-Visit|Visit]]\n"], [415509080, 2898275663, 731612, 525987626, 2854292027, 1449915263, 1518822310, 2670125341]]]'));
    INSERT INTO "files" VALUES(16,'memorbs/log/2026-12.md','2df6ce0ace664e57530934a184016891f7d0f82a83aaf80024bad0f5a52e4698','7143f7238c1cb99c6bff3756571ec85aff043fa7c5274cc34e2cd7d537821353',1,420,NULL,X'',compress('[[11, ["- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Long-Term/People/2026-12-31-2315-Visit]]\u3001[[memorbs/Long-Term/People/AdaQuill]]\n"], ["- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Dump/People/2026-12-31-2315-Visit|2026-12-31-2315-Visit]]\u3001[[memorbs/Long-Term/People/AdaQuill]]\n"], [2785222673, 377320335, 2173422582, 2233359361, 170205107, 2832026587, 197755351, 224708198]], [15, ["- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Long-Term/People/2026-12-31-2315-Visit]]\n"], ["- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Dump/People/2026-12-31-2315-Visit|2026-12-31-2315-Visit]]\n"], [2514527291, 1891996059, 632171548, 2785222673, 377320335, 2173422582, 2233359361, 170205107]]]'));
    INSERT INTO "files" VALUES(16,'memorbs/log.md','11716640b9b54b36426a4ae7feaa1397093eb1b3eb9bc9355fb0306dbad6c1d0','5ed1176ec439adfb23c620f3f9391e418d196faf9cf02ade9849b79fa38ab760',1,420,NULL,X'',compress('[[2, [], ["## [2026-12-31 23:15] archive | Visit\n", "- \u5f71\u97ff\u9801\u9762\uff1a[[memorbs/Dump/People/2026-12-31-2315-Visit]]\n", "- \u64cd\u4f5c\u8a3b\u8a18\uff1aforgotten (Long-Term/People/2026-12-31-2315-Visit)\n", "\n"], [224708198]]]'));
    CREATE INDEX files_by_change ON files (change);
    CREATE INDEX changes_by_undoes ON changes (undoes);
    CREATE INDEX changes_by_time ON changes (time);
    DELETE FROM "sqlite_sequence";
    INSERT INTO "sqlite_sequence" VALUES('changes',16);
    COMMIT;
    PRAGMA user_version = 1;
