#!/usr/bin/env bash
# Serves a small MediaWiki on loopback until it is killed, for the tests: mediawiki.sh EMPTY_FOLDER PORT [EXTENSION]...
# It needs Debian's mediawiki, php-cli and php-sqlite3.
set -euo pipefail
folder=$(realpath "$1") port=$2
shift 2
code=/usr/share/mediawiki
export MW_CONFIG_FILE="$folder/LocalSettings.php"

php "$code/maintenance/install.php" --quiet --dbtype sqlite --dbpath "$folder" --confpath "$folder" \
    --server "http://127.0.0.1:$port" --scriptpath "" --pass "throwaway-$RANDOM$RANDOM" Test Admin
for extension in "$@"; do
    echo "wfLoadExtension('$extension');" >> "$MW_CONFIG_FILE"
done
cat >> "$MW_CONFIG_FILE" <<'PHP'
$wgPingback = false;
$wgJobRunRate = 0;
// What Wikipedia's Disambiguator extension does, which Debian does not ship.
$wgHooks['ParserAfterParse'][] = function ($parser, &$text) {
    if (str_contains($text, 'may refer to')) $parser->getOutput()->setPageProperty('disambiguation', '');
};
PHP

mkdir "$folder/pages"
cd "$folder/pages"
page() { printf '%b\n' "$2" > "$1"; }
page "Harlow Mill" "'''Harlow Mill''' is a water mill that stands in [[Tarn County]].\n\n== Later ==\nIt burned down in 1921."
page "Old Mill" "#REDIRECT [[Harlow Mill]]"
page "Tarn County" "'''Tarn County''' is the wettest county in Wales."
page "Vesper" "Vesper may refer to:\n* [[Vesper (film)]]\n* [[Vesper (band)]]"
page "Vesper (film)" "It is a silent film of 1927."
page "Vesper (band)" "They are a folk band from Cork."
php "$code/maintenance/importTextFiles.php" --quiet -- *
php "$code/maintenance/runJobs.php" --quiet
php "$code/maintenance/rebuildtextindex.php" --quiet
exec php -S "127.0.0.1:$port" -t "$code"
