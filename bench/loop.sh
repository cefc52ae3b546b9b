#!/bin/sh
# One repository's way with no Drover: the same three clones, installs and gate runs, and no sandbox or evidence.
# Usage: loop.sh <repository>, with OLD_NODE, NEW_NODE, TO, PLANS and WORK set.
set -eu
repository=$1
name=$(basename "$repository")
work=$WORK/$name

gates() {
  (
    cd "$work/$1"
    PATH=$2/bin:$PWD/node_modules/.bin:$PATH
    if grep -qi 'dependencies"' package.json; then
      # Both sides get the same versions, as in Drover.
      [ ! -f "$work/lock" ] || cp "$work/lock" package-lock.json
      npm install --prefer-offline --no-audit --no-fund --package-lock --loglevel=error
      mv package-lock.json "$work/lock"
    fi
    sh "$PLANS/$name"
  ) >"$work/$1.log" 2>&1 || { tail -n 30 "$work/$1.log" >&2; exit 1; }
}

git clone -q "$repository" "$work/baseline"
gates baseline "$OLD_NODE"

git clone -q "$repository" "$work/change"
echo "$TO" >"$work/change/.nvmrc"
git -C "$work/change" -c user.name=b -c user.email=b@localhost commit -qam "Upgrade Node to $TO"
gates change "$NEW_NODE"
git -C "$work/change" push -q origin HEAD:refs/heads/upgrade

git clone -q -b upgrade "$repository" "$work/checks"
gates checks "$NEW_NODE"
git -C "$repository" merge -q --ff-only upgrade
rm -rf "$work"
