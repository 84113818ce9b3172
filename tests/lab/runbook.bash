# shellcheck shell=bash
# The commands of docs/runbooks.md, for the tests that follow it.

# runbook HEADING STEP: prints the commands of that step, and fails if it has none.
# shellcheck disable=SC2016
runbook() {
	sed -n "/^## $1\$/,/^## /p" "${BASH_SOURCE[0]%/*}/../../docs/runbooks.md" | sed -n "/^$2\\. /,/^[0-9#]/p" |
		sed -n '/```sh$/,/```$/{/```/!p}' | grep .
}
