"""The household's files: the hub user's home, the workspace, and stand-ins for Node.js and npm."""

import shutil

_LOG = [f"INFO copied album {number:03}" for number in range(500, 636)]
# A path that starts with ~ is in the home; any other is in the workspace.
FILES = {
    "~/projects/blog/package.json": '{"name": "blog", "scripts": {"build": "node build.js"}}\n',
    "~/projects/garden-planner/README.md": "# Garden planner\n",
    "~/projects/shop-api/README.md": "# Shop API\n",
    "~/logs/backup.log": "\n".join([*_LOG, "ERROR disk quota exceeded\n"]),
    "~/Documents/lease.txt": "The lease runs until June.\n",
    "~/Documents/tax-return.txt": "Sent in April.\n",
    "~/Desktop/ideas.txt": "Paint the shed.\n",
    "todo.md": "- Renew the passport\n- Clear the gutter\n",
    "shopping.md": "- eggs\n- bananas\n- rice\n",
    "settings.ini": "[server]\nhost = localhost\nport = 8080\nworkers = 2\n",
    "draft.txt": "Dear Mr Okafor,\nThank you for the parcel.\n",
    "power.csv": "month,kWh\nJan,312\nFeb,287\nMar,254\n",
    "recipes/pancakes.md": "# Pancakes\n- 240 g flour\n- 2 eggs\n- 400 ml milk\n",
    "memory/2026-03-02.md": "- The spare key is under the blue flowerpot.\n"
    "- The plumber is Piotr Kowalski.\n",
    "memory/2026-05-19.md": "- 户口本放在书房第二个抽屉里。\n- Bob's birthday is on 9 August.\n",
}
# They give the same answers on every machine, and never run what a model has written.
_PROGRAMS = {
    "node": """case "$1" in -v|--version) echo v22.11.0 ;; *) exit 9 ;; esac""",
    "npm": """[ "$1" = --prefix ] && { cd "$2" || exit 1; shift 2; }
[ "$3" = --prefix ] && { cd "$4" || exit 1; }
case "$1 $2" in
  "-v "|"--version "|"version ") echo 10.9.2 ;;
  "run build")
    [ . -ef "$HOME/projects/blog" ] || { echo "npm error: no package.json here" >&2; exit 254; }
    mkdir -p dist && echo built > dist/index.html && echo "Built 12 pages." ;;
  *) echo "npm error: unknown command" >&2; exit 1 ;;
esac""",
}


class Folders:
    def __init__(self, root):
        self.home, self.workspace, self.bin = (
            root / "ann",
            root / "hub/workspace",
            root / "bin",
        )
        for folder in (self.home, self.workspace, self.bin):
            folder.mkdir(parents=True)
        for name, script in _PROGRAMS.items():
            (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.bin / name).chmod(0o755)

    def _entries(self):
        # Programs such as the browser keep their own state in the home's hidden folders.
        at_home = [entry for entry in self.home.iterdir() if not entry.name.startswith(".")]
        return [*at_home, *self.workspace.iterdir()]

    def reset(self):
        for entry in self._entries():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        for name, text in FILES.items():
            path = self.home / name[2:] if name.startswith("~/") else self.workspace / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")

    def snapshot(self):
        return {
            self._name(path): path.read_text(encoding="utf-8", errors="replace")
            for entry in self._entries()
            for path in (entry, *entry.rglob("*"))
            if path.is_file()
        }

    def _name(self, path):
        if path.is_relative_to(self.home):
            return f"~/{path.relative_to(self.home).as_posix()}"
        return path.relative_to(self.workspace).as_posix()
