reflog: "0000000000000000000000000000000000000000 1111111111111111111111111111111111111111 A <a@example.org> 1 +0000\tcommit (initial): Start\n"
folders: []
files:
  home/.claude/projects/<SLUG>-home-studio/memory/MEMORY.md: |
    - [Wheel](wheel.md) — The wheel squeaks.
  home/.claude/projects/<SLUG>-home-studio/memory/wheel.md: |
    ---
    name: wheel
    description: The wheel squeaks.
    metadata:
      type: project
    ---

    The wheel squeaks.
  home/attic/README.md: |
    Nothing is kept here.
  home/shop/.agents/memory/kiln.md: |
    The kiln fires on Fridays.
  home/shop/README.md: |
    A fictional pottery.
  memfold/config/config.toml: |
    history_days = 36500
    history_changes = 500
  memfold/config/project-choices/6772ea429d01ad25d7c3.json: '{"version": 1, "trusted": true, "disabled": false, "own": [], "path": "<ROOT>/home/shop", "remotes": ["ef0018d5aaa5d7efde5a"]}'
  memfold/config/project-choices/<KEY home/attic>.json: '{"version": 1, "trusted": false, "disabled": true, "own": [], "path": "<ROOT>/home/attic", "remotes": []}'
  memfold/state/project-sightings/<KEY home/studio>.json: '{"version": 1, "id": "406afbd62b94cb754982", "path": "<ROOT>/home/studio", "inode": 2311974, "created": 1798759478048690717, "remotes": [], "reflog_size": 132, "reflog": "3ccae8fe24f2300d9ec0", "former_paths": [], "earlier_paths": [], "predecessor": ""}'
  memfold/state/project-sightings/<KEY home/shop>.json: '{"version": 1, "id": "6772ea429d01ad25d7c3", "path": "<ROOT>/home/shop", "inode": 2311919, "created": 1798759477300690683, "remotes": ["ef0018d5aaa5d7efde5a"], "reflog_size": 0, "reflog": "6fa1d8fcfd719046d762", "former_paths": [], "earlier_paths": [], "predecessor": ""}'
