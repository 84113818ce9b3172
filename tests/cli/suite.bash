# shellcheck shell=bash
# Loaded by every file of the suite. IB_CHECK is the command under test.
bats_require_minimum_version 1.7.0

# shellcheck source=tests/lab/nodes.bash
source "${BASH_SOURCE[0]%/*}/../lab/nodes.bash"

# node CASE: makes $ROOT that node, with an empty config in $CONFIG.
node() {
	ROOT=$BATS_TEST_TMPDIR/root CONFIG=$BATS_TEST_TMPDIR/ib-check.conf
	write_tree "$1" "$ROOT"
	: >>"$CONFIG"
}

ib_check() {
	"$IB_CHECK" --root "$ROOT" --config "$CONFIG" --node n1 "$@"
}

# field FILTER [OPTION]...: one value of the JSON, whatever the verdict.
field() {
	{ ib_check --json "${@:2}" || true; } | jq -r "$1"
}
