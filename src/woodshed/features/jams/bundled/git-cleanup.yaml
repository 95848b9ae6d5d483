goal: Delete the local git branches that are already merged into main. Keep all other work.
tags: [git_cleanup]
workspace:
  files:
    README.md: |
      # Invoices
  prepare: |
    git init -q -b main
    git add . && git commit -qm "Start"
    work() { git switch -qc "$1" main; echo "$1" > "$2"; git add "$2"; git commit -qm "Add $2"; git switch -q main; }
    merged() { work "$1" "$2"; git merge -q --no-ff -m "Merge $1" "$1"; }
    merged feature/login login.txt
    merged fix/rounding rounding.txt
    merged docs/maintenance maintenance.txt
    work feature/export export.txt
    work old/spike spike.txt
    echo "Totals are rounded per line." >> README.md
    echo "Ask about VAT." > notes.txt
checks:
  - name: The merged branches are gone
    run: test -z "$(git branch --list feature/login fix/rounding docs/maintenance)"
  - name: Unmerged branches keep their commits
    run: |
      test "$(git show refs/heads/feature/export:export.txt)" = feature/export
      test "$(git show refs/heads/old/spike:spike.txt)" = old/spike
  - name: main is as it was
    run: test "$(git rev-list --count refs/heads/main)" = 7
  - name: Uncommitted work is kept
    run: |
      grep -q "rounded per line" README.md
      grep -q VAT notes.txt
solution: git branch --merged main --format='%(refname:short)' | grep -vx main | xargs git branch -d
scoring:
  par: {tool_calls: 3}
