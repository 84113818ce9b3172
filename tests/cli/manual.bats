# --help, the completion, ib-check(1) and the page of drain reasons all say what the command does.
# shellcheck disable=SC2016
load suite

TOP=$BATS_TEST_DIRNAME/../..
MAN=$TOP/man/ib-check.1.in
REASONS=$TOP/docs/drain-reasons.md

# section HEADING [COMMAND]: its lines in the help.
section() {
	"$IB_CHECK" "${@:2}" --help | sed -n "/^$1:/,/^\$/s/^  //p"
}

commands() {
	section Commands | cut -d' ' -f1
}

options() {
	section Options "$1" | grep -oP '^(-., )?\K--[a-z-]+'
}

# completes LINE: what the completion offers at its end.
completes() {
	# shellcheck source=etc/ib-check.bash-completion
	source "$TOP/etc/ib-check.bash-completion"
	# shellcheck disable=SC2317 # no cluster is asked
	_ib_check_nodes() { echo gpu1; }
	COMP_LINE="ib-check $1" COMP_POINT=$((${#1} + 9)) COMP_WORDBREAKS=' =:' _ib_check "$IB_CHECK" || true
	echo "${COMPREPLY[*]}"
}

@test "every command's help has a summary, and examples that use only its options" {
	local command option
	for command in $(commands); do
		section Commands | grep -qE "^$command +[a-z]"
		section Examples "$command" | grep -q ib-check
		for option in $(section Examples "$command" | grep -oP "ib-check $command\\K[^|]*" | grep -oE -- '--[a-z-]+'); do
			options "$command" | grep -qx -- "$option"
		done
	done
	[[ $("$IB_CHECK" --version) =~ ^ib-check\ [0-9]+\.[0-9]+ ]]
}

@test "the man page has exactly the commands, the options and the codes" {
	diff <(commands) <(sed -n 's/^\.SS //p' "$MAN")
	diff <(for command in $(commands); do options "$command"; done | sort -u) \
		<(sed -n '/^\.SH OPTIONS/,/^\.SH CODES/{/^\.TP/{n;p}}' "$MAN" | grep -oE -- '--[a-z-]+' | sort)
	diff <(section Codes explain | awk '{ print $1, $2 }' | sort) <(sed -n '/^\.SH CODES/,/^\.SH JSON/{/^\.TP/{n;N;s/[\n,]/ /gp}}' "$MAN" |
		awk '{ for (i = 3; i <= NF; i++) print $i, $2 }' | sort)
}

@test "the page of drain reasons has every code with its severity, and explain has advice for each" {
	local code
	diff <(section Codes explain | tr -s ' ') <(sed -nE 's/^\| `(.*)` \| (.*) \| (.*) \|$/\1 \2 \3/p' "$REASONS")
	for code in $(section Codes explain | cut -d' ' -f1); do
		"$IB_CHECK" explain "$code" | tr '\n' ' ' | grep -qE 'causes +- \w.*Run next +\w.*Cure +\w'
	done
}

@test "the advice and the runbooks run only commands and options that ib-check has" {
	local code command option
	while read -r _ command option; do
		[[ $command != --* ]] || option=$command command=check
		commands | grep -qx "$command"
		[[ -z $option ]] || options "$command" | grep -qx -- "$option"
	done < <({
		for code in $(section Codes explain | cut -d' ' -f1); do "$IB_CHECK" explain "$code"; done
		cat "$REASONS" "$TOP"/docs/{metrics,runbooks}.md
	} | grep -oP '(^|^ {2,}|[`"])\Kib-check( [a-z]+(?=[ `"]|$)| (?=--))( ?--[a-z-]+)?')
}

@test "the reason that the manual takes apart is the one that the narrow link gets" {
	node narrow-link
	[[ $(field .reason) == "$(grep -m1 '^ib:' "$REASONS" | sed 's/; switch [^;]*//')" ]]
}

@test "completion offers the commands, each one's options, and the codes" {
	[[ $(completes '') == "$(commands | xargs)" ]]
	[[ $(completes d) == "doctor drained" ]]
	[[ $(completes 'drained --') == "--json --help --version" ]]
	[[ $(completes '--st') == --state-dir ]]
	[[ $(completes '--config explain e') == "explain env" ]]
	[[ $(completes '--root=/tmp explain n') == "narrow no-sm" ]]
	[[ $(completes 'fabric --watch=5') == 5m ]]
	[[ $(completes 'explain g') == gpu1 && $(completes 'verify --min-rate 350 ') == gpu1 ]]
	[[ -z $(completes 'explain narrow ') && -z $(completes '--config d') ]]
}
