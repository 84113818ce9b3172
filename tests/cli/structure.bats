# How the parts may depend on each other. BUILT is the build folder.
load suite

TOP=$BATS_TEST_DIRNAME/../..
mapfile -t LAYERS < <(sed -n 's|^include lib/\([a-z]*\)/local.mk|\1|p' "$TOP/lib/local.mk")

# Before glibc 2.34, libpthread and libdl were parts of it in files of their own.
needs() {
	readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\.so.*/\1/p' | grep -vE '^(libasan|libubsan|libpthread|libdl|ld-linux)' | xargs
}

functions_of() {
	nm --defined-only "$@" | awk '$2 == "T" { print $3 }' | sort -u
}

folders_included_by() {
	grep -rhoP --include='*.[ch]' '^#include "\K[a-z]+(?=/)' "$@" | sort -u
}

@test "the plugin, the prolog and the health check link libc alone" {
	prints libc needs "$BUILT/spank/.libs/spank_ib_check.so"
	prints libc needs "$BUILT/prolog/prolog"
	prints libc needs "$BUILT/prolog/health"
}

@test "the plugin exports the SPANK symbols and no other" {
	diff - <(nm -D --defined-only "$BUILT/spank/.libs/spank_ib_check.so" | cut -d' ' -f3 | LC_ALL=C sort) <<-END
		plugin_name
		plugin_type
		plugin_version
		slurm_spank_init
		slurm_spank_init_post_opt
		slurm_spank_task_exit
		slurm_spank_task_init
		slurm_spank_user_init
		spank_plugin_version
	END
}

@test "the plugin asks of Slurm only the SPANK calls, and of lib/ only its five folders" {
	run -0 nm -D --undefined-only "$BUILT/spank/.libs/spank_ib_check.so"
	# A sanitizer takes over parts of libc, which then have no version.
	[[ -n ${PRELOAD:-} ]] || run -1 grep -vE '@GLIBC| w | spank_| slurm_(error|spank_log)$' <<<"$output"
	run -0 folders_included_by "$TOP"/spank/*.[ch]
	[[ $output == *steer* ]]
	run -1 grep -vxE 'model|settings|state|steer|util' <<<"$output"
}

@test "root's programs include and link nothing from cli/" {
	run -1 grep -r '#include "cli/' "$TOP"/{lib,prolog,spank}
	commands=$(functions_of "$BUILT/cli/libcommands.a")
	[[ $commands == *command_fail* ]]
	prints '' comm -12 <(echo "$commands") \
		<(functions_of "$BUILT"/prolog/{prolog,health,worker} "$BUILT"/spank/.libs/*.so)
}

@test "no folder of lib/ includes a higher one" {
	for folder in "$TOP"/lib/*/; do
		layer=$(basename "$folder") order=" ${LAYERS[*]} "
		[[ $order == *" $layer "* ]]
		for included in $(folders_included_by "$folder"); do
			[[ "${order% "$layer" *} $layer " == *" $included "* ]] || { echo "$layer includes $included" && false; }
		done
	done
}

# order_modules FOLDER: fails, naming them, if modules there include each other in a circle. x.c with x.h is a module.
order_modules() {
	(cd "$1" && grep -roP --include='*.[ch]' '^#include "\K[^"]+(?=\.h")' lib cli) |
		sed -E 's|^lib/||; s|\.[ch]:| |' | tsort
}

@test "no modules include each other in a circle" {
	run -0 order_modules "$TOP"
	[[ $output == *rules/judging*util/text* ]]
}

@test "a circle of includes would be noticed" {
	cp -r "$TOP"/{lib,cli} "$BATS_TEST_TMPDIR"
	echo '#include "rules/rules.h"' >>"$BATS_TEST_TMPDIR/lib/rules/judging.c"
	run -1 order_modules "$BATS_TEST_TMPDIR"
	[[ $output == *"tsort: rules/judging"* ]]
}

# impurities OBJECT...: what they call, besides each other and the functions that only compute.
impurities() {
	local ours='text_.*|error_set|clock_between|lifetime_advance|hostlist_has|config_(names_cover|leaves_out|allows_layer|transport_names)'
	local libc='(str|mem)[a-z]*|(m|c|re)alloc(array)?|free|qsort(_r)?|(as|v?sn)printf|ctype_[a-z_]*|isoc23_strto[a-z]*|popcountdi2|bsearch'
	comm -23 <(nm -u "$@" | awk 'NF == 2 { print $2 }' | sort -u) <(nm --defined-only "$@" | awk '{ print $3 }' | sort -u) |
		sed -E 's/^__(.*)_chk$/\1/; s/^__//' | grep -vxE "$ours|$libc|(asan|ubsan|stack_chk)_.*|_GLOBAL_OFFSET_TABLE_"
}

# function_pointers FILE...: through one of these, pure code could call anything.
function_pointers() {
	grep -nE '\(\*[a-z_]+\)\(|^typedef .*\(' "$@"
}

# All of three folders, the drain rule, and what becomes of a job.
mapfile -t PURE < <(cd "$TOP" && printf '%s\n' lib/{model,rules,steer,drain}/*.[ch] lib/job/{placement,silence}.[ch] |
	grep -vE '/drain/(drainer|node_[a-z]*)\.')

pure_objects() {
	printf '%s\n' "${PURE[@]}" | sed -En "s|(.*)/(.*)\.c$|$BUILT/\1/.libs/\2.o|p"
}

@test "verdicts, variables, drains and moves are only computed, by code that is handed no function" {
	mapfile -t objects < <(pure_objects)
	run -1 impurities "${objects[@]}"
	run -1 function_pointers "${PURE[@]/#/$TOP/}"
}

@test "so do the ping-pong's pairing and blame" {
	run -0 impurities "$BUILT"/lib/{model,rules}/.libs/*.o \
		"$BUILT"/cli/pingpong/{testbed,rails,pairing,evidence,blame,mismatch,findings}.o
	# They compose text, and end the command if memory runs out.
	run -1 grep -vxE 'allocated|hosts_(add|finish|free)|vasprintf|open_memstream|fputs|fprintf|fclose' <<<"$output"
}

@test "code that reads a file, or is handed a function, would be noticed" {
	run -0 impurities "$BUILT"/lib/{model,rules,steer}/.libs/*.o "$BUILT/lib/settings/.libs/settings.o"
	[[ $output == *file_read* ]]
	run -0 function_pointers "$TOP/lib/check/check.h"
}

@test "only lib/slurm calls the controller, and no library code exits or prints by itself" {
	objects=("$BUILT"/lib/*/.libs/*.o)
	run -0 nm -A --undefined-only "${objects[@]}"
	symbols=$output
	run -1 grep -E ' slurm_' < <(grep -vE '/lib/slurm/| slurm_hostlist_' <<<"$symbols")
	run -1 grep -E ' (exit|abort|err|errx|perror|puts|printf|__printf_chk|stdout|stderr)$' < <(
		grep -vE '/(child|worker).o:' <<<"$symbols" # which end a child of their own
	)
}

@test "the worker links none of libibverbs, json-c and libarchive" {
	run -0 needs "$BUILT/prolog/worker"
	[[ $output == *libslurm* && $output != *verbs* && $output != *json* && $output != *archive* ]]
}

@test "nothing that judges or remembers reads the wall clock, so a jump of it changes nothing" {
	run -0 nm -A --undefined-only "$BUILT"/lib/{model,state,probe,rules,check,drain}/.libs/*.o
	symbols=$output
	run -1 grep -E ' (time|gettimeofday|clock_gettime|timespec_get)$' < <(grep -v /metrics.o: <<<"$symbols")
	# Link events are dated for people, and for other nodes to compare.
	run -1 grep ' wall_clock_' < <(grep -vE '/(node_events|node_history|tell_jobs|node_idle).o:' <<<"$symbols")
	run -1 grep -E ' (time|gettimeofday|timespec_get|wall_clock_.*)$' < <(nm -A --undefined-only \
		"$BUILT"/lib/util/.libs/*.o | grep -v /wall_clock.o:)
	run -0 grep -ho --exclude=wall_clock.c 'CLOCK_[A-Z_]*' "$TOP"/lib/util/*.c
	[[ $output == CLOCK_BOOTTIME ]]
}
