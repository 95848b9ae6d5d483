# PostgreSQL's programs. The tests start a server of their own on loopback.
set -eu
! ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 && ! command -v initdb >/dev/null || exit 0

if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends postgresql-common
    # Otherwise the package makes and starts a server for the whole machine.
    mkdir -p /etc/postgresql-common/createcluster.d
    echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/none.conf
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends postgresql
elif command -v micromamba >/dev/null && [ ! -x .tools/postgresql/bin/initdb ]; then
    micromamba create --yes --quiet --prefix "$PWD/.tools/postgresql" \
        --override-channels --channel conda-forge postgresql
fi
