# How the parts may depend on each other. BUILT is the build folder.
load suite

LAYERS=(util model config store probe fabric rules steer policy slurm report check admin)
TOP=$BATS_TEST_DIRNAME/../..

needs() {
	readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\.so.*/\1/p' | grep -vE '^(libasan|libubsan|ld-linux)' | xargs
}

folders_included_by() {
	sed -n 's|^#include "\([a-z]*\)/.*|\1|p' "$@" | sort -u
}

@test "the plugin, the launchers and the glance link libc alone" {
	prints libc needs "$BUILT/spank/.libs/spank_ib_check.so"
	prints libc needs "$BUILT/prolog/prolog"
	prints libc needs "$BUILT/prolog/health"
	prints libc needs "$BUILT/prolog/glance"
}

@test "the plugin exports the SPANK symbols and no other" {
	diff - <(nm -D --defined-only "$BUILT/spank/.libs/spank_ib_check.so" | cut -d' ' -f3 | LC_ALL=C sort) <<-END
		plugin_name
		plugin_type
		plugin_version
		slurm_spank_init
		slurm_spank_init_post_opt
		slurm_spank_task_init
		slurm_spank_user_init
		spank_plugin_version
	END
}

@test "the plugin asks of Slurm only the SPANK calls, and of lib/ only its four folders" {
	run -0 nm -D --undefined-only "$BUILT/spank/.libs/spank_ib_check.so"
	# A sanitizer takes over parts of libc, which then have no version.
	[[ -n ${PRELOAD:-} ]] || run -1 grep -vE '@GLIBC| w | spank_| slurm_(error|spank_log)$' <<<"$output"
	prints "model steer store util" xargs < <(folders_included_by "$TOP"/spank/*.[ch])
}

@test "no folder of lib/ includes a higher one" {
	for folder in "$TOP"/lib/*/; do
		layer=$(basename "$folder") order=" ${LAYERS[*]} "
		[[ $order == *" $layer "* ]]
		for included in $(folders_included_by "$folder"*.[ch]); do
			[[ "${order% "$layer" *} $layer " == *" $included "* ]] || { echo "$layer includes $included" && false; }
		done
	done
}

@test "rules, steer and policy touch no file, clock or process" {
	run -0 nm --undefined-only "$BUILT"/lib/{rules,steer,policy}/.libs/*.o
	run -1 grep -E ' (file_|clock_|child_|log_|worker_|format_|settings_|slurm_|f?open|read|stat|getenv|time|fork|f?printf$)' <<<"$output"
}

@test "only lib/slurm calls the controller, and no library code exits or prints by itself" {
	objects=("$BUILT"/lib/*/.libs/*.o)
	run -0 nm -A --undefined-only "${objects[@]}"
	symbols=$output
	run -1 grep -E ' slurm_' < <(grep -vE '/lib/slurm/| slurm_hostlist_' <<<"$symbols")
	run -1 grep -E ' (exit|abort|err|errx|perror|puts|printf|__printf_chk|stdout|stderr)$' < <(
		grep -v '/subprocess.o:' <<<"$symbols" # which ends a child of its own
	)
}

@test "the worker links neither libibverbs nor json-c" {
	run -0 needs "$BUILT/lib/.libs/libibcheck.so"
	[[ $output == *libslurm* && $output != *verbs* && $output != *json* ]]
}

@test "nothing that judges or remembers reads the wall clock, so a jump of it changes nothing" {
	run -0 nm --undefined-only "$BUILT"/lib/{model,store,probe,rules,policy,check}/.libs/*.o
	run -1 grep -E ' (time|gettimeofday|clock_gettime|timespec_get)$' <<<"$output"
	run -0 grep -ho 'CLOCK_[A-Z_]*' "$TOP"/lib/util/*.c
	[[ $output == CLOCK_BOOTTIME ]]
}
