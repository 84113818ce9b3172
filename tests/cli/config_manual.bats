# What the manual and the example say of the config, held to lib/config/keys.c.
load suite

setup() {
	TOP=$BATS_TEST_DIRNAME/../..
	PAGE=$TOP/man/ib-check.conf.5.in
	EXAMPLE=$TOP/etc/ib-check.conf
	node one-rail
}

# "Key=default" for each row of keys_table.
true_defaults() {
	tr -d '\n' <"$TOP/lib/config/keys.c" | grep -oE '\[KEY_[A-Z_]+\] = \{[^}]*\}' |
		sed -E 's/[^"]*"([^"]*)".*"([^"]*)"[^"]*$/\1=\2/'
}

# accepts LINES: whether there are some, and the command takes them as a config.
accepts() {
	echo "$1" | tee "$CONFIG"
	[[ $1 == *=* && $(field .verdict) == @(ok|fail) ]]
}

@test "the man page has every key, in order, with its default" {
	(($(true_defaults | wc -l) > 10))
	diff <(true_defaults) <(sed -n '/^\.SH KEYS/,/^\.SH/p' "$PAGE" |
		sed -En '/^\.TP/{n; s/^\.B[IR] ([A-Za-z]+=).*/\1/p}; s/^Default: (.*)\.$/\1/p' | paste -d '' - -)
}

@test "every word that the man page offers for a key is accepted" {
	accepts "$(awk '/^\.BR [A-Za-z]+= / { for (i = 3; i <= NF; i += 2) print $2 $i }' "$PAGE")"
}

@test "the man page's examples are accepted" {
	accepts "$(sed -n '/^\.EX/,/^\.EE/{/^\./!p}' "$PAGE")"
}

@test "the examples in the roll-out guide are accepted" {
	# shellcheck disable=SC2016
	accepts "$(sed -n '/```conf$/,/```$/{/```/!p}' "$TOP/docs/rolling-out.md")"
	# shellcheck disable=SC2016
	accepts "$(sed -En 's/.*\| `([A-Za-z]+=[^`]*)` \|$/\1/p' "$TOP/docs/rolling-out.md")"
}

@test "the example config only observes, and is accepted with every line switched on" {
	[[ $(grep '^[^#]' "$EXAMPLE") == Action=observe ]]
	accepts "$(sed -E 's/^#([A-Za-z])/\1/' "$EXAMPLE")"
}

@test "the example config shows every key" {
	diff <(true_defaults | cut -d= -f1 | sort) <(grep -v '^# ' "$EXAMPLE" | grep -oE '[A-Za-z]+=' | tr -d = | sort -u)
}

@test "what the example config gives as defaults are the defaults" {
	shown=$(sed -En '/^#NodeName/d; s/^#([A-Za-z])/\1/p' "$EXAMPLE")
	[[ -n $shown ]]
	run -1 grep -vxFf <(true_defaults) <<<"$shown"
	grep -qF "The default is $(true_defaults | sed -n 's/^MaxDrained=//p')." "$EXAMPLE"
}

@test "a mistaken example would be noticed" {
	run ! accepts "Ports=1 Speed=100"
}

@test "the plugin's man page names every variable that it can set" {
	variables=$(sed -En '/PURPOSE_READ/d; s/.*\[VAR_[A-Z_]+\] = \{ "([^"]+)".*/\1/p' "$TOP/lib/model/variable.c")
	[[ -n $variables ]]
	for variable in $variables; do
		grep -qw "$variable" "$TOP/man/spank_ib_check.8.in"
	done
}
