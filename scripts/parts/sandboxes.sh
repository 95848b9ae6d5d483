# bubblewrap, podman, and a small image for it, made from this machine's own programs.
set -eu
image=.tools/sandbox-image.tar
[ "$(uname)" = Linux ] || exit 0

if ! { command -v bwrap && command -v podman && command -v runc; } >/dev/null; then
    [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null || exit 0
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        bubblewrap podman runc
fi

[ ! -f "$image" ] && [ -x /usr/bin/python3 ] || exit 0
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
mkdir -p .tools "$root/usr/bin" "$root/usr/lib" "$root/usr/lib64" "$root/etc" "$root/tmp"
chmod 1777 "$root/tmp"
for folder in bin lib lib64; do ln -s "usr/$folder" "$root/$folder"; done
printf 'root:x:0:0::/root:/bin/bash\n' >"$root/etc/passwd"

for name in sh bash cat chmod env grep head ln ls mkdir python3 rm sed sleep touch true yes; do
    cp -L "/usr/bin/$name" "$root/usr/bin/$name"
done
library=$(/usr/bin/python3 -c 'import os; print(os.path.dirname(os.__file__))')
tar -c --exclude='config-*' --exclude=test -C / "${library#/}" | tar -x -C "$root"
# The clients' own programs are mounted in, and need the C library's other halves.
libc=$(dirname "$(ldd /bin/sh | awk '/libc\.so/ { print $3 }')")
{
    ldd "$root"/usr/bin/* "$library"/lib-dynload/*.so | grep -oE '\s/\S+\.so\S*'
    ls "$libc"/libdl.so.* "$libc"/libpthread.so.* "$libc"/librt.so.*
} | sort -u | while read -r file; do
    mkdir -p "$root$(dirname "$file")"
    cp -L "$file" "$root$file"
done
tar -cf "$image.part" -C "$root" .
mv "$image.part" "$image"
