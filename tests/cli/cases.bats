# The nodes of cases.toml, each held to the verdict that it must get.
load suite

@test "every case gets its verdict" {
	python3 "$LAB_TOOLS/check_cases.py" "$IB_CHECK" "$LAB_TOOLS/cases.toml"
}

@test "every case with a past gets its verdict" {
	python3 "$LAB_TOOLS/check_cases.py" "$IB_CHECK" "$LAB_TOOLS/cases.toml" --history
}
