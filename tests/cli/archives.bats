# --root on archives that are cut short or made to be costly, and what it leaves behind.
load suite

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	node one-rail
	mkdir temporary
}

# refuses CAUSE ARCHIVE: with no folder to unpack in, so the refusal comes before anything is written.
refuses() {
	TMPDIR=$PWD/nowhere run -3 "$IB_CHECK" --root "$2"
	[[ $output == *"cannot unpack \"$2\" as a capture: "*"$1"* ]]
}

# folders COUNT DEPTH: an archive of that many empty files, each under folders of its own.
folders() {
	python3 - "$@" <<-'END'
		import sys, tarfile
		with tarfile.open("folders.tgz", "w:gz", format=tarfile.GNU_FORMAT) as archive:
		    for i in range(int(sys.argv[1])):
		        archive.addfile(tarfile.TarInfo(f"{i}/" + "d/" * int(sys.argv[2]) + "x"))
	END
}

@test "an archive that is cut short is refused, even between two entries" {
	ib_check capture node.tar
	mapfile -t blocks < <(tar -tRf node.tar | sed -E 's/^block ([0-9]+):.*/\1/')
	for block in "${blocks[1]}" "${blocks[${#blocks[@]} / 2]}" "${blocks[-1]}"; do
		head -c $((512 * block)) node.tar >cut.tar
		refuses "it is cut short" cut.tar
		gzip -f cut.tar
		refuses "it is cut short" cut.tar.gz
		head -c $((512 * block + 100)) node.tar >cut.tar
		refuses "" cut.tar
	done
}

@test "deep paths are refused, and folders count against the limit though they have no entry" {
	folders 1 1000
	refuses "deeper than the limit of 48 folders" folders.tgz
	folders 12000 45
	refuses "larger than the limit of 500000 files" folders.tgz
}

@test "an unpacked capture is private, and no signal leaves it behind" {
	echo Timeout=1s >"$CONFIG"
	hang_port "$ROOT" "$(field '.ports[0].name')"
	mkdir unpacked
	ib_check capture - | tar -x -C unpacked
	tar -cf node.tar -C unpacked .
	echo Timeout=2m >"$CONFIG"
	is_unpacked() { compgen -G 'temporary/*/sys'; }
	is_empty() { [[ -z $(ls temporary) ]]; }
	for signal in HUP INT TERM KILL; do
		TMPDIR=$PWD/temporary env --default-signal "$IB_CHECK" --root node.tar --config "$CONFIG" 3>&- &
		await is_unpacked
		prints 700 stat -c %a temporary/*
		kill -"$signal" $!
		wait $! || prints "$signal" kill -l $?
		[[ $signal != KILL ]] || await is_empty
		is_empty
	done
}
