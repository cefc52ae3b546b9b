#!/bin/sh
# Installs the last commit outside the checkout, from a git URL and from `npm pack`, and runs the demo and the
# web app with each. The pack takes `dist` as it was last built.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export DROVER_CACHE="$checkout/node_modules/.cache/drover-tests"

serves_its_page() {
  node_modules/.bin/drover serve --port 0 --no-link >served &
  server=$!
  until grep -q http served; do kill -0 $server && sleep 0.2 || exit 1; done
  page=$(node -e 'fetch(process.argv[1]).then((page) => page.text()).then(console.log)' "$(grep -o 'http.*' served)")
  kill $server
  printf %s "$page" | grep -q 'Sign in to Drover'
}

demo_from() {
  mkdir "$scratch/$1"
  cd "$scratch/$1"
  echo '{}' >package.json
  npm install --no-audit --no-fund --loglevel=error "$2"
  node_modules/.bin/drover demo >summary
  grep 'demo: 7 rows: 3 merged, 2 review, 1 stuck, 1 skipped' summary || { cat summary; exit 1; }
  node --input-type=module -e "import { defineMigration } from 'drover'; import { nodeUpgrade } from 'drover/recipes'; import 'drover/parity'"
  node_modules/.bin/drover graph node_modules/drover/dist/skills | grep 'source files'
  serves_its_page
}

# In a copy, as npm 10 builds even with scripts off, and stories may be running on `dist`.
git clone --quiet "$checkout" "$scratch/copy"
cp -R "$checkout/dist" "$scratch/copy"
ln -s "$checkout/node_modules" "$scratch/copy"
(cd "$scratch/copy" && npm pack --silent --ignore-scripts --pack-destination "$scratch")
demo_from packed "$scratch"/drover-*.tgz
# This one installs every tool, and builds twice.
[ -n "${DROVER_TEST_SMALL:-}" ] || demo_from cloned "git+file://$checkout"
