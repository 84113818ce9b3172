# shellcheck shell=bash
# Made-up notes for a cluster of cluster.bash.

# write_notes: gives nodes the notes that its input describes; see write_notes.c.
write_notes() {
	[[ -x $LAB/write_notes ]] || gcc -D_GNU_SOURCE -iquote "$LAB_TOOLS/../../lib" -o "$LAB/write_notes" \
		"$LAB_TOOLS/write_notes.c" "$STAGE/../lib/.libs/libbase.a" -lslurm ${PRELOAD:+"-fsanitize=address,undefined"} </dev/null
	admin "$LAB/write_notes"
}

# ago MINUTES: that time, in Unix seconds.
ago() {
	echo $((EPOCHSECONDS - 60 * $1))
}
