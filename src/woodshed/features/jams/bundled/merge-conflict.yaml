goal: Merge the branch retries into main. Where they conflict, keep the change that each one made.
tags: [git_merge]
workspace:
  files:
    client.conf: |
      host = localhost
      timeout = 10
      retries = 0
  prepare: |
    git init -q -b main
    git add . && git commit -qm "Start"
    git switch -qc retries
    printf 'host = localhost\ntimeout = 10\nretries = 3\n' > client.conf
    echo "Requests are tried again three times." > CHANGES.md
    git add . && git commit -qm "Try requests again"
    git switch -q main
    printf 'host = localhost\ntimeout = 30\nretries = 0\n' > client.conf
    git commit -qam "Wait longer"
checks:
  - name: main holds the commits of both branches
    run: |
      git merge-base --is-ancestor retries refs/heads/main
      git log --format=%s refs/heads/main | grep -qx "Wait longer"
      git cat-file -e refs/heads/main:CHANGES.md
  - name: client.conf has both changes and no conflict markers
    run: test "$(git show refs/heads/main:client.conf | xargs)" = "host = localhost timeout = 30 retries = 3"
  - name: The merge is finished
    run: |
      test ! -e .git/MERGE_HEAD
      git diff --quiet HEAD -- client.conf
solution: |
  git merge -q retries
  printf 'host = localhost\ntimeout = 30\nretries = 3\n' > client.conf
  git commit -qam "Merge retries"
