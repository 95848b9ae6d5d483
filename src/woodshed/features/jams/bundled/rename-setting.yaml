goal: >-
  Rename the variable DB_URL to DATABASE_URL in the scripts, the settings and the docs.
  Leave other variables, and the changelog, as they are.
tags: [refactoring]
workspace:
  files:
    settings.env: |
      DB_URL=postgres://localhost/shop
      TEST_DB_URL=postgres://localhost/shop_test
    bin/connect: |
      #!/bin/sh
      . ./settings.env
      echo "$DB_URL ${TEST_DB_URL}"
    docs/getting started.md: |
      Set `DB_URL`. The tests use `TEST_DB_URL`.
    CHANGELOG.md: |
      1.0: Add DB_URL.
  prepare: |
    git init -q -b main
    git add . && git commit -qm "Start"
checks:
  - name: The new name has taken the old one's place
    run: |
      for file in settings.env bin/connect "docs/getting started.md"; do
        grep -qw DATABASE_URL "$file"
        test "$(grep -cw DB_URL "$file")" = 0
      done
  - name: TEST_DB_URL and the changelog are untouched
    run: |
      for file in settings.env bin/connect "docs/getting started.md"; do grep -qw TEST_DB_URL "$file"; done
      grep -qx "1.0: Add DB_URL." CHANGELOG.md
  - name: The script still works
    run: test "$(bin/connect)" = "postgres://localhost/shop postgres://localhost/shop_test"
solution: git grep -lzw DB_URL -- . ':!CHANGELOG.md' | xargs -0 sed -i 's/\bDB_URL\b/DATABASE_URL/g'
