# shellcheck shell=bash
# Loaded by every file of the suite. There is one guest, so the tests take turns.
bats_require_minimum_version 1.7.0

# shellcheck source=tests/lab/nodes.bash
source "${BASH_SOURCE[0]%/*}/../lab/nodes.bash"

# guest SCRIPT: runs it in the guest, with the words of guest.bash.
guest() {
	"${BASH_SOURCE[0]%/*}/lab" run "$@"
}

take_turn() {
	exec {TURN}>"$LAB/turn"
	flock "$TURN"
}

setup() {
	take_turn
	guest reset
}

teardown() {
	guest await_nothing_left
}

# blames PATTERN...: the lines that warn or fail are those, and no others.
blames() {
	local pattern
	for pattern in "$@"; do has "$pattern" || return; done
	(($(grep -cE '(^|  )(warn|fail|unknown): ' <<<"$output") == $#))
}
