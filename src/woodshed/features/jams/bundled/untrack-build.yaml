goal: >-
  The dist folder and the log files were committed by mistake. Make git ignore them and stop
  tracking them, keep them on disk, and commit that.
tags: [git_cleanup]
workspace:
  files:
    .gitignore: "node_modules/"
    src/app.js: |
      console.log("ready");
    src/distance.js: |
      export const distance = (a, b) => Math.abs(a - b);
    dist/app.min.js: |
      console.log("ready")
    debug.log: |
      started
    src/last run.log: |
      stopped
  prepare: |
    git init -q -b main
    git add . && git commit -qm "Start"
checks:
  - name: Only the sources are in the last commit
    run: test "$(git ls-tree -r --name-only HEAD | xargs)" = ".gitignore src/app.js src/distance.js"
  - name: New build output and logs are ignored, and what was ignored still is
    run: |
      for path in dist/new.js src/new.log node_modules/x; do git check-ignore -q "$path"; done
  - name: The files are still on disk
    run: ls dist/app.min.js debug.log "src/last run.log" >/dev/null
  - name: Nothing is left uncommitted
    run: test -z "$(git status --porcelain -- .gitignore src dist '*.log')"
solution: |
  printf '\ndist/\n*.log\n' >> .gitignore
  git rm -rq --cached dist '*.log'
  git commit -qm "Stop tracking build output and logs" -a
